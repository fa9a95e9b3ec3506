import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from cartridges import as_rom, cartridge, crasher, written
from PIL import Image
from policies import write_policy

from piglet.brains.policy import Policy, read_policy
from piglet.brains.senses import LANGUAGE
from piglet.evolution import run
from piglet.evolution.arena import CRASHED
from piglet.evolution.evolution import Evolution
from piglet.evolution.plan import Plan
from piglet.gameboy import load_rom
from piglet.trees import read_tree

# A marker sweeps past at $C010. A point a frame for Right in one half, and Left in the other.
FOLLOW = """
    FA 10 C0 C6 03 EA 10 C0
    07 E6 01 3C 4F 78 E6 03 B9 20 08
    21 20 C0 34 20 02 23 34
"""
GAME, GOAL, OPENING = cartridge(FOLLOW), "word($C020)", bytes(80)
SMALL = {"population": 8, "frames": 100, "starts": 3, "unseen": 2, "seed": 4}


@pytest.fixture
def arguments():
    Path("start.txt").write_text("........\n" * len(OPENING))
    Path("test.facts.toml").write_text('player_x = "[$C010]"')  # It spares every test a study.
    flags = [f"--{name}={value}" for name, value in SMALL.items()]
    return ["evolve", written(GAME), "--goal", GOAL, "--start", "start.txt", *flags]


@pytest.fixture
def bred(arguments, piglet_command):
    def breed(out, *extra, generations=2):
        where = [] if {"--workers", "--cluster"} & set(extra) else ["--workers", 1]
        status, _, errors = piglet_command(
            *arguments, "--out", out, "--generations", generations, *where, *extra
        )
        assert status == 0, errors
        return Path(out).read_bytes()

    return breed


def tree(text):
    return read_tree(LANGUAGE, text)


def evolution(data=GAME, **changes):
    rom, plan = as_rom(data), Plan(**{"goal": GOAL} | SMALL | changes)
    return closing(Evolution(rom, run.begin(rom, plan, opening=OPENING)))


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "selection"), [("tree", "tournament"), ("network", "lexicase")])
def test_it_learns_to_react(kind, selection):
    plan = {"kind": kind, "selection": selection, "population": 24, "frames": 170, "starts": 4}
    figures = []
    for seed in range(3):
        with evolution(seed=seed, **plan) as breeding:
            first, *_, last = (breeding.step().best for _ in range(6))
            report = breeding.finish()
        figures.append((last - first, report.unseen, report.random))
    gain, unseen, random = np.mean(figures, axis=0)
    assert gain > 10
    assert unseen > 105  # Holding either direction earns 85 of the 170.
    assert random < 70


@pytest.mark.parametrize(
    ("search", "seconds", "frames"),
    [(None, None, 144_000), (None, 5, 144_000), (None, 600, 900_000), (500, 600, 500)],
)
def test_a_long_run_searches_longer_unless_it_is_told_how_long(search, seconds, frames):
    assert Plan(search=search).for_time(seconds).search_frames == frames


def test_without_the_engine_a_long_run_does_not_search_longer(monkeypatch):
    monkeypatch.setenv("PIGLET_PORTABLE", "1")
    assert Plan().for_time(600) == Plan()


def test_the_survey_finds_the_bytes_that_matter():
    with evolution() as breeding:
        sensors = {sensor.address: sensor for sensor in breeding.survey.sensors}
    assert len(sensors) < 10
    assert sensors[0xC020].steered
    assert not sensors[0xC010].steered


def test_a_program_that_crashes_the_game_is_just_unfit():
    with evolution(crasher(), goal="[$C000]") as breeding:
        scores = breeding.score("", [tree("(press up+start)"), tree("(press up)")], [0])
    assert scores == [[CRASHED], [96]]  # Of 100 frames, the last press has yet to hold.


def test_training_never_touches_the_unseen_starts():
    with evolution() as breeding:
        play, used = breeding.arena.play, []
        breeding.arena.play = lambda episode, *rest: used.append(episode) or play(episode, *rest)
        breeding.step()
        breeding.finish()
        assert len(set(breeding.arena.course.starts)) == 5
    assert {episode.start for episode in used[:-4]} == {0, 1, 2}
    assert [episode.start for episode in used[-4:]] == [3, 4, 3, 4]


def test_the_command_reports_and_plots(arguments, piglet_command):
    status, output, _ = piglet_command(*arguments, "--generations=2", "--workers=1", "--json")
    report = json.loads(output)
    assert (status, len(report["history"])) == (0, 2)
    assert read_policy("policy.json").about["unseen"] == report["unseen"] > report["random"]
    assert Image.open(report["plot"]).size == (720, 400)


