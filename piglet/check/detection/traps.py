"""Faults that begin with one branch: into a crash handler, into no code, or to the entry point."""

import re
from dataclasses import replace

from piglet.check.detection.code import (
    RST_38,
    VECTORS_END,
    code_at,
    is_computed,
    is_loop,
    without_interrupts,
)
from piglet.check.detection.faults import CRASH_HANDLER, FF_LOOP, RESET, Fault, fault_at
from piglet.check.detection.stack import recursion_behind
from piglet.gameboy import Crash, Machine, addresses
from piglet.gameboy.buttons import SELECT, START, A, B
from piglet.gameboy.trace import Branch, Trace, Trap, Traps

FF_LOOP_DETAIL = "the processor ran into FF bytes, and now calls 0038 for ever"

_VECTOR = 0x38
_DI_JP = b"\xf3\xc3"
_RESTARTS = (b"\xc3\x00\x01", b"\xc3\x00\x00", b"\xc7")
_CHORD = A | B | SELECT | START
_HOLDS_CHORD = re.compile(b"[%b]" % re.escape(bytes(b for b in range(256) if b & _CHORD == _CHORD)))
_CHORD_FRAMES = 120  # A game may fade out, or wait for the release, before it restarts.
_EACH_BUTTON = b"".join(bytes([1 << bit] * 4 + [0] * 4) for bit in range(8))
_PATIENCE = _EACH_BUTTON * 4  # For a call of 0038 to return.
_REGIONS = (
    (addresses.VIDEO_RAM, "video RAM"),
    (addresses.ECHO_RAM, "echo RAM"),
    (slice(addresses.SPRITES.start, addresses.HIGH_RAM.start), "the hardware's own addresses"),
)


def handler_of(rom: bytes) -> int | None:
    """Where `rst $38` leads, unless that is a restart. The bytes do not tell what it is for."""
    if rom.startswith(_RESTARTS, _VECTOR):
        return None
    target = int.from_bytes(rom[_VECTOR + 2 : _VECTOR + 4], "little")
    fixed = rom.startswith(_DI_JP, _VECTOR) and VECTORS_END <= target < addresses.FIXED_ROM.stop
    return target if fixed else _VECTOR


def shows_gbdk_panic(machine: Machine, pointer: int) -> bool:
    """With no trace, that handler is known by its stack, which it moves into video RAM."""
    video = addresses.VIDEO_RAM
    return video.start < pointer <= video.stop and machine.rom.data.startswith(_DI_JP, _VECTOR)


class TrapWatch:
    def __init__(self, machine: Machine, trace: Trace) -> None:
        self._machine, self._trace, self._traps = machine, trace, Traps(trace)
        self._handler = handler_of(machine.rom.data)
        self._traps.watch_rst_38(self._handler)
        self._is_handler = False  # Once shown.
        self._excused = 0  # Frames for which the four buttons explain a restart.

    def forget(self) -> None:
        """After a restore."""
        self._traps.clear()
        self._excused = 0

    def rewound(self) -> None:
        self._traps.clear()

    def are_calm_after(self, inputs: bytes | bytearray) -> bool:
        """In place of `after_frame` for a few frames. If it is false, nothing has changed."""
        if self._traps.sprung() or _HOLDS_CHORD.search(inputs):
            return False
        self._excused -= len(inputs)
        return True

    def after_frame(self, buttons: int) -> Fault | None:
        self._excused = _CHORD_FRAMES if buttons & _CHORD == _CHORD else self._excused - 1
        if (trap := self._traps.sprung()) is None:
            return None
        fault = self._restart(trap) if trap.kind == "restart" else self._crash(trap)
        self._traps.clear()
        return fault

    def after_crash(self) -> Fault | None:
        """A jump into no code is the cause of the illegal opcode that was met there."""
        trap = self._traps.sprung()
        return self._crash(trap) if trap and trap.kind == "no-code" else None

    def _crash(self, trap: Trap) -> Fault | None:
        machine, last = self._machine, trap.branches[-1]
        if trap.kind == "no-code":
            at = last.target.address
            where = (name for part, name in _REGIONS if part.start <= at < part.stop)
            detail = f"it went to {at:04X}, in {next(where, 'empty RAM')}, where there is no code"
            return self._fault(trap, CRASH_HANDLER, detail)
        if machine.rom.data[_VECTOR] == RST_38:
            return self._fault(trap, FF_LOOP, FF_LOOP_DETAIL)
        if not (self._is_handler or self._never_comes_back()):
            return None
        how = f"ran an FF byte at {last.source.address:04X}, and so entered"
        how = how if code_at(machine, last.source)[0] == RST_38 else "went into"
        return self._fault(trap, CRASH_HANDLER, f"it {how} its crash handler, and never came back")

    def _never_comes_back(self) -> bool:
        """Plays on to see. If the call is an ordinary one, it is never trapped again."""
        machine, traps, present = self._machine, self._traps, self._machine.snapshot()
        traps.watch_rst_38(None)
        try:
            machine.run(_PATIENCE, rebuilding=True)
            polls, _ = traps.polls()
            machine.run(_EACH_BUTTON, rebuilding=True)
            # The call may have been of the main loop. A handler may poll, but with no interrupts.
            interrupted = any(branch.kind == "interrupt" for branch in self._trace.last_branches())
            plays_on = interrupted and traps.polls()[0] != polls
        except Crash:
            plays_on = False
        machine.restore(present)
        trap = traps.sprung()
        self._is_handler = trap is not None and trap.kind == "rst-38" and not plays_on
        traps.watch_rst_38(self._handler if self._is_handler else None)
        return self._is_handler

    def _restart(self, trap: Trap) -> Fault | None:
        if self._excused > 0:
            return None
        path = self._path(trap)
        # A small game may keep its own code among the vectors, and a loop there shows that.
        loops = (at for at, branch in enumerate(path) if is_loop(self._machine, branch))
        path = path[max(loops, default=0) :]
        if any(
            is_computed(self._machine, branch)
            or branch.kind == "interrupt"
            or code_at(self._machine, branch.source)[0] == RST_38
            for branch in path
        ):
            went = min(branch.target.address for branch in path)
            return self._fault(trap, RESET, f"it strayed to {went:04X}, and so began again")
        detail = "it jumped to its own entry point, as a menu or an ending may on purpose"
        return replace(self._fault(trap, RESET, detail), certain=False, fatal=False)

    def _path(self, trap: Trap) -> list[Branch]:
        """The branches from the last that lies in the program's own code."""
        machine, branches = self._machine, without_interrupts(trap.branches) or trap.branches
        first = len(branches) - 1
        while first:
            before, branch = branches[first - 1 : first + 1]
            landed = before.target == branch.source
            in_padding = code_at(machine, branch.source, 2) == bytes([RST_38] * 2)
            if not (
                branch.source.address < VECTORS_END
                or (landed and in_padding and is_computed(machine, before))
                # C calls a pointer by calling a lone `jp hl`.
                or (landed and before.kind == "call" and is_computed(machine, branch))
            ):
                break
            first -= 1
        return branches[first:]

    def _fault(self, trap: Trap, kind: str, detail: str) -> Fault:
        first = self._path(trap)[0]
        # An interrupt strikes anywhere, and what is wrong is its vector.
        place = first.target if first.kind == "interrupt" else first.source
        fault = fault_at(self._machine, place, kind, detail)
        fault = recursion_behind(self._machine, fault, trap.calls) or fault
        return replace(fault, trap=trap)
