"""Battery saves, as emulators and flash cartridges write them."""

import struct

from piglet.errors import PigletError
from piglet.gameboy import Rom
from piglet.gameboy.clock import Clock, clock_in

_PACKED_MBC2 = 256  # An MBC2 has 512 cells of four bits, which mGBA stores two to a byte.
_SIZES = (_PACKED_MBC2, 512, 0x800, 0x2000, 0x4000, 0x8000, 0x10000, 0x20000)  # Of a save's RAM.
_BANK = 0x2000
# Gambatte stores the Unix time of saving, the running registers, a fraction of a second and the
# latched registers. It has the registers in reverse order.
_GAMBATTE_CLOCK = struct.Struct(">Q5s4x5s")
_CLOCK_FOOTERS = (_GAMBATTE_CLOCK.size, 44, 48)
# Gambatte adds the time that has passed since saving, and none has passed since this.
_FAR_FUTURE = 2**63 - 1


def has_save_size(data: bytes) -> bool:
    return len(data) - _footer_size(data) in _SIZES


def fit_save(data: bytes, rom: Rom, name: str) -> tuple[bytes, list[str]]:
    """The save in the form that a `Start` holds, and notices of what was odd in it."""
    end = len(data) - _footer_size(data)
    ram, footer, notices = data[:end], data[end:], []
    if rom.is_mbc2 and len(ram) == _PACKED_MBC2:
        ram = bytes(0xF0 | cell for byte in ram for cell in (byte & 15, byte >> 4))
    # Flash cartridges pad saves with blank bytes, and a few emulators add a footer of their own.
    if len(ram.rstrip(b"\0\xff")) > rom.ram_size + max(_CLOCK_FOOTERS):
        raise PigletError(
            f"{name} has {len(data):,} bytes, but {rom.title} saves only {rom.ram_size:,}"
        )
    # PyBoy gives a whole bank even to a cartridge that has 512 bytes or 2 KB.
    too_short = len(ram) < (rom.ram_size if rom.ram_size > _BANK else 512)
    if ram and (too_short or len(ram) not in _SIZES or ram[rom.ram_size :].strip(b"\0\xff")):
        notices.append(
            f"{name} has {len(ram):,} bytes and {rom.title} has room for {rom.ram_size:,}, "
            "so it may not be this game's save"
        )
    if not rom.has_battery:
        notices.append(f"the header of {rom.title} names no battery, but {name} is loaded anyway")
    ram = ram[: rom.ram_size]
    if footer and rom.has_clock:
        return ram.ljust(rom.ram_size, b"\0") + _read_footer(footer).encode(), notices
    if footer:
        notices.append(f"{name} ends with a clock, but the cartridge of {rom.title} has none")
    return ram, notices


def gambatte_save(save: bytes, rom: Rom) -> bytes:
    """A `Start`'s save for BizHawk's Gambatte core, which takes no length but its own."""
    ram = save[: rom.ram_size].ljust(rom.ram_size, b"\0") if rom.has_ram else b""
    if not rom.has_clock:
        return ram
    clock = clock_in(save, rom.ram_size) or Clock(bytes(5), bytes(5))
    return ram + _GAMBATTE_CLOCK.pack(_FAR_FUTURE, clock.running[::-1], clock.latched[::-1])


def _footer_size(data: bytes) -> int:
    return next((size for size in _CLOCK_FOOTERS if len(data) - size in (0, *_SIZES)), 0)


def _read_footer(footer: bytes) -> Clock:
    """The time of saving is ignored, so that a play is the same on whichever day it is made."""
    if len(footer) != _GAMBATTE_CLOCK.size:
        return Clock.decode(footer)
    _, running, latched = _GAMBATTE_CLOCK.unpack(footer)
    return Clock(running[::-1], latched[::-1])
