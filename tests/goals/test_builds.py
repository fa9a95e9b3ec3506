"""A build's names come from all the files beside its ROM."""

from pathlib import Path

import pytest
from cartridges import BOOT_FRAMES, as_rom, cartridge

from piglet import PigletError
from piglet.gameboy import power_on
from piglet.goals import Symbol, parse, symbols_for

NOI = "DEF _lives 0xC0A0\nDEF MAX_LIVES 0x9\nDEF _far_away 0x104000\n"
MAP = """.  .ABS.  00000000    00000000 =   0. bytes (ABS,CON)
     00000009  MAX_LIVES
_DATA         0000C0A0    00000002 =           2. bytes (REL,CON)
     0000C0A0  _lives    |    00104000  _far_awa
"""
GLOBALS = "VAR_KEYS = 0\nVAR_LIVES = 2\nMAX_GLOBAL_VARS = 3\nVAR_LIKE_CONSTANT = -4\n"


def beside(rom="game.gb", **files):
    for suffix, text in files.items():
        Path("globals.i" if suffix == "i" else f"game.{suffix}").write_text(text)
    return symbols_for(Path(rom))


@pytest.mark.parametrize("rom", ["game.gb", "game.gb.gz", "game.zip"])
def test_names_come_from_both_files(rom):
    symbols = beside(rom, sym="00:C0A0 _lives\n00:0150 _main\n", noi=NOI)
    assert [symbols[name] for name in ("main", "lives", "far_away")] == [
        Symbol(0, 0x150),
        Symbol(0, 0xC0A0),
        Symbol(16, 0x4000),
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"sym": "00:C0A2 _lives\n", "noi": NOI},
        {"sym": "01:4000 _far_away\n", "noi": NOI},
        {"sym": "00:C0A2 _lives\n", "map": MAP},
    ],
)
def test_files_of_different_builds_are_refused_unless_one_is_chosen(files):
    with pytest.raises(PigletError, match=r"game\.... has _\w+ at ..:...., but game\.... has it"):
        beside(**files)
    assert len(symbols_for(Path("game.gb"), Path("game.sym"))) == 2


def test_a_map_has_the_banks_that_a_sym_lacks():
    assert beside(sym="00:C0A0 _lives\n", map=MAP)["far_awa"] == Symbol(16, 0x4000)


def test_a_map_marks_constants_but_adds_no_names_that_it_cut_short():
    symbols = beside(noi=NOI, map=MAP)
    assert parse("lives > MAX_LIVES", symbols).text == "[$C0A0] > 9"
    assert "far_awa" not in symbols


def test_what_may_be_a_constant_is_not_read_as_a_byte_of_rom():
    with pytest.raises(PigletError, match="write 9 for the number"):
        parse("lives > MAX_LIVES", beside(noi=NOI))


def test_gb_studio_s_variables_are_signed_words():
    symbols = beside(noi="DEF _script_memory 0xC100\nDEF VAR_LIVES 0x2\n", i=GLOBALS)
    assert symbols == symbols_for(Path("elsewhere/other.gb"), Path("game.noi"))
    goal = parse("VAR_LIVES + VAR_LIKE_CONSTANT", symbols)
    with power_on(as_rom(cartridge("3E D4 EA 04 C1 3E FE EA 05 C1"))) as machine:
        machine.run(bytes(BOOT_FRAMES))
        assert goal(machine) == parse(goal.text)(machine) == -300 - 4
        assert parse("[VAR_LIVES + 1]", symbols)(machine) == 0xFE


def test_gb_studio_s_variables_need_their_memory():
    assert "VAR_LIVES" not in beside(noi=NOI, i=GLOBALS)
    with pytest.raises(PigletError, match=r"give the \.noi"):
        symbols_for(Path("game.gb"), Path("globals.i"))
    with pytest.raises(PigletError, match="outside work RAM"):
        beside(noi="DEF _script_memory 0xC100\n", i="VAR_FAR = 9999\n")
