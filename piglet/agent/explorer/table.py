"""Columns of numbers that grow together, and that a session can store."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from piglet.learner import Knowledge, Learner

Ints = NDArray[np.int64]
SmallInts = NDArray[np.int32]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_FIRST_ROOM = 256


class Table(Learner):
    """Each of `columns` is an attribute, an array that is longer than the `count` rows in use."""

    columns: ClassVar[dict[str, type[np.generic]]]

    def __init__(self, views: Any) -> None:
        """The holder of `views`, for the kernels, is kept up to date, and has the count."""
        self.views = views
        self.count = views.room = 0
        for name, kind in self.columns.items():
            self._replace(name, np.zeros(0, kind))

    @property
    def count(self) -> int:
        return self.views.count  # type: ignore[no-any-return]

    @count.setter
    def count(self, count: int) -> None:
        self.views.count = count

    def _replace(self, name: str, column: NDArray[Any]) -> None:
        setattr(self, name, column)
        setattr(self.views, name, column.data)

    def extend(self, rows: int) -> int:
        """Adds rows for the caller to fill, and gives the number of the first."""
        self.reserve(rows)
        self.count += rows
        return self.count - rows

    def reserve(self, rows: int) -> None:
        """Makes room for a kernel to add so many."""
        count = self.count
        if count + rows > self.views.room:
            self.views.room = max(2 * (count + rows), _FIRST_ROOM)
            for name, kind in self.columns.items():
                column = np.zeros(self.views.room, kind)
                column[:count] = getattr(self, name)[:count]
                self._replace(name, column)

    def keep_rows(self, kept: Flags) -> None:
        for name in self.columns:
            self._replace(name, getattr(self, name)[: self.count][kept])
        self.count = self.views.room = int(kept.sum())

    @property
    def size(self) -> int:
        """Of the rows in use, in bytes."""
        return self.count * sum(np.dtype(kind).itemsize for kind in self.columns.values())

    def knowledge(self) -> Knowledge:
        columns = {name: getattr(self, name)[: self.count] for name in self.columns}
        return super().knowledge() | columns

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        self.count = self.views.room = arrays[next(iter(self.columns))].size
        for name, kind in self.columns.items():
            if arrays[name].dtype != kind or arrays[name].shape != (self.count,):
                raise ValueError(f"{name} has the wrong shape")
            self._replace(name, arrays[name].copy())


def check_rows(rows: NDArray[Any] | list[int], count: int, name: str) -> None:
    """For recalled numbers that name rows, since a session may come from anyone."""
    if len(rows) and not 0 <= np.min(rows) <= np.max(rows) < count:
        raise ValueError(f"{name} names a row that is not there")
