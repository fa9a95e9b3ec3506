"""Shortening the bundled game, judged by variables that the shortener is not told of."""

import pytest
from cartridges import as_rom, crasher
from runs import FACTS, PAUSE, PAUSED, ROM, standing

from piglet.errors import PigletError
from piglet.game import Facts
from piglet.gameboy.buttons import START, UP
from piglet.shortening import shorten_run
from piglet.shortening.cost import changes


def test_a_wait_and_a_pause_are_left_out_and_the_score_is_kept():
    found = shorten_run(ROM, None, FACTS, PAUSED, frames=35_000).inputs
    (*_, score, x), (*_, old_score, old_x) = standing(found), standing(PAUSED)
    assert len(found) < len(PAUSED) - len(PAUSE) - 100
    assert changes(found) < changes(PAUSED)
    assert score >= old_score > 0
    assert x >= old_x > 320


def test_a_budget_of_frames_always_gives_the_same():
    frames, seed = 25_000, 0
    one, other = (shorten_run(ROM, None, FACTS, PAUSED, frames=frames, seed=seed) for _ in "ab")
    assert one == other
    assert one.inputs != PAUSED
    assert one.spent < frames + 2 * len(PAUSED)


def test_too_small_a_budget_gives_the_run_back():
    assert shorten_run(ROM, None, FACTS, PAUSED, frames=500).inputs == PAUSED


def test_a_stop_keeps_the_best_so_far():
    seen = []
    found = shorten_run(
        ROM, None, FACTS, PAUSED, progress=seen.append, is_stopping=lambda: seen[-1][0] != PAUSED
    )
    assert found.inputs == seen[-1].inputs != PAUSED
    assert found.spent < 50_000


@pytest.mark.slow
def test_workers_share_the_budget_and_always_give_the_same():
    one, other = (shorten_run(ROM, None, FACTS, PAUSED, frames=60_000, workers=2) for _ in "ab")
    assert one == other
    assert len(one.inputs) < len(PAUSED) - len(PAUSE) - 100
    assert 55_000 < one.spent < 65_000


def test_a_run_that_crashes_is_refused():
    inputs = bytes(100) + bytes([START | UP]) * 50
    with pytest.raises(PigletError, match="crashes in frame 10"):
        shorten_run(as_rom(crasher()), None, Facts(), inputs, frames=5000)
