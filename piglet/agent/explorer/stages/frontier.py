"""Pushes on from the cells that lie furthest from the entrance of the newest scenes."""

import numpy as np

from piglet.agent.explorer.stages.exploring import Exploring
from piglet.agent.explorer.table import Floats, Ints

_CLAIM = 0.5
_BEHIND = 32  # Pixels behind a scene's furthest cell that cut a weight to an eighth.


class Frontier(Exploring):
    """In a game that goes one way, that is where nearly all progress is made."""

    doing = "pushing on"

    def claim(self, drought: float) -> float:
        return _CLAIM * bool(self.tree.cell[self.feedback.leader])

    def _weigh(self) -> tuple[Ints, Floats]:
        archive, tree = self.feedback.archive, self.tree
        rows = archive.cells()
        nodes = self.rng.choice((archive.elite, archive.shortest))[rows]
        # Where the model cannot read the scene, the last large discovery stands for it.
        names = np.where(tree.scene[nodes], tree.scene[nodes], tree.burst[nodes])
        scenes, scene = np.unique(names, return_inverse=True)
        across, down = tree.x[nodes] - tree.entry_x[nodes], tree.y[nodes] - tree.entry_y[nodes]
        reach = (np.abs(across) + np.abs(down)).astype(float)
        furthest, needed = np.zeros(len(scenes)), np.full(len(scenes), np.inf)
        np.maximum.at(furthest, scene, reach)
        np.minimum.at(needed, scene, tree.progress[archive.shortest[rows]])
        rank = (-needed).argsort(kind="stable").argsort()  # The hardest to come to is first.
        lag = (1 + (furthest[scene] - reach) / _BEHIND) * (1 + rank[scene])
        return nodes, 1 / (lag**3 * (1 + archive.visits[rows] + 2 * tree.chosen[nodes]))
