"""Reads the code behind a trace."""

from collections.abc import Sequence

from piglet.gameboy import Machine, addresses
from piglet.gameboy.trace import Branch, Location

BANK = addresses.BANKED_ROM.start
ROM_END = addresses.BANKED_ROM.stop
VECTORS_END = 0x104  # Below this lie the restarts, the interrupts' vectors and the entry point.
HALT, JP_HL, RST_38 = 0x76, 0xE9, 0xFF
CALLS = frozenset({0xC4, 0xCC, 0xCD, 0xD4, 0xDC})
JR_IF = frozenset({0x20, 0x28, 0x30, 0x38})


def rom_offset(place: Location) -> int:
    return place.bank * BANK + place.address % BANK


def rom_location(offset: int) -> Location:
    bank, within = divmod(offset, BANK)
    return Location(bank, within + (BANK if bank else 0))


def code_at(machine: Machine, place: Location, length: int = 1) -> bytes:
    """From its own bank of ROM, or from RAM as it is now."""
    if place.address < ROM_END:
        return machine.rom.data[rom_offset(place) : rom_offset(place) + length]
    return machine.memory[place.address : place.address + length].tobytes()


def is_computed(machine: Machine, branch: Branch) -> bool:
    """Whether its target came from a register or the stack, and so may be anything."""
    jumps = branch.kind == "jump" and code_at(machine, branch.source) == bytes([JP_HL])
    return jumps or branch.kind == "return"


def is_loop(machine: Machine, branch: Branch) -> bool:
    """Whether it is a short jump back, on a condition."""
    back = branch.kind == "jump" and branch.target.address <= branch.source.address
    return back and code_at(machine, branch.source)[0] in JR_IF


def without_interrupts(branches: Sequence[Branch]) -> list[Branch]:
    """Leaves out each interrupt that has returned, with all that it ran."""
    kept: list[Branch] = []
    for branch in branches:
        struck = (
            index
            for index in reversed(range(len(kept)))
            if kept[index].kind == "interrupt" and kept[index].source == branch.target
        )
        if branch.kind == "return" and (index := next(struck, None)) is not None:
            del kept[index:]
        else:
            kept.append(branch)
    return kept
