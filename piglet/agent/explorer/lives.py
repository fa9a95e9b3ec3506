"""Finds the count of lives: it goes down by one, and a player who was moving is held still.

That marks a death even where the pulse goes on and the next life begins close by.
"""

import numpy as np

from piglet.agent.explorer.eye import NOTHING, SIZE, Floats, Step
from piglet.learner import Learner

HELD_STEPS = 7
_FEWEST_VALUES, _MOST_VALUES = 3, 12
_FALLS_A_CHANGE, _SUSPECT = 2, 3
_LEAST_HITS, _HITS_A_MISS, _FAIR_TRIAL = 6, 5, 12


class Lives(Learner):
    learned = ("_hits", "_misses", "_balance", "_fallen", "_due")

    def __init__(self) -> None:
        self._hits, self._misses = np.zeros((2, SIZE), np.int32)
        self._balance = np.zeros(SIZE, np.int32)  # Below 0 for what goes both ways.
        self.begin_try()

    def begin_try(self) -> None:
        self._fallen = NOTHING  # The suspects on trial,
        self._due = 0  # and the steps until their verdict.

    @property
    def in_doubt(self) -> bool:
        """A suspect that is seldom tried has just fallen, so the try should see what follows."""
        if self._due != HELD_STEPS:
            return False
        return bool((self._hits[self._fallen] + self._misses[self._fallen] < _FAIR_TRIAL).any())

    def watch(self, step: Step, variety: Floats, was_moving: bool, moving: bool) -> bool:
        """Whether a life was lost in this step."""
        if self._due:
            self._due -= 1
            if moving and self._due < HELD_STEPS - 1:
                self._misses[self._fallen] += 1
                self._due = 0
            elif not self._due:
                self._hits[self._fallen] += 1
        simple = step.changed[variety[step.changed] <= _MOST_VALUES]
        sank = step.now[simple].astype(int) - step.before[simple] == -1
        self._balance[simple] += np.where(sank, 1, -_FALLS_A_CHANGE)
        fell = simple[sank & (self._balance[simple] >= _SUSPECT)]
        if not len(fell):
            return False
        if was_moving and not self._due:
            self._fallen, self._due = fell, HELD_STEPS
        needed = np.maximum(_HITS_A_MISS * self._misses[fell], _LEAST_HITS)
        return bool(((self._hits[fell] >= needed) & (variety[fell] >= _FEWEST_VALUES)).any())

    def likeliest(self, variety: Floats) -> list[int]:
        """The count of lives, and any copy of it."""
        simple = (variety >= _FEWEST_VALUES) & (variety <= _MOST_VALUES)
        fit = simple * self._balance * (self._hits + 1) / (self._misses + 1)
        found: list[int] = np.flatnonzero(fit > max(_FAIR_TRIAL, 0.6 * fit.max()))[:3].tolist()
        return found
