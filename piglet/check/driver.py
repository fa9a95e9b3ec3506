"""Plays given buttons under the rules, for probing and replaying."""

from collections.abc import Mapping
from typing import NamedTuple

from piglet.check.faults import Fault
from piglet.check.rules import Rules
from piglet.check.stack import StackState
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
        self.frame += 1
        self.spent += 1
        try:
            self.machine.tick(buttons, render)
        except Crash as crash:
            fault = self._rules.after_crash(crash)
            self.spent += cost_in_frames(fault)
            return fault
        return self._rules.after_frame(buttons) if self.booted else None

    @property
    def booted(self) -> bool:
        return self.frame > self._rules.boot_frames

    def bookmark(self) -> Bookmark:
        return Bookmark(self.machine.snapshot(), self.frame, self._rules.stack.state)

    def go_to(self, bookmark: Bookmark) -> None:
        self.machine.restore(bookmark.snapshot)
        self.frame = bookmark.frame
        self._rules.restored(bookmark.stack)
