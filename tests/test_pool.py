"""The pool of worker processes."""

import os
import time
from functools import partial

import pytest

from piglet import PigletError
from piglet.gameboy import load_rom
from piglet.workers.pool import Pool, WorkerDiedError


def test_a_death_or_an_error_costs_only_its_own_task():
    with Pool(1) as pool:
        tasks = partial(os._exit, 7), os.getpid, partial(load_rom, "missing.gb"), os.getpid
        died, first, refused, second = map(pool.submit, tasks)
        with pytest.raises(WorkerDiedError, match="status 7"):
            died.result()
        with pytest.raises(PigletError, match=r"missing\.gb"):
            refused.result()
        assert first.result() == second.result() != os.getpid()


def test_each_task_can_have_a_new_process():
    with Pool(1, reuses=False) as pool:
        assert len({pool.submit(os.getpid).result() for _ in range(2)}) == 2


def test_the_end_of_the_block_stops_what_is_running_and_what_is_waiting():
    with Pool(1) as pool:
        running, waiting = (pool.submit(time.sleep, 1000) for _ in range(2))
        while not running.running():
            time.sleep(0.01)
    assert isinstance(running.exception(), WorkerDiedError) and waiting.cancelled()
