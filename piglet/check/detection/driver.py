"""Plays given buttons under the rules, for probing and replaying."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from piglet.check.detection.faults import Fault
from piglet.check.detection.rules import Rules
from piglet.check.detection.stack import StackState
from piglet.gameboy import Crash, Machine
from piglet.goals import Expression

# The portable machine's watchdog is slow to end a frame, most of all with no illegal opcode.
# The engine is charged the same, so that a check goes the same way on both.
_CRASH_COST, _HANG_COST = 200, 30_000


def cost_in_frames(crash: Fault) -> int:
    return _CRASH_COST if crash.certain else _HANG_COST


class Bookmark(NamedTuple):
    snapshot: bytes
    frame: int
    stack: StackState


class Driver:
    def __init__(self, machine: Machine, never: Mapping[str, Expression] | None = None) -> None:
        self.machine = machine
        self.frame = 0  # From power-on.
        self.spent = 0  # In frames, undone ones too.
        self._rules = Rules(machine, {} if never is None else never)

    def step(self, buttons: int, render: bool = False) -> Fault | None:
        self.spent += 1
        try:
            self.machine.tick(buttons, render)
        except Crash as crash:
            fault = self.explain(crash)
            self.spent += cost_in_frames(fault)
            return fault
        return self.judge(buttons)

    def run(self, inputs: bytes) -> Fault | None:
        """A quicker `step`, for a few frames. It gives the last fault, and misses the user's."""
        before = self.machine.snapshot()
        with suppress(Crash):
            self.machine.run(inputs)
            if self.passes(inputs):
                self.spent += len(inputs)
                return None
        self.machine.restore(before)
        return self.replay(inputs)

    def judge(self, buttons: int) -> Fault | None:
        """Call it after a frame that the machine has run."""
        self.frame += 1
        return self._rules.after_frame(buttons) if self.booted else None

    def explain(self, crash: Crash) -> Fault:
        """Call it in place of `judge`, if that frame crashed."""
        self.frame += 1
        return self._rules.after_crash(crash)

    def passes(self, inputs: bytes | bytearray) -> bool:
        """As `judge` for a few frames. If they do not pass, put the machine back and `replay`."""
        is_booting = self.frame + len(inputs) <= self._rules.boot_frames
        if not (is_booting or (self.booted and self._rules.are_calm_after(inputs))):
            return False
        self.frame += len(inputs)
        return True

    def replay(self, inputs: bytes | bytearray) -> Fault | None:
        """Plays frames that did not pass one at a time, up to any fatal fault."""
        self._rules.rewound()
        fault = None
        for buttons in inputs:
            if (fault := self.step(buttons) or fault) and fault.fatal:
                break
        return fault

    def resume(self, frame: int, stack_top: int) -> None:
        """Call it when someone else has restored the machine."""
        self.frame = frame
        self._rules.restored((stack_top, 0, 0, 0))

    @property
    def stack_top(self) -> int:
        return self._rules.stack.top

    @property
    def booted(self) -> bool:
        return self.frame > self._rules.boot_frames

    def bookmark(self) -> Bookmark:
        return Bookmark(self.machine.snapshot(), self.frame, self._rules.stack.state)

    def go_to(self, bookmark: Bookmark) -> None:
        self.machine.restore(bookmark.snapshot)
        self.frame = bookmark.frame
        self._rules.restored(bookmark.stack)
