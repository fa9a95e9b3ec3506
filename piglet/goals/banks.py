"""Reads an address in a named bank, whichever bank the game has in view."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from piglet.errors import PigletError
from piglet.gameboy import Machine


class Region(NamedTuple):
    """Addresses at which the game can switch between banks."""

    name: str
    start: int
    stop: int
    last_bank: Callable[[Machine], int]


_WORK_RAM = Region("work RAM", 0xD000, 0xE000, lambda machine: 7 if machine.model == "cgb" else 1)
_REGIONS = (
    Region("ROM", 0x4000, 0x8000, lambda machine: len(machine.rom.data) // 0x4000 - 1),
    Region("video RAM", 0x8000, 0xA000, lambda machine: 1 if machine.model == "cgb" else 0),
    Region("cartridge RAM", 0xA000, 0xC000, lambda machine: machine.rom.ram_size // 0x2000 - 1),
    _WORK_RAM,
)


def region_of(address: int) -> Region | None:
    return next((region for region in _REGIONS if region.start <= address < region.stop), None)


def read_bytes(machine: Machine, banks: Mapping[Region, int], address: int, width: int) -> bytes:
    """From the bank that `banks` gives for a region, and elsewhere from the machine's view."""
    if address < 0:
        return b""
    data = bytearray(machine.memory.data[address : address + width])
    for region, bank in banks.items():
        # PyBoy's own check is off by one, and past it lies memory that is not the game's.
        if bank > region.last_bank(machine):
            raise PigletError(
                f"there is no bank {bank} of {region.name} to read: {machine.rom.title} "
                f"on the {machine.model} model ends at bank {region.last_bank(machine)}"
            )
        if region is _WORK_RAM and machine.model == "dmg":
            continue  # Its one bank is always in view, and PyBoy refuses to number it.
        for at in range(max(address, region.start), min(address + width, region.stop)):
            data[at - address] = machine.read_bank(bank, at)
    return bytes(data)
