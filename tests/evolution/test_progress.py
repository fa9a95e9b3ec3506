"""With no goal, the model of the game gives the fitness, and the explorer's run the starts."""

import json
from contextlib import closing
from pathlib import Path

import pytest
from cartridges import IDLE, as_rom, cartridge, crasher, written

import piglet
from piglet.brains.senses import LANGUAGE
from piglet.evolution import run
from piglet.evolution.evolution import Evolution
from piglet.evolution.fitness import LARGEST_RISE, Fitness, FitnessMeter
from piglet.evolution.plan import Plan
from piglet.game import Fact, Facts, GameModel
from piglet.gameboy import load_rom, power_on
from piglet.trees import read_tree

STATE, PLAYING, LEVEL, X = 0xC0A7, 3, 0xC0A8, 0xC0AD  # In Truffle Trot.
# Each fresh press of A scores, and the screen shows it. Any other button only stirs RAM.
TAPPER = cartridge("""
    FA 31 C0 2F A0 4F 78 EA 31 C0       ; c = the buttons that just went down
    CB 61 28 1A 21 20 C0                ; on A,
    34 7E FE 0A 20 05 36 00 23 18 F5    ;     add one to a number of decimal digits,
    FA 20 C0 EA 01 98 FA 21 C0 EA 00 98 ;     and draw the last two
    78 E6 0F 28 0B FA 40 C0 07 80 EE 5A EA 40 C0 00
    FA 40 C0 E6 07 E0 43                ; scroll, so that the buttons are seen to matter
""")
SMALL = {"population": 8, "frames": 200, "starts": 2, "unseen": 1, "search": 6000}


@pytest.mark.slow
@pytest.mark.parametrize("goal", [None, "word($C0AD) * ([$C0A7] == 3)"])
def test_starts_lie_in_play_and_along_the_best_run(goal):
    rom, plan = load_rom(), Plan(goal=goal, starts=6, unseen=2, search=15_000)
    with closing(Evolution(rom, run.begin(rom, plan))) as breeding, power_on(rom) as machine:
        blank, reached, seen = machine.snapshot(), [], set()
        for start in breeding.arena.course.starts:
            machine.restore(blank)
            # The model looks ahead for control, so a start may come just before play does.
            machine.run(start + bytes(40))
            memory = machine.memory.tolist()
            assert memory[STATE] == PLAYING
            reached.append((memory[LEVEL] - 1) * 2600 + memory[X] + 256 * memory[X + 1])
            seen.add(machine.checksum())
        forward, still = ("(do (press right) (when (< (clock 8) 6) (press a)))", "(press left+a)")
        trees = [read_tree(LANGUAGE, text) for text in (forward, still)]
        (far,), (near,) = breeding.score("", trees, breeding.unseen[:1])
    assert len(seen) == 8
    assert max(reached[:6]) > 300 > max(reached[6:])
    assert far > 3 * near


def test_it_breeds_for_the_score_and_not_for_what_merely_changes(piglet_command):
    flags = [f"--{name}={value}" for name, value in SMALL.items()]
    command = "evolve", written(TAPPER), *flags, "--generations=1", "--workers=1"
    assert "the score" in piglet_command(*command, "--seed=0")[1]
    assert "$C020" in piglet_command("info", "policy.json")[1]
    rom = load_rom("test.gb")
    texts = "(when (clock 2) (press a))", "(if (clock 2) (press up) (press left))"
    with closing(Evolution(rom, run.saved(rom, Path("policy.json")))) as breeding:
        (taps,), (stirs,) = breeding.score("", [read_tree(LANGUAGE, t) for t in texts], [0])
    assert taps > 10 * stirs


@pytest.mark.slow
def test_workers_and_resuming_change_no_byte_and_a_resume_studies_nothing(monkeypatch):
    rom = written(TAPPER)
    piglet.evolve(rom, "whole.json", generations=2, **SMALL)
    piglet.evolve(rom, "parts.json", generations=1, workers=2, **SMALL)
    monkeypatch.delattr(GameModel, "study")
    piglet.evolve(rom, "parts.json", generations=2, resume=True)
    assert Path("parts.json").read_bytes() == Path("whole.json").read_bytes()


