"""Whether death is already certain: values of simple bytes that hardly any try outlived."""

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer.eye import SIZE, Floats, Indices, Step
from piglet.learner import Learner

HORIZON = 16  # Steps.
_SIMPLE_VARIETY = 12
_LEAST_PLACES = 6
_DEATHS_TO_SUSPECT, _DEATHS_A_SURVIVAL = 3, 40
_APART = 60  # Steps between deaths that count: many at one hard place prove nothing.
_CLEARED = 2000


class Omens(Learner):
    learned = (
        *("_died", "_lived", "_places", "_died_at"),
        *("_signs", "_sign_steps", "in_doubt_until"),
    )

    def __init__(self) -> None:
        self._died, self._lived, self._places, self._died_at = np.zeros((4, SIZE * 256), np.uint16)
        # The values that simple bytes took in this try, and when.
        self._signs: list[int] = []
        self._sign_steps: list[int] = []
        self.in_doubt_until = 0  # The step by which a suspected omen will have proved itself.

    def read(self, step: Step, number: int, variety: Floats) -> bool:
        """Whether a byte has just taken a value that foretells a death."""
        simple = step.changed[variety[step.changed] < _SIMPLE_VARIETY]
        if not len(simple):
            return False
        signs = simple * 256 + step.now[simple]
        self._signs += signs.tolist()
        self._sign_steps += [number] * len(signs)
        died, lived = self._died[signs], self._lived[signs]
        if (died // _DEATHS_TO_SUSPECT > lived).any():
            self.in_doubt_until = number + HORIZON
        deadly = died // _DEATHS_A_SURVIVAL >= lived
        return bool((deadly & (self._places[signs] >= _LEAST_PLACES)).any())

    def end_try(
        self, last_alive: int, depth: int = 0, died: bool = False, paused: bool = False
    ) -> None:
        """A pause may put off any death, so nothing is outlived by one."""
        signs, steps = np.array(self._signs, np.intp), np.array(self._sign_steps)
        outlived = steps <= last_alive - HORIZON
        self._add(self._lived, signs[outlived], not paused)
        if died:
            last = signs[~outlived & (steps <= last_alive + 1)]
            spot = depth // _APART % 60_000
            elsewhere = last[self._died_at[last] < spot]
            self._add(self._died, last, 1)
            self._add(self._places, elsewhere, 1)
            self._died_at[elsewhere] = spot
        self._signs, self._sign_steps, self.in_doubt_until = [], [], 0

    def pardon(self, for_good: bool) -> None:
        """What looked like a death led somewhere new. A first game over does that too."""
        signs = np.array(self._signs, np.intp)
        self._places[signs] //= 2
        self._add(self._lived, signs, _CLEARED * for_good)

    @staticmethod
    def _add(counts: NDArray[np.uint16], signs: Indices, amount: int) -> None:
        counts[signs] = np.minimum(counts[signs], 60_000) + amount
