"""Imports PyBoy, starts it on bytes, and loads its state files without the host's time."""

import io
import warnings
from typing import Any

from piglet.errors import PigletError
from piglet.gameboy.rom import Rom

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # PySDL2 announces its binaries on import.
    import pyboy

PYBOY_VERSION = "2.8.1"
CLOCK_LATCH = 0x6000
_SILENT = 5  # Above INFO, which PyBoy ranks over CRITICAL and prints on standard output.
Emulator = Any  # PyBoy ships no types.


def installed_version() -> str:
    from importlib.metadata import version

    return version("pyboy")


def start_emulator(rom: Rom, colour: bool, save: bytes | None = None) -> Emulator:
    # Given a path, PyBoy would read and write files beside the ROM.
    emulator = pyboy.PyBoy(
        io.BytesIO(rom.data),
        ram_file=None if save is None else io.BytesIO(save.ljust(rom.ram_size, b"\0")),
        cgb=colour,
        window="null",
        log_level=_SILENT,
    )
    emulator.set_emulation_speed(0)
    return emulator


def save_state(emulator: Emulator) -> bytes:
    file = io.BytesIO()
    emulator.save_state(file)
    return file.getvalue()


def load_state(emulator: Emulator, rom: Rom, state: bytes) -> None:
    if not rom.has_clock:
        emulator.load_state(io.BytesIO(state))
        return
    # Unlocked, the clock gains the host's time since the save, and all cycles since power-on.
    emulator.rtc_lock_experimental(True)
    emulator.load_state(io.BytesIO(state))
    sync_clock(emulator)
    emulator.rtc_lock_experimental(False)


def sync_clock(emulator: Emulator) -> None:
    """Brings the cartridge clock up to this cycle, with a command that means nothing else."""
    emulator.memory[CLOCK_LATCH] = 2


def load_foreign_state(emulator: Emulator, rom: Rom, state: bytes) -> None:
    """Loads a user's state. It names no game, so check what would make PyBoy read wild memory."""
    marker = list(b"cartridge RAM starts here")
    emulator.memory[0, 0xA000 : 0xA000 + len(marker)] = marker
    own = save_state(emulator)
    bank_offset = own.index(bytes(marker)) - 4
    try:
        load_state(emulator, rom, state)
    except pyboy.utils.PyBoyException as error:
        if "CGB" in str(error):
            raise PigletError("the state is for the other model; try --model dmg or cgb") from error
        raise PigletError(f"PyBoy {PYBOY_VERSION} cannot load the state: {error}") from error
    loaded = save_state(emulator)
    same_format = state[0] == own[0]
    rom_bank, ram_bank = loaded[bank_offset : bank_offset + 2]
    wrong_size = same_format and len(state) != len(loaded)
    if wrong_size or (len(loaded) == len(own) and _beyond(rom, rom_bank, ram_bank)):
        raise PigletError(f"the state was saved from a different cartridge than {rom.title}")


def _beyond(rom: Rom, rom_bank: int, ram_bank: int) -> bool:
    return rom_bank >= len(rom.data) // 0x4000 or ram_bank > 15
