"""The objective. A landmark is a feature that shows progress, such as the data of a new room."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer import kernels
from piglet.agent.explorer.observers import CELLS, COUNTS, REGIONS
from piglet.agent.explorer.table import Floats, Ints, Table, check_rows
from piglet.agent.explorer.tree import Gain, Tree
from piglet.learner import stored
from piglet.settings import Settings

NO_BYTE = -1

_SAMPLE = 6  # Marks that stand for a burst.
_SCENE_BURST, _FULL_BURST = 32, 64  # New marks that begin a scene, and that are worth 1.
_LAST_KEYS = 6  # A step's places and counts are among so many.


class Landmarks(Table):
    """A run's progress is the worth of the landmarks on it, each counted once."""

    columns: ClassVar = {
        **dict.fromkeys(("byte", "scene", "gains"), np.int64),
        **dict.fromkeys(("full_worth", "worth"), np.float64),
    }
    learned = stored(of_feature="_of_feature", on_run="_on_run")

    byte: Ints  # That counted, if it is a count.
    scene: Ints
    gains: Ints  # How often a rollout has added it to its run.
    full_worth: Floats
    worth: Floats

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self._of_feature = np.zeros(0, np.int32)  # Plus one.
        self._on_run = np.zeros(0, np.uint8)

    def restored(self, tree: Tree, node: int) -> None:
        self._on_run[:] = 0
        tree.flag_landmarks(node, self._on_run)

    def discover(self, new: Ints, features: int, counts: Mapping[int, int], trust: Floats) -> float:
        """Makes landmarks of some of the new keys, the last of so many features. Gives their worth.

        `counts` has the byte behind each key of a count.
        """
        settings, before, first = self._settings, self.count, features - len(new)
        if features > len(self._of_feature):
            self._of_feature = np.pad(self._of_feature, (0, features))
        # Music and text trickle in, but a room or a level is loaded at once.
        burst = int(np.count_nonzero(new < CELLS)) if new[0] < CELLS else 0
        if burst >= settings.burst:
            sample = range(first, first + burst, -(-burst // _SAMPLE))
            worth = min(burst / _FULL_BURST, 1) ** 0.5
            self._add(sample, worth, scene=self.count * (burst >= _SCENE_BURST))
        last = new[-_LAST_KEYS:].tolist()
        for feature, key in enumerate(last, features - len(last)):
            if REGIONS <= key < COUNTS:
                self._add([feature], settings.region_worth)
            elif key in counts:
                self._add([feature], settings.count_worth / len(counts) ** 0.5, counts[key])
        return float(self.reprice(trust, before).sum()) if self.count > before else 0.0

    def _add(
        self, features: Sequence[int], worth: float, byte: int = NO_BYTE, scene: int = 0
    ) -> None:
        added = slice(self.extend(len(features)), self.count)
        self.byte[added], self.scene[added] = byte, scene
        self.full_worth[added] = worth / len(features)
        self._of_feature[features] = np.arange(added.start, added.stop) + 1
        if self.count > len(self._on_run):
            self._on_run = np.pad(self._on_run, (0, self.count))

    def gain(self, features: Ints) -> Gain | None:
        """Adds a step's landmarks to the present run, and gives any that were not on it."""
        room = np.empty(len(features), np.int64)
        count = kernels.gain_landmarks(
            features.data, self._of_feature.data, self._on_run.data, room.data
        )
        if not count:
            return None
        gained = room[:count]
        self.gains[gained] += 1
        return Gain(gained, float(self.worth[gained].sum()), int(self.scene[gained].max()))

    def reprice(self, trust: Floats, first: int = 0) -> Floats:
        """What many rollouts gain, such as a death or the pause menu, comes to be worth little."""
        rows = slice(first, self.count)
        believed = np.where(self.byte[rows] == NO_BYTE, 1, trust[self.byte[rows]])
        ease = self.gains[rows] / self._settings.easy_gains
        self.worth[rows] = self.full_worth[rows] * believed / (1 + ease)
        return self.worth[rows]

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        check_rows(self._of_feature, min(self.count, len(self._on_run)) + 1, "a feature")
