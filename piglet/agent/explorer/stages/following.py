"""Searches on from the end of a route that she was given."""

from random import Random

import numpy as np

from piglet.agent.explorer import kernels
from piglet.agent.explorer.feedback import Feedback
from piglet.agent.explorer.stages.exploring import Exploring
from piglet.agent.explorer.stages.stage import Plan
from piglet.agent.explorer.stepper import Rollout
from piglet.agent.explorer.table import Floats, Ints
from piglet.agent.explorer.tree import ROOT

HEAD_START = 1500  # Steps that this stage has to itself, when it is given a route.

_CLAIM, _STEPS = 3.0, 20_000  # Its claim falls to nothing over so many of its own steps.
_RUN_UP = 4  # Steps before the route's end that she may start from, in case it ends in a fall.
_FROM_THE_END = 0.1  # The share of the starts that are at the route's very end.


class Following(Exploring):
    """Starts only from runs that begin with the route.

    Whoever played it may have gained something that no feature shows, so the other stages could
    take its end for a place that they have tried already.
    """

    doing = "going on from where she was led"
    learned = ("queue", "last", "steps_left")

    def __init__(self, feedback: Feedback, rng: Random) -> None:
        super().__init__(feedback, rng)
        self.last = ROOT  # The end of the route.
        self.steps_left = 0

    def go_on_from(self, last: int) -> None:
        self.last, self.queue, self.steps_left = last, [], _STEPS

    def claim(self, drought: float) -> float:
        return _CLAIM * self.steps_left / _STEPS

    def plan(self) -> Plan:
        if self.steps_left == _STEPS or self.rng.random() < _FROM_THE_END:
            return Plan(self.rollout_from(self.last))
        return Plan(self.rollout_from(self.choose()))

    def end(self, rollout: Rollout) -> float:
        self.steps_left = max(self.steps_left - rollout.steps - 1, 0)
        return 0.0

    def _weigh(self) -> tuple[Ints, Floats]:
        tree, (nodes, weights) = self.tree, super()._weigh()
        first = tree.ancestor(self.last, _RUN_UP)
        follows = np.zeros(tree.count)
        follows[first] = 1
        kernels.add_up(tree.parent[: tree.count].data, follows.data, first + 1)
        if not (kept := follows[nodes] > 0).any():
            return np.array([first, self.last]), np.ones(2)
        return nodes[kept], weights[kept]

    def nodes(self) -> list[int]:
        return [self.last, *self.queue]

    def renumber(self, numbers: Ints) -> None:
        super().renumber(numbers)
        self.last = int(numbers[self.last])
