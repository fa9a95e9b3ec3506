"""A fault as a rule first sees it."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from piglet.gameboy import Machine, addresses
from piglet.gameboy.machine import Registers

ILLEGAL_OPCODE = "illegal-opcode"
FF_LOOP = "ff-loop"
DEADLOCK = "deadlock"
STACK_OVERFLOW = "stack-overflow"
SOFT_LOCK = "soft-lock"
BLANK_SCREEN = "blank-screen"
NEVER = "never"
UNREACHED = "unreached"


@dataclass(frozen=True)
class Fault:
    kind: str
    certain: bool
    detail: str
    bank: int | None
    address: int
    registers: Registers
    marks: frozenset[Hashable]  # Two faults of a kind are one if they share any.
    fatal: bool  # Whether playing on is pointless.

    def same_as(self, other: "Fault") -> bool:
        alike = (self.kind, self.certain) == (other.kind, other.certain)
        return alike and not self.marks.isdisjoint(other.marks)


def fault_at(
    machine: Machine,
    address: int,
    kind: str,
    detail: str,
    *,
    certain: bool = True,
    fatal: bool = True,
    marks: Iterable[Hashable] | None = None,
) -> Fault:
    bank = None
    if address < addresses.BANKED_ROM.stop:
        bank = machine.rom_bank() if address >= addresses.BANKED_ROM.start else 0
    if marks is None:
        # One wild jump into RAM ends at many addresses.
        marks = ["RAM" if bank is None else (bank, address)]
    return Fault(kind, certain, detail, bank, address, machine.registers(), frozenset(marks), fatal)
