"""Takes out the changes of button that the game soon forgets, and leaves the timing alone."""

import zlib

from piglet.game.lab import Lab, hold
from piglet.gameboy import Machine, addresses
from piglet.shortening.budget import Budget
from piglet.shortening.cost import changes

_STEP_FRAMES = 4
_SETTLE_FRAMES = 20  # A difference that lasts longer is taken to last for good.
_LONGEST_STRETCH = 240  # Frames. To try a longer one would cost more than one change is worth.
_DEAD_STACK = 64  # Bytes below the stack pointer, which hold what finished calls left there.


def tidy(lab: Lab, inputs: bytes, budget: Budget) -> bytes:
    """Plays from where the machine stands, and stops early if only a proof's frames are left.

    Each stretch of equal buttons is given those of a neighbour, if RAM then comes out the same.
    """
    original, run = _Original(lab, inputs), bytearray(inputs)
    start, snapshot = 0, lab.machine.snapshot()
    while (stop := _next_change(run, start)) < len(run) and budget.left > 2 * len(run):
        budget.check()
        held = run[start - 1] if start else 0
        count = changes(run[start : stop + 1], held)
        for buttons in dict.fromkeys((held, run[stop])):
            edit = hold(buttons, stop - start)
            if len(edit) <= _LONGEST_STRETCH and changes(edit + run[stop : stop + 1], held) < count:
                played = edit + run[stop : stop + _SETTLE_FRAMES]
                if original.is_rejoined(snapshot, start, played, stop):
                    run[start:stop] = edit
                    break
        if run[start] != run[stop] or run[start] == held:
            lab.fork(snapshot, bytes(run[start:stop]))
            start, snapshot = stop, lab.machine.snapshot()
    return bytes(run)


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
    memory, stack, found = machine.view(), machine.pointers()[1], 0
    for part in addresses.WORK_RAM, addresses.HIGH_RAM:
        found = zlib.crc32(memory[part.start : min(stack - _DEAD_STACK, part.stop)], found)
        found = zlib.crc32(memory[max(stack, part.start) : part.stop], found)
    return found
