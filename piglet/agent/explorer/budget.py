"""How the steps are shared among the kinds of rollout."""

import numpy as np

from piglet.agent.explorer.feedback import Outcome
from piglet.agent.explorer.rollout import CLIMBING, KINDS, TAKING_LAYOUTS, TRIMMING
from piglet.learner import Learner, stored
from piglet.settings import Settings

_LARGE_DISCOVERY = 0.9
_RATE_STEPS = 2000  # Over which the rate of new places is averaged.
_SLOW_RATE = 0.01  # New places a step, at which layouts get half of `layout_share`.


class Budget(Learner):
    """Each kind earns its share of every step, and pays for its own. Exploring has the rest."""

    learned = stored(
        credits="_credits", steps="steps", found_at="_found_at", place_rate="_place_rate"
    )

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._credits = np.zeros(len(KINDS))  # In steps.
        self.steps = 0
        self._found_at = 0  # The step of the last large discovery.
        self._place_rate = 5 * _SLOW_RATE

    def is_due(self, kind: int) -> bool:
        return bool(self._credits[kind] > 0)

    def watch(self, kind: int, outcome: Outcome) -> None:
        """Called after each step."""
        self.steps += 1
        self._place_rate += (outcome.new_place - self._place_rate) / _RATE_STEPS
        if outcome.discovered >= _LARGE_DISCOVERY and kind != CLIMBING:
            self._found_at = self.steps

    def earn(self, steps: int, climb_priority: float) -> None:
        """Climbing and layouts earn more as exploring finds less."""
        settings, credits = self._settings, self._credits
        drought = min((self.steps - self._found_at) / (0.4 * self.steps + 1), 1)
        credits[CLIMBING] += steps * settings.climb_share * (0.1 + 0.9 * drought) * climb_priority
        credits[TAKING_LAYOUTS] += (
            steps * settings.layout_share / (1 + self._place_rate / _SLOW_RATE)
        )
        credits[TRIMMING] += steps * settings.trim_share

    def pay(self, kind: int, steps: int) -> None:
        self._credits[kind] -= steps
