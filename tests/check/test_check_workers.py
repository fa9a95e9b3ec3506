"""One ROM on several workers, here and on a cluster."""

import json
import os
import re
import subprocess
import time
from pathlib import Path

import pytest
from planted import BACK_TO_THE_GAME, FOR_EVER, behind_short_code, game, sending, write

from piglet.brains import Brain
from piglet.brains.brain import Press
from piglet.check import Plan, check_all
from piglet.gameboy.buttons import DOWN, UP
from piglet.settings import Settings

TWO_FAULTS = game("", f"78 FE 04 20 01 Up: FC FE 08 20 01 Down: FD {BACK_TO_THE_GAME}")


@pytest.fixture
def short_searches(monkeypatch):
    monkeypatch.setattr("piglet.check.batch.SHORTEST_SEARCH", 100)


class OneButton(Brain):
    """Up with the plan's own seed, and Down with any other."""

    def choose(self, machine):
        return Press(UP if self.settings.seed == 7 else DOWN)


@pytest.mark.slow
def test_one_rom_gets_every_worker_and_the_findings_of_all(short_searches):
    roms = [str(write(Path("game.gb"), TWO_FAULTS))]
    plan = Plan(frames=201, settings=Settings(seed=7), brain=OneButton, tap_share=0, probe_share=0)
    (alone,), (together,) = (check_all(roms, plan, Path("out"), count) for count in (1, 2))
    assert [finding.symbol for finding in alone.findings] == ["Up"]
    assert sorted(finding.symbol for finding in together.findings) == ["Down", "Up"]
    assert alone.frames == together.frames == 201
    if together.coverage:
        assert {*together.coverage.reached} - {*alone.coverage.reached} == {"Down"}
        assert together.coverage.curve == sorted(together.coverage.curve)


def test_a_cluster_has_its_own_workers_and_needs_an_address(refusal):
    rom = write(Path("game.gb"), FOR_EVER)
    assert "has its own" in refusal("check", rom, "--cluster", "127.0.0.1:1", "--workers", 2)
    pytest.importorskip("distributed")
    assert "a scheduler's address" in refusal("check", rom, "--cluster", "there")


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (answer := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return answer


def searching(client):
    """The workers that have a search to run."""
    busy = client.processing().items()
    return [name for name, tasks in busy if any(task.startswith("search") for task in tasks)]


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_same_report(piglet_command, dask_cluster):
    write(Path("game.gb"), behind_short_code("Fault: FF"))
    write(Path("rule.gb"), behind_short_code(BACK_TO_THE_GAME))
    write(Path("test.gb"), sending(b"Passed\n") + FOR_EVER)
    Path("wait.txt").write_text("........\n" * 70)
    arguments = [
        "check",
        "game.gb",
        "rule.gb",
        "test.gb",
        "--frames=3000",
        "--from=wait.txt",
        "--json",
    ]
    arguments += ["--never", "wProgress == 1"]

    def report(output):
        files = {path: path.read_bytes() for path in Path("piglet-check").glob("*/*.txt")}
        return [rom | {"seconds": 0} for rom in json.loads(output)["roms"]], files

    expected = report(piglet_command(*arguments, "--workers=1")[1])
    Path("piglet-check").rename("expected")
    client = dask_cluster.client
    processes = client.run(os.getpid)
    checking = dask_cluster.launch(
        ".", "piglet", *arguments, "--cluster", dask_cluster.address, stdout=subprocess.PIPE
    )
    (busy, *_) = wait_for(lambda: searching(client))
    next(process for process in dask_cluster.workers if process.pid == processes[busy]).kill()
    output, _ = checking.communicate(timeout=120)
    assert (checking.returncode, len(client.nthreads())) == (1, 1)
    assert report(output) == expected
    assert [rom["verdict"] for rom in expected[0]] == ["faulty", "faulty", "passed"]
    assert not [*Path("first").glob("piglet*"), *Path("second").glob("piglet*")]


@pytest.mark.slow
def test_a_scheduler_that_dies_is_one_line_and_costs_no_finished_rom(dask_cluster):
    write(Path("game.gb"), behind_short_code(BACK_TO_THE_GAME))
    write(Path("test.gb"), sending(b"Passed\n") + FOR_EVER)
    client = dask_cluster.client

    def launch(command):
        arguments = *command.split(), "--time=5m", "--cluster", dask_cluster.address
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return dask_cluster.launch(".", "piglet", *arguments, **pipes)

    check = launch("check test.gb game.gb game.gb --json")
    wait_for(lambda: len(searching(client)) == 2)
    evolve = launch("evolve game.gb --goal=wFrames --search=100")

    def waiting_clients(dask_scheduler):
        return sum(bool(each.wants_what) for each in dask_scheduler.clients.values())

    wait_for(lambda: evolve.poll() or client.run_on_scheduler(waiting_clients) == 2)
    client.close()
    dask_cluster.scheduler.kill()
    outputs = []
    for process in (check, evolve):
        output, errors = process.communicate(timeout=120)
        (line,) = [
            line for line in errors.splitlines() if not re.search("%|^Evolving|frames", line)
        ]
        assert "the cluster failed" in line and process.returncode == 2
        outputs.append(output)
    verdicts = [rom["verdict"] for rom in json.loads(outputs[0])["roms"]]
    assert verdicts == ["passed", "error", "error"]
