"""The cartridge clock's latches, which PyBoy's states omit, reached as a game would reach them.

Both functions disturb the cartridge, so the caller loads a state afterwards.
"""

from piglet.gameboy.emulator import CLOCK_LATCH, Emulator

LATCH_BYTES = 6  # Five registers, and whether the latch is closed.

_ENABLE, _SELECT, _DATA = 0x0000, 0x4000, 0xA000
_SECONDS, _CONTROL = 0x08, 0x0C
_REGISTERS = range(_SECONDS, _CONTROL + 1)
_HALT = 0x40


def read_latches(emulator: Emulator) -> bytes:
    _halt(emulator)
    latched = [_read(emulator, register) for register in _REGISTERS]
    # A closed latch ignores the command to close, and so keeps its seconds.
    _write(emulator, _SECONDS, latched[0] ^ 1)
    emulator.memory[CLOCK_LATCH] = 1
    return bytes([*latched, _read(emulator, _SECONDS) == latched[0]])


def write_latches(emulator: Emulator, latches: bytes) -> None:
    *latched, closed = latches
    _halt(emulator)
    for register, value in zip(_REGISTERS, latched, strict=True):
        _write(emulator, register, value)  # The control value was read with the halt bit set.
    emulator.memory[CLOCK_LATCH] = 0
    emulator.memory[CLOCK_LATCH] = 1
    emulator.memory[CLOCK_LATCH] = closed


def _halt(emulator: Emulator) -> None:
    emulator.memory[_ENABLE] = 0x0A
    _write(emulator, _CONTROL, _HALT)


def _read(emulator: Emulator, register: int) -> int:
    emulator.memory[_SELECT] = register
    return int(emulator.memory[_DATA])


def _write(emulator: Emulator, register: int, value: int) -> None:
    emulator.memory[_SELECT] = register
    emulator.memory[_DATA] = value
