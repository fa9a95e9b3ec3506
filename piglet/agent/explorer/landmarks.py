"""The objective. A landmark is a feature that shows progress, such as the data of a new room."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer import kernels
from piglet.agent.explorer.archive import Archive
from piglet.agent.explorer.keys import CELLS, COUNTS, REGIONS
from piglet.agent.explorer.table import Floats, Ints, Table, check_rows
from piglet.agent.explorer.tree import Tree
from piglet.learner import stored
from piglet.settings import Settings

NO_BYTE = -1
SCENE_KEYS = 1 << 24

_SCRAMBLE = 10_368_889
_SAMPLE = 6  # Marks that stand for a burst.
_SCENE_BURST, _FULL_BURST = 32, 64  # New marks that begin a scene, and that are worth 1.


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
        super().__init__(kernels.Worths())
        self._settings = settings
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
        scene = (self.count * SCENE_KEYS + int(new[sample[0]])) * (burst >= _SCENE_BURST)
        worth = min(burst / _FULL_BURST, 1) ** 0.5
        self.add(archive, first + sample, worth / len(sample), scene=scene)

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
            self.views.on_run = self._on_run.data

    def gain(self, archive: Archive, step: kernels.Step, tree: Tree) -> bool:
        """Adds the step's landmarks to the run of the newest node. True if it lacked any."""
        gained = kernels.gain_landmarks(self.views, archive.views, step, tree.views, tree.count - 1)
        if gained:
            tree.credit(gained)
        return bool(gained)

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
        self.views.on_run = self._on_run.data
        check_rows([self.count], len(self._on_run) + 1, "a landmark")
