"""`bench`, `check` and `evolve` as Python functions."""

import json
from pathlib import Path

import msgspec
import pytest
from cartridges import cartridge, written

import piglet
from piglet import PigletError, Settings


def test_a_benchmark_gives_the_figures_of_the_command(piglet_command):
    summary = piglet.benchmark(Settings(agent="random"), seeds=[1, 0], frames=3000)
    command = "bench --agent random --seeds 1,0 --frames 3000 --workers 1 --json"
    shown = json.loads(piglet_command(*command.split())[1])["agents"]["random"]
    assert json.loads(msgspec.json.encode(summary.games)) == shown["games"]
    assert 0 < summary.out_of_play < 1
    with pytest.raises(PigletError, match="seed 0: unknown brain"):
        piglet.benchmark(Settings(brain="absent"))


def test_a_check_finds_a_crash_and_raises_for_bad_input():
    result = piglet.check_rom(written(cartridge("FC")), frames=100, out="found")
    assert result.verdict == "faulty" and result.fails()
    assert result.findings[0].evidence.session.parent == Path("found")
    with pytest.raises(PigletError, match="absent"):
        piglet.check_rom("absent.gb")


def test_an_evolution_is_the_commands_and_resumes(piglet_command):
    Path("start.txt").write_text("........\n" * 80)
    plan = {"goal": "[$C002]", "seed": 1, "population": 4, "frames": 20, "starts": 1, "unseen": 1}
    flags = [f"--{key}={value}" for key, value in plan.items()]
    more = "--start start.txt --generations 2 --workers 1 --out command.json"
    assert piglet_command("evolve", written(), *flags, *more.split())[0] == 0
    piglet.evolve("test.gb", start="start.txt", generations=1, **plan)
    with pytest.raises(PigletError, match="overwrite"):
        piglet.evolve("test.gb", start="start.txt", generations=1, **plan)
    with pytest.raises(PigletError, match="seed cannot change"):
        piglet.evolve("test.gb", resume=True, seed=2)
    piglet.evolve("test.gb", resume=True, generations=2)
    assert Path("policy.json").read_bytes() == Path("command.json").read_bytes()
    with pytest.raises(PigletError, match="did you mean population"):
        piglet.evolve("test.gb", populaton=4)


@pytest.mark.parametrize(
    ("job", "name", "value"),
    [
        (piglet.evolve, "generations", 0),
        (piglet.evolve, "generations", 10**12),
        (piglet.evolve, "seconds", "1m"),
        (piglet.evolve, "workers", -1),
        (piglet.benchmark, "settings", "random"),
        (piglet.benchmark, "seeds", 3),
        (piglet.benchmark, "seeds", range(0)),
        (piglet.benchmark, "frames", 0),
    ],
)
def test_a_wrong_argument_is_named_before_any_work(job, name, value):
    with pytest.raises(PigletError, match=name):
        job(**{name: value})
    assert not list(Path().glob("policy*"))
