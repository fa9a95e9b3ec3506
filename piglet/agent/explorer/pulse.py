"""Whether the game is running. Deaths, pauses, menus and changes of level all stop its pulse.

The pulse is the bytes that change on every step for a while, and then on none for a while.
"""

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer.eye import NOTHING, SIZE, Floats, Step, ramp
from piglet.learner import Learner

_MOST_BYTES = 12
_WEAKEST_FIT = 0.1
_OFTEN_HARMLESS = 0.4
_LULLS_REMEMBERED = 150  # So that one odd place does not overturn all the rest.


class Pulse(Learner):
    learned = (
        *("weights", "_beats", "_next_beats", "_repeats", "_pairs", "_last"),
        *("_harmless", "_lulls"),
    )

    def __init__(self) -> None:
        self.weights = np.zeros(SIZE)
        # Over pairs of steps: changes in the first, in the second, and in both.
        self._beats, self._next_beats, self._repeats = np.zeros((3, SIZE))
        self._pairs = 0
        self._last = NOTHING
        self._harmless = 0.25  # The share of recent lulls after which nothing was different.
        self._lulls = 12  # That share starts as if from so many.
        self._found: bool | None = None

    @property
    def telling(self) -> bool:
        """False for games, such as puzzles, that lie still whenever the player does."""
        if self._found is None:
            self._found = bool(self.weights.any())
        return self._found and self._harmless < _OFTEN_HARMLESS

    def begin_try(self) -> None:
        self._last = NOTHING

    def take(self, step: Step) -> float:
        """The strength of the pulse, from 0 to 1."""
        last, self._last = self._last, step.changed
        if len(last):
            self._pairs += 1
            self._beats[last] += 1
            self._next_beats[step.changed] += 1
            self._repeats[last] += step.now[last] != step.before[last]
        return float(self.weights[step.changed].sum())

    def after_lull(self, harmless: bool) -> None:
        self._lulls = min(self._lulls + 1, _LULLS_REMEMBERED)
        self._harmless += (harmless - self._harmless) / self._lulls

    def relearn(self, heeded: NDArray[np.bool_], agency: Floats) -> None:
        goes_on = self._repeats / (self._beats + 3)
        stays_off = 1 - (self._next_beats - self._repeats + 3) / (self._pairs - self._beats + 3)
        common = np.minimum(2.5 * self._beats / (self._pairs + 1), 1)
        fit = ramp(goes_on, 0.75, 1) * ramp(stays_off, 0.6, 0.9) * common * heeded
        fit *= ramp(1 - agency, 0.15, 0.5)  # What moves only when told is a cursor or a walk.
        best = np.sort(fit)[-_MOST_BYTES:]
        weights = fit**2.5 * (fit >= max(best[0], 0.55 * best[-1])) * (best[-1] > _WEAKEST_FIT)
        self.weights = weights / max(weights.sum(), 1e-9)
        self._found = None
