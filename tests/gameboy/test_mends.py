"""ROMs whose header says that they have no mapper, and sessions from before they were mended."""

from dataclasses import replace

import pytest
from cartridges import BOOT_FRAMES, as_rom, cartridge, written

import piglet
from piglet import PigletError, Settings, open_session
from piglet.gameboy import load_rom, power_on

SHOW_BANK = " FA 00 50 EA 10 C0"  # Each bank is filled with its number.
SWITCHES = {
    "a constant": "3E 02 EA 00 20",
    "a variable": "FA 00 C0 EA 00 20",
    "through hl": "21 00 20 36 04",
    "a variable through hl": "FA 00 C0 21 00 21 77",
    "the last address": "FA 00 C0 EA FF 3F",
}
SMALL = cartridge(SWITCHES["a constant"] + SHOW_BANK)
LARGE = cartridge(SWITCHES["a constant"] + SHOW_BANK, banks=4)


def banks_seen(rom, fast=None, frames=40):
    with power_on(rom, fast=fast) as machine:
        seen = []
        for _ in range(BOOT_FRAMES + frames):
            machine.tick(0)
            seen.append(int(machine.memory[0xC010]))
    return set(seen[BOOT_FRAMES:])


@pytest.mark.parametrize("switch", SWITCHES)
def test_32_kb_is_not_banked(switch):
    assert banks_seen(as_rom(cartridge(SWITCHES[switch] + SHOW_BANK)), frames=260) == {1}


def test_the_portable_machine_is_mended_alike():
    assert [banks_seen(as_rom(data), fast=False) for data in (SMALL, LARGE)] == [{1}, {2}]


def test_a_larger_rom_is_banked():
    assert banks_seen(as_rom(LARGE)) == {2}


@pytest.mark.parametrize(
    "data",
    [cartridge("3E 01 EA 00 20"), cartridge("21 00 20 36 01"), cartridge("EA 00 20", mapper=1)],
)
def test_a_rom_that_needs_no_mend_gets_none(data):
    assert (as_rom(data).data, as_rom(data).mends) == (data, ())


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (SMALL, "made its bank switches do nothing"),
        (LARGE, "assumed an MBC3 for its banks past 32 KB"),
    ],
    ids=["small", "large"],
)
def test_a_session_replays_with_the_mends_that_it_was_recorded_with(data, words):
    rom, settings = written(data[:-1]), Settings(agent="random")
    piglet.play(rom, settings, frames=200, out="new.piglet")
    unmended = load_rom(rom, mends=[])
    piglet.play(unmended, settings, frames=200, out="old.piglet")
    piglet.play(replace(unmended, mends=("a later mend",)), settings, frames=5, out="later.piglet")
    with pytest.raises(PigletError, match="upgrade Piglet"):
        piglet.verify(open_session("later.piglet"))
    old, new = open_session("old.piglet"), open_session("new.piglet")
    # Sessions store these words.
    padded = f"padded from {len(data) - 1:,} bytes to {len(data) // 1024} KB"
    assert (old.header.rom_mends, new.header.rom_mends) == ([padded], [padded, words])
    assert old.checksums[-1] != new.checksums[-1]
    for name in ("old.piglet", "new.piglet"):
        piglet.resume(name, frames=100)
        piglet.verify(open_session(name))
        piglet.verify(open_session(name), rom)


def test_the_words_of_the_released_mends_stay():
    data = bytearray(cartridge())
    data[0x149] = 9
    words = ("corrected the header checksum", "read the unknown RAM size 09 as 32 KB")
    assert load_rom(written(data)).mends == words
