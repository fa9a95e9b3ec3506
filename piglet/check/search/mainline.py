"""The main line of a game: the most direct run that a search found to its furthest place.

The search's leader will not do, since it gathers all that it can, and so often ends in a trap.
"""

import numpy as np

from piglet.agent.explorer import kernels
from piglet.agent.explorer.archive import MARGIN
from piglet.agent.explorer.feedback import Feedback
from piglet.agent.explorer.keys import CELLS, COUNTS, SCENES
from piglet.agent.explorer.table import Ints

_ONWARD = 1.3  # Times the frames to the furthest place. A longer run may have turned back.
_NEARER = 0.6  # Of the main line's length. With as much progress, a shorter run is still behind.


class MainLine:
    """The search must have seen the player."""

    def __init__(self, feedback: Feedback) -> None:
        self._feedback, tree, archive = feedback, feedback.tree, feedback.archive
        self.places: Ints = archive.shortest[
            archive.cells()
        ]  # The end of the shortest run to each.
        progress, depth = tree.needed[: tree.count], tree.depth[: tree.count]
        far = self.places[progress[self.places] >= progress[self.places].max() - MARGIN]
        far = far[depth[far] <= _ONWARD * depth[far].min()]
        self.end: int = far.item(depth[far].argmax())
        self._on_line = tree.lineage(np.array([self.end]))
        # For each node, whether the game is known to go on further than that.
        self.is_behind = (progress < progress[self.end] - MARGIN) | (
            depth < _NEARER * depth[self.end]
        )
        self.rooms, self.rooms_passed = self._find_rooms()

    def fork(self, node: int) -> int:
        """The last node that it shares with the run to this one."""
        return int(
            np.flatnonzero(self._on_line & self._feedback.tree.lineage(np.array([node])))[-1]
        )

    def entrance(self, rooms: int) -> int:
        """Its first node that has passed so many rooms."""
        return int(np.argmax(self._on_line & (self.rooms_passed >= rooms)))

    def _find_rooms(self) -> tuple[Ints, Ints]:
        """A feature for each of its rooms in turn, and how far among those each node's run got."""
        tree, landmarks = self._feedback.tree, self._feedback.landmarks
        gains = tree.gains.landmark[: tree.gains.count]
        nodes = np.arange(tree.count).repeat(np.diff(tree.gains_end[: tree.count], prepend=0))
        keys, bursts = landmarks.key[gains], landmarks.burst[gains]
        is_scene = (keys >= SCENES) & (keys < COUNTS)
        # Where no engine names the scenes, a room is known by the data that it loads.
        names = keys * is_scene if is_scene.any() else bursts * (keys < CELLS)
        unique, firsts = np.unique(names * self._on_line[nodes], return_index=True)
        firsts = np.sort(firsts[unique != 0])
        passed = np.zeros(tree.count, np.int64)
        for number, key in enumerate(keys[firsts], 1):
            has = np.bincount(nodes[keys == key], minlength=tree.count).astype(float)
            kernels.add_up(tree.basis[: tree.count].data, has.data, 1)
            passed[has > 0] = number
        return keys[firsts], passed
