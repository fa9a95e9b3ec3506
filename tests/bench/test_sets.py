"""The packaged sets of games."""

import hashlib
from pathlib import Path

import pytest

from piglet.bench.games import STANDARD_GAMES, find_games, read_games

RELEASED = [
    STANDARD_GAMES,
    *(Path(__file__).parents[2] / f"tools/benchmarks/games-{n}.json" for n in ("more", "held-out")),
]


def digit(game):
    return hashlib.sha256(game.slug.encode()).hexdigest()[0]


def test_a_slug_decides_its_set():
    listed_before_the_rule = {game for path in RELEASED for game in read_games(path)}
    assert len(listed_before_the_rule) == 24
    assert set(find_games("tuning")) > listed_before_the_rule > set(find_games("standard"))
    assert set(map(digit, set(find_games("tuning")) - listed_before_the_rule)) <= set("89abcdef")
    assert set(map(digit, find_games("validation"))) <= set("567")
    assert set(map(digit, find_games("short"))) <= set("89abcdef")


@pytest.mark.parametrize(("name", "least"), [("tuning", 44), ("validation", 16)])
def test_a_set_is_large_and_mostly_level_games(name, least):
    groups = [game.group for game in find_games(name)]
    assert len(groups) >= least and None not in groups
    assert groups.count("level") >= len(groups) * 2 / 3


def test_no_game_is_listed_twice():
    slugs = [game.slug for name in ("tuning", "validation", "short") for game in find_games(name)]
    assert len(slugs) == len(set(slugs))


def test_a_misspelt_set_is_named(refusal):
    assert "did you mean tuning?" in refusal("bench", "--games", "tunning")


@pytest.mark.parametrize(("name", "digits"), [("studio", "89abcdef"), ("studio-validation", "567")])
def test_a_studio_set_says_how_many_scenes_each_game_has(name, digits):
    games = find_games(name)
    assert len(games) == 12 and set(map(digit, games)) <= set(digits)
    assert all(game.distinct and game.scenes >= 8 for game in games)


def test_every_finishing_game_has_an_ending_and_none_is_reserved():
    games = find_games("finishing")
    assert len({game.slug for game in games}) == 24
    assert set(map(digit, games)).isdisjoint("01234")
    assert all(game.ends_when or game.ending for game in games)
