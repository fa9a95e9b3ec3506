"""Sees every frame of a check: faults, goals, warnings and the code that has run."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from piglet.check.detection import faults
from piglet.check.detection.code import rom_location
from piglet.check.search.findings import Findings, Route
from piglet.check.studio import Studio
from piglet.game.studio import far_offset, far_pointer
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
        studio: Studio | None = None,
    ) -> None:
        """`functions` are goals, with their offsets in the ROM.

        In a GB Studio game they may be scenes too, and scripts, which are only ever read.
        """
        self.studio = studio
        self.scenes: set[int] = set()  # Those of its scenes that have been loaded.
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
        # That a scene's record was read proves nothing, since the engine reads past some data.
        scene = self.studio.scene_at(self._machine) if self.studio else None
        if scene and scene not in self.scenes:
            self.scenes.add(scene)
            self._reach(lambda offset: offset == far_offset(scene), route)

    def coverage(self) -> Bytes | None:
        """A row of bits for the ROM's bytes that ran, and one for those that were read."""
        if self.trace is None:
            return None
        return np.packbits(np.reshape(self.trace.coverage(self.trace.all_marks()), (2, -1)), 1)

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
        self._reach(lambda offset: self._has_run(offset, blocks, marks), route)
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

    def _reach(self, is_reached: Callable[[int], bool], route: Route) -> None:
        for name, offset in list(self.functions.items()):
            if is_reached(offset):
                self._findings.reached[name] = route()
                del self.functions[name]

    def _has_run(self, offset: int, blocks: list[range], marks: list[int]) -> bool:
        if any(offset in block for block in blocks):
            return True
        if not (self.trace and self.studio) or far_pointer(offset) in self.studio.scenes:
            return False
        # This is the script's first block of data that holds nothing from before its label.
        return self.trace.first_data_mark + math.ceil(offset / DATA_MARK_BYTES) in marks

    def _new_breakpoints(self, block: range) -> list[int]:
        code = self._rom[block.start : block.stop]
        if _LD_B_B not in code:
            return []
        found = {block.start + at for at, bytes_ in instructions(code) if bytes_ == _LD_B_B}
        new = sorted(found - self._breakpoints)
        self._breakpoints |= found
        return new
