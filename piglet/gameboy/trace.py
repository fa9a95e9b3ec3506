"""What a game did, as the compiled engine saw it. `Machine.trace` gives one."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.gameboy.rom import Rom

if TYPE_CHECKING:
    from piglet.gameboy.engine._core import Tracer

DATA_MARK_BYTES = 8
_BANK = 0x4000
_RAM_ADDRESSES = 0x8000
# In the order of the engine's enumerations, which begin at 1.
_BRANCHES = ("jump", "call", "return", "interrupt")
_VIOLATIONS = (
    "uninitialised-read",  # Of work RAM or high RAM that the traced frames have not written.
    "unusable-write",  # To FEA0-FEFF.
    "cartridge-ram-off",  # A write, while it is disabled or the cartridge has none.
    "video-locked",  # Video RAM or sprites, while the screen reads them.
    "bus-busy",  # Memory that a transfer of sprites holds.
    "screen-off-early",  # Outside the vertical blank, which can harm a DMG.
    "cartridge-ram-read",  # Likewise while it is disabled or absent.
)
_TRAPS = (
    "rst-38",  # Until that call returns.
    "no-code",  # A branch to video RAM, echo RAM, the devices, or RAM that holds only zeros.
    "restart",  # The entry point ran again.
)


class Location(NamedTuple):
    bank: int
    address: int

    def __str__(self) -> str:
        return f"{self.bank:02X}:{self.address:04X}"


class Branch(NamedTuple):
    kind: str
    source: Location
    target: Location


class Violation(NamedTuple):
    """An access that hardware would not allow."""

    kind: str
    code: Location
    address: int


class Read(NamedTuple):
    """Of work RAM or high RAM, with the instruction that had last written there."""

    address: int
    value: int
    writer: Location | None


class Trap(NamedTuple):
    """A suspect branch, which is the last of `branches`, and the history as it was then."""

    kind: str
    calls: list[Branch]
    branches: list[Branch]
    reads: list[Read]


class Run(NamedTuple):
    """Code that ran straight from `start` to the branch at `source`, so many calls deep."""

    start: Location
    source: Location
    target: Location
    depth: int


class Coverage(NamedTuple):
    """A flag for each byte of the ROM, with a row for each bank."""

    ran: NDArray[np.bool_]
    read: NDArray[np.bool_]


class Trace:
    """A machine's trace. A part that was not asked for gives nothing.

    Marks and violations are discoveries: they gather until they are taken, whatever is restored.
    The call stack, the branches and the writers are history, which a restore takes back.
    """

    def __init__(self, tracer: "Tracer", rom: Rom) -> None:
        self._tracer, self._rom = tracer, rom
        self.first_data_mark = len(rom.data) + _RAM_ADDRESSES
        self.mark_count = self.first_data_mark + len(rom.data) // DATA_MARK_BYTES

    def take_marks(self) -> memoryview:
        """The coverage since the last call, as numbers below `mark_count`, each once.

        A mark stands for where a branch led, taken or not, or for 8 bytes of ROM read as data.
        """
        return memoryview(self._tracer.take_marks()).cast("I")

    def all_marks(self, first: int = 0) -> list[int]:
        """Every mark ever made, whether taken or not, in the order made and from the `first`."""
        return self._tracer.marks_from(first)

    def block(self, mark: int) -> range:
        """The offsets of the code behind a mark in ROM, which runs up to its next branch."""
        from piglet.gameboy.engine._core import block_length

        code = memoryview(self._rom.data)[mark : (mark // _BANK + 1) * _BANK]
        return range(mark, mark + block_length(code))

    def coverage(self, marks: Iterable[int]) -> Coverage:
        """The bytes behind these marks."""
        data = self._rom.data
        ran, read = np.zeros((2, len(data)), np.bool_)
        for mark in map(int, marks):
            if mark < len(data):
                ran[mark : self.block(mark).stop] = True
            elif mark >= self.first_data_mark:
                offset = (mark - self.first_data_mark) * DATA_MARK_BYTES
                read[offset : offset + DATA_MARK_BYTES] = True
        return Coverage(ran.reshape(-1, _BANK), read.reshape(-1, _BANK))

    def call_stack(self) -> list[Branch]:
        """The calls and interrupts that have not returned, outermost first, up to 1,024."""
        return _branches(self._tracer.call_stack())

    def last_branches(self) -> list[Branch]:
        """The last 64 that were taken, oldest first. One that repeats at once is listed once."""
        return _branches(self._tracer.last_branches())

    def last_writer(self, address: int, work_bank: int = 0) -> Location | None:
        """The instruction that last wrote to an address of RAM; by default, in the bank in view."""
        writer = self._tracer.last_writer(address, work_bank)
        return None if writer is None else _location(writer)

    def take_violations(self) -> list[Violation]:
        """The first of each kind at each instruction since the last call, up to about 4,000."""
        return sorted(
            Violation(_VIOLATIONS[kind - 1], _location(code), address)
            for kind, code, address in self._tracer.take_violations()
        )


class Traps:
    """What a play-tester watches for. It switches on the call stack and the branches."""

    def __init__(self, trace: Trace) -> None:
        self._tracer = trace._tracer

    def watch_rst_38(self, handler: int | None) -> None:
        """Traps a branch to 0038, or to the handler that it leads to. None traps neither."""
        self._tracer.set_traps(handler or 0)

    def sprung(self) -> Trap | None:
        """The first since `clear`, whatever was restored."""
        if (trap := self._tracer.trap()) is None:
            return None
        kind, calls, branches, reads = trap
        return Trap(_TRAPS[kind - 1], _branches(calls), _branches(branches), _reads(reads))

    def clear(self) -> None:
        self._tracer.clear_trap()

    def last_reads(self) -> list[Read]:
        """The last 64, oldest first. They are kept only with the writers."""
        return _reads(self._tracer.last_reads())

    def watch_writes(self, address: int) -> None:
        self._tracer.watch_writes(address)

    def calls_at_write(self) -> list[Branch]:
        """The call stack at the last write to that address while no trap was sprung."""
        return _branches(self._tracer.calls_at_write())

    def watch_loop(self) -> None:
        """Begins `loop` afresh."""
        self._tracer.watch_loop()

    def loop(self) -> list[Run] | None:
        """All that has run outside interrupts, or None if that is over 48 runs."""
        if (runs := self._tracer.loop()) is None:
            return None
        return [Run(_location(a), _location(b), _location(c), depth) for a, b, c, depth in runs]

    def loop_reads_joypad(self) -> bool:
        """Whether any instruction of `loop` has read the joypad's register."""
        return self._tracer.loop_reads_joypad()

    def polls(self) -> tuple[int, bool]:
        """How often the main program has polled the joypad, and whether it has drawn since."""
        polls, drew = self._tracer.polls()
        return polls, bool(drew)

    def violations(self, first: int) -> list[tuple[Violation, list[Branch]]]:
        """Up to 512 in the order made, from the `first`, each with its 12 innermost calls."""
        return [
            (Violation(_VIOLATIONS[kind - 1], _location(code), address), _branches(calls))
            for kind, code, address, calls in self._tracer.violations_from(first)
        ]

    def run_part(self, buttons: int, cycles: int) -> bool:
        """Stops after the first instruction that ends so far into a frame. False at a crash.

        Only the registers and `state_file` may then be read, until a snapshot is restored.
        """
        return self._tracer.run_part(buttons, cycles)


def instructions(code: bytes | memoryview) -> Iterator[tuple[int, bytes]]:
    """Each with its offset, up to an illegal opcode or the end. It needs the engine."""
    from piglet.gameboy.engine._core import instruction_length

    offset = 0
    while offset < len(code) and (length := instruction_length(code[offset])):
        yield offset, bytes(code[offset : offset + length])
        offset += length


def _reads(reads: list[tuple[int, int, int | None]]) -> list[Read]:
    return [Read(at, value, None if by is None else _location(by)) for at, value, by in reads]


def _branches(branches: list[tuple[int, int, int]]) -> list[Branch]:
    return [_branch(*branch) for branch in branches]


def _location(packed: int) -> Location:
    return Location(packed >> 16, packed & 0xFFFF)


def _branch(kind: int, source: int, target: int) -> Branch:
    return Branch(_BRANCHES[kind - 1], _location(source), _location(target))
