"""The objective. A landmark is a feature that shows progress, such as the data of a new room."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer import kernels
from piglet.agent.explorer.archive import Archive
from piglet.agent.explorer.observers import CELLS, COUNTS, REGIONS
from piglet.agent.explorer.table import Floats, Ints, Table, check_rows
from piglet.agent.explorer.tree import Gain, Tree
from piglet.learner import stored
from piglet.settings import Settings

NO_BYTE = -1
SCENE_KEYS = 1 << 24

_SCRAMBLE = 10_368_889
_SAMPLE = 6  # Marks that stand for a burst.
_SCENE_BURST, _FULL_BURST = 32, 64  # New marks that begin a scene, and that are worth 1.
LAST_KEYS = 7  # A step's layout, places and counts are among so many.


class Landmarks(Table):
    """A run's progress is the worth of the landmarks on it, each counted once."""

    columns: ClassVar = {
        **dict.fromkeys(("key", "byte", "scene", "gains"), np.int64),
        "sites": np.uint64,
        **dict.fromkeys(("full_worth", "worth"), np.float64),
    }
    learned = stored(on_run="_on_run")

    key: Ints
    byte: Ints  # That counted, if it is a count.
    scene: Ints  # A burst's name, if it is large: its age above a key, so that the newest is most.
    gains: Ints  # How often a rollout has added it to its run.
    sites: NDArray[np.uint64]  # A bit for each cell in which one did, by a hash.
    full_worth: Floats
    worth: Floats

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self._on_run = np.zeros(0, np.uint8)

    def restored(self, tree: Tree, node: int) -> None:
        self._on_run[:] = 0
        tree.flag_landmarks(node, self._on_run)

    def discover(
        self, archive: Archive, new: Ints, counts: Mapping[int, int], trust: Floats
    ) -> float:
        """Makes landmarks of some of the new keys, the archive's last. Gives their worth.

        `counts` has the byte behind each key of a count.
        """
        settings, before, first = self._settings, self.count, archive.count - len(new)
        # Music and text trickle in, but a room or a level is loaded at once.
        burst = int(np.count_nonzero(new < CELLS)) if new[0] < CELLS else 0
        if burst >= settings.burst:
            # By a hash, so that two workers that find one burst take the same marks.
            sample = np.argsort(new[:burst] * _SCRAMBLE % SCENE_KEYS)[:_SAMPLE]
            scene = (self.count * SCENE_KEYS + int(new[sample[0]])) * (burst >= _SCENE_BURST)
            worth = min(burst / _FULL_BURST, 1) ** 0.5
            self.add(archive, first + sample, worth / len(sample), scene=scene)
        last = new[-LAST_KEYS:].tolist()
        for feature, key in enumerate(last, archive.count - len(last)):
            if REGIONS <= key < COUNTS:
                self.add(archive, [feature], settings.region_worth)
            elif key in counts:
                self.add(archive, [feature], settings.count_worth / len(counts) ** 0.5, counts[key])
        return float(self.reprice(trust, before).sum()) if self.count > before else 0.0

    def add(
        self,
        archive: Archive,
        features: Ints | list[int],
        worth: Floats | float,
        byte: Ints | int = NO_BYTE,
        scene: Ints | int = 0,
    ) -> None:
        added = slice(self.extend(len(features)), self.count)
        self.key[added], self.byte[added], self.scene[added] = archive.key[features], byte, scene
        self.full_worth[added] = worth
        archive.landmark[features] = np.arange(added.start, added.stop) + 1
        if self.count > len(self._on_run):
            self._on_run = np.pad(self._on_run, (0, self.count))

    def gain(self, archive: Archive, features: Ints, cell: int) -> Gain | None:
        """Adds to the present run the landmarks of a step from this cell, and gives the new."""
        room = np.empty(len(features), np.int64)
        count = kernels.gain_landmarks(
            features.data, archive.landmark.data, self._on_run.data, room.data
        )
        if not count:
            return None
        gained = room[:count]
        self.gains[gained] += 1
        self.sites[gained] |= np.uint64(1 << cell % 64)
        return Gain(gained, float(self.worth[gained].sum()), int(self.scene[gained].max()))

    def reprice(self, trust: Floats, first: int = 0) -> Floats:
        """What many rollouts gain comes to be worth little.

        So does what can be gained anywhere: a door or a key is in one place, but a wound, a death
        and the pause menu are not.
        """
        rows = slice(first, self.count)
        believed = np.where(self.byte[rows] == NO_BYTE, 1, trust[self.byte[rows]])
        ease = self.gains[rows] / self._settings.easy_gains
        sites = np.unpackbits(self.sites[rows].view(np.uint8)).reshape(-1, 64).sum(axis=1)
        is_region = (self.key[rows] >= REGIONS) & (self.key[rows] < COUNTS)
        ease += (sites * ~is_region / self._settings.easy_places) ** 3
        self.worth[rows] = self.full_worth[rows] * believed / (1 + ease)
        return self.worth[rows]

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        check_rows([self.count], len(self._on_run) + 1, "a landmark")
