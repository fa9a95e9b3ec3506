"""Saves in other emulators' forms reach the game as they would there."""

import struct
from pathlib import Path

import pytest
from cartridges import BOOT_FRAMES, MBC3_CLOCK, as_rom, cartridge, written

import piglet
from piglet.gameboy import power_on
from piglet.gameboy.buttons import RIGHT
from piglet.gameboy.compare import SideBySide
from piglet.session.beginning import read_beginning

both = pytest.mark.parametrize("fast", [True, False], ids=["compiled", "portable"])

MBC2 = as_rom(cartridge("3E 0A EA 00 00 FA 00 A0 EA 10 C0 FA FF A1 EA 11 C0", mapper=6))
# It shows the five latched registers from $C010, and latches them afresh while Right is held.
SHOW_CLOCK = "3E 0A EA 00 00 78 E6 01 EA 00 60" + "".join(
    f" 3E {8 + n:02X} EA 00 40 FA 00 A0 EA {0x10 + n:02X} C0" for n in range(5)
)
CLOCK = as_rom(cartridge(SHOW_CLOCK, mapper=MBC3_CLOCK, ram=2))
RUNNING, LATCHED = (20, 45, 13, 200, 1), (1, 2, 3, 4, 0)
FOOTERS = {
    "48 bytes": struct.pack("<10IQ", *RUNNING, *LATCHED, 1_000_000_000),
    "44 bytes": struct.pack("<11I", *RUNNING, *LATCHED, 1_000_000_000),
    "Gambatte": struct.pack(">Q5BI5B", 1_000_000_000, *RUNNING[::-1], 77, *LATCHED[::-1]),
}


def start_of(rom, save):
    Path("a.sav").write_bytes(save)
    return read_beginning(rom, None, None, Path("a.sav"))[0]


@pytest.mark.parametrize(
    "save",
    [b"\x21" + bytes(254) + b"\x43", b"\x01" + bytes(510) + b"\x04"],
    ids=["two cells to a byte", "one cell to a byte"],
)
def test_an_mbc2_save_fills_its_512_cells(save):
    start = start_of(MBC2, save)
    with power_on(MBC2, start) as machine:
        machine.run(bytes(BOOT_FRAMES))
        assert (machine.memory[0xC010:0xC012].tolist(), start.notices) == ([0xF1, 0xF4], ())


@both
@pytest.mark.parametrize("form", FOOTERS)
def test_the_clock_goes_on_from_where_the_save_left_it(fast, form):
    start = start_of(CLOCK, b"\x5a" * 0x2000 + FOOTERS[form])
    with power_on(CLOCK, start, fast=fast) as machine:
        machine.run(bytes(150))
        assert tuple(machine.memory[0xC010:0xC015]) == LATCHED
        machine.run(bytes([RIGHT]) * 2)
        assert tuple(machine.memory[0xC010:0xC015]) == (22, *RUNNING[1:])
        assert (machine.read_bank(0, 0xBFFF), start.notices) == (0x5A, ())


def test_a_clock_that_was_halted_stays_so():
    halted = struct.pack("<10IQ", 20, 0, 0, 0, 0x40, *LATCHED, 0)
    with power_on(CLOCK, start_of(CLOCK, bytes(0x2000) + halted)) as machine:
        machine.run(bytes(150))
        assert machine.clock().running == bytes([20, 0, 0, 0, 0x40])


def test_setting_the_clock_leaves_cartridge_ram_locked_and_at_its_first_bank():
    reader = "FA 00 A0 EA 10 C0 3E 0A EA 00 00 FA 00 A0 EA 11 C0 18 FE"
    rom = as_rom(cartridge(reader, mapper=MBC3_CLOCK, ram=2))
    with power_on(rom, start_of(rom, b"\x5a" * 0x2000 + FOOTERS["48 bytes"])) as machine:
        machine.run(bytes(BOOT_FRAMES))
        assert machine.memory[0xC010:0xC012].tolist() == [0xFF, 0x5A]


def test_setting_the_clock_lets_none_of_the_host_s_time_in():
    with SideBySide(CLOCK, start_of(CLOCK, bytes(0x2000) + FOOTERS["48 bytes"])) as pair:
        assert pair.engine.snapshot() == pair.stock.snapshot()


@both
def test_reading_the_clock_changes_nothing(fast):
    start = start_of(CLOCK, bytes(0x2000) + FOOTERS["48 bytes"])
    with power_on(CLOCK, start, fast=fast) as read, power_on(CLOCK, start, fast=fast) as unread:
        for frame in range(BOOT_FRAMES + 60):
            if frame % 20 == 0:
                read.clock()
            for machine in (read, unread):
                machine.tick(0xFF * (frame > 100 and frame % 2))
            assert read.checksum() == unread.checksum()


def test_a_session_keeps_the_clock_of_its_save():
    Path("a.sav").write_bytes(bytes(0x2000) + FOOTERS["44 bytes"])
    settings = piglet.Settings(agent="random")
    piglet.play(written(CLOCK.data), settings, frames=200, save="a.sav", out="a.piglet")
    session = piglet.open_session("a.piglet")
    piglet.verify(session)
    with power_on(CLOCK, session.start) as machine:
        assert machine.clock() == (bytes(RUNNING), bytes(LATCHED))