def test_a_damaged_fitness_or_fact_is_refused(refusal):
    piglet.evolve(written(TAPPER), generations=1, **SMALL)
    path = Path("policy.evolution")
    values = json.loads(path.read_text())
    for name in ("usual_rise", "square_worth"):
        path.write_text(json.dumps(values | {"route": {"fitness": {name: -1}}}))
        assert f"{name} must be" in refusal("evolve", "test.gb", "--resume", "--workers=1")
    path.write_text(json.dumps(values | {"facts": {"score": {"expression": "1 +"}}}))
    assert "policy.evolution" in refusal("evolve", "test.gb", "--resume", "--workers=1")


@pytest.mark.parametrize("data", [cartridge(IDLE), crasher()], ids=["idle", "crashes"])
@pytest.mark.parametrize("search", [100, 2000])
def test_a_game_with_nothing_to_find_still_gives_a_policy(data, search):
    rom, plan = as_rom(data), Plan(**SMALL | {"search": search})
    run.evolve(rom, run.begin(rom, plan), Path("p.json"), generations=1)
    assert json.loads(Path("p.json").read_text())["about"]["generations"] == 1


def readings(fitness, facts, values):
    """What the meter says as one byte takes each value in turn."""
    with power_on(as_rom(cartridge(IDLE))) as machine:
        machine.run(bytes(80))
        meter = FitnessMeter(fitness, facts, machine)
        meter.begin()
        for value in values:
            machine.poke(0xC020, value)
            yield meter.read(4), meter.is_over


def test_a_score_pays_for_records_that_hold_and_a_leap_is_capped():
    scores = 10, 10, 0, 10, 10, 200, 10, 250, 250
    earned, _ = zip(*readings(Fitness(10), Facts(score=Fact("[$C020]")), scores), strict=True)
    assert earned == (0, *[1] * 7, 1 + LARGEST_RISE)


def test_new_ground_pays_once_and_a_game_over_ends_the_episode():
    facts = Facts(player_x=Fact("[$C020]"), game_over=Fact("[$C020] == 99"))
    found = list(readings(Fitness(1, 0.5), facts, (3, 20, 3, 20, 40, 99)))
    assert found == [(0, False), *[(0.5, False)] * 3, (1, False), (1.5, True)]


@pytest.mark.slow
def test_the_score_of_a_facts_file_is_the_one_that_is_bred_for(refusal):
    Path("mine.toml").write_text('score = "[$C040]"')
    report = piglet.evolve(written(TAPPER), generations=1, facts="mine.toml", **SMALL)
    assert report.policy.facts.score.expression == "[$C040]"
    piglet.evolve("test.gb", generations=1, facts="mine.toml", resume=True)
    Path("mine.toml").write_text('score = "[$C020]"')
    assert "facts cannot change" in refusal("evolve", "test.gb", "--resume", "--facts=mine.toml")


@pytest.mark.slow
def test_with_no_score_new_ground_is_the_fitness():
    Path("test.facts.toml").write_text('score = false\nplayer_x = "[$C040]"')
    report = piglet.evolve(written(TAPPER), generations=1, **SMALL)
    assert report.policy.about["fitness"] == "new ground"
    assert report.trained > 0


def test_a_goal_may_name_a_fact_which_keeps_its_meaning_on_resuming(piglet_command, monkeypatch):
    (facts := Path("test.facts.toml")).write_text('score = "digits($C020, 3)"')
    flags = [f"--{name}={value}" for name, value in SMALL.items()]
    command = ["evolve", written(TAPPER), "--goal=2 * score", "--workers=1", "--json", *flags]
    goal = json.loads(piglet_command(*command, "--generations=1")[1])["goal"]
    assert "$C020" in goal
    facts.unlink()
    monkeypatch.delattr(GameModel, "study")
    assert json.loads(piglet_command(*command, "--generations=2", "--resume")[1])["goal"] == goal
