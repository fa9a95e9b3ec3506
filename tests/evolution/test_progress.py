"""With no goal, fitness is what the explorer found to be progress, and her run gives the starts."""

import json
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from cartridges import IDLE, as_rom, cartridge, crasher, written

import piglet
from piglet.agent.explorer.progress import Number, value_of
from piglet.brains.senses import LANGUAGE
from piglet.evolution import run
from piglet.evolution.evolution import Evolution
from piglet.evolution.plan import Plan
from piglet.evolution.scores import counts_up, find_scores
from piglet.gameboy import load_rom, power_on
from piglet.trees import read_tree

STATE, PLAYING, LEVEL, X = 0xC0A7, 3, 0xC0A8, 0xC0AD  # In Truffle Trot.
# Each fresh press of A scores, and the screen shows it. Any other button only stirs RAM.
TAPPER = cartridge("""
    FA 31 C0 2F A0 4F 78 EA 31 C0       ; c = the buttons that just went down
    CB 61 28 0B 21 20 C0 34 7E EA 00 98 20 01 00
    78 E6 0F 28 0B FA 40 C0 07 80 EE 5A EA 40 C0 00
    78 E0 43                            ; scroll, so that the buttons are seen to matter
""")
SMALL = {"population": 8, "frames": 200, "starts": 2, "unseen": 1, "search": 6000}


@pytest.mark.parametrize("goal", [None, "word($C0AD) * ([$C0A7] == 3)"])
def test_starts_lie_in_play_and_along_the_best_run(goal):
    rom, plan = load_rom(), Plan(goal=goal, starts=6, unseen=2, search=15_000)
    with closing(Evolution(rom, run.begin(rom, plan))) as breeding, power_on(rom) as machine:
        blank, reached, seen = machine.snapshot(), [], set()
        for start in breeding.arena.course.starts:
            machine.restore(blank)
            machine.run(start + bytes(8))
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
    more = ["--seed=0", "--generations=1", "--workers=1"]
    status, output, _ = piglet_command("evolve", written(TAPPER), *flags, *more)
    assert status == 0 and "the numbers at $C020" in output
    rom = load_rom("test.gb")
    texts = "(when (clock 2) (press a))", "(if (clock 2) (press up) (press left))"
    with closing(Evolution(rom, run.saved(rom, Path("policy.json")))) as breeding:
        (taps,), (stirs,) = breeding.score("", [read_tree(LANGUAGE, t) for t in texts], [0])
    assert taps > 10 * stirs


def test_workers_and_resuming_change_no_byte():
    rom = written(TAPPER)
    piglet.evolve(rom, "whole.json", generations=2, **SMALL)
    piglet.evolve(rom, "parts.json", generations=1, workers=2, **SMALL)
    piglet.evolve(rom, "parts.json", generations=2, resume=True)
    assert Path("parts.json").read_bytes() == Path("whole.json").read_bytes()


def test_a_damaged_measure_is_refused(refusal):
    piglet.evolve(written(TAPPER), generations=1, **SMALL)
    path = Path("policy.evolution")
    values = json.loads(path.read_text())
    for damage, cause in (
        ({"digits": [10**6]}, "reads RAM that is not there"),
        ({"digits": []}, "digits must be"),
        ({"usual_rise": 0}, "usual_rise must be"),
    ):
        number = {"digits": [0], "usual_rise": 1, "worth": 1} | damage
        path.write_text(json.dumps(values | {"route": {"measure": {"numbers": [number]}}}))
        assert cause in refusal("evolve", "test.gb", "--resume", "--workers=1")


@pytest.mark.parametrize("data", [cartridge(IDLE), crasher()], ids=["idle", "crashes"])
@pytest.mark.parametrize("search", [100, 2000])
def test_a_game_with_nothing_to_find_still_gives_a_policy(data, search):
    rom, plan = as_rom(data), Plan(**SMALL | {"search": search})
    run.evolve(rom, run.begin(rom, plan), Path("p.json"), generations=1)
    assert json.loads(Path("p.json").read_text())["about"]["generations"] == 1


def test_a_shown_decimal_score_outranks_a_hidden_count_and_a_clock_is_none():
    steps = np.arange(400)
    points = (np.random.default_rng(0).random(400) < 0.2).cumsum()
    ram = np.stack([points // 10, points % 10, 0 * steps, steps // 7, 0 * steps, steps // 2], 1)
    ram = ram.astype(np.uint8)
    trial = ram.copy()
    trial[100:, :4] = 0  # Only the clock outlives the player.
    found = find_scores(ram, ram[:, :2], np.ones(6), np.zeros(400, bool), [trial])
    assert [score.digits for score in found] == [(1, 0)]
    unshown = find_scores(ram, 0 * ram, np.ones(6), np.zeros(400, bool), [trial])
    assert {score.digits for score in unshown} == {(1, 0), (3,)}


def test_neither_a_flag_nor_an_animation_is_a_counter():
    steps = np.arange(400)
    ram = np.stack([steps // 40, steps > 300, steps // 150, steps % 2], 1).astype(np.uint8)
    assert [byte for byte in range(4) if counts_up(ram, Number((byte,), 1, 1))] == [0]


def test_the_clock_of_one_screen_is_no_score():
    steps = np.arange(400)
    points, pause = steps.clip(max=200) // 9, (steps - 200).clip(0)
    ram = np.stack([points, 0 * steps, pause], 1).astype(np.uint8)

    def left_alone(rises):
        idle = ram[rises.argmax() :][:150].copy()
        idle[:, 0] = idle[0, 0]  # Points take presses.
        return idle

    seen = ram, ram, np.ones(3), np.zeros(400, bool), [ram[:150]]
    assert (2,) in [score.digits for score in find_scores(*seen)]
    assert [score.digits for score in find_scores(*seen, left_alone)] == [(0,)]


@pytest.mark.parametrize(("zero", "blank"), [(0, 0x80), (0x30, 0x20), (0x30, 0xFF)])
def test_a_score_with_blanks_for_leading_zeros_climbs_all_the_way(zero, blank):
    points = np.arange(400) // 3
    ram = np.stack([points // 100, points // 10 % 10, points % 10, 0 * points], 1) + zero
    ram[points < 100, 0] = ram[points < 10, 1] = blank
    ram = ram.astype(np.uint8)
    (score,) = find_scores(ram, ram, np.ones(4), np.zeros(400, bool), [])
    number = score.priced(1)
    values = [value_of(row.data, number.digits, number.blank) for row in ram[::3]]
    assert values == sorted(set(values))
