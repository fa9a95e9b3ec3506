"""Whether death is already certain: values of simple bytes that no try has outlived."""

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer.eye import SIZE, Floats, Indices, Step
from piglet.learner import Learner

_HORIZON = 16  # Steps.
_SIMPLE_VARIETY = 12
_LEAST_DEATHS = 6
_DEATHS_A_SURVIVAL = 30
_APART = 60  # Steps between deaths that count: many at one hard place prove nothing.
_CLEARED = 1000


class Omens(Learner):
    learned = ("_died", "_lived", "_died_at", "_signs", "_sign_steps")

    def __init__(self) -> None:
        self._died, self._lived, self._died_at = np.zeros((3, SIZE * 256), np.uint16)
        # The values that simple bytes took in this try, and when.
        self._signs: list[int] = []
        self._sign_steps: list[int] = []

    def read(self, step: Step, number: int, variety: Floats) -> bool:
        """Whether a byte has just taken a value that foretells a death."""
        simple = step.changed[variety[step.changed] < _SIMPLE_VARIETY]
        if not len(simple):
            return False
        signs = simple * 256 + step.now[simple]
        self._signs += signs.tolist()
        self._sign_steps += [number] * len(signs)
        died = self._died[signs]
        return bool(
            (died // _DEATHS_A_SURVIVAL >= self._lived[signs] + (died < _LEAST_DEATHS)).any()
        )

    def end_try(self, last_alive: int, depth: int = 0, died: bool = False) -> None:
        signs, steps = np.array(self._signs, np.intp), np.array(self._sign_steps)
        outlived = steps <= last_alive - _HORIZON
        self._add(self._lived, signs[outlived], 1)
        if died:
            last = signs[~outlived & (steps <= last_alive + 1)]
            spot = depth // _APART % 60_000
            elsewhere = last[self._died_at[last] < spot]
            self._add(self._died, elsewhere, 1)
            self._died_at[elsewhere] = spot
        self._signs, self._sign_steps = [], []

    def pardon(self, for_good: bool) -> None:
        """What looked like a death led somewhere new. A first game over does that too."""
        signs = np.array(self._signs, np.intp)
        self._died[signs] //= 2
        self._add(self._lived, signs, _CLEARED * for_good)

    @staticmethod
    def _add(counts: NDArray[np.uint16], signs: Indices, amount: int) -> None:
        counts[signs] = np.minimum(counts[signs], 60_000) + amount
