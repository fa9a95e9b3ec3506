"""Indexes, comparisons and the plot, on made-up scores."""

import math

import pytest
from msgspec.structs import replace

from piglet.bench.games import Game
from piglet.bench.plot import game_lines
from piglet.bench.summary import compare, summarise
from piglet.bench.trials import Checkpoint, Result


def game(slug, group="level"):
    """A game whose ratio is (score + 1) / 4."""
    measure = {"kind": "max", "terms": ((0, 1),), "unit": 1, "random": 3}
    return Game(slug=slug, bundled=True, group=group, **measure)


def results(**scores):
    """A list of best runs for each game. Anywhere has twice the ratio; halfway, both are 1."""
    return [
        Result(
            *(slug, "agent", seed, 2 * score + 1, score, 0, 0, 0, 0, 0, 0),
            checkpoints=[Checkpoint(50, 3, 3), Checkpoint(100, score, 2 * score + 1)],
            curve=[(0, 0), (60 + seed, 2 * score + 1), (100, 2 * score + 1)],
            ended=score >= 31,
        )
        for slug, seeds in scores.items()
        for seed, score in enumerate(seeds)
    ]


def test_each_group_has_its_indexes():
    games = [game("a"), game("b"), game("c", "score"), game("failed")]
    summary = summarise(games, results(a=[0, 31, 99], b=[1, 1, 1], c=[15, 15, 15]))
    level, score, every = summary.groups.values()
    assert (level.best_run.index, level.anywhere.index) == pytest.approx((2, 4))
    assert level.best_run.error == pytest.approx(2 * math.log(4))
    assert (level.kept, level.poor) == pytest.approx((0.5, 0.5))
    assert [stage.best_run.index for stage in level.checkpoints] == pytest.approx([1, 2])
    assert (score.best_run.index, score.best_run.error) == (pytest.approx(4), None)
    assert (every.games, summary.index) == (3, pytest.approx(16 ** (1 / 3)))
    assert (summary.endings, summary.games[0].seeds) == (2, [0, 31, 99])


def test_rooms_count_on_any_run_and_a_game_with_no_yardstick_is_in_no_index():
    rooms = replace(game("a"), kind="distinct", scenes=20)
    unmeasured = replace(rooms, slug="c", random=None, scenes=10)
    summary = summarise([rooms, game("b"), unmeasured], results(a=[7], b=[3], c=[1]))
    level = summary.groups["level"]
    assert (level.games, level.judged.index, level.kept) == pytest.approx((2, 2, 0.5))
    assert summary.scenes == pytest.approx((15 / 20 + 3 / 10) / 2)
    assert summarise([unmeasured], results(c=[1])).index is None


@pytest.mark.parametrize(
    ("variant", "verdict"),
    [
        ({"a": [3, 199], "b": [19, 19], "c": [7, 8]}, "better"),
        ({"a": [0, 49], "b": [4, 4], "c": [1, 1]}, "worse"),
        ({"a": [1, 99], "b": [9, 9], "c": [3, 3]}, "unclear"),
        ({"a": [999, 99999], "b": [9, 9], "c": [3, 3]}, "unclear"),  # It mends one game only.
    ],
)
def test_a_change_must_pass_twice_its_error(variant, verdict):
    base = results(a=[1, 99], b=[9, 9], c=[3, 3])
    groups = compare(list(map(game, "abc")), base, results(**variant))
    assert groups["level"]["best_run"].verdict == verdict


def test_a_trial_without_its_partner_is_left_out():
    base, variant = results(a=[1], b=[1]), results(a=[3, 999], b=[15], c=[999])
    change = compare(list(map(game, "abc")), base, variant)["all"]["best_run"]
    assert (change.mean, change.error) == pytest.approx((math.log(4), math.log(2)))


@pytest.mark.parametrize("seeds", [[2, 10], [9, 1, 4]])
def test_the_plot_ends_at_the_table(seeds):
    (row,) = summarise([game("a")], results(a=seeds)).games
    lines = game_lines(results(a=seeds), "a", ["agent"])
    assert lines["anywhere"][-1] == (100, row.anywhere)
    assert lines["best run"][-1] == (100, row.best_run)
