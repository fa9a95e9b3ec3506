"""Takes out the changes of button that the game soon forgets, and leaves the timing alone."""

import zlib
from array import array

from piglet.game.lab import Lab, hold
from piglet.gameboy import Machine, addresses
from piglet.shortening.budget import Budget
from piglet.shortening.cost import changes

_STEP_FRAMES = 4
_SETTLE_FRAMES = 20  # A difference that lasts longer is taken to last for good.
_LONGEST_STRETCH = 240  # Frames. To try a longer one would cost more than one change is worth.
_MARK_FRAMES = 400
_DEAD_STACK = 64  # Bytes below the stack pointer, which hold what finished calls left there.


def tidy(lab: Lab, inputs: bytes, budget: Budget) -> bytes:
    """Plays from where the machine stands, and stops early if only a proof's frames are left."""
    return _Tidier(lab, inputs).run(budget)


class _Tidier:
    """Gives each stretch of equal buttons those of a neighbour, if RAM then comes out the same."""

    def __init__(self, lab: Lab, inputs: bytes) -> None:
        self._lab, self._inputs, self._run = lab, inputs, bytearray(inputs)
        self._original = _Original(lab, inputs)
        self._frame, self._snapshot = 0, lab.machine.snapshot()  # All before is done.
        self._marks = [(0, self._snapshot)]  # Where it was seen to be in step with the original.

    def run(self, budget: Budget) -> bytes:
        run = self._run
        while (stop := _next_change(run, self._frame)) < len(run) - _SETTLE_FRAMES:
            if budget.left < 2 * len(run):
                break
            budget.check()
            # A stretch that has joined the next one may then join the one after that.
            if not self._merge(stop, run[stop], self._held) or run[self._frame] == self._held:
                self._lab.fork(self._snapshot, bytes(run[self._frame : stop]))
                self._frame, self._snapshot = stop, self._lab.machine.snapshot()
            if self._frame >= self._marks[-1][0] + _MARK_FRAMES:
                self._mark()
        return bytes(run)

    @property
    def _held(self) -> int:
        return self._run[self._frame - 1] if self._frame else 0

    def _merge(self, stop: int, following: int, held: int) -> bool:
        run, start = self._run, self._frame
        count = changes(run[start : stop + 1], held)
        for buttons in dict.fromkeys((held, following)):
            edit = hold(buttons, stop - start)
            is_fewer = changes(edit + bytes([following]), held) < count
            if is_fewer and len(edit) <= _LONGEST_STRETCH and self._rejoins(edit):
                run[start:stop] = edit
                return True
        return False

    def _rejoins(self, edit: bytes) -> bool:
        stop = self._frame + len(edit)
        played = edit + self._run[stop : stop + _SETTLE_FRAMES]
        return self._original.is_rejoined(self._snapshot, self._frame, played, stop)

    def _mark(self) -> None:
        """RAM hides a shift of a few cycles, which may tell later. The edits are then undone."""
        undone = 1
        while not self._rejoins(b"") and undone < 2 * len(self._marks):
            first, snapshot = self._marks[max(len(self._marks) - undone, 0)]
            self._run[first : self._frame] = self._inputs[first : self._frame]
            self._lab.fork(snapshot, self._inputs[first : self._frame])
            self._snapshot, undone = self._lab.machine.snapshot(), 2 * undone
        if undone > 1:
            del self._marks[max(len(self._marks) - undone // 2, 0) + 1 :]
        self._marks.append((self._frame, self._snapshot))


def _next_change(run: bytearray, start: int) -> int:
    later = (frame for frame in range(start + 1, len(run)) if run[frame] != run[start])
    return next(later, len(run))


class _Original:
    """The checksums of the run as it was given. They are worked out as they are needed."""

    def __init__(self, lab: Lab, inputs: bytes) -> None:
        self._lab, self._inputs = lab, inputs
        self._latest = lab.machine.snapshot()
        self._checksums = [_checksum(lab.machine)]  # After each step.

    def is_rejoined(self, snapshot: bytes, start: int, inputs: bytes, earliest: int) -> bool:
        """Whether inputs from a frame lead to the original's RAM, at the `earliest` or later."""
        lab, frame = self._lab, start
        steps = range(-(-earliest // _STEP_FRAMES), (start + len(inputs)) // _STEP_FRAMES + 1)
        self._follow(steps.stop)
        lab.machine.restore(snapshot)
        for step in steps:
            if not lab.run(inputs[frame - start : step * _STEP_FRAMES - start]):
                return False
            if _checksum(lab.machine) == self._checksums[step]:
                return True
            frame = step * _STEP_FRAMES
        return False

    def _follow(self, steps: int) -> None:
        self._lab.machine.restore(self._latest)
        for step in range(len(self._checksums), steps):
            self._lab.run(self._inputs[(step - 1) * _STEP_FRAMES : step * _STEP_FRAMES])
            self._checksums.append(_checksum(self._lab.machine))
        self._latest = self._lab.machine.snapshot()


def _checksum(machine: Machine) -> int:
    memory, stack, found = (
        machine.view(),
        machine.pointers()[1],
        zlib.crc32(array("H", machine.registers())),
    )
    for part in addresses.WORK_RAM, addresses.HIGH_RAM:
        found = zlib.crc32(memory[part.start : min(stack - _DEAD_STACK, part.stop)], found)
        found = zlib.crc32(memory[max(stack, part.start) : part.stop], found)
    return found
