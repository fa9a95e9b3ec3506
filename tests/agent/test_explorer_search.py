"""Where the explorer searches, and what she makes of a stop."""

from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from piglet.agent.explorer.attempt import Attempt, Outcome
from piglet.agent.explorer.breaks import Break, Breaks, feats_after
from piglet.agent.explorer.chapter import Chapter
from piglet.agent.explorer.chapters import Chapters
from piglet.agent.explorer.loops import loop_start
from piglet.agent.explorer.senses import Senses
from piglet.agent.explorer.tree import Tree


def walk(steps=60, **changes):
    """A run that leaves column 1 and comes back, with these changes. Returns both visits."""
    tree = Tree()
    tree.grow(0, 0)
    first = tree.grow(1, 3, column=1, backdrop=7, feats=5)
    tree.grow(2, steps - 3, column=2, backdrop=7, feats=5)
    return tree, first, tree.grow(3, 3, **{"column": 1, "backdrop": 7, "feats": 5} | changes)


@pytest.mark.parametrize(
    ("changes", "is_loop"),
    [
        ({}, True),
        ({"feats": 2}, True),
        ({"feats": 5.2}, True),
        ({"ease": 9}, True),
        ({"feats": 6}, False),
        ({"backdrop": 8}, False),
        ({"row": 1}, False),
        ({"steps": 20}, False),
    ],
)
def test_a_loop_is_a_long_way_back_to_the_same_sight_with_nothing_gained(changes, is_loop):
    tree, first, last = walk(**changes)
    assert loop_start(tree, last, 0, lasting_counts=False) == (first if is_loop else None)


def test_lasting_is_no_loop_where_doing_nothing_is_fatal():
    tree, _, last = walk(ease=9)
    assert loop_start(tree, last, 0, lasting_counts=True) is None


def test_a_loop_never_leads_to_another_run():
    tree, _, last = walk()
    tree.parent[last - 1] = 0
    assert loop_start(tree, last, 0, lasting_counts=False) is None


def test_a_long_wait_gets_its_turn():
    tree, first, last = walk(steps=300)
    starts = [loop_start(tree, last, cut, lasting_counts=False) for cut in range(64)]
    assert starts == [first] * 63 + [None]


def test_a_cut_loop_moves_the_climb_back():
    tree, first, last = walk()
    chapter = Chapter.at(last)
    Chapters(tree).cut_loop(chapter)
    assert (chapter.tip, chapter.anchor) == (first, first)


def test_feats_that_lose_their_price_lose_their_discount():
    tree, prices = Tree(), np.full(1, 10, np.float16)
    chapters = Chapters(tree)
    tree.grow(0, 0)
    tree.saw([np.array([0])], prices)
    first = chapters.all[0]
    first.leader = tree.grow(1, 1, feats=10)
    chapters.note_try(first)
    assert chapters.rank(first.leader) == pytest.approx(3)
    chapters.reprice(prices / 10)
    assert chapters.rank(first.leader) == pytest.approx(0.3)


def test_a_new_level_gets_the_effort_even_if_the_old_one_has_more_feats():
    tree = Tree()
    chapters = Chapters(tree)
    tree.grow(0, 0)
    old = chapters.all[0]
    old.leader, old.news = tree.grow(1, 1, feats=100), 0
    chapters.consider(old.leader, old)
    chapters.open(tree.grow(2, 1, chapter=1, feats=80), Break.NEW_LEVEL, old, before=72, news=0)
    rng = Random(0)
    assert sum(chapters.choose(rng) is not old for _ in range(100)) > 75


@pytest.mark.parametrize(
    ("peril", "danger", "lasts"), [(1, 0.9, True), (0, 0.9, False), (1, 0.3, False)]
)
def test_exploring_starts_from_the_longest_life_only_in_a_deadly_game(peril, danger, lasts):
    tree = Tree()
    chapters = Chapters(tree)
    chapters.peril, chapters.danger = peril, danger
    tree.grow(0, 0)
    tree.give_cell(tree.grow(1, 1, column=1, feats=40))
    tree.give_cell(longest := tree.grow(2, 1, column=2, ease=40))
    assert (chapters.all[0].explore_from(tree, Random(0), chapters.grit) == longest) is lasts


