"""Cuts detours out of the leading run, as AFL trims an input."""

from random import Random
from typing import NamedTuple

import numpy as np

from piglet.agent.explorer.table import Ints
from piglet.agent.explorer.tree import Tree
from piglet.agent.timeline import Timeline
from piglet.learner import Learner, stored

_SHORTEST_DETOUR = 4  # Steps.
_SLACK, _ASTRAY = 2, 8  # Steps by which a replay may be early or late, and off the old track.
_NEAR_THE_END = 30  # Steps. A cut costs a replay of all that follows it.
_SAMPLES = 64


class Cut(NamedTuple):
    start: int  # A node.
    inputs: bytes  # The rest of the run, without the detour.


class Trimmer(Learner):
    """A detour comes back to the cell that it left, with too little progress to pay for its steps.

    The run is replayed without it. That is judged like any rollout, so it leads only if it lost
    nothing.
    """

    learned = stored(track="_track", steps="_steps", astray="_astray")

    def __init__(self, rng: Random, step_cost: float) -> None:
        self._rng, self._step_cost = rng, step_cost
        self._track: list[int] = []  # The cells that the replay should pass.
        self._steps = self._astray = 0

    def begin(self, tree: Tree, timeline: Timeline, leader: int) -> Cut | None:
        """None if it finds no detour."""
        run = np.array(tree.run(leader))
        if (detour := self._choose_detour(tree, run)) is None:
            return None
        first, last = detour
        self._track, self._steps, self._astray = tree.cell[run[last:]].tolist(), 0, 0
        inputs = timeline.inputs(int(tree.moment[leader]))
        return Cut(int(run[first]), inputs[timeline.depth(int(tree.moment[run[last]])) :])

    def _choose_detour(self, tree: Tree, run: Ints) -> tuple[int, int] | None:
        rng, cells, detours, weights = self._rng, tree.cell[run[:-1]], [], []
        for first in rng.sample(range(len(cells)), min(_SAMPLES, len(cells))):
            (returns,) = (cells[first + _SHORTEST_DETOUR :] == cells[first]).nonzero()
            returns += first + _SHORTEST_DETOUR
            gained = tree.progress[run[returns]] - tree.progress[run[first]]
            idle = gained < self._step_cost * (returns - first)
            returns = returns[idle & (tree.reward[run[returns]] <= tree.reward[run[first]])]
            if len(returns):
                last = int(returns[-1] if rng.random() < 0.5 else rng.choice(returns.tolist()))
                detours.append((first, last))
                weights.append((last - first) / (len(run) - last + _NEAR_THE_END))
        return rng.choices(detours, weights)[0] if detours else None

    def watch(self, cell: int) -> None:
        """Called after each step of the replay."""
        self._steps += 1
        near = self._track[max(self._steps - _SLACK, 0) : self._steps + _SLACK + 1]
        self._astray = 0 if cell in near else self._astray + 1

    @property
    def is_spent(self) -> bool:
        return self._astray >= _ASTRAY or self._steps >= len(self._track) - 1
