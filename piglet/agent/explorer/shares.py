"""How the steps are shared among the stages."""

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

from piglet.agent.explorer.stages.stage import Stage
from piglet.agent.explorer.stepper import Rollout
from piglet.brains.bandit import scale, weigh
from piglet.learner import Learner, stored

# The yield of each unit of a new landmark's worth, and of a new place.
_LANDMARK_YIELD, _PLACE_YIELD = 2.0, 0.1
_LEAST_MEMORY, _MEMORY = 3000, 0.2  # Yields fade over so many steps, plus this share of all steps.
_FLOOR = 0.2  # Of its claim, that a stage keeps when it finds nothing.
_DEALING_STEPS = 100  # Between two deals.
_LARGE_DISCOVERY = 0.9
_DROUGHT = 0.4  # The share of all steps, with no large discovery, that makes a full drought.


class Shares(Learner):
    """Deals each stage its share of the steps, and gives the turn to the one that is owed most.

    A stage's share is its claim, weighed by what it has lately found for each step.
    """

    learned = stored(
        credits="_credits",
        found="_found",
        spent="_spent",
        steps="steps",
        dealt_at="_dealt_at",
        found_at="_found_at",
    )

    def __init__(self, stages: Sequence[Stage]) -> None:
        self._stages = stages
        self._credits = [0.0] * len(stages)  # In steps.
        self._found, self._spent = [0.0] * len(stages), [0.0] * len(stages)  # Lately.
        self.steps = self._dealt_at = 0
        self._found_at = 0  # The step of the last large discovery.

    def next_stage(self) -> int:
        return self._credits.index(max(self._credits))

    def favour(self, stage: int, steps: int) -> None:
        """Gives it at least so many steps before any other stage's turn."""
        self._credits[stage] = max(self._credits) + steps

    def settle(self, rollout: Rollout) -> None:
        stage, steps = rollout.stage, rollout.steps + 1  # Even a crash at once takes time.
        self.steps += steps
        self._credits[stage] -= steps
        self._spent[stage] += steps
        self._found[stage] += _LANDMARK_YIELD * rollout.discovered
        self._found[stage] += _PLACE_YIELD * rollout.new_places
        if rollout.discovered >= _LARGE_DISCOVERY and self._stages[stage].is_weighed:
            self._found_at = self.steps
        if self.steps - self._dealt_at >= _DEALING_STEPS:
            self._deal(self.steps - self._dealt_at)

    def _deal(self, steps: int) -> None:
        self._dealt_at, stages = self.steps, self._stages
        for lately in self._found, self._spent:
            scale(lately, 1 - steps / (_LEAST_MEMORY + _MEMORY * self.steps + steps))
        drought = min((self.steps - self._found_at) / (_DROUGHT * self.steps), 1)
        claims = [stage.claim(drought) for stage in stages]
        mean = (sum(self._found) + 1e-3) / (sum(self._spent) + 1)
        weights = weigh(claims, self._found, self._spent, mean, _FLOOR)
        fixed = [
            claim * (not stage.is_weighed) for stage, claim in zip(stages, claims, strict=True)
        ]
        weighed = [each * stage.is_weighed for stage, each in zip(stages, weights, strict=True)]
        rest = (1 - sum(fixed)) / sum(weighed)
        for number, claim in enumerate(claims):
            credit = self._credits[number] + steps * (fixed[number] + rest * weighed[number])
            self._credits[number] = credit if claim else min(credit, -1.0)

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        sizes = {len(self._stages), len(self._credits), len(self._found), len(self._spent)}
        if len(sizes) > 1 or min(self.steps, *self._found, *self._spent) < 0:
            raise ValueError("the shares do not fit the stages")