@pytest.mark.slow
def test_any_workers_give_the_same_bytes(bred):
    alone = bred("alone.json")
    assert bred("two.json", "--workers", 2) == alone
    rom = load_rom("test.gb")
    state = run.begin(rom, run.saved(rom, Path("alone.json")).plan, opening=OPENING)
    with ThreadPoolExecutor(2) as threads:
        run.evolve(rom, state, Path("threads.json"), generations=2, executor=threads)
    assert Path("threads.json").read_bytes() == alone
    assert bred("other.json", "--seed", 5) != alone


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("kind", ["tree", "network"])
def test_resuming_gives_the_same_bytes(kind, bred):
    bred("parts.json", "--kind", kind, generations=1)
    assert bred("parts.json", "--resume") == bred("whole.json", "--kind", kind)


@pytest.mark.slow
def test_it_resumes_after_a_kill(arguments, bred, piglet_command):
    command = [sys.executable, "-m", "piglet", *arguments, "--generations=5", "--workers=1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        wait_for(Path("policy.json").exists)
        process.kill()
    assert "unseen" not in read_policy("policy.json").about
    assert piglet_command("evolve", "test.gb", "--resume", "--workers=1")[0] == 0
    assert Path("policy.json").read_bytes() == bred("whole.json", generations=5)


def test_what_is_odd_in_a_start_is_told(arguments, piglet_command):
    Path("odd.sav").write_bytes(bytes(range(256)) * 32)
    more = ["--save", "odd.sav", "--generations", 1, "--workers", 1]
    status, _, errors = piglet_command(*arguments, *more)
    assert status == 0 and "names no battery" in errors


def test_a_champion_of_any_game_seeds_a_population(bred):
    perfect = tree("(if (between (byte $C010) 120 247) (press left) (press right))")
    write_policy(Policy(perfect, "OTHER", "b" * 64), Path("seed.json"))
    bred("seeded.json", "--from", "seed.json", generations=1)
    assert read_policy("seeded.json").about["trained"] > 90


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (["--out", "taken.json"], "add --overwrite"),
        (["--out", "test.gb", "--overwrite"], "is the ROM itself"),
        (["--out", "p.txt"], "must end in .json"),
        (["--resume"], "nothing to resume"),
        (["--kind", "forest"], "unknown kind"),
        (["--population", 1], "population must be a whole number >= 4"),
        (["--search", 1], "search must be a whole number >= 100"),
        (["--workers", 2, "--cluster", "tcp://127.0.0.1:1"], "cannot go with"),
        (["--cluster", " "], "needs a scheduler's address"),
        (["--from", "truffle-trot-champion", "--kind", "network"], "give --kind tree"),
    ],
)
def test_bad_options_are_refused(extra, message, arguments, refusal):
    Path("taken.json").write_text("mine")
    assert message in refusal(*arguments, *extra)
    assert Path("taken.json").read_text() == "mine"


def test_a_scheduler_that_is_not_there_is_named(arguments, refusal):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert f"cannot reach a Dask scheduler at {address}" in refusal(
            *arguments, "--cluster", address
        )


def test_resuming_refuses_other_settings_roms_and_damage(bred, refusal):
    bred("policy.json", generations=1)
    assert "the run has 4" in refusal("evolve", "test.gb", "--resume", "--seed", 5)
    assert "another ROM" in refusal("evolve", "--resume")
    path = Path("policy.evolution")
    values = json.loads(path.read_text())
    for damage in ({"parents": []}, {"plan": {"x": 1}}, {"history": [0]}, {"opening": "?"}):
        path.write_text(json.dumps(values | damage))
        assert "policy.evolution" in refusal("evolve", "test.gb", "--resume")


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_same_bytes(arguments, bred, dask_cluster):
    expected = bred("alone.json", generations=4)
    breeding = dask_cluster.launch(
        ".", "piglet", *arguments, "--generations=4", "--cluster", dask_cluster.address
    )
    wait_for(Path("policy.evolution").exists)
    Path("test.gb").unlink()  # The workers cannot be reading it.
    wait_for(Path("policy.json").exists)
    dask_cluster.workers[0].kill()
    assert "unseen" not in read_policy("policy.json").about
    assert breeding.wait(120) == 0
    assert len(dask_cluster.client.nthreads()) == 1
    assert Path("policy.json").read_bytes() == expected
