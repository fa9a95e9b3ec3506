"""Plays one long run of random buttons, which never goes back."""

from random import Random

from piglet.agent.explorer.feedback import Feedback
from piglet.agent.explorer.stages.stage import Plan, Stage
from piglet.agent.explorer.step import STEP
from piglet.agent.explorer.stepper import Rollout
from piglet.agent.explorer.table import Ints
from piglet.agent.explorer.tree import ROOT
from piglet.brains.mashing import random_buttons

_CLAIM = 0.3
_ROLLOUT_STEPS = 50
_RESTART = 0.01  # The chance, for each rollout, that the run begins again from the leader.


class Roaming(Stage):
    """Some work shows no feature until it is done, as when every enemy must be beaten."""

    doing = "playing straight on"
    learned = ("last",)

    def __init__(self, feedback: Feedback, rng: Random) -> None:
        super().__init__(feedback, rng)
        self.last = ROOT  # The end of the run.

    def claim(self, drought: float) -> float:
        return _CLAIM * (0.3 + 0.7 * drought)

    def plan(self) -> Plan:
        if self.last == ROOT or self.rng.random() < _RESTART:
            self.last = self.feedback.leader
        return self.go_on()

    def go_on(self) -> Plan:
        presses = (bytes([random_buttons(self.rng)]) * STEP for _ in range(_ROLLOUT_STEPS))
        return Plan(Rollout(self.last, _ROLLOUT_STEPS, _ROLLOUT_STEPS), b"".join(presses))

    def end(self, rollout: Rollout) -> float:
        self.last = rollout.node if rollout.steps else ROOT  # With none, the game has crashed.
        rollout.keep(self.last)
        return 0.0

    def nodes(self) -> list[int]:
        return [self.last]

    def renumber(self, numbers: Ints) -> None:
        self.last = int(numbers[self.last])
