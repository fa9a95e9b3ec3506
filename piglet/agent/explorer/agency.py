"""Which bytes answer to the buttons. Two tries from one moment are the experiment."""

import numpy as np

from piglet.agent.explorer.eye import SIZE
from piglet.gameboy.machine import Bytes
from piglet.learner import Learner

_COMPARED_STEPS = (2, 6)


class Agency(Learner):
    learned = ("share", "_moved", "_differed", "_start", "_moment", "_twin_of", "_twins")

    def __init__(self) -> None:
        # Of the times that a byte changed in either try, the share in which the two differed.
        # Clocks and music stay near 0.
        self.share = np.full(SIZE, 0.5)
        self._moved = np.zeros(SIZE, np.int32)
        self._differed = np.zeros(SIZE, np.int32)
        self._start = np.zeros(SIZE, np.uint8)
        self._moment = 0
        self._twin_of = np.full(len(_COMPARED_STEPS), -1)
        self._twins = np.zeros((len(_COMPARED_STEPS), SIZE), np.uint8)

    def begin_try(self, moment: int, ram: Bytes) -> None:
        self._moment, self._start = moment, ram

    def compare(self, steps: int, ram: Bytes) -> None:
        """Takes the RAM so many steps into the try."""
        if steps not in _COMPARED_STEPS:
            return
        slot = _COMPARED_STEPS.index(steps)
        if self._twin_of[slot] == self._moment:
            differs = ram != self._twins[slot]
            moved = np.flatnonzero(differs | (ram != self._start))
            self._moved[moved] += 1
            self._differed[moved] += differs[moved]
            self.share[moved] = (self._differed[moved] + 0.5) / (self._moved[moved] + 1)
        self._twin_of[slot], self._twins[slot] = self._moment, ram
