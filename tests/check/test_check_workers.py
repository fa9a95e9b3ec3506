"""One ROM on several workers, here and on a cluster."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack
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
    monkeypatch.setattr("piglet.check.batch._SHORTEST_SEARCH", 100)


class OneButton(Brain):
    """Up with the plan's own seed, and Down with any other."""

    def choose(self, machine):
        return Press(UP if self.settings.seed == 7 else DOWN)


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


def test_a_cluster_that_loses_a_worker_gives_the_same_report(piglet_command, tmp_path):
    distributed = pytest.importorskip("distributed")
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

    with ExitStack() as stack:

        def launch(folder, *command, **options):
            (tmp_path / folder).mkdir(exist_ok=True)
            environment = {**os.environ, "DASK_TEMPORARY_DIRECTORY": str(tmp_path / folder)}
            process = subprocess.Popen(
                [sys.executable, "-m", *command], cwd=folder, env=environment, **options
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        launch("scheduler", "dask", "scheduler", "--port=0", "--scheduler-file=at.json", *local)
        contact = Path("scheduler/at.json")
        wait_for(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        worker = ["dask", "worker", address, "--nthreads=1", "--no-nanny", *local]
        workers = [launch(name, *worker) for name in ("first", "second")]
        expected = report(piglet_command(*arguments, "--workers=1")[1])
        Path("piglet-check").rename("expected")
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        processes = client.run(os.getpid)

        checking = launch(".", "piglet", *arguments, "--cluster", address, stdout=subprocess.PIPE)
        (busy, *_) = wait_for(
            lambda: [
                name
                for name, tasks in client.processing().items()
                if any(task.startswith("search") for task in tasks)
            ]
        )
        next(process for process in workers if process.pid == processes[busy]).kill()
        output, _ = checking.communicate(timeout=120)
        assert (checking.returncode, len(client.nthreads())) == (1, 1)
    assert report(output) == expected
    assert [rom["verdict"] for rom in expected[0]] == ["faulty", "faulty", "passed"]
    assert not [*Path("first").glob("piglet*"), *Path("second").glob("piglet*")]
