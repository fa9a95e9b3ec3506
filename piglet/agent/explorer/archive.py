"""For each feature, how often it was seen, and its elites: the best and the shortest run to it."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer import kernels
from piglet.agent.explorer.keys import CELLS, VALUES
from piglet.agent.explorer.table import Ints, Table
from piglet.agent.explorer.tree import ROOT, Tree
from piglet.settings import Settings

NO_BETTER, BETTER, CLEARLY_BETTER = range(3)


class Archive(Table):
    """A node is better if its run made more progress, or as much in fewer steps."""

    columns: ClassVar = {
        **dict.fromkeys(("key", "elite", "shortest"), np.int64),
        **dict.fromkeys(("visits", "recent_visits", "last_rollout"), np.int64),
        "landmark": np.int32,
    }

    key: Ints
    elite: Ints
    shortest: Ints  # The node that showed it in the fewest steps.
    visits: Ints  # Rollouts that showed it.
    recent_visits: Ints  # The same, since a clearly better run first did.
    last_rollout: Ints
    landmark: NDArray[np.int32]  # Its row among the landmarks, plus one, or 0.

    def __init__(self, settings: Settings) -> None:
        super().__init__(kernels.Features())
        self._settings = settings
        self._slots = 0  # In the hash table.

    def find(self, keys: Ints) -> Ints:
        """The features with these keys. Those that are new have no elites yet."""
        features = np.empty(len(keys), np.int64)
        self._find(keys.data, features.data, len(keys), ROOT)
        return features

    def find_step(self, step: kernels.Step, node: int) -> None:
        """Fills in the step's features. The node becomes the elites of those that are new."""
        self._find(step.keys, step.features, step.count, node)

    def _find(self, keys: kernels.View, features: kernels.View, size: int, node: int) -> None:
        known = self.extend(size)
        if 2 * self.count >= self._slots:
            self._slots = 4 << self.count.bit_length()
            self.views.slots = np.zeros(self._slots, np.int32).data
            kernels.index_features(self.views, known)
        self.count = kernels.find_features(self.views, keys, features, size, known, node)

    def add(self, step: kernels.Step, node: int, rollout: int, tree: Tree) -> int:
        """Offers the node that a step led to. Says how it compared with the elites."""
        cost, margin = self._settings.step_cost, self._settings.progress_margin
        return kernels.offer(self.views, step, tree.views, node, rollout, cost, margin)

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
        self._slots = 0
        return len(spare) > 1

    def nodes(self) -> Ints:
        return np.append(self.elite[: self.count], self.shortest[: self.count])

    def renumber(self, numbers: Ints) -> None:
        for column in self.elite, self.shortest:
            column[: self.count] = numbers[column[: self.count]]
