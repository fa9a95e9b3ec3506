"""For each feature, how often it was seen, and its elite: the best node that showed it."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer import kernels
from piglet.agent.explorer.observers import VALUES
from piglet.agent.explorer.table import Ints, Table
from piglet.agent.explorer.tree import Tree
from piglet.settings import Settings

NO_BETTER, BETTER, CLEARLY_BETTER = range(3)


class Archive(Table):
    """A node is better if its run made more progress, or as much in fewer steps."""

    columns: ClassVar = {
        **dict.fromkeys(("key", "elite", "visits", "recent_visits", "last_rollout"), np.int64),
        "is_value": np.uint8,
    }

    key: Ints
    elite: Ints
    visits: Ints  # Rollouts that showed it.
    recent_visits: Ints  # The same, since a clearly better run first did.
    last_rollout: Ints
    is_value: NDArray[np.uint8]

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self._slots = np.zeros(0, np.int32)  # A hash table of the rows, by key.

    def find(self, keys: Ints, node: int) -> tuple[Ints, Ints]:
        """The features with these keys, and the new keys, whose elite the node becomes."""
        known = self.extend(len(keys))
        if 2 * self.count > len(self._slots):
            self._slots = np.zeros(4 << self.count.bit_length(), np.int32)
            self._look_up(self.key[:known], 0)
        features, self.count = self._look_up(keys, known)
        new = self.key[known : self.count]
        if len(new):
            added = slice(known, self.count)
            self.elite[added], self.is_value[added] = node, new >= VALUES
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
            self.visits.data,
            self.recent_visits.data,
            self.last_rollout.data,
            self.is_value.data,
            tree.progress.data,
            tree.depth.data,
            self._settings.step_cost,
            self._settings.progress_margin,
        )

    def renumber(self, numbers: Ints) -> None:
        self.elite[: self.count] = numbers[self.elite[: self.count]]
