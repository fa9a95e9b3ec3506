"""Other processes that each try their luck with the same round."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from multiprocessing.synchronize import Event
from typing import Self

from piglet.gameboy import Rom, Start, power_on
from piglet.shortening.budget import Budget, Limits, SpentError
from piglet.shortening.polisher import Polisher, Round
from piglet.shortening.route import Run
from piglet.workers.pool import Pool, WorkerDiedError
from piglet.workers.processes import SPAWN

_POLL_SECONDS = 0.1

_worker: tuple[Polisher, Event]  # It is set in each worker process, as that starts.


class Crew:
    """Use it in a `with` block. If a worker is killed, only its try is lost."""

    def __init__(self, rom: Rom, start: Start | None, size: int) -> None:
        self.size = size
        self._jobs: list[Future[tuple[Run, int]]] = []
        self._stop = SPAWN.Event()
        self._pool = Pool(size, partial(_begin, rom, start, self._stop))

    def send(self, rounds: Sequence[Round], limits: Limits) -> None:
        self._jobs = [self._pool.submit(_improve, each, limits) for each in rounds]

    def gather(self, is_stopping: Callable[[], bool]) -> Iterator[tuple[Run, int]]:
        """Each worker's run and the frames that it spent, in the order in which they were sent."""
        while wait(self._jobs, _POLL_SECONDS).not_done:
            if is_stopping():
                self._stop.set()
        for job in self._jobs:
            with suppress(WorkerDiedError):
                yield job.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(wait=False)


def _begin(rom: Rom, start: Start | None, stop: Event) -> None:
    global _worker
    _worker = Polisher(power_on(rom, start)), stop


def _improve(round_: Round, limits: Limits) -> tuple[Run, int]:
    polisher, stop = _worker
    budget = Budget(polisher.lab, limits, stop.is_set)
    with suppress(SpentError):
        return polisher.improve(round_, budget), budget.spent
    return round_.run, budget.spent
