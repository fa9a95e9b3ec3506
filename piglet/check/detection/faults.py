"""A fault as a rule first sees it."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from piglet.gameboy import Machine, addresses
from piglet.gameboy.machine import Registers
from piglet.gameboy.trace import Location, Trap

ILLEGAL_OPCODE = "illegal-opcode"
FF_LOOP = "ff-loop"
CRASH_HANDLER = "crash-handler"
RESET = "reset"
HANG = "hang"
DEADLOCK = "deadlock"
STACK_OVERFLOW = "stack-overflow"
SOFT_LOCK = "soft-lock"
BLANK_SCREEN = "blank-screen"
DEAD_END = "dead-end"
NEVER = "never"
UNREACHED = "unreached"
ENDING = "ending"  # No fault, but a goal of `--reach` and the kind of a run that finishes the game.

UNINITIALISED_READ = "uninitialised-read"
INVALID_READ = "invalid-read"
INVALID_WRITE = "invalid-write"
VIDEO_LOCKED = "video-locked"
DMA_CONFLICT = "dma-conflict"
SCREEN_OFF = "screen-off"
BREAKPOINT = "breakpoint"

# Many finished games do these harmlessly.
WARNINGS = (
    *(UNINITIALISED_READ, INVALID_READ, INVALID_WRITE),
    *(VIDEO_LOCKED, DMA_CONFLICT, SCREEN_OFF, BREAKPOINT),
)
KINDS = (
    *(ILLEGAL_OPCODE, FF_LOOP, CRASH_HANDLER, RESET, HANG, DEADLOCK, STACK_OVERFLOW),
    *(SOFT_LOCK, BLANK_SCREEN, DEAD_END, NEVER, UNREACHED, *WARNINGS),
)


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
    trap: Trap | None = field(default=None, compare=False)  # The branch that it began with.

    def same_as(self, other: "Fault") -> bool:
        alike = (self.kind, self.certain) == (other.kind, other.certain)
        return alike and not self.marks.isdisjoint(other.marks)


def broken_detail(rule: str) -> str:
    """What a `never` finding says. A baseline's finding is matched to its rule by these words."""
    return f"{rule} became true"


def fault_at(
    machine: Machine,
    place: int | Location,
    kind: str,
    detail: str,
    *,
    certain: bool = True,
    fatal: bool = True,
    marks: Iterable[Hashable] | None = None,
) -> Fault:
    """A bare address is in the bank that is in view."""
    bank, address = place if isinstance(place, Location) else (None, place)
    if address >= addresses.BANKED_ROM.stop:
        bank = None
    elif bank is None:
        bank = machine.rom_bank() if address >= addresses.BANKED_ROM.start else 0
    if marks is None:
        # One wild jump into RAM ends at many addresses.
        marks = ["RAM" if bank is None else (bank, address)]
    return Fault(kind, certain, detail, bank, address, machine.registers(), frozenset(marks), fatal)
