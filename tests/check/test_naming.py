"""A fault's address is named after a symbol of its own bank, or not at all."""

import pytest

from piglet.check.detection.naming import Names
from piglet.gameboy.trace import Location
from piglet.goals import Symbol, symbols_for

BANKED = {
    "update": Symbol(0, 0x1F80),
    "rROMB0": Symbol(0, 0x2000),
    "_rRAMB": Symbol(0, 0x4000),
    "MAX_SCORE": Symbol(0, 0x2008, is_constant=True),
    "DrawTitle": Symbol(1, 0x4100),
    "PlayTune": Symbol(2, 0x4000),
    "cut_short": Symbol(2, 0x4108, namesakes=(Symbol(2, 0x5000),)),
    "wBuffer": Symbol(0, 0xC000),
    "wOne": Symbol(1, 0xD000),
    "wTwo": Symbol(2, 0xD008),
}
FLAT = {"long": Symbol(0, 0x3FF0), "last": Symbol(0, 0x4100), "heap": Symbol(0, 0xD000)}


@pytest.mark.parametrize(
    ("symbols", "bank", "address", "name"),
    [
        (BANKED, 0, 0x2010, "update+$90"),
        (BANKED, 1, 0x4110, "DrawTitle+$10"),
        (BANKED, 1, 0x4010, None),
        (BANKED, 2, 0x5001, "cut_short+$1"),
        (BANKED, 3, 0x4110, None),
        (BANKED, None, 0xC010, "wBuffer+$10"),
        (BANKED, None, 0xD010, None),
        ({"update": BANKED["update"], "rRAMB": BANKED["_rRAMB"]}, 1, 0x4010, None),
        ({"wOne": BANKED["wOne"]}, None, 0xD010, "wOne+$10"),
        (FLAT, 1, 0x4010, "long+$20"),
        (FLAT, 1, 0x4100, "last"),
        (FLAT, 2, 0x4100, None),
        (FLAT, None, 0xD001, "heap+$1"),
    ],
)
def test_names(symbols, bank, address, name):
    assert Names(symbols).nearest(bank, address) == name


# As `sdcc --debug` writes it. A second file has a static `main` of its own.
DEBUG_BUILD = """
A$m$62 0x20A, C$m.c$2$0_0$2 0x20A, Fm$hurt$0$0 0x20A, A$m$63 0x20D, XFm$hurt$0$0 0x212,
C$m.c$3$1_0$5 0x213, G$main$0$0 0x213, _main 0x213, C$m.c$4$3_0$6 0x216, XG$main$0$0 0x21A,
_memset 0x220, Fn$main$0$0 0x230, Fm$lives$0_0$0 0xC000"""


def test_a_debug_build_gives_static_names_and_source_lines(tmp_path):
    path = tmp_path / "game.noi"
    path.write_text("".join(f"DEF {entry.strip()}\n" for entry in DEBUG_BUILD.split(",")))
    symbols = symbols_for(path)
    names = Names(symbols)
    assert [str(names.place(Location(0, at))) for at in (0x20E, 0x21A, 0x222, 0xC000)] == [
        "00:020E (hurt+$4, m.c:2)",
        "00:021A (main+$7, m.c:4)",
        "00:0222 (memset+$2)",
        "C000 (lives)",
    ]
    assert [name for _, name in names.labels(0x8000)] == ["hurt", "main", "memset", "main"]
    assert (symbols["lives"], symbols["main"]) == (Symbol(0, 0xC000), Symbol(0, 0x213))
