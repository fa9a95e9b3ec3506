# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Counts what changed in memory. It is compiled, and `watcher.pxd` gives it C types."""

import numpy as np
from numpy.typing import NDArray

from piglet.gameboy.machine import Bytes


class Watcher:
    """Compares regions of a live array with what they held at the last call."""

    def __init__(
        self, memory: Bytes, regions: NDArray[np.int32], seen: Bytes | None = None
    ) -> None:
        """`seen` has a bit for each value of each byte. Without it, no value is new."""
        if len(memory) % 32 or regions.min() < 0 or regions.max() > len(memory):
            raise ValueError("the memory must be whole blocks of 32 bytes, and hold the regions")
        if seen is not None and seen.shape != (len(memory), 32):
            raise ValueError("`seen` needs 256 bits for each address")
        before = memory.copy()
        self._now, self._before, self._bounds = memory.data, before.data, regions.ravel().data
        self._now_words = memory.view(np.uint64).data
        self._before_words = before.view(np.uint64).data
        self._seen = (np.zeros(0, np.uint8) if seen is None else seen.ravel()).data

    def count_changes(self) -> int:
        return self._compare(False)

    def count_new_values(self) -> int:
        """Counts the changed bytes whose bit in `seen` is clear, and sets it."""
        return self._compare(True) if len(self._seen) else 0

    def _compare(self, only_new: bool) -> int:
        """Nearly all of memory is unchanged, so it is first compared four words at a time."""
        now, before, count = self._now_words, self._before_words, 0
        for region in range(0, len(self._bounds), 2):
            start, stop = self._bounds[region], self._bounds[region + 1]
            for word in range(start >> 5 << 2, stop + 7 >> 3, 4):
                low = now[word] ^ before[word] | now[word + 1] ^ before[word + 1]
                if low | now[word + 2] ^ before[word + 2] | now[word + 3] ^ before[word + 3]:
                    count += self._count(max(start, 8 * word), min(stop, 8 * word + 32), only_new)
        return count

    def _count(self, start: int, stop: int, only_new: bool) -> int:
        count = 0
        for at in range(start, stop):
            value = self._now[at]
            if value != self._before[at]:
                self._before[at] = value
                if only_new:
                    place, bit = 32 * at + (value >> 3), 1 << (value & 7)
                    count += not self._seen[place] & bit
                    self._seen[place] |= bit
                else:
                    count += 1
        return count
