"""A fault's address is named after a symbol of its own bank, or not at all."""

import pytest

from piglet.check.naming import Names
from piglet.goals import Symbol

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
