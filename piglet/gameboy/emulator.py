"""Imports PyBoy, starts it on bytes, and loads its state files without the host's time."""

import io
import warnings
from typing import Any

from piglet.gameboy import state_format
from piglet.gameboy.mends import LOGO
from piglet.gameboy.rom import Rom
from piglet.gameboy.state import LOW_BANKS, ROM_HEADER, Footer, check_state, split_footer, walk
from piglet.sdl import release_sdl

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # PySDL2 announces its binaries on import.
    import pyboy
release_sdl()

PYBOY_VERSION = "2.8.1"
CLOCK_LATCH = 0x6000
_BANK_LOW_BITS, _BANK_HIGH_BIT = 0x2000, 0x3000  # An MBC5's registers.
_BANK = slice(0x4000, 0x7FFF)  # PyBoy refuses a slice that reaches a bank's end.
_ROM_BANK, _RAM_BANK = 0x4000, 0x2000
_VIDEO_BANK = 0xFF4F  # At power-on it reads FF, except on a colour console.
_SILENT = 5  # Above INFO, which PyBoy ranks over CRITICAL and prints on standard output.
Emulator = Any  # PyBoy ships no types.


def installed_version() -> str:
    from importlib.metadata import version

    return version("pyboy")


def start_emulator(rom: Rom, colour: bool, save: bytes | None = None) -> Emulator:
    # PyBoy wires an MBC1 as a multicart only if it starts with the logo in every bank, which no
    # real cartridge has. So the banks are lent the logo, and then get their own bytes back.
    data = bytearray(rom.data)
    lent = range(1, len(data) // _ROM_BANK) if rom.is_multicart else ()
    for bank in lent:
        memoryview(data)[bank * _ROM_BANK :][LOGO] = rom.data[LOGO]
    # Given a path, PyBoy would read and write files beside the ROM.
    emulator = pyboy.PyBoy(io.BytesIO(data), cgb=colour, window="null", log_level=_SILENT)
    emulator.set_emulation_speed(0)
    for bank in lent:
        emulator.memory[bank, LOGO] = memoryview(rom.data)[bank * _ROM_BANK :][LOGO]
    # PyBoy's own loading passes over a cartridge with no battery.
    ram = (save or b"")[: rom.ram_size]
    for bank, start in enumerate(range(0, len(ram), _RAM_BANK)):
        part = ram[start : start + _RAM_BANK]
        emulator.memory[bank, 0xA000 : 0xA000 + len(part)] = part
    return emulator


def save_state(emulator: Emulator) -> bytes:
    """PyBoy's state, and a footer that PyBoy ignores."""
    file = io.BytesIO()
    emulator.save_state(file)
    state = file.getvalue()
    footer = Footer(bytes(emulator.memory[0, ROM_HEADER]), _in_high_bank(emulator, state))
    return state + footer.encode()


def load_state(emulator: Emulator, rom: Rom, state: bytes) -> None:
    """Loads a state that is known to be sound."""
    body, footer = split_footer(state)
    reading = walk(body, state_format.console, check=False)
    # Half-way through, PyBoy reads memory at the program counter for a log line. At a device's
    # register, that would run the device from its old clock to the new one, perhaps for ever.
    at = reading.offsets["program counter"]
    file = io.BytesIO(body[:at] + bytes(2) + body[at + 2 :])
    if rom.has_clock:
        # Unlocked, the clock gains the host's time since the save, and all cycles since power-on.
        emulator.rtc_lock_experimental(True)
        emulator.load_state(file)
        sync_clock(emulator)
        emulator.rtc_lock_experimental(False)
    else:
        emulator.load_state(file)
    emulator.register_file.PC = reading.values["program counter"]
    if footer and footer.high_bank and _has_high_banks(emulator):
        emulator.memory[_BANK_HIGH_BIT] = 1
    if rom.is_multicart:
        map_low_bank(emulator)


def map_low_bank(emulator: Emulator) -> None:
    """States omit which bank an MBC1 maps at 0000, and PyBoy works that out again at any write.

    This write, of the byte that is there already, does nothing else.
    """
    emulator.memory[0xA000] = emulator.memory[0xA000]


def sync_clock(emulator: Emulator) -> None:
    """Brings the cartridge clock up to this cycle, with a command that means nothing else."""
    emulator.memory[CLOCK_LATCH] = 2


def load_foreign_state(emulator: Emulator, rom: Rom, state: bytes) -> None:
    """Loads a state from a file, which may be damaged or made to harm, at power-on."""
    check_state(state, rom, colour=emulator.memory[_VIDEO_BANK] != 0xFF)
    load_state(emulator, rom, state)


def _has_high_banks(emulator: Emulator) -> bool:
    """Whether the cartridge is an MBC5 of 8 MiB. PyBoy tells its size only by refusing a read."""
    try:
        emulator.memory[2 * LOW_BANKS - 1, _BANK.start]
    except pyboy.utils.PyBoyOutOfBoundsException:
        return False
    return emulator.memory[0, state_format.MAPPER] in state_format.MBC5


def _in_high_bank(emulator: Emulator, state: bytes) -> bool:
    """PyBoy hides the ninth bit, so this maps a bank that differs from its twin, and looks."""
    if not _has_high_banks(emulator):
        return False
    memory = emulator.memory
    for bank in range(LOW_BANKS):
        if (twin := memory[bank + LOW_BANKS, _BANK]) != memory[bank, _BANK]:
            memory[_BANK_LOW_BITS] = bank
            seen = memory[_BANK]
            memory[_BANK_LOW_BITS] = walk(state, state_format.console, check=False).values[
                "ROM bank"
            ]
            return bool(seen == twin)
    return False
