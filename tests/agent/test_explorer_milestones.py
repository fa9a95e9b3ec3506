"""How the explorer knows a new level, a lost life and the user's goal."""

from random import Random

import numpy as np
import pytest

from piglet import Settings
from piglet.agent.explorer.attempt import Attempt, Outcome
from piglet.agent.explorer.breaks import Break, Breaks
from piglet.agent.explorer.chapters import Chapters
from piglet.agent.explorer.eye import NOTHING, SIZE, Step
from piglet.agent.explorer.guide import Guide
from piglet.agent.explorer.levels import Levels
from piglet.agent.explorer.lives import HELD_STEPS, Lives
from piglet.agent.explorer.senses import Senses
from piglet.agent.explorer.tree import Tree
from piglet.brains.sticky import StickyBrain
from piglet.gameboy.buttons import RIGHT, A, B

BYTE = 10
FEW_VALUES = np.full(SIZE, 4.0)


def cross(levels, number, wait=3, new_patches=30):
    """A try in which the byte counts up to `number`, and the scene changes `wait` steps later."""
    levels.begin_try()
    levels.watch(np.array([BYTE * 256 + number]), False, 0)
    for _ in range(wait):
        levels.watch(NOTHING, False, 0)
    return levels.watch(NOTHING, True, new_patches)


def test_a_level_is_announced_until_a_chapter_claims_it():
    levels = Levels()
    assert [cross(levels, 2) for _ in range(3)] == [False, True, True]
    levels.claim()
    assert [cross(levels, number) for number in (2, 3)] == [False, True]


@pytest.mark.parametrize("how", [{"wait": 20}, {"new_patches": 2}], ids=["coins", "deaths"])
def test_other_counts_are_no_levels(how):
    levels = Levels()
    assert not any(cross(levels, number, **how) for number in range(1, 9))


def test_a_count_that_seldom_meets_a_cut_is_no_level():
    levels = Levels()
    assert not any(cross(levels, number, wait=3 if number % 2 else 20) for number in range(1, 19))


@pytest.mark.parametrize(("gained", "kind"), [(40, Break.NEW_LEVEL), (3, Break.DETOUR)])
def test_a_level_that_other_tries_have_seen_still_opens_a_chapter(gained, kind):
    attempt = Attempt(promoted=True, harmed=True, new_scene=True, revived=5)
    assert Breaks().judge(attempt, True, False, gained, 40, 0, Random(0)) is kind


def change(old, new):
    before, now = np.zeros((2, SIZE), np.uint8)
    before[BYTE], now[BYTE] = old, new
    return Step(before, now, (before != now).nonzero()[0], NOTHING, NOTHING, NOTHING)


def falls(lives, was_moving=True, moves_on=False, comes_back=False):
    """Whether the byte's fall in each of twenty tries was taken for a death."""
    for _ in range(20):
        lives.begin_try()
        yield lives.watch(change(3, 2), FEW_VALUES, was_moving, moving=False)
        for _ in range(HELD_STEPS):
            lives.watch(change(2, 2), FEW_VALUES, moves_on, moves_on)
        if comes_back:
            lives.watch(change(2, 3), FEW_VALUES, False, False)


def test_a_fall_that_keeps_stopping_the_player_is_a_life():
    lives = Lives()
    assert list(falls(lives)) == [False] * 8 + [True] * 12
    assert lives.likeliest(FEW_VALUES) == [BYTE]


@pytest.mark.parametrize(
    "how",
    [{"moves_on": True}, {"was_moving": False}, {"comes_back": True}],
    ids=["ammunition", "a countdown in a pause", "a cursor"],
)
def test_other_falls_are_no_deaths(how):
    assert not any(falls(Lives(), **how))


@pytest.mark.parametrize(("heeds", "outcome"), [(True, Outcome.STOPPED), (False, Outcome.PLAYING)])
def test_some_tries_outlive_a_lost_life_in_case_it_was_none(heeds, outcome):
    attempt = Attempt(patience=9, steps=5, lost_life=True, heeds_omens=heeds)
    assert attempt.outcome(Senses(), Random(0)) is outcome


def test_a_dash_takes_the_heading_that_pays_and_has_full_jumps():
    brain, dashes = StickyBrain(Settings(), Random(0)), []
    for _ in range(1500):
        press = brain.choose(None)
        brain.begin_try(paid=0.5 * (press.buttons & RIGHT > 0))
        if brain._dashes.choice and brain._heading.choice:
            dashes.append(press)
    late = dashes[len(dashes) // 2 :]
    assert np.mean([press.buttons & ~A == RIGHT | B for press in late]) > 0.95
    assert np.mean([press.frames > 16 for press in late if press.buttons & A]) > 0.4


def guided(warm_up):
    guide = Guide(active=True)
    for rise, goal in zip(warm_up, np.cumsum(warm_up), strict=True):
        guide.steer(Attempt(), rise, goal)
    guide.settle()
    return guide


def test_a_rare_point_is_worth_more_than_a_common_one():
    assert guided([1] * 100).worth(1) == 1.5
    assert guided([1]).worth(1) == guided([]).worth(1) == 15


@pytest.mark.parametrize(("goal", "harmed"), [(0, True), (4, False)])
def test_the_loss_of_the_whole_goal_is_a_death(goal, harmed):
    attempt = Attempt()
    guided([1] * 100).steer(attempt, -3, goal)
    assert attempt.harmed is harmed


@pytest.mark.parametrize(
    ("kind", "feats", "chosen"),
    [(Break.NEW_LEVEL, 96, True), (Break.NEW_LEVEL, 80, False), (Break.DETOUR, 96, False)],
)
def test_an_ending_is_the_best_run_though_the_last_level_has_a_few_more_feats(kind, feats, chosen):
    tree = Tree()
    chapters = Chapters(tree)
    tree.grow(0, 0)
    old = chapters.all[0]
    chapters.consider(gatherer := tree.grow(1, 1, feats=100), old)
    chapters.open(ending := tree.grow(2, 1, chapter=1, feats=feats), kind, old, feats, news=0)
    assert chapters.furthest() == (ending if chosen else gatherer)


def test_a_chapter_with_little_of_the_goal_gets_little_effort():
    tree = Tree()
    chapters = Chapters(tree)
    tree.grow(0, 0)
    for number, goal in ((1, 10), (2, 100)):
        first = tree.grow(number, 1, chapter=number, goal=goal)
        chapters.open(first, Break.DETOUR, chapters.all[0], before=0, news=0.3)
    rng = Random(0)
    assert sum(chapters.choose(rng) is chapters.all[2] for _ in range(100)) > 80
