"""Long random walks, for games whose progress shows in no feature until much of it is made."""

from piglet.agent.explorer.climbing import luby
from piglet.agent.explorer.tree import ROOT, Tree
from piglet.learner import Learner

_SHORTEST_WALK = 8  # Rollouts.


class Walker(Learner):
    """Goes on from where it last stopped, whatever it found, for walks of every length."""

    learned = ("tip", "is_walking", "is_stuck", "walks", "rollouts_left")

    def __init__(self) -> None:
        self.tip = ROOT
        self.is_walking = False
        self.is_stuck = False  # The player did not move, so the game may be waiting for Start.
        self.walks = self.rollouts_left = 0

    def begin_walk(self, start: int) -> None:
        self.walks += 1
        self.tip, self.is_stuck = start, False
        self.rollouts_left = _SHORTEST_WALK * luby(self.walks)

    def end_rollout(self, tree: Tree, node: int) -> None:
        self.is_stuck = tree.position(node) == tree.position(self.tip)
        self.tip, self.is_walking, self.rollouts_left = node, False, self.rollouts_left - 1
