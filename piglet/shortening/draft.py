"""The new run, as far as it has been written, and trials of other ways to go on from it."""

from collections.abc import Mapping
from typing import NamedTuple

from piglet.game.lab import Lab
from piglet.gameboy import Machine
from piglet.replay.keyframes import Keyframes

STEP_FRAMES = 4  # A trial is looked at this often.
_SNAPSHOT_FRAMES = 4 * STEP_FRAMES


class Sighting(NamedTuple):
    """When a trial was last seen to move along the route."""

    cursor: int
    frames: int  # That it had played by then.


class Trial:
    """Frames that were played from some frame of the draft. The lab's machine is at their end."""

    def __init__(self, lab: Lab, start: int, cursor: int) -> None:
        self.start = start
        self.cursor = cursor  # The frame of the route that it has come to.
        self.inputs = bytearray()
        self.cursors: list[int] = []  # The cursor after each frame.
        self.snapshots: dict[int, bytes] = {}  # By the frame of the draft.
        self.seen = Sighting(cursor, 0)
        self._lab = lab

    @property
    def next_step(self) -> int:
        """Steps end on round frames, since those are the ones whose snapshots are kept."""
        return STEP_FRAMES - (self.start + len(self.inputs)) % STEP_FRAMES

    def play(self, inputs: bytes, *, is_following: bool) -> bool:
        """Plays a step or less. False if the game crashed."""
        self.inputs += inputs
        if is_following:
            self.cursors += range(self.cursor + 1, self.cursor + len(inputs) + 1)
            self.cursor += len(inputs)
        else:
            self.cursors += [self.cursor] * len(inputs)
        if not self._lab.run(inputs):
            return False
        if (frame := self.start + len(self.inputs)) % _SNAPSHOT_FRAMES == 0:
            self.snapshots[frame] = self._lab.machine.snapshot()
        return True

    def correct(self, cursor: int) -> None:
        """Says that the last frame came to another frame of the route than was thought."""
        self.cursor = self.cursors[-1] = cursor

    def truncate(self, frames: int) -> None:
        """Keeps only so many frames. It leaves the machine where it is."""
        del self.inputs[frames:], self.cursors[frames:]
        self.snapshots = {at: s for at, s in self.snapshots.items() if at <= self.start + frames}
        self.cursor = self.cursors[-1]


class Draft:
    """Its last frame, the head, is always one at which it was seen to be on the route."""

    def __init__(self, lab: Lab, power_on: bytes) -> None:
        self.inputs = bytearray()
        self.cursors = [0]  # For each of its frames, the frame of the route that it had come to.
        self._lab = lab
        self.keyframes = Keyframes(power_on, _SNAPSHOT_FRAMES)

    @property
    def head(self) -> int:
        return len(self.inputs)

    def held(self, frame: int) -> int:
        """The buttons that were down as it came to a frame."""
        return self.inputs[frame - 1] if frame else 0

    def visit(self, frame: int) -> Machine:
        self._lab.frames += self.keyframes.visit(self._lab.machine, self.inputs, frame)
        return self._lab.machine

    def branch(self, frame: int, changes: Mapping[int, int] = {}) -> Trial:
        """A trial with `changes` to RAM is an experiment, and must never be adopted."""
        machine = self.visit(frame)
        for address, value in changes.items():
            machine.poke(address, value)
        return Trial(self._lab, frame, self.cursors[frame])

    def adopt(self, trial: Trial) -> None:
        self.cut(trial.start)
        self.inputs += trial.inputs
        self.cursors += trial.cursors
        self.cursors[-1] = trial.cursor
        for frame, snapshot in trial.snapshots.items():
            self.keyframes.add(frame, snapshot)

    def cut(self, frame: int) -> None:
        """Makes this frame the head."""
        self.keyframes.cut(frame)
        del self.inputs[frame:], self.cursors[frame + 1 :]
