"""The work done on every frame, in NumPy. `_kernels.pyx` does the same, compiled."""

import numpy as np
from numpy.typing import NDArray

from piglet.gameboy.machine import Bytes


class Watcher:
    """Compares regions of a live array with what they held at the last call."""

    def __init__(
        self, memory: Bytes, regions: NDArray[np.int32], seen: Bytes | None = None
    ) -> None:
        self._now = memory
        self._before = memory.copy()
        self._watched = np.zeros(len(memory), bool)
        for start, stop in regions:
            self._watched[start:stop] = True
        self._seen = seen

    def count_changes(self) -> int:
        return len(self._changed())

    def count_new_values(self) -> int:
        """Counts the changed bytes whose bit in `seen` is clear, and sets it."""
        if self._seen is None:
            raise ValueError("`seen` was not given")
        changed = self._changed()
        values = self._now[changed]
        bits = (1 << (values & 7)).astype(np.uint8)
        new = self._seen[changed, values >> 3] & bits == 0
        self._seen[changed, values >> 3] |= bits
        return int(new.sum())

    def _changed(self) -> NDArray[np.intp]:
        changed = np.flatnonzero((self._now != self._before) & self._watched)
        self._before[:] = self._now
        return changed
