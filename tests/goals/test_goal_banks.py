"""A name reads its own bank, whichever bank the game has in view."""

from pathlib import Path

import pytest
from cartridges import BOOT_FRAMES, MBC5_BATTERY, as_rom, cartridge, written

import piglet
from piglet.gameboy import Start, power_on
from piglet.goals import Symbol, parse

MARK_THE_BANKS = """
    3E 02 E0 70 3E 22 EA 00 D0 3C EA FF DF       ; work RAM 2: $22 first, $23 last
    3E 01 E0 70 3E 11 EA 00 D0 3C EA FF CF       ; work RAM 1, in view: $11, and $12 before it
    3E 0A EA 00 00 3E 03 EA 00 40 3E 33 EA FF BF ; cartridge RAM 3: $33 last
    3E 01 E0 4F 3E 44 EA FF 9F AF E0 4F          ; video RAM 1: $44 last
"""
BANKED = cartridge(MARK_THE_BANKS, colour=True, mapper=MBC5_BATTERY, ram=3, banks=4)
NAMES = {
    "wOne": Symbol(1, 0xD000),
    "wTwo": Symbol(2, 0xD000),
    "wFlat": Symbol(0, 0xD000),
    "sLast": Symbol(3, 0xBFFF),
    "vLast": Symbol(1, 0x9FFF),
    "Table": Symbol(3, 0x7FFF),
}


def booted(model, fast=None):
    machine = power_on(as_rom(BANKED), Start(model), fast=fast)
    for _ in range(BOOT_FRAMES):
        machine.tick(0)
    return machine


@pytest.mark.parametrize("fast", [True, False])
def test_each_region_is_read_in_the_named_bank_also_once_stored(fast):
    expected = {
        "wOne": 0x11,
        "wTwo": 0x22,
        "wFlat": 0x11,
        "[$D000]": 0x11,  # As sessions stored it before banks were kept.
        "[$02:$D000]": 0x22,
        "[wTwo + $FFF]": 0x23,
        "word(wTwo - 1)": 0x2212,
        "[wTwo + [wOne] - $11]": 0x22,
        "sLast": 0x33,
        "[$BFFF]": 0,
        "vLast": 0x44,
        "Table": 3,
    }
    with booted("cgb", fast) as machine:
        before = machine.state_file()
        for text, value in expected.items():
            expression = parse(text, NAMES)
            assert (expression(machine), parse(expression.text)(machine)) == (value, value), text
        assert machine.state_file() == before


def test_the_one_bank_of_a_dmg_is_bank_1():
    with booted("dmg") as machine:
        assert parse("wOne", NAMES)(machine) == 0x11


@pytest.mark.parametrize(
    ("model", "address"),
    [
        ("dmg", "2:$D000"),
        ("dmg", "1:$8000"),
        ("cgb", "8:$D000"),
        ("cgb", "4:$A000"),
        ("cgb", "4:$4000"),
    ],
)
def test_a_bank_that_is_not_there_is_refused(model, address, refusal):
    rom = written(BANKED)
    line = refusal("play", rom, "--model", model, "--goal", f"[{address}]", "--out", "a.piglet")
    assert f"no bank {address[0]} of" in line


def test_a_session_keeps_the_bank_and_needs_no_symbol_file():
    Path("test.sym").write_text("01:d000 wOne\n02:d000 wTwo\n")
    settings = piglet.Settings(agent="random", goal="wTwo")
    piglet.play(written(BANKED), settings, frames=10, out="a.piglet")
    Path("test.sym").unlink()
    piglet.resume("a.piglet", frames=BOOT_FRAMES)
    with booted("cgb") as machine:
        assert parse(piglet.open_session("a.piglet").header.settings["goal"])(machine) == 0x22
