"""Runs that other workers found. Each judges by what she has learned, so she plays them first."""

from typing import NamedTuple

import numpy as np

from piglet.agent.explorer.tree import ROOT, Tree
from piglet.agent.timeline import Timeline
from piglet.learner import Learner

_MOST_SHARE = 0.12  # Of her frames, spent on following.
_FRAMES_A_FEAT = 2000  # A long way round must promise more.


class Lead(NamedTuple):
    inputs: bytes
    feats: float  # By its finder's count.
    ease: float


class Leads(Learner):
    learned = ("frames_left", "followed", "_last")

    def __init__(self) -> None:
        self.frames_left = 0  # Of the lead that she is following.
        self.followed = 0  # Frames in all.
        self._last = 0  # Where the last one ended.

    def take_up(
        self, inputs: bytes, promise: float, frames: int, tree: Tree, timeline: Timeline, best: int
    ) -> int | None:
        """The node from which to follow, unless the lead is not worth its frames."""
        node = max(
            (_last_shared(inputs, tree, timeline, moment) for moment in (best, self._last)),
            key=lambda node: tree.depth[node],
        )
        cost = len(inputs) - timeline.depth(int(tree.moment[node]))
        affordable = self.followed + cost <= _MOST_SHARE * frames
        if cost <= 0 or not affordable or promise < 1 + cost / _FRAMES_A_FEAT:
            return None
        self.frames_left, self.followed = cost, self.followed + cost
        return node

    def passed(self, moment: int) -> None:
        self.frames_left -= 1
        self._last = moment


def _last_shared(inputs: bytes, tree: Tree, timeline: Timeline, moment: int) -> int:
    """The last node on the run to the moment before that parts from the inputs."""
    own = timeline.inputs(moment)[: len(inputs)]
    differs = np.frombuffer(own, np.uint8) != np.frombuffer(inputs, np.uint8, len(own))
    shared = int(differs.argmax()) if differs.any() else len(own)
    moments = tree.moment[: tree.count]
    for stretch in timeline.stretches(moment):
        last = stretch.stop - max(timeline.depth(stretch.stop) - shared, 0)
        node = int(moments.searchsorted(last, "right")) - 1
        if node >= 0 and moments[node] > stretch.start and tree.chapter[node] >= 0:
            return node
    return ROOT
