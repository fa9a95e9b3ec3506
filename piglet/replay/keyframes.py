"""Reaches any frame of one run whose end keeps changing. `History` does so for a tree of runs."""

import numpy as np

from piglet.gameboy import Machine
from piglet.gameboy.snapshots import SnapshotCache


class Keyframes:
    """Snapshots at even steps of a run, with none missing up to the last."""

    def __init__(self, first: bytes, spacing: int) -> None:
        self.spacing, self._last = spacing, 0
        self._snapshots = SnapshotCache()
        self._snapshots.put(0, first)

    def add(self, frame: int, snapshot: bytes) -> None:
        """Passes over a frame that lies between two steps."""
        if frame % self.spacing == 0:
            self._snapshots.put(frame, snapshot)
            self._last = max(self._last, frame)

    def before(self, frame: int) -> int:
        """The latest frame up to this one that costs nothing to reach."""
        return min(frame - frame % self.spacing, self._last)

    def cut(self, frame: int) -> None:
        """The run has changed after this frame."""
        for later in range(self._last, frame, -self.spacing):
            self._snapshots.drop(later)
        self._last = self.before(frame)

    def visit(self, machine: Machine, inputs: bytes | bytearray, frame: int) -> int:
        """Puts the machine after so many of the run's frames. Gives how many it had to play."""
        kept = self.before(frame)
        machine.restore(self._snapshots.get(kept))
        machine.run(missing := inputs[kept:frame], rebuilding=True)
        return len(missing)


def shared_frames(one: bytes, other: bytes) -> int:
    """The frames for which two runs are the same."""
    both = min(len(one), len(other))
    differ = np.frombuffer(one, np.uint8, both) != np.frombuffer(other, np.uint8, both)
    return int(differ.argmax()) if differ.any() else both
