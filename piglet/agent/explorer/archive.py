"""For each feature, how often it was seen, and its elites: the best and the shortest run to it."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer import kernels
from piglet.agent.explorer.observers import CELLS, LAYOUTS, VALUES
from piglet.agent.explorer.table import Ints, Table
from piglet.agent.explorer.tree import ROOT, Tree
from piglet.settings import Settings

NO_BETTER, BETTER, CLEARLY_BETTER = range(3)


class Archive(Table):
    """A node is better if its run made more progress, or as much in fewer steps."""

    columns: ClassVar = {
        **dict.fromkeys(("key", "elite", "shortest"), np.int64),
        **dict.fromkeys(("visits", "recent_visits", "last_rollout"), np.int64),
        "is_detail": np.uint8,
        "landmark": np.int32,
    }

    key: Ints
    elite: Ints
    shortest: Ints  # The node that showed it in the fewest steps.
    visits: Ints  # Rollouts that showed it.
    recent_visits: Ints  # The same, since a clearly better run first did.
    last_rollout: Ints
    is_detail: NDArray[np.uint8]  # Layout or value. A better run to one extends no rollout.
    landmark: NDArray[np.int32]  # Its row among the landmarks, plus one, or 0.

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self._slots = np.zeros(0, np.int32)  # A hash table of the rows, by key.

    def find(self, keys: Ints, node: int) -> tuple[Ints, Ints]:
        """The features with these keys, and the new keys, whose elites the node becomes."""
        known = self.extend(len(keys))
        if 2 * self.count >= len(self._slots):
            self._slots = np.zeros(4 << self.count.bit_length(), np.int32)
            self._look_up(self.key[:known], 0)
        features, self.count = self._look_up(keys, known)
        new = self.key[known : self.count]
        if len(new):
            added = slice(known, self.count)
            self.elite[added] = self.shortest[added] = node
            self.is_detail[added] = new >= LAYOUTS
        return features, new

    def _look_up(self, keys: Ints, known: int) -> tuple[Ints, int]:
        features = np.empty(len(keys), np.int64)
        count = kernels.look_up(keys.data, self._slots.data, self.key.data, known, features.data)
        return features, count

    def add(self, features: Ints, node: int, rollout: int, tree: Tree) -> int:
        """Offers a node that showed these features. Says how it compared with their elites."""
        return kernels.offer(
            features.data,
            node,
            rollout,
            self.elite.data,
            self.shortest.data,
            self.visits.data,
            self.recent_visits.data,
            self.last_rollout.data,
            self.is_detail.data,
            tree.progress.data,
            tree.depth.data,
            self._settings.step_cost,
            self._settings.progress_margin,
        )

    def merge(self, features: Ints, visits: Ints, nodes: Ints, shortest: Ints, tree: Tree) -> None:
        """Adds another worker's visits to these features, and offers its elites, or else `ROOT`."""
        self.visits[features] += visits
        self.recent_visits[features] += visits
        rivals = self.shortest[features]
        shorter = (shortest != ROOT) & (tree.depth[shortest] < tree.depth[rivals])
        self.shortest[features] = np.where(shorter | (rivals == ROOT), shortest, rivals)
        (offered,) = nodes.nonzero()
        features, nodes, rivals = features[offered], nodes[offered], self.elite[features[offered]]
        gain = tree.progress[nodes] - tree.progress[rivals]
        better = gain > self._settings.step_cost * (tree.depth[nodes] - tree.depth[rivals])
        better |= rivals == ROOT
        self.elite[features[better]] = nodes[better]
        self.recent_visits[features[better & (gain > self._settings.progress_margin)]] = 1

    def variety(self, size: int) -> Ints:
        """The number of values that each of so many bytes of RAM has taken."""
        keys = self.key[: self.count]
        return np.bincount(keys[keys >= VALUES] - VALUES >> 8, minlength=size)[:size]

    def forget(self, tree: Tree) -> bool:
        """Drops the half of the features, marks aside, with least progress. False if it cannot."""
        rows = slice(self.count)
        (spare,) = ((self.key[rows] >= CELLS) & (self.landmark[rows] == 0)).nonzero()
        order = np.argsort(tree.progress[self.elite[spare]], kind="stable")
        kept = np.ones(self.count, np.bool_)
        kept[spare[order[: len(spare) // 2]]] = False
        self.keep_rows(kept)
        self._slots = np.zeros(0, np.int32)
        return len(spare) > 1

    def nodes(self) -> Ints:
        return np.append(self.elite[: self.count], self.shortest[: self.count])

    def renumber(self, numbers: Ints) -> None:
        for column in self.elite, self.shortest:
            column[: self.count] = numbers[column[: self.count]]
