"""Scores an episode: by a goal, or else by the explorer's progress and the game's score."""

from collections.abc import Sequence
from statistics import median_low
from typing import Annotated

from msgspec import Meta, Struct

from piglet.agent.explorer.progress import LARGEST_RISE, ProgressMeasure, ProgressMeter
from piglet.game import Fact
from piglet.gameboy import Machine
from piglet.goals import parse


class ScoreReward(Struct, frozen=True):
    """What a new record in the game's score adds to fitness."""

    score: Fact
    usual_rise: Annotated[int, Meta(ge=1)]
    worth: Annotated[float, Meta(ge=0, le=1e12)]  # The reward for a usual rise.

    @classmethod
    def paying(cls, total: float, score: Fact, rises: Sequence[int]) -> "ScoreReward":
        """The reward under which these rises earn so much in all."""
        usual = median_low(rises or [1])
        earned = sum(_usual_rises(rise, usual) for rise in rises)
        return cls(score, usual, round(total / max(earned, 1), 6))


class GoalMeter:
    """How far an expression has risen since the episode began."""

    def __init__(self, goal: str, machine: Machine) -> None:
        self._goal, self._machine = parse(goal), machine
        self._first = self._last = 0

    def begin(self, frame: int) -> None:
        self._first = self._last = self._goal(self._machine)

    def read(self, buttons: int, frames: int) -> float:
        # A number that the game has only half written can look like a record for a moment.
        before, self._last = self._last, self._goal(self._machine)
        return float(min(before, self._last) - self._first)


class ScoredProgressMeter(ProgressMeter):
    """The explorer's progress, with a reward for each new record in the score."""

    def __init__(self, measure: ProgressMeasure, reward: ScoreReward, machine: Machine) -> None:
        super().__init__(measure, machine)
        self._reward, self._score = reward, GoalMeter(reward.score.expression, machine)

    def begin(self, frame: int = 0) -> None:
        super().begin(frame)
        self._score.begin(frame)
        self._best_score = self._earned = 0.0

    def read(self, buttons: int, frames: int) -> float:
        if (rise := self._score.read(buttons, frames) - self._best_score) > 0:
            self._best_score += rise
            self._earned += self._reward.worth * _usual_rises(rise, self._reward.usual_rise)
        return super().read(buttons, frames) + self._earned


def _usual_rises(rise: float, usual: int) -> float:
    """It is capped, or a menu that reuses the score's memory would pay a fortune for dying."""
    return min(rise / usual, LARGEST_RISE)
