"""The moments that the explorer keeps, each with what its run had achieved.

A node is a row of these arrays. A parent always comes before its children.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer.eye import NOTHING, Floats, Indices
from piglet.learner import Knowledge, Learner

CAPACITY = 16_384
ROOT = 0
Cell = tuple[int, int, int]  # Chapter, column and row.
_LANES = 1 << 18
_WHOLE = ("moment", "parent", "depth", "chapter", "place", "column", "row", "backdrop")
_REAL = ("feats", "ease", "peak_ease", "goal", "pulse", "visits", "paid")


class Tree(Learner):
    learned = ("count", "here", "holds_cell", "_footfall", "_paid_since_here", *_WHOLE, *_REAL)

    def __init__(self) -> None:
        self.count = 0
        self.here = ROOT  # The last node on the run being played.
        whole, real = np.zeros((len(_WHOLE), CAPACITY), np.int64), np.zeros((len(_REAL), CAPACITY))
        self.moment, self.parent, self.depth, self.chapter, self.place = whole[:5]
        self.column, self.row, self.backdrop = whole[5:]
        self.feats, self.ease, self.peak_ease, self.goal, self.pulse, self.visits = real[:-1]
        self.paid = real[-1]  # The feats that its sights earned, or NaN if they are fixed.
        self._paid_since_here = 0.0
        self.holds_cell = np.zeros(CAPACITY, bool)  # Whether it is the best known in its cell.
        self._sights: list[Indices] = []  # What was first seen between its parent and it.
        self._since_here: list[Indices] = []
        self._holders: dict[Cell, int] = {}
        self._footfall = np.zeros(_LANES, np.int32)  # Steps spent in each column and row.

    def knowledge(self) -> Knowledge:
        lists = [*self._sights, np.concatenate([NOTHING, *self._since_here])]
        ends = np.cumsum([len(sights) for sights in lists])
        return super().knowledge() | {"sights": np.concatenate(lists), "sight_ends": ends}

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        *self._sights, last = np.split(arrays["sights"].astype(np.intp), arrays["sight_ends"][:-1])
        self._since_here = [last]
        parents = self.parent[1 : self.count]
        ordered = ((parents >= 0) & (parents <= np.arange(len(parents)))).all()
        if not (ordered and 0 <= self.here < self.count == len(self._sights)):
            raise ValueError("the archive is not a tree")
        self._index_cells()

    def saw(self, sights: list[Indices], prices: NDArray[np.float16]) -> None:
        for some in sights:
            if len(some):
                self._since_here.append(some)
                self._paid_since_here += float(prices[some].sum(dtype=float))

    def reprice(self, prices: NDArray[np.float16]) -> Floats:
        """Pays every run alike for the same sights, and returns how each node's feats moved.

        Without this, the first run past a place, when all was new, could never be beaten.
        """
        count, sights = self.count, self._sights
        owners = np.repeat(np.arange(count), [len(some) for some in sights])
        due = np.bincount(owners, prices[np.concatenate(sights)], count)
        changes: Floats = np.nan_to_num(due - self.paid[:count])
        self.paid[:count] += changes
        above = self.parent[:count]
        while above.any():  # Each round sums over twice as many ancestors.
            changes, above = changes + changes[above], above[above]
        self.feats[:count] += changes
        return changes

    def grow(self, moment: int, steps: int, **columns: float) -> int:
        """Adds a node so many steps after `here`, and moves there."""
        node = self.count
        self.count += 1
        self.moment[node], self.parent[node] = moment, self.here
        self.depth[node] = self.depth[self.here] + steps
        for name, value in columns.items():
            getattr(self, name)[node] = value
        self.peak_ease[node] = max(self.peak_ease[self.here], self.ease[node])
        self.visits[node], self.holds_cell[node] = 0, False
        self._sights.append(np.concatenate([NOTHING, *self._since_here]))
        self.paid[node] = self._paid_since_here
        self.here, self._since_here, self._paid_since_here = node, [], 0.0
        return node

    def move_to(self, node: int, on_run: NDArray[np.bool_]) -> None:
        """Also makes `on_run` hold just what was seen on the way to the node."""
        undone, redone = [NOTHING, *self._since_here], [NOTHING]
        here, there, parent = self.here, node, self.parent.data
        while here != there:
            if here > there:
                undone.append(self._sights[here])
                here = parent[here]
            else:
                redone.append(self._sights[there])
                there = parent[there]
        on_run[np.concatenate(undone)] = False
        on_run[np.concatenate(redone)] = True
        self.here, self._since_here, self._paid_since_here = node, [], 0.0

    def ancestor(self, node: int, steps: float) -> int:
        """A node at least so many steps earlier, or else the first of the chapter."""
        depth, parent, chapter = self.depth.data, self.parent.data, self.chapter.data
        wanted = depth[node] - steps
        while depth[node] > wanted and node != ROOT and chapter[parent[node]] == chapter[node]:
            node = parent[node]
        return node

    def alike(self, node: int) -> Indices:
        """The earlier nodes in its cell that have its background."""
        same = self.backdrop[:node] == self.backdrop[node]
        for column in (self.chapter, self.column, self.row):
            same &= column[:node] == column[node]
        return np.flatnonzero(same)

    def first_ancestor(self, node: int, among: list[int]) -> int | None:
        parent, first = self.parent.data, None
        for other in reversed(among):
            while node > other:
                node = parent[node]
            if node == other:
                first = other
        return first

    def tread(self, chapter: int, column: int, row: int) -> bool:
        """Counts a step there. True if the column or the row is new to the chapter."""
        footfall = self._footfall.data
        column, row = (column + chapter) % _LANES, (row + chapter) % _LANES
        footfall[column] += 1
        footfall[row] += 1
        return footfall[column] == 1 or footfall[row] == 1

    def footfall(self, nodes: Indices, by_column: bool) -> NDArray[np.int32]:
        lanes = (self.column if by_column else self.row)[nodes]
        steps: NDArray[np.int32] = self._footfall[(lanes + self.chapter[nodes]) % _LANES]
        return steps

    def reach(self, node: int) -> float:
        return float(self.feats[node] + self.ease[node])

    def cell(self, node: int) -> Cell:
        return int(self.chapter[node]), int(self.column[node]), int(self.row[node])

    def holder(self, cell: Cell) -> int | None:
        return self._holders.get(cell)

    def give_cell(self, node: int) -> None:
        key = self.cell(node)
        if key in self._holders:
            self.holds_cell[self._holders[key]] = False
        self._holders[key] = node
        self.holds_cell[node] = True

    def close_chapter(self, chapter: int) -> None:
        """Its nodes stay only as the ancestors of others."""
        nodes = self.chapter == chapter
        self.chapter[nodes], self.holds_cell[nodes] = -1, False
        self._index_cells()

    def prune(self, wanted: Indices, spacing: NDArray[Any]) -> tuple[Indices, list[int]]:
        """Keeps the wanted nodes and, `spacing[node]` steps apart, their ancestors.

        Returns the new number of each node that was kept, and the moments of the others.
        """
        pinned = np.zeros(self.count, bool)
        pinned[wanted] = pinned[ROOT] = pinned[self.here] = True
        keep, children = pinned.tolist(), [0] * self.count
        parent, depth = self.parent.data, self.depth.data
        for node in range(self.count - 1, ROOT, -1):
            if keep[node]:
                keep[parent[node]] = True
                children[parent[node]] += 1
        for node in np.flatnonzero(keep)[1:].tolist():
            link = parent[node]
            close = depth[node] - depth[parent[link]] <= spacing[node]
            if close and children[link] == 1 and not pinned[link]:
                keep[link], parent[node] = False, parent[link]
                self._sights[node] = np.concatenate([self._sights[link], self._sights[node]])
                self.paid[node] += self.paid[link]
        kept, numbers = np.flatnonzero(keep), np.cumsum(keep) - 1
        dropped = np.delete(self.moment[: self.count], kept).tolist()
        self.count, self.here = len(kept), int(numbers[self.here])
        for name in ("holds_cell", *_WHOLE, *_REAL):
            getattr(self, name)[: self.count] = getattr(self, name)[kept]
        self.parent[: self.count] = numbers[self.parent[: self.count]]
        self._sights = [self._sights[node] for node in kept]
        self._index_cells()
        return numbers, dropped

    def _index_cells(self) -> None:
        nodes = self.holds_cell[: self.count].nonzero()[0]
        self._holders = {self.cell(node): node for node in nodes.tolist()}
