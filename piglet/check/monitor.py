"""Sees every frame of a check: faults, goals, warnings and the code that has run."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.check import faults
from piglet.check.code import rom_location
from piglet.check.findings import Findings, Route
from piglet.check.studio import first_own_byte
from piglet.gameboy import Machine
from piglet.gameboy.machine import Bytes
from piglet.gameboy.trace import DATA_MARK_BYTES, Branch, Location, Traps, instructions

_LD_B_B = b"\x40"
# For each kind of violation, its kind of warning and its words.
_WARNINGS = {
    "uninitialised-read": (faults.UNINITIALISED_READ, "read {}, which nothing had written"),
    "unusable-write": (faults.INVALID_WRITE, "wrote to {}, where there is no memory"),
    "cartridge-ram-off": (faults.INVALID_WRITE, "wrote to {} with cartridge RAM off or absent"),
    "cartridge-ram-read": (faults.INVALID_READ, "read {} with cartridge RAM off or absent"),
    "video-locked": (faults.VIDEO_LOCKED, "used {} while the screen was reading it"),
    "bus-busy": (faults.DMA_CONFLICT, "used {} during a transfer of sprites"),
    "screen-off-early": (faults.SCREEN_OFF, "turned the screen off outside VBlank"),
}


class Diagnostic(NamedTuple):
    """What a debugger would stop at, where it was first seen."""

    kind: str
    words: str  # With a place for the address.
    code: Location
    address: int | None
    calls: list[Branch]
    inputs: bytes
    found_after: int


class Monitor:
    """One for a machine. It never takes the marks, which belong to the search."""

    def __init__(
        self,
        machine: Machine,
        findings: Findings,
        functions: Mapping[str, int] | None = None,
        from_state: bool = False,
        runs_bytecode: bool = False,
    ) -> None:
        """`functions` are goals, with their offsets in the ROM.

        In a game that `runs_bytecode`, they may be scenes and scripts, which are only ever read.
        """
        self.runs_bytecode = runs_bytecode
        self.diagnostics: list[Diagnostic] = []
        self.blocks: dict[int, int] = {}  # Of code, each with the frames played before it ran.
        self.functions = dict(functions or {})  # Those that have not run.
        self.trace = machine.trace(coverage=True, violations=True)
        self._traps = self.trace and Traps(self.trace)
        self._findings = findings
        self._machine, self._rom = machine, machine.rom.data
        self._from_state = from_state  # Then nobody knows what was written before.
        self.marks = 0  # The number of places that have been run or read.
        self._violations = 0
        self._breakpoints: set[int] = set()

    def witness(self, fault: faults.Fault | None, route: Route, frames: int) -> None:
        """After each frame, with any fault that the rules saw in it."""
        crashed = fault is not None and fault.fatal
        if fault:
            self._findings.note(fault, route, frames)
        if (self._findings.unreached or self._findings.always_true) and not crashed:
            self._findings.test_rules(self._machine, route)
        self._read_trace(route, frames, crashed)

    def coverage(self) -> Bytes | None:
        """A row of bits for the ROM's bytes that ran, and one for those that were read."""
        if self.trace is None:
            return None
        return np.packbits(np.reshape(self.trace.coverage(self.trace.all_marks()), (2, -1)), 1)

    def read(self) -> NDArray[np.bool_]:
        """A flag for each byte of the ROM. It is far quicker than `coverage`."""
        blocks = np.zeros(len(self._rom) // DATA_MARK_BYTES, np.bool_)
        if self.trace:
            marks = np.array(self.trace.all_marks(), np.int64) - self.trace.first_data_mark
            blocks[marks[marks >= 0]] = True
        return blocks.repeat(DATA_MARK_BYTES)

    def polls(self) -> int:
        """How often the main program has read the joypad, or 0 with no trace."""
        return self._traps.polls()[0] if self._traps else 0

    def _read_trace(self, route: Route, frames: int, crashed: bool) -> None:
        if not (self.trace and self._traps):
            return
        marks, violations = (
            self.trace.all_marks(self.marks),
            self._traps.violations(self._violations),
        )
        if not (marks or violations):
            return
        self.marks += len(marks)
        self._violations += len(violations)
        blocks = [self.trace.block(mark) for mark in marks if mark < len(self._rom)]
        self.blocks.update((block.start, frames) for block in blocks)
        for name, offset in list(self.functions.items()):
            as_data = self.trace.first_data_mark + first_own_byte(offset) // DATA_MARK_BYTES
            was_read = self.runs_bytecode and as_data in marks
            if was_read or any(offset in block for block in blocks):
                self._findings.reached[name] = route()
                del self.functions[name]
        if crashed:  # What a crashed game does is no news.
            return
        for (kind, code, address), calls in violations:
            if not (self._from_state and kind == "uninitialised-read"):
                self.diagnostics.append(
                    Diagnostic(*_WARNINGS[kind], code, address, calls, route(), frames)
                )
        for block in blocks:
            for at in self._new_breakpoints(block):
                what = faults.BREAKPOINT, "ran `ld b,b`, at which debuggers stop"
                self.diagnostics.append(
                    Diagnostic(*what, rom_location(at), None, [], route(), frames)
                )

    def _new_breakpoints(self, block: range) -> list[int]:
        code = self._rom[block.start : block.stop]
        if _LD_B_B not in code:
            return []
        found = {block.start + at for at, bytes_ in instructions(code) if bytes_ == _LD_B_B}
        new = sorted(found - self._breakpoints)
        self._breakpoints |= found
        return new
