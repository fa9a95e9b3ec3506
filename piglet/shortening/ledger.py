"""When each slow byte of RAM changed on a run. Keys, doors and bosses are kept in such bytes."""

from bisect import bisect_right
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from piglet.gameboy import Machine, addresses

_WORK, _HIGH = addresses.WORK_RAM, addresses.HIGH_RAM
_ADDRESSES = np.r_[_WORK, _HIGH]
_WORK_SIZE = _WORK.stop - _WORK.start
_BATCH_FRAMES = 128
_SLOW_FRAMES = 64  # A slow byte changes at most once in so many frames, on average.
_FEW_CHANGES = 40  # A byte that changes no more often is slow, however short the run.


class History(NamedTuple):
    """One byte's values, each with the frame from which it held. The first frame is 0."""

    frames: list[int]
    values: list[int]

    def value(self, frame: int) -> int:
        return self.values[bisect_right(self.frames, frame) - 1]

    def since(self, frame: int) -> int:
        """The frame at which it took the value that it has at this one."""
        return self.frames[bisect_right(self.frames, frame) - 1]


class Ledger:
    """Is shown the machine at the start of a run and after each frame."""

    def __init__(self, machine: Machine, frames: int, kept: Collection[int]) -> None:
        """The bytes at the `kept` addresses are followed even if they are not slow."""
        self._rows = np.zeros((_BATCH_FRAMES + 1, len(_ADDRESSES)), np.uint8)
        self._filled = self._frames = 0
        most = max(frames // _SLOW_FRAMES, _FEW_CHANGES)
        self._allowed = np.where(np.isin(_ADDRESSES, list(kept)), frames, most)
        self._changes: list[np.ndarray[tuple[int, ...], np.dtype[np.int32]]] = []
        self.note(machine)
        self._first = self._rows[0].tolist()

    def note(self, machine: Machine) -> None:
        row, memory = self._rows[self._filled].data, machine.view()
        row[:_WORK_SIZE], row[_WORK_SIZE:] = memory[_WORK], memory[_HIGH]
        self._filled += 1
        if self._filled > _BATCH_FRAMES:
            self._compare()

    def histories(self) -> dict[int, History]:
        """Those of the slow bytes, by address, with the slowest first."""
        self._compare()
        columns, frames, values = np.concatenate(self._changes, axis=1).tolist()
        slow = np.flatnonzero(self._allowed >= 0).tolist()
        found = {column: History([0], [self._first[column]]) for column in slow}
        for column, frame, value in zip(columns, frames, values, strict=True):
            if history := found.get(column):
                history.frames.append(frame)
                history.values.append(value)
        slow.sort(key=lambda column: len(found[column].frames))
        return {int(_ADDRESSES[column]): found[column] for column in slow}

    def _compare(self) -> None:
        rows = self._rows[: self._filled]
        differs = rows[1:] != rows[:-1]
        (columns,) = (differs.any(axis=0) & (self._allowed >= 0)).nonzero()
        self._allowed[columns] -= differs[:, columns].sum(axis=0)
        steps, which = differs[:, columns].nonzero()
        changed = columns[which]
        found = changed, self._frames + steps + 1, rows[steps + 1, changed]
        self._changes.append(np.array(found, np.int32))
        self._frames += self._filled - 1
        self._rows[0], self._filled = rows[-1], 1
