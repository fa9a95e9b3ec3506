"""An MBC1 multicart, whose upper bank bits choose one of four games of 16 banks."""

from pathlib import Path

import pytest
from cartridges import BOOT_FRAMES, as_rom, cartridge, written

from piglet import PigletError, Settings
from piglet.gameboy import Start, load_rom, power_on
from piglet.gameboy.rom import rom_from_bytes
from piglet.stream.ahead.campaign import Campaign

both = pytest.mark.parametrize("fast", [True, False], ids=["compiled", "portable"])

LOGO = bytes(range(0x90, 0xC0))
# Each bank is filled with its number. This maps bank 3 of the second game, and reads it where a
# logo would be. Then it maps that game's first bank at 0000, and reads that.
SECOND_GAME = """
    FA 00 30 EA 12 C0
    3E 01 EA 00 40 3E 03 EA 00 20 FA 10 41 EA 10 C0
    3E 01 EA 00 60 FA 00 30 EA 11 C0
"""


def multicart(logo=LOGO, banks=64, games=(0, 16)):
    data = bytearray(cartridge(SECOND_GAME, mapper=1, banks=banks))
    data[0x104:0x134] = logo
    for bank in games:
        data[bank * 0x4000 : bank * 0x4000 + 0x1000] = data[:0x1000]
    return bytes(data)


@both
def test_a_multicart_maps_the_banks_of_its_game(fast):
    with power_on(as_rom(multicart()), fast=fast) as machine:
        machine.run(bytes(BOOT_FRAMES))
        assert machine.memory[0xC010:0xC012].tolist() == [19, 16]


@both
def test_a_state_goes_on_in_the_game_that_was_chosen(fast):
    rom = as_rom(multicart())
    with power_on(rom, fast=fast) as machine:
        machine.run(bytes(BOOT_FRAMES))
        state = machine.state_file()
    with power_on(rom, Start(state=state), fast=fast) as machine:
        machine.poke(0xC012, 0xEE)
        machine.tick(0)
        assert machine.memory[0xC012] == 16


def test_a_session_that_recorded_no_such_mend_keeps_the_usual_wiring():
    with power_on(rom_from_bytes(multicart(games=(0, 16, 32)), "old.gb", mends=[])) as machine:
        machine.run(bytes(BOOT_FRAMES))
        assert machine.memory[0xC010:0xC012].tolist() == [35, 32]


@pytest.mark.parametrize(
    "odd", [{"games": ()}, {"logo": bytes(48)}, {"banks": 32}], ids=["one", "blank", "flash menu"]
)
def test_other_large_cartridges_are_no_multicarts(odd):
    assert as_rom(multicart()).mends == ("wired its MBC1 as a multicart",)  # Sessions store this.
    assert as_rom(multicart(**odd)).mends == ()


def test_a_campaign_refuses_a_session_with_the_other_wiring():
    """Its viewers would watch the inputs on a machine that maps other banks."""
    path, campaign = written(multicart()), Campaign(Path("c"), 4, None)
    beginning = Settings(agent="random"), Start(), b"", print
    campaign.begin(load_rom(path, mends=[]), *beginning).close()
    with pytest.raises(PigletError, match="move it away"):
        campaign.begin(load_rom(path), *beginning)
