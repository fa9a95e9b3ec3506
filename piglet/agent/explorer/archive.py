"""For each feature, how often it was seen, and its elites: the best and the shortest run to it."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer import kernels
from piglet.agent.explorer.keys import CELLS, REGIONS, VALUES
from piglet.agent.explorer.table import Ints, Table, check_rows
from piglet.agent.explorer.tree import ROOT, STEP_COST, Tree

MARGIN = 0.3  # Progress by which a run is clearly better.

_MOST_KEYS = VALUES + 256 * (192 << 10)  # No Game Boy has more RAM than that.


class Archive(Table):
    """A node is better if its run made more progress, or as much in fewer steps."""

    columns: ClassVar = {
        **dict.fromkeys(("key", "elite", "shortest"), np.int64),
        **dict.fromkeys(("visits", "recent_visits", "last_rollout"), np.int64),
        "landmark": np.int32,
        "sources": np.uint64,
    }

    key: Ints
    elite: Ints
    shortest: Ints  # The node that showed it in the fewest steps.
    visits: Ints  # Rollouts that showed it.
    recent_visits: Ints  # The same, since a clearly better run first did.
    last_rollout: Ints
    sources: NDArray[np.uint64]  # Of a cell: a bit for each region that warps to it, by a hash.
    landmark: NDArray[np.int32]  # Its row among the landmarks, plus one, or 0.

    def __init__(self) -> None:
        super().__init__(kernels.Features())
        self._reindex()

    def find(self, keys: Ints) -> Ints:
        """The features with these keys. Those that are new have no elites yet."""
        features = np.empty(len(keys), np.int64)
        self.reserve(len(keys))
        kernels.find_features(self.views, keys.data, features.data, len(keys), ROOT)
        return features

    def reserve(self, rows: int) -> None:
        if self.count + rows > self.views.room:
            super().reserve(rows)
            self._index()

    def _index(self) -> None:
        self.views.slots = np.zeros(2 << self.views.room.bit_length(), np.int32).data
        kernels.index_features(self.views)

    def _reindex(self) -> None:
        """Builds all that is derived from the rows."""
        self._index()
        self.views.common = np.zeros(_MOST_KEYS // 8, np.uint8).data  # Unused pages take no memory.
        kernels.flag_common(self.views, np.arange(self.count).data)

    def merge(self, features: Ints, visits: Ints, nodes: Ints, shortest: Ints, tree: Tree) -> None:
        """Adds another worker's visits to these features, and offers its elites, or else `ROOT`."""
        self.visits[features] += visits
        self.recent_visits[features] += visits
        kernels.flag_common(self.views, features.data)
        rivals = self.shortest[features]
        shorter = (shortest != ROOT) & (tree.depth[shortest] < tree.depth[rivals])
        self.shortest[features] = np.where(shorter | (rivals == ROOT), shortest, rivals)
        (offered,) = nodes.nonzero()
        features, nodes, rivals = features[offered], nodes[offered], self.elite[features[offered]]
        gain = tree.progress[nodes] - tree.progress[rivals]
        better = gain > STEP_COST * (tree.depth[nodes] - tree.depth[rivals])
        better |= rivals == ROOT
        self.elite[features[better]] = nodes[better]
        self.recent_visits[features[better & (gain > MARGIN)]] = 1

    def forget(self, tree: Tree) -> bool:
        """Drops the half of the features, marks aside, with least progress. False if it cannot."""
        rows = slice(self.count)
        (spare,) = ((self.key[rows] >= CELLS) & (self.landmark[rows] == 0)).nonzero()
        order = np.argsort(tree.progress[self.elite[spare]], kind="stable")
        kept = np.ones(self.count, np.bool_)
        kept[spare[order[: len(spare) // 2]]] = False
        self.keep_rows(kept)
        self._reindex()
        return len(spare) > 1

    def cells(self) -> Ints:
        """The features that are cells."""
        keys = self.key[: self.count]
        return np.flatnonzero((keys >= CELLS) & (keys < REGIONS))

    def nodes(self) -> Ints:
        return np.append(self.elite[: self.count], self.shortest[: self.count])

    def renumber(self, numbers: Ints) -> None:
        for column in self.elite, self.shortest:
            column[: self.count] = numbers[column[: self.count]]

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        check_rows(self.key, _MOST_KEYS, "a key")
        self._reindex()
