"""The games file."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from piglet import PigletError
from piglet.bench.games import BUNDLED_GAMES, STANDARD_GAMES, Game, read_games

MORE = sorted(STANDARD_GAMES.parent.glob("games-*.json"))
GAME = {"slug": "truffle-trot", "bundled": True, "kind": "max", "terms": [[1, 2]]}
GAME |= {"unit": 1, "random": 0}


def games_file(**changes):
    Path("games.json").write_text(json.dumps([GAME | changes]))
    return Path("games.json")


@pytest.mark.parametrize("path", [STANDARD_GAMES, BUNDLED_GAMES, *MORE], ids=lambda p: p.name)
def test_our_own_files_load_whole(path, caplog):
    assert [list(map(list, game.terms)) for game in read_games(path)] == [
        entry["terms"] for entry in json.loads(path.read_text())
    ]
    assert not caplog.text


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"guards": [[1, 2, 3]]}, "unknown key 'guards'; did you mean guard?"),
        ({"BCD": True}, "did you mean bcd?"),
        ({"digit_0": 48}, "did you mean digit0?"),
        ({"bcd": "false"}, "bcd must be true or false"),
        ({"terms": [[65536, 1]]}, "terms[0][0] must be a whole number <= 65535"),
        ({"terms": [[1, 0.5]]}, "terms[0][1] must be a whole number"),
        ({"kind": "most"}, "kind: "),
        ({"group": "puzzle"}, "group: "),
        ({"ends_when": []}, "ends_when"),
        ({"ending": 4.5}, "ending must be a whole number"),
        ({"unit": 0}, "unit must be a number > 0"),
        ({"unit": None}, "missing required field unit"),
        ({"bundled": False}, "needs file and sha256"),
    ],
)
def test_a_mistake_is_named(changes, message, refusal):
    line = refusal("bench", "--games", games_file(**changes))
    assert line.startswith("piglet: games.json, game 1: ") and message in line


def test_a_game_may_have_a_group_and_an_ending():
    (game,) = read_games(games_file(group="level", ending=48))
    assert (game.group, game.ending) == ("level", 48)


def test_notes_and_loose_spellings_still_load(caplog):
    (loose,) = read_games(games_file(comment="mine", bcd=1, guard=None, terms=[["1", 2.0]]))
    assert [loose] == read_games(games_file(bcd=True))
    assert "'comment' is ignored" in caplog.text


ATOMS = st.none() | st.booleans() | st.integers() | st.just(10**400) | st.floats() | st.text()


@given(st.sampled_from(Game.__struct_fields__), ATOMS | st.lists(st.lists(ATOMS, max_size=3)))
def test_any_value_is_read_or_named(key, value):
    try:
        (game,) = read_games(games_file(**{key: value}))
        assert game.ratio(game.value(memoryview(bytes(0x10000))) or 0) > 0
    except PigletError as error:
        assert str(error).startswith("games.json") and "\n" not in str(error)
