"""The moments that the search can go back to. Each follows its parent by one step."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer import kernels
from piglet.agent.explorer.keys import NOWHERE
from piglet.agent.explorer.table import Flags, Floats, Ints, SmallInts, Table, check_rows
from piglet.learner import stored

ROOT = 0
STEP_COST = 0.002  # Progress that a longer run must make for each step more.

_NEED_RISE = 0.3  # The most for one move from cell to cell.
_SPARE_WORTH, _LENGTH_COST = 0.3, 0.0002  # In merit, of the root of spare progress, and of a step.


class _Landmarks(Table):
    """Those that each node gained, in the order of the nodes."""

    columns: ClassVar = {"landmark": np.int64}
    landmark: Ints


class Tree(Table):
    columns: ClassVar = {
        **dict.fromkeys(("moment", "parent", "basis", "depth", "chosen", "gains_end"), np.int64),
        **dict.fromkeys(("burst", "cell"), np.int64),
        **dict.fromkeys(("scene", "shown", "x", "y", "lives", "entry_x", "entry_y"), np.int32),
        **dict.fromkeys(("progress", "needed", "reward"), np.float64),
        **dict.fromkeys(("has_player", "has_warped"), np.bool_),
    }
    learned = stored(gains="gains")

    moment: Ints  # In the timeline.
    parent: Ints
    basis: Ints  # The ancestor whose progress it goes on from: its parent, unless it died.
    depth: Ints  # In steps.
    chosen: Ints  # How often a stage has chosen it.
    gains_end: Ints
    burst: Ints  # The newest large discovery on its run.
    scene: SmallInts  # The key of the one in which the player was last seen, or 0 if unknown.
    shown: SmallInts  # The key of the one that is on the screen.
    x: SmallInts  # The player's last known place, in pixels.
    y: SmallInts
    lives: SmallInts  # When she was last in sight, or 0 if unknown.
    entry_x: SmallInts  # Where she came into the scene.
    entry_y: SmallInts
    has_warped: Flags  # In this step.
    cell: Ints  # Where the player was last seen.
    progress: Floats  # The worth of the landmarks on its run.
    needed: Floats  # Of that, what its cells are known to need. Until measured, it is the parent's.
    reward: Floats  # The interest gathered on its run, if that is the user's objective.
    has_player: Flags

    def __init__(self) -> None:
        super().__init__(kernels.Nodes())
        self.gains = _Landmarks(kernels.Gains())
        self.node_at: dict[int, int] = {}  # By moment.

    def add(self, parent: int, moment: int, reward: float, cell: int = NOWHERE) -> int:
        self.reserve(1)
        node = self.node_at[moment] = kernels.add_node(self.views, parent, moment, reward, cell)
        return node

    def place_statistics(self, nodes: Ints) -> tuple[Ints, Ints]:
        """For each node's cell, the frames since it was found, and the starts that it has had."""
        rows, size = slice(self.count), 2 << self.count.bit_length()
        first, starts = np.zeros((2, size), np.int64)
        kernels.tally_places(
            self.cell[rows].data, self.moment.data, self.chosen.data, first.data, starts.data
        )
        slots = self.cell[nodes] & size - 1
        return np.maximum(self.moment[self.count - 1] - first[slots], 0), starts[slots]

    def measure_needs(self) -> None:
        nearest, level = np.full(2 << self.count.bit_length(), np.inf), np.zeros(self.count)
        kernels.measure_needs(self.views, nearest.data, level.data, _NEED_RISE)

    def merit(self, nodes: Ints | int) -> Floats:
        """Progress that has led to no place of its own, such as a cutscene, counts for less."""
        needed = self.needed[nodes]
        spare = np.sqrt(np.maximum(self.progress[nodes] - needed, 0))
        merit: Floats = needed + _SPARE_WORTH * spare - _LENGTH_COST * self.depth[nodes]
        return merit

    def own_share(self, node: int, other: int) -> float:
        """Of the steps of one run, those that are not on the other."""
        shared = self.depth[kernels.common_ancestor(self.views, node, other)]
        return float((self.depth[node] - shared) / max(self.depth[node], 1))

    def has_died(self, node: int) -> bool:
        """Whether this very step took from its run what it had gained."""
        return self.basis.item(node) != self.parent.item(node)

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
        kernels.add_up(self.basis[: self.count].data, self.progress.data, first)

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
        self.basis[:] = numbers[self.basis]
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
        check_rows(self.basis, self.count, "a basis")
        newest = np.maximum(self.parent, self.basis)[1:]
        if len(self.node_at) < self.count or (newest >= np.arange(1, self.count)).any():
            raise ValueError("the archive is not a tree")
