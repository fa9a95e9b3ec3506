"""Turns the user's goal into feats, and turns the explorer's own guesses down."""

import statistics

from piglet.agent.explorer.attempt import Attempt
from piglet.learner import Learner

_OWN_GUESSES = 0.3
_USUAL_RISE_FEATS = 1.5
_LEAST_RISES = 10  # What the warm-up's record counts as, so that rare points outweigh her guesses.


class Guide(Learner):
    learned = ("_rises", "_unit", "_record")

    def __init__(self, active: bool) -> None:
        self.active = active
        self._rises: list[float] = []
        self._unit = 0.0  # The goal's usual rise, once that is known.
        self._record = 0.0

    @property
    def trust(self) -> float:
        """How much her own guesses count."""
        return _OWN_GUESSES if self._unit else 1.0

    def worth(self, rise: float) -> float:
        return _USUAL_RISE_FEATS * rise / self._unit if self._unit else 0.0

    def steer(self, attempt: Attempt, rise: float, goal: float) -> None:
        """Called after a step in which the goal rose by `rise`, to `goal`."""
        if not self.active:
            return
        if not self._unit:
            self._rises += [rise] * (rise > 0)
            self._record = max(self._record, goal)
            return
        attempt.feats += self.worth(rise)
        if rise > 0:
            attempt.idle = attempt.since_gain = 0
        elif goal <= 0 < -rise:
            attempt.harmed = True  # All was lost, though the game may show no stop.
        if goal > self._record:
            attempt.news += min(self.worth(goal - self._record), 5)
            self._record = goal

    def settle(self) -> None:
        """Fixes the unit, so that feats stay comparable."""
        if self.active:
            usual = statistics.median(self._rises or [1.0])
            self._unit = min(usual, max(self._record, usual) / _LEAST_RISES)
            self._rises, self._record = [], 0.0
