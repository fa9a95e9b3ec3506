"""Plain Go-Explore on downscaled frames (Ecoffet and others, 2019), as a baseline."""

import zlib
from collections.abc import Iterator, Mapping
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from piglet.agent.backtracker import Backtracker, Status, Verdict
from piglet.learner import stored
from piglet.replay.history import History
from piglet.settings import Settings

_STEP = 8  # Frames between looks.
_TRY = 200
_BLOCK = 16  # Pixels, which makes a cell 10 by 9.
_SHADES = 8
_MAX_CELLS = 200_000


class FrameArchive(Backtracker):
    """Keeps the shortest run to each cell. With no score to go by, the longest of them is best."""

    learned = stored(
        keys="_keys", moments="_moments", depths="_depths", visits="_visits", frames="_frames"
    )

    def __init__(self, settings: Settings, rng: Random) -> None:
        super().__init__(settings, rng)
        self._cells: dict[int, int] = {}
        self._keys: list[int] = []
        self._moments: list[int] = []
        self._depths: list[int] = []
        self._visits: list[int] = []
        self._frames = 0

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        self._cells = {key: cell for cell, key in enumerate(self._keys)}

    def begin(self, history: History) -> None:
        self._file(history, key=0)

    def relearn(self, history: History, run: Iterator[float]) -> None:
        self.begin(history)
        for _ in run:
            self._look(history)
        self._frames %= _STEP

    def review(self, history: History, interest: float) -> Verdict | None:
        self._look(history)
        return self.escape(history) if self._frames >= _TRY else None

    def _look(self, history: History) -> None:
        self._frames += 1
        if self._frames % _STEP == _STEP - 1:
            history.wants_picture = True
        elif self._frames % _STEP == 0:
            blocks = history.machine.picture()[:, :, 1].reshape(9, _BLOCK, 10, _BLOCK)
            shades = blocks.sum(axis=(1, 3)) * _SHADES // (256 * _BLOCK**2)
            self._file(history, zlib.crc32(shades.astype(np.uint8).tobytes()))

    def escape(self, history: History) -> Verdict:
        self._frames = 0
        totals = (1 / np.sqrt(np.array(self._visits) + 1)).cumsum()
        cell = int(totals.searchsorted(self.rng.random() * totals[-1]))
        self._visits[cell] += 1
        return Verdict(self._moments[cell])

    def _file(self, history: History, key: int) -> None:
        depth = history.timeline.depth(history.timeline.now)
        cell = self._cells.get(key)
        if cell is not None:
            self._visits[cell] += 1
            if depth < self._depths[cell]:
                history.drop(self._moments[cell])
                self._moments[cell], self._depths[cell] = history.keep(), depth
        elif len(self._keys) < _MAX_CELLS:
            self._cells[key] = len(self._keys)
            self._keys.append(key)
            self._moments.append(history.keep())
            self._depths.append(depth)
            self._visits.append(0)

    def best(self) -> int:
        return self._moments[int(np.argmax(self._depths))] if self._depths else 0

    def held_moments(self) -> list[int]:
        return self._moments

    def status(self) -> Status:
        return Status("archive", len(self._keys), doing="returning to screens that she seldom saw")
