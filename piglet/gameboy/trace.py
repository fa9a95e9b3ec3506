"""What a game did, as the compiled engine saw it. `Machine.trace` gives one."""

from collections.abc import Iterable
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
    "cartridge-ram-off",  # It is disabled, or the cartridge has none.
    "video-locked",  # Video RAM or sprites, while the screen reads them.
    "bus-busy",  # Memory that a transfer of sprites holds.
    "screen-off-early",  # Outside the vertical blank, which can harm a DMG.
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

    def take_marks(self) -> NDArray[np.uint32]:
        """The coverage since the last call, as numbers below `mark_count`, each once.

        A mark stands for where a branch led, taken or not, or for 8 bytes of ROM read as data.
        """
        return np.frombuffer(self._tracer.take_marks(), np.uint32)

    def coverage(self, marks: Iterable[int]) -> Coverage:
        """The bytes behind these marks. Code counts as run up to its next branch."""
        from piglet.gameboy.engine._core import block_length

        data = memoryview(self._rom.data)
        ran, read = np.zeros((2, len(data)), np.bool_)
        for mark in map(int, marks):
            if mark < len(data):
                ran[mark : mark + block_length(data[mark : (mark // _BANK + 1) * _BANK])] = True
            elif mark >= self.first_data_mark:
                offset = (mark - self.first_data_mark) * DATA_MARK_BYTES
                read[offset : offset + DATA_MARK_BYTES] = True
        return Coverage(ran.reshape(-1, _BANK), read.reshape(-1, _BANK))

    def call_stack(self) -> list[Branch]:
        """The calls and interrupts that have not returned, outermost first, up to 1,024."""
        return [_branch(*call) for call in self._tracer.call_stack()]

    def last_branches(self) -> list[Branch]:
        """The last 64 that were taken, oldest first. One that repeats at once is listed once."""
        return [_branch(*branch) for branch in self._tracer.last_branches()]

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


def _location(packed: int) -> Location:
    return Location(packed >> 16, packed & 0xFFFF)


def _branch(kind: int, source: int, target: int) -> Branch:
    return Branch(_BRANCHES[kind - 1], _location(source), _location(target))
