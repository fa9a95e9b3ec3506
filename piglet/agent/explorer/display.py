"""Finds the numbers that are on the screen: one tile changes just when they rise."""

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer.eye import TILES, Floats, Indices, ramp
from piglet.learner import Learner

_WATCHED = 32  # Numbers at a time.
_FAIR_TRIAL = 10  # Rises, after which a number begins to lose its turn.
_LOOSE, _SURE = 0.3, 0.6  # Of the steps with a rise or a change, the share with both.


class Display(Learner):
    learned = ("watched", "_rises_ever", "_rises", "_changes", "_both")

    def __init__(self, numbers: int) -> None:
        self.watched = np.arange(_WATCHED)
        self._rises_ever = np.zeros(numbers, np.int32)  # While watched.
        self._rises = np.zeros(_WATCHED, np.int32)
        self._changes, self._both = np.zeros((2, TILES, _WATCHED), np.int32)

    def watch(self, rose: NDArray[np.bool_], tiles: Indices) -> None:
        """Takes whether each watched number rose in a step, and the tiles that changed."""
        self._rises += rose
        if len(tiles):
            self._changes[tiles] += 1
            self._both[tiles] += rose

    def relearn(self, numbers: Indices, merit: Floats) -> Floats:
        """How sure it is that each is on the screen. The others take turns, by merit."""
        either = self._changes + self._rises - self._both
        certainty, tried = np.zeros(len(self._rises_ever)), self._rises_ever.copy()
        certainty[self.watched] = ramp((self._both / (either + 3)).max(axis=0), _LOOSE, _SURE)
        tried[self.watched] += self._rises
        claim = merit * (certainty[numbers] + 1 / (1 + (tried[numbers] / _FAIR_TRIAL) ** 2))
        self._turn_to(numbers[np.argsort(-claim, kind="stable")[:_WATCHED]])
        return certainty[numbers]

    def _turn_to(self, numbers: Indices) -> None:
        new = np.setdiff1d(numbers, self.watched)
        free = np.flatnonzero(~np.isin(self.watched, numbers))[: len(new)]
        self._rises_ever[self.watched[free]] += self._rises[free]
        self.watched[free] = new
        self._rises[free] = self._changes[:, free] = self._both[:, free] = 0
