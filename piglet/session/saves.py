"""Battery saves, as emulators and flash cartridges write them."""

from piglet.errors import PigletError
from piglet.gameboy import Rom

_SIZES = (512, 0x800, 0x2000, 0x4000, 0x8000, 0x10000, 0x20000)  # Of the RAM in a save.
_CLOCK_FOOTERS = (44, 48)  # Other emulators append the clock, with a date of 32 or 64 bits.
_BANK = 0x2000


def has_save_size(data: bytes) -> bool:
    return len(data) - _footer_size(data) in _SIZES


def fit_save(data: bytes, rom: Rom, name: str) -> tuple[bytes, list[str]]:
    """The cartridge RAM that the save holds, and notices of what was odd in it."""
    ram, notices = data[: len(data) - _footer_size(data)], []
    if len(ram) < len(data):
        notices.append(f"the clock at the end of {name} is dropped; the game's starts at zero")
    # Flash cartridges pad saves with blank bytes, and a few emulators add a footer of their own.
    if len(ram.rstrip(b"\0\xff")) > rom.ram_size + max(_CLOCK_FOOTERS):
        raise PigletError(
            f"{name} has {len(data):,} bytes, but {rom.title} saves only {rom.ram_size:,}"
        )
    # PyBoy gives a whole bank even to a cartridge that has 512 bytes or 2 KB.
    too_short = len(ram) < rom.ram_size and rom.ram_size > _BANK
    if ram and (too_short or len(ram) not in _SIZES or ram[rom.ram_size :].strip(b"\0\xff")):
        notices.append(
            f"{name} has {len(ram):,} bytes and {rom.title} has room for {rom.ram_size:,}, "
            "so it may not be this game's save"
        )
    if not rom.has_battery:
        notices.append(f"the header of {rom.title} names no battery, but {name} is loaded anyway")
    return ram[: rom.ram_size], notices


def _footer_size(data: bytes) -> int:
    return next((size for size in _CLOCK_FOOTERS if len(data) - size in (0, *_SIZES)), 0)
