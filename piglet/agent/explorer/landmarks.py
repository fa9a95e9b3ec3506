"""The objective. A landmark is a feature that shows progress, such as the data of a new room."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer import kernels
from piglet.agent.explorer.archive import Archive
from piglet.agent.explorer.keys import CELLS, REGIONS, SCENES
from piglet.agent.explorer.table import Floats, Ints, Table, check_rows
from piglet.agent.explorer.tree import Tree
from piglet.learner import stored

NO_BYTE = -1
SCENE_KEYS = 1 << 24

_SCRAMBLE = 10_368_889
# A landmark loses half its worth when so many rollouts gain it, or it is gained in so many places.
_EASY_GAINS, _EASY_PLACES = 100, 6
_WIDE_WORLD = 40  # Regions.
_SAMPLE = 6  # Marks that stand for a burst.
_SCENE_BURST, _FULL_BURST = 32, 64  # New marks that begin a scene, and that are worth 1.


class Landmarks(Table):
    """A run's progress is the worth of the landmarks on it, each counted once."""

    columns: ClassVar = {
        **dict.fromkeys(("key", "byte", "burst", "gains", "found_at"), np.int64),
        "sites": np.uint64,
        **dict.fromkeys(("full_worth", "worth"), np.float64),
    }
    learned = stored(on_run="_on_run")

    key: Ints
    byte: Ints  # That counted, if it is a count.
    burst: Ints  # A burst's name, if it is large: its age above a key, so that the newest is most.
    gains: Ints  # How often a rollout has added it to its run.
    found_at: Ints  # The frames played at the first update that knew of it, and until then 0.
    sites: NDArray[np.uint64]  # A bit for each cell in which one did, by a hash.
    full_worth: Floats
    worth: Floats

    def __init__(self) -> None:
        super().__init__(kernels.Worths())
        self._on_run = np.zeros(0, np.uint8)
        self.views.on_run = self._on_run.data

    def restored(self, tree: Tree, node: int) -> None:
        self._on_run[:] = 0
        tree.flag_landmarks(node, self._on_run)

    def add_burst(self, archive: Archive, first: int) -> None:
        """Makes landmarks of some of the new marks, which lead the features from `first` on.

        Music and text trickle in, but a room or a level is loaded at once.
        """
        new = archive.key[first : archive.count]
        burst = int(np.count_nonzero(new < CELLS))
        # By a hash, so that two workers that find one burst take the same marks.
        sample = np.argsort(new[:burst] * _SCRAMBLE % SCENE_KEYS)[:_SAMPLE]
        name = (self.count * SCENE_KEYS + int(new[sample[0]])) * (burst >= _SCENE_BURST)
        worth = min(burst / _FULL_BURST, 1) ** 0.5
        self.add(archive, first + sample, worth / len(sample), burst=name)

    def add(
        self,
        archive: Archive,
        features: Ints | list[int],
        worth: Floats | float,
        byte: Ints | int = NO_BYTE,
        burst: Ints | int = 0,
    ) -> None:
        added = slice(self.extend(len(features)), self.count)
        self.key[added], self.byte[added], self.burst[added] = archive.key[features], byte, burst
        self.full_worth[added] = worth
        archive.landmark[features] = np.arange(added.start, added.stop) + 1
        if self.count > len(self._on_run):
            self._on_run = np.pad(self._on_run, (0, self.count))
            self.views.on_run = self._on_run.data

    @property
    def width(self) -> float:
        """1 for an arena, and more for a game that scrolls far, where a score matters less."""
        keys = self.key[: self.count]
        return 1 + int(np.count_nonzero((keys >= REGIONS) & (keys < SCENES))) / _WIDE_WORLD

    def reprice(self, trust: Floats, first: int = 0) -> Floats:
        """What many rollouts gain comes to be worth little.

        So does what can be gained anywhere: a door or a key is in one place, but a wound, a death
        and the pause menu are not.
        """
        rows = slice(first, self.count)
        believed = np.where(self.byte[rows] == NO_BYTE, 1, trust[self.byte[rows]])
        ease = self.gains[rows] / _EASY_GAINS
        sites = np.unpackbits(self.sites[rows].view(np.uint8)).reshape(-1, 64).sum(axis=1)
        is_region = (self.key[rows] >= REGIONS) & (self.key[rows] < SCENES)
        ease += (sites * ~is_region / _EASY_PLACES) ** 3
        self.worth[rows] = self.full_worth[rows] * believed / (1 + ease)
        return self.worth[rows]

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        self.views.on_run = self._on_run.data
        check_rows([self.count], len(self._on_run) + 1, "a landmark")