@pytest.mark.parametrize(("fresh", "outcome"), [(0, Outcome.DOOMED), (9, Outcome.PLAYING)])
def test_an_omen_does_not_end_a_try_that_sees_something_new(fresh, outcome):
    attempt = Attempt(patience=9, heeds_omens=True, steps=5, doomed=True, omen_at=5, fresh=fresh)
    assert attempt.outcome(Senses(), Random(0)) is outcome
    assert bool(attempt.omen_at) is (outcome is Outcome.DOOMED)


@pytest.mark.parametrize(("run_up", "outcome"), [(0, Outcome.SPENT), (12, Outcome.PLAYING)])
def test_a_try_is_not_bored_by_its_run_up(run_up, outcome):
    attempt = Attempt(patience=6, run_up=run_up, steps=12, idle=12)
    assert attempt.outcome(Senses(), Random(0)) is outcome


@pytest.mark.parametrize(
    ("stage", "patches", "kind"),
    [(0.5, 4, Break.DETOUR), (0.9, 4, Break.NEW_LEVEL), (0.5, 30, Break.NEW_LEVEL)],
    ids=["a flag", "a number", "a new scene"],
)
def test_a_flag_alone_makes_no_new_level(stage, patches, kind):
    attempt = Attempt(fresh=7, stage=stage, fresh_patches=patches, new_scene=True, revived=5)
    assert Breaks().judge(attempt, True, False, 40, 40, 0, Random(0)) is kind


def test_a_game_over_at_the_start_of_a_late_level_is_not_free():
    assert feats_after(Break.SETBACK, before=200, now=200, base=200, leader=200) == 150


def test_feats_that_come_at_once_rank_below_as_many_that_took_work():
    tree = Tree()
    chapters = Chapters(tree)
    tree.grow(0, 0)
    ends = []
    for number, tries_before in ((1, 0), (2, 100)):
        first = tree.grow(2 * number, 1, chapter=number)
        chapters.open(first, Break.DETOUR, chapters.all[0], before=0, news=0)
        chapter = chapters.all[number]
        for _ in range(tries_before):
            chapters.note_try(chapter)
        chapter.leader = tree.grow(2 * number + 1, 1, chapter=number, feats=22 - number)
        chapters.consider(chapter.leader, chapter)
        chapters.note_try(chapter)
        ends.append(chapter.leader)
    assert chapters.best == ends[1]


def test_a_climb_that_strays_comes_back_to_its_summit():
    tree = Tree()
    chapter = Chapter.at(tree.grow(0, 0))
    for moment in range(1, 101):
        chapter.advance(tree, tree.grow(moment, 3, ease=moment), alive=True, gained=True)
    summit, tree.here = chapter.tip, 0
    chapter.advance(tree, tree.grow(101, 1000), alive=True, gained=True)
    assert chapter.tip != summit
    for _ in range(8):
        chapter.climb_from(tree, Random(0), danger=0, run_up=5)
    assert summit - 10 < chapter.tip < summit


@given(parents=st.lists(st.floats(0, 1), min_size=1, max_size=40), data=st.data())
def test_pruning_keeps_what_each_run_had_seen_and_all_are_paid_alike_for_it(parents, data):
    tree, on_run, seen = Tree(), np.zeros(100, bool), {0: set()}
    prices = np.ones(100, np.float16)
    tree.grow(0, 0)
    for moment, share in enumerate(parents, 1):
        parent = round(share * (tree.count - 1))
        tree.move_to(parent, on_run)
        on_run[moment] = True
        tree.saw([np.array([moment])], prices)
        tree.grow(moment, 1, feats=tree.feats[parent] + 1)
        seen[moment] = seen[parent] | {moment}
    wanted = data.draw(st.lists(st.integers(0, len(parents)), max_size=4))
    _, dropped = tree.prune(np.array(wanted, int), np.full(tree.count, 5))
    assert set(wanted).isdisjoint(dropped)
    tree.reprice(np.arange(100, dtype=np.float16))
    for node in range(tree.count):
        tree.move_to(node, on_run)
        assert set(on_run.nonzero()[0]) == seen[tree.moment[node]]
        assert tree.feats[node] == sum(seen[tree.moment[node]])
