"""Finds the number of the level: a quiet byte that counts up just when the scene changes.

A new level is fresh only to the first try that gets there, and that try may be thrown away. Its
number stays unclaimed until a chapter begins with it.
"""

import numpy as np

from piglet.agent.explorer.eye import NOTHING, SIZE, Indices
from piglet.learner import Learner

_WINDOW = 10  # Steps between the count and the change of scene, in either order.
_LEAST_HITS, _HITS_A_MISS = 2, 3
_NEW_PATCHES = 10  # New to the run, since a death leads back to what it has seen.


class Levels(Learner):
    learned = (
        *("_hits", "_misses", "_claimed", "_pending", "_met"),
        *("_since_count", "_since_cut", "_patches"),
    )

    def __init__(self) -> None:
        self._hits, self._misses = np.zeros((2, SIZE), np.int32)  # Counts with a cut, and without.
        self._claimed = np.zeros(SIZE * 256, bool)
        self.begin_try()

    def begin_try(self) -> None:
        self._pending = self._met = NOTHING  # Counts that wait for a cut, and that had one.
        self._since_count = self._since_cut = _WINDOW + 1
        self._patches = 0

    def watch(self, counts: Indices, cut: bool, new_patches: int) -> bool:
        """Takes the sights of a step that count up. True once an unclaimed level has begun."""
        self._since_count += 1
        self._since_cut = 0 if cut else self._since_cut + 1
        if len(counts):
            self._pending, self._since_count = np.append(self._pending, counts), 0
        self._patches += new_patches * cut
        if len(self._pending):
            if self._since_cut <= _WINDOW:
                self._hits[self._pending // 256] += 1
                self._met, self._pending = np.append(self._met, self._pending), NOTHING
            elif self._since_count > _WINDOW:
                self._misses[self._pending // 256] += 1
                self._pending = NOTHING
        if not len(self._met) or self._patches < _NEW_PATCHES:
            return False
        byte = self._met // 256
        evidence = self._hits[byte] - _HITS_A_MISS * self._misses[byte]
        likeliest = self._met[evidence == evidence.max()]
        return bool(evidence.max() >= _LEAST_HITS and not self._claimed[likeliest].any())

    def claim(self) -> None:
        """A chapter begins with the numbers that this try has seen."""
        self._claimed[self._met] = self._claimed[self._pending] = True
