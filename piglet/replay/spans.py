"""A selection of the frames played, such as one run, or all that outlived their dead ends."""

from collections.abc import Callable, Iterator
from typing import Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from piglet.errors import PigletError

Ints = NDArray[np.int64]


class DroppedError(PigletError, ValueError):
    """A frame was asked for that went with a dead end."""

    def __init__(self, moment: int) -> None:
        super().__init__(
            f"moment {moment} was dropped as a dead end; name it in `Backtracker.held_moments`, "
            "or play with --keep-dead-ends"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return PigletError, self.args


class Spans:
    """Maps a frame's *index* among all that were played to its *place* among those selected.

    Each span begins at an index in `firsts` and a place in `places`. The last has no end.
    """

    def __init__(self, firsts: ArrayLike = (0,), places: ArrayLike = (0,)) -> None:
        self.firsts: Ints = np.ascontiguousarray(firsts, np.int64)
        self.places: Ints = np.ascontiguousarray(places, np.int64)
        self.last = int(self.firsts[-1])
        self.skipped = self.last - int(self.places[-1])

    @classmethod
    def of(cls, starts: Ints, lengths: Ints) -> Self:
        """From rising stretches of frames, which may touch."""
        firsts, places = np.append(0, starts), np.append(0, lengths.cumsum() - lengths)
        begins = np.diff(firsts - places, prepend=-1) > 0
        return cls(firsts[begins], places[begins])

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Spans)
            and np.array_equal(self.firsts, other.firsts)
            and np.array_equal(self.places, other.places)
        )

    def place(self, index: int) -> int:
        """How many selected frames come before this one."""
        if index >= self.last:
            return index - self.skipped
        span = int(self.firsts.searchsorted(index, "right")) - 1
        place = self.places.item(span) + index - self.firsts.item(span)
        return int(min(place, self.places.item(span + 1)))

    def index(self, place: int) -> int:
        span = int(self.places.searchsorted(place, "right")) - 1
        return int(self.firsts.item(span) + place - self.places.item(span))

    def played(self, count: int) -> int:
        """The moment after that many selected frames."""
        return self.index(count - 1) + 1 if count else 0

    def places_of(self, indices: Ints) -> Ints:
        """The place of each frame, or -1 if it is not selected."""
        spans = self.firsts.searchsorted(indices, "right") - 1
        places: Ints = indices - (self.firsts - self.places)[spans]
        ends = np.append(self.places[1:], np.iinfo(np.int64).max)
        places[(spans < 0) | (places >= ends[spans])] = -1
        return places

    def until(self, played: int) -> "Spans":
        """As it stood after that many frames."""
        count, place = int(self.firsts.searchsorted(played, "right")), self.place(played)
        spans = Spans(self.firsts[:count], self.places[:count])
        if played - spans.skipped == place:
            return spans
        return Spans(np.append(spans.firsts, played), np.append(spans.places, place))

    def within(self, wider: "Spans") -> "Spans":
        """The same selection, as one among the places of a selection that contains it."""
        return Spans(np.append(0, wider.places_of(self.firsts[1:])), self.places)

    def mask(self, start: int, stop: int) -> NDArray[np.bool_]:
        """Whether each frame in that range is selected."""
        first, last = self.firsts.searchsorted([start, stop], "right")
        firsts, places = self.firsts[first - 1 : last], self.places[first - 1 : last + 1]
        ends = firsts + np.diff(np.append(places, places[-1] + stop))[: len(firsts)]
        edges = np.append(np.column_stack([firsts, ends]), stop).clip(start, stop)
        return np.tile([True, False], len(firsts)).repeat(np.diff(edges))


class SparseButtons:
    """A timeline's buttons once some are dropped. The rest keep their indices."""

    def __init__(self, kept: bytearray, spans: Spans) -> None:
        self.kept, self.spans = kept, spans

    @property
    def append(self) -> Callable[[int], None]:
        return self.kept.append  # The loop binds this once, and pays nothing for each frame.

    def extend(self, buttons: bytes | bytearray) -> None:
        self.kept += buttons

    def __iadd__(self, buttons: bytes | bytearray) -> Self:
        self.kept += buttons
        return self

    def __len__(self) -> int:
        return len(self.kept) + self.spans.skipped

    def __iter__(self) -> Iterator[int]:
        return iter(self.kept)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SparseButtons) and vars(self) == vars(other)

    @overload
    def __getitem__(self, key: int) -> int: ...
    @overload
    def __getitem__(self, key: slice) -> bytearray: ...
    def __getitem__(self, key: int | slice) -> int | bytearray:
        if not isinstance(key, slice):
            index = range(len(self))[key]
            return self._stretch(index, index + 1)[0]
        start, stop, step = key.indices(len(self))
        if step == 1:
            return self._stretch(start, max(start, stop))
        return bytearray(self[index] for index in range(start, stop, step))

    def _stretch(self, start: int, stop: int) -> bytearray:
        buttons = self.kept[self.spans.place(start) : self.spans.place(stop)]
        if len(buttons) < stop - start:
            raise DroppedError(stop)
        return buttons
