"""The moments that the search can go back to. Each follows its parent by one step."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer import kernels
from piglet.agent.explorer.keys import NOWHERE
from piglet.agent.explorer.table import Flags, Floats, Ints, Table, check_rows
from piglet.learner import stored

ROOT = 0

_DISTANCE_RISE = 6  # The most in one step.


class _Landmarks(Table):
    """Those that each node gained, in the order of the nodes."""

    columns: ClassVar = {"landmark": np.int64}
    landmark: Ints


class Tree(Table):
    columns: ClassVar = {
        **dict.fromkeys(("moment", "parent", "depth", "chosen", "gains_end"), np.int64),
        **dict.fromkeys(("scene", "cell", "distance"), np.int64),
        **dict.fromkeys(("progress", "reward"), np.float64),
        "has_player": np.bool_,
    }
    learned = stored(gains="gains")

    moment: Ints  # In the timeline.
    parent: Ints
    depth: Ints  # In steps.
    chosen: Ints  # How often the scheduler has chosen it.
    gains_end: Ints
    scene: Ints  # The newest large discovery on its run.
    cell: Ints  # Where the player was last seen.
    distance: Ints  # Of that cell from power-on, in steps. Until measured, it is the parent's.
    progress: Floats  # The worth of the landmarks on its run.
    reward: Floats  # The interest gathered on its run, if that is the user's objective.
    has_player: Flags

    def __init__(self) -> None:
        super().__init__(kernels.Nodes())
        self.gains = _Landmarks()
        self.node_at: dict[int, int] = {}  # By moment.

    def add(self, parent: int, moment: int, reward: float, cell: int = NOWHERE) -> int:
        node = self.node_at[moment] = self.extend(1)
        kernels.add_node(self.views, node, parent, moment, reward, cell)
        return node

    def credit(self, landmarks: list[int]) -> None:
        """Notes those that the newest node gained."""
        first = self.gains.extend(len(landmarks))
        self.gains.landmark[first : self.gains.count] = landmarks
        self.gains_end[self.count - 1] = self.gains.count

    def place_statistics(self, nodes: Ints) -> tuple[Ints, Ints]:
        """For each node's cell, the frames since it was found, and the starts that it has had."""
        rows, size = slice(self.count), 2 << self.count.bit_length()
        first, starts = np.zeros((2, size), np.int64)
        kernels.tally_places(
            self.cell[rows].data, self.moment.data, self.chosen.data, first.data, starts.data
        )
        slots = self.cell[nodes] & size - 1
        return np.maximum(self.moment[self.count - 1] - first[slots], 0), starts[slots]

    def measure_distances(self) -> None:
        """By the shortest run to each cell: dawdling gains none, and a game over loses it all.

        A run that was sent back may be the only one to some variant of a near cell, so distance
        can only rise slowly.
        """
        nearest = np.full(2 << self.count.bit_length(), self.count, np.int64)
        kernels.measure_distances(self.views, self.count, nearest.data, _DISTANCE_RISE)

    def merit(self, nodes: Ints | int, step_cost: float) -> Floats:
        """Progress, plus `step_cost` for each step that led further, and less for each other."""
        further = self.distance[nodes]
        others = self.depth[nodes] - further
        merit: Floats = self.progress[nodes] + step_cost * (further - others)
        return merit

    def own_share(self, node: int, other: int) -> float:
        """Of the steps of one run, those that are not on the other."""
        shared = self.depth[kernels.common_ancestor(self.views, node, other)]
        return float((self.depth[node] - shared) / max(self.depth[node], 1))

    def run(self, node: int) -> list[int]:
        """The nodes from the root to this one."""
        parent, nodes = self.parent.data, [node]
        while nodes[-1] != ROOT:
            nodes.append(parent[nodes[-1]])
        return nodes[::-1]

    def ancestor(self, node: int, steps: int) -> int:
        parent = self.parent.data
        for _ in range(min(steps, self.depth[node])):
            node = parent[node]
        return node

    def heights(self) -> Ints:
        """For each node, the steps of the longest run that goes on from it."""
        heights = np.zeros(self.count, np.int64)
        kernels.measure_heights(self.parent[: self.count].data, heights.data)
        return heights

    def flag_landmarks(self, node: int, flags: NDArray[np.uint8]) -> None:
        """Those on the run to the node."""
        kernels.flag_landmarks(self.views, node, self.gains.landmark.data, flags.data)

    def reprice(self, worths: Floats, first: int = 1) -> None:
        """Works out the progress of the nodes from `first` on, from what each landmark is worth."""
        ends = self.gains_end[first - 1 : self.count]
        totals = np.append(0, worths[self.gains.landmark[ends[0] : ends[-1]]].cumsum())
        self.progress[first : self.count] = np.diff(totals[ends - ends[0]])
        kernels.add_up(self.parent[: self.count].data, self.progress.data, first)

    def truncate(self, count: int) -> list[int]:
        """Drops the newest nodes, and gives their moments."""
        dropped: list[int] = self.moment[count : self.count].tolist()
        self.count, self.gains.count = count, int(self.gains_end[count - 1])
        for moment in dropped:
            del self.node_at[moment]
        return dropped

    def lineage(self, nodes: Ints) -> Flags:
        """Flags these nodes and their ancestors."""
        flags = np.zeros(self.count, np.uint8)
        flags[nodes] = flags[ROOT] = 1
        kernels.flag_ancestors(self.parent[: self.count].data, flags.data)
        return flags > 0

    def prune(self, wanted: Ints) -> tuple[Ints, list[int]]:
        """Keeps these nodes and their ancestors. Gives each node's new number, and lost moments."""
        kept = self.lineage(wanted)
        numbers = kept.cumsum(dtype=np.int64) - 1
        dropped = self.moment[: self.count][~kept].tolist()
        sizes = np.diff(self.gains_end[: self.count], prepend=0)
        self.gains.keep_rows(kept.repeat(sizes))
        self.keep_rows(kept)
        self.parent[:], self.gains_end[:] = numbers[self.parent], sizes[kept].cumsum()
        self.index()
        return numbers, dropped

    def index(self, first: int = 0) -> None:
        """Makes `node_at` right, for the nodes from `first` on."""
        if not first:
            self.node_at.clear()
        moments = self.moment[first : self.count].tolist()
        self.node_at.update(zip(moments, range(first, self.count), strict=True))

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        self.index()
        check_rows(self.parent, self.count, "a parent")
        check_rows(self.gains_end, self.gains.count + 1, "a node")
        if len(self.node_at) < self.count or (self.parent[1:] >= np.arange(1, self.count)).any():
            raise ValueError("the archive is not a tree")
