"""The cartridge's clock, reached through the mapper's registers as a game would reach it.

PyBoy has no other way to set the clock, and its states omit the latched time.
"""

import struct
from typing import NamedTuple, Self

from piglet.gameboy.emulator import CLOCK_LATCH, Emulator

LATCH_BYTES = 6  # Five registers, and whether the latch is closed.

_ENABLE, _SELECT, _DATA = 0x0000, 0x4000, 0xA000
_SECONDS, _CONTROL = 0x08, 0x0C
_REGISTERS = range(_SECONDS, _CONTROL + 1)
_HALT = 0x40
# Each register takes four bytes, and the Unix time of saving follows them.
_FOOTER = struct.Struct(f"<{'B3x' * 10}Q")
FOOTER_BYTES = _FOOTER.size


class Clock(NamedTuple):
    """Each time is five registers: seconds, minutes, hours, days, and the control register."""

    running: bytes
    latched: bytes

    @classmethod
    def decode(cls, footer: bytes) -> Self:
        """Reads the form that ends most emulators' saves. Its date may have 32 or 64 bits."""
        registers = bytes(_FOOTER.unpack(footer.ljust(FOOTER_BYTES, b"\0"))[:-1])
        return cls(registers[:5], registers[5:])

    def encode(self, saved_at: int = 0) -> bytes:
        return _FOOTER.pack(*self.running, *self.latched, saved_at)


def clock_in(save: bytes, ram_size: int) -> Clock | None:
    """The clock that follows the cartridge's RAM in the save of a `Start`, if there is one."""
    return Clock.decode(save[ram_size:]) if len(save) == ram_size + FOOTER_BYTES else None


def set_clock(emulator: Emulator, clock: Clock) -> None:
    """Sets the clock at power-on, and leaves the mapper as it is then."""
    write_latches(emulator, clock.latched + b"\0")
    # The clock stays halted until the last of these, or PyBoy would add the host's time to it.
    _halt(emulator)
    for register, value in zip(_REGISTERS, clock.running, strict=True):
        _write(emulator, register, value)
    emulator.memory[_SELECT] = emulator.memory[_ENABLE] = 0


def read_clock(emulator: Emulator) -> Clock:
    """This disturbs the cartridge, so the caller restores the machine afterwards."""
    emulator.memory[_ENABLE] = 0x0A
    latched = bytes(_read(emulator, register) for register in _REGISTERS)
    emulator.memory[CLOCK_LATCH] = 0
    emulator.memory[CLOCK_LATCH] = 1
    return Clock(bytes(_read(emulator, register) for register in _REGISTERS), latched)


def read_latches(emulator: Emulator) -> bytes:
    """This disturbs the cartridge, so the caller loads a state afterwards."""
    _halt(emulator)
    latched = [_read(emulator, register) for register in _REGISTERS]
    # A closed latch ignores the command to close, and so keeps its seconds.
    _write(emulator, _SECONDS, latched[0] ^ 1)
    emulator.memory[CLOCK_LATCH] = 1
    return bytes([*latched, _read(emulator, _SECONDS) == latched[0]])


def write_latches(emulator: Emulator, latches: bytes) -> None:
    """This overwrites the running time too, so the caller sets that afterwards."""
    *latched, closed = latches
    _halt(emulator)
    for register, value in zip(_REGISTERS, latched, strict=True):
        _write(emulator, register, value | _HALT if register == _CONTROL else value)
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
