"""The goal language."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from piglet import PigletError
from piglet.goals import Symbol, check_syntax, parse

MEMORY = np.zeros(0x10000, np.uint8)
MEMORY[0xC000:0xC006] = 0x34, 0x12, 0xFE, 1, 2, 3
MACHINE = SimpleNamespace(memory=MEMORY, view=lambda: MEMORY.data)
NAMES = {
    "wScore": Symbol(0, 0xC000),
    "wLives": Symbol(0, 0xC005),
    "BIG": Symbol(0, 100_000, is_constant=True),
    "BACK": Symbol(0, -2, is_constant=True),
    "wTwice": Symbol(0, 0xC000, namesakes=(Symbol(2, 0xD002),)),
}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("[$C000]", 0x34),
        ("byte(0xc001)", 0x12),
        ("wLives", 3),
        ("word(wScore)", 0x1234),
        ("word_be(wScore)", 0x3412),
        ("word(wScore, 3)", 0xFE1234),
        ("[wScore + 1]", 0x12),
        ("[wScore + [wLives]]", 1),
        ("signed($C002)", -2),
        ("bcd(wScore, 2)", 1234),
        ("bcd_be(wScore, 2)", 3412),
        ("digits_be($C003, 3)", 123),
        ("1 + wLives * 2 - 10 / 3", 4),
        ("-(wLives + 1) % 3", 2),
        ("wLives / 0 + wLives % 0", 0),
        ("wScore & $F0 == $30", 1),
        ("wLives << 4 | 1", 49),
        ("wLives > 2 and not wScore == 0 or 0", 1),
        ("min(wLives, 2) + max(wLives, 9) + abs(-wLives)", 14),
        ("BIG + wLives - BACK * BACK", 99_999),
        ("[wLives + BACK]", 1),
        ("[0:$C000]", 0x34),
        ("[[wLives] - 9] + word($FFFF)", 0),
    ],
)
def test_values(text, value):
    expression = parse(text, NAMES)
    assert expression(MACHINE) == value
    assert parse(expression.text)(MACHINE) == value  # As a session stores it, with no names.


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("wLives +", "column 9: wLives +»"),
        ("wLivez", "did you mean wLives"),
        ("wLives = 3", "write =="),
        ("0xC000", "never changes"),
        ("BIG > 5", "never changes"),
        ("wTwice", "ambiguous name (the symbol file has it at $C000 and at 2:$D002"),
        ("wLives + 2:$D000", "belongs in an address"),
        ("[2:$C000]", "banks only at"),
        ("[2:$D000 + 3:$D000 - $D000]", "already in bank 2"),
        ("[2:x]", "expected a number"),
        ("[$10000]", "$0000 to $FFFF"),
        ("(wLives", "expected )"),
        ("1 < wLives < 5", "with and"),
        ("bcd(wScore, 99)", "1 to 8 bytes"),
        ("__import__('os')", "unknown function"),
        ("(" * 40 + "wLives" + ")" * 40, "nested"),
        ("wLives" + "+1" * 1000, "too long"),
        ("", "expected a number"),
    ],
)
def test_a_mistake_is_pointed_at(text, complaint):
    with pytest.raises(PigletError) as caught:
        parse(text, NAMES)
    assert complaint in str(caught.value)


def test_the_longest_and_deepest_expressions_still_run():
    assert parse("wLives" + "+1" * 250, NAMES)(MACHINE) == 253
    assert parse("abs(" * 31 + "wLives" + ")" * 31, NAMES)(MACHINE) == 3


WORDS = "[ ] ( ) , + - * / % << >> & < == and not wLives word bcd min $C000 7 999999999999 é $"
WORDS += " : 0:$D000 1: BACK"


@settings(max_examples=400)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=9))
def test_any_text_is_a_number_or_a_mistake(words):
    try:
        assert isinstance(parse(" ".join(words), NAMES)(MACHINE), int)
    except PigletError as error:
        assert "column" in str(error)


def test_syntax_is_checked_without_guessing_what_names_mean():
    check_syntax("[wTable + OFFSET + OFFSET] > [wEnd - wStart - 1]")
    with pytest.raises(PigletError, match="write =="):
        check_syntax("wLives = 3")


def test_a_stored_expression_is_spaced_as_people_write_it():
    assert parse("bcd ( $C000+1,2 )>[ $C003 ] or(1)").text == "bcd($C000 + 1, 2) > [$C003] or (1)"
