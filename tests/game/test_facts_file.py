"""The file in which a person corrects the facts."""

import json
import tomllib
from pathlib import Path

import pytest
from cartridges import written
from games import TROT, WIN, truth, values
from hypothesis import given
from hypothesis import strategies as st

import piglet
from piglet import PigletError, Settings
from piglet.game import Fact, Facts, facts_for
from piglet.game.facts import NAMES, Position
from piglet.game.facts_file import format_facts
from piglet.gameboy import load_rom
from piglet.session.inputs import format_inputs


def facts_in(text, rom=TROT, symbols=None):
    Path("a.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return facts_for(rom, Path("a.toml"), symbols)


def test_the_roms_symbols_become_addresses():
    assert facts_in('score = "word(wScore) * 10"') == Facts(score=Fact("word($C0AB) * 10"))
    Path("other.sym").write_text("00:c123 wGold\n")
    assert facts_in('score = "[wGold]"', symbols=Path("other.sym")).score == Fact("[$C123]")


def test_the_file_beside_the_rom_is_read_unless_another_is_given():
    rom = load_rom(written())
    assert facts_for(rom) == Facts()
    Path("test.facts.toml").write_text('lives = "[$C010]"')
    assert facts_for(rom) == Facts(lives=Fact("[$C010]"))
    assert facts_in("lives = false", rom) == Facts(absent=("lives",))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_it_may_be_saved_as_windows_does(encoding):
    text = f'# Zoë\r\nsha256 = "{TROT.sha256.upper()}"\r\nlives = "[wLives]"\r\n'
    assert facts_in(text.encode(encoding)) == Facts(lives=Fact("[$C0A9]"))


def test_corrections_win_over_what_a_session_holds(piglet_command):
    Path("a.txt").write_text(format_inputs(WIN[:1000], []))
    Path("a.toml").write_text('score = "word(wScore)"')
    options = {"frames": 1, "start_from": "a.txt", "facts": "a.toml", "out": "a.piglet"}
    summary = piglet.play(settings=Settings(agent="random"), **options)
    assert summary.score_goal == truth(TROT, "word(wScore)")

    def scores_told(correction):
        Path("b.toml").write_text(f"score = {correction}")
        told = json.loads(piglet_command("info", "a.piglet", "--facts", "b.toml", "--json")[1])
        return [each["value"] for each in told["milestones"] if each["kind"] == "score"]

    (truffles,) = values(TROT, WIN[:1000], "[wTruffles]")[-1]
    assert scores_told('"[wTruffles]"') == [truffles]
    assert scores_told("false") == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f'sha256 = "{"0" * 64}"', "another ROM"),
        ("version = 2", "version 2"),
        ('format = "piglet-policy"', "format"),
        ('scoer = "[$C000]"', "scoer"),
        ("score = true", "score"),
        ("lives = 0xC0A9", "lives"),
        ('score = "word(wScoer)"', "wScoer"),
        ('health = "[$C000"', "health"),
        ("score = [$C000]", "line 1"),
        ("[[other_positions]]\n" * 5, "other_positions"),
    ],
)
def test_a_bad_file_is_refused_before_anything_is_written(text, cause, refusal):
    Path("a.toml").write_text(text + "\n")
    line = refusal("play", "--facts", "a.toml", "--frames", 10)
    assert "a.toml" in line
    assert cause in line
    assert list(Path().iterdir()) == [Path("a.toml")]


def test_a_missing_file_is_refused(refusal):
    assert "gone.toml" in refusal("play", "--facts", "gone.toml", "--frames", 10)


FORMS = ["[{}]", "word({}) / 16", "signed({}, 2) * 8", "bcd_be({}, 3) * 10", "([{}] - 48) != 0"]
addresses = st.integers(0xC000, 0xDFF0).map("${:04X}".format)
some_fact = st.builds(Fact, st.builds(str.format, st.sampled_from(FORMS), addresses))


@given(
    st.fixed_dictionaries(dict.fromkeys(NAMES, st.none() | st.just(False) | some_fact)),
    st.none() | some_fact,
    st.lists(st.builds(Position, st.none() | some_fact, st.none() | some_fact), max_size=4),
)
def test_what_is_written_is_read_back(stated, locked, others):
    facts = Facts(
        **{name: fact or None for name, fact in stated.items()},
        absent=tuple(name for name in NAMES if stated[name] is False),
        locked=locked,
        other_positions=tuple(others),
    )
    text = format_facts(facts, TROT)
    assert facts_in(text) == facts
    assert tomllib.loads(text)["sha256"] == TROT.sha256


keys = st.sampled_from([*NAMES, "locked", "version", "format", "sha256", "other_positions", "x"])
expressions = st.text("[]()$C0wSore,+-*/ 19\n\x1b", max_size=12).map(json.dumps)
others = st.sampled_from(
    ["true", "false", "1", "1.5", "[]", "[{}]", "[{x = 1}]", "{}", "2020-01-01"]
)
lines = st.lists(st.builds("{} = {}".format, keys, expressions | others), max_size=3)


@given(st.binary(max_size=40) | lines.map("\n".join))
def test_garbage_is_read_or_refused_in_one_line(text):
    try:
        facts = facts_in(text)
    except PigletError as error:
        assert "a.toml" in str(error)
        assert "\n" not in str(error)
    else:
        assert facts_in(format_facts(facts, TROT)).named() == facts.named()
