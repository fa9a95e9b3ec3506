"""The tree of every input played.

A *moment* is the state after that many frames were played, undone ones included; moment 0 is
power-on. Each moment follows the one before it, unless a jump says that it follows an earlier one.
Dead ends can be dropped, and the moments that remain keep their numbers.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from piglet.replay.spans import DroppedError, Ints, Spans, SparseButtons

_EVERY_FRAME = Spans()


class Timeline:
    def __init__(self) -> None:
        self.buttons: bytearray | SparseButtons = bytearray()  # `buttons[n]` leads to moment n + 1.
        self.dropped_jumps = 0
        # A branch begins after `starts` frames, from a moment in `parents`, at a depth.
        self._starts = array("q", [0])
        self._parents = array("q", [0])
        self._depths = array("q", [0])

    @classmethod
    def of(cls, kept: bytearray, spans: Spans, afters: Ints, targets: Ints) -> Self:
        """From all its kept frames and jumps at once. Raises `ValueError` if they are no tree."""
        timeline = cls()
        timeline._hold(kept, spans)
        starts, parents = np.append(0, afters), np.append(0, targets)
        if not (
            (np.diff(starts, append=len(timeline)) >= 0).all()
            and (parents <= starts).all()
            and timeline.has(parents).all()
            and (spans.places_of(afters) >= 0).all()
            and (starts.take(starts.searchsorted(spans.firsts), mode="clip") == spans.firsts).all()
        ):
            raise ValueError("a jump is out of place")
        above = _branches(starts, parents)
        depths = _array(parents - starts[above])
        for branch, parent in enumerate(above.data):
            depths[branch] += depths[parent]
        timeline._starts, timeline._parents = _array(starts), _array(parents)
        timeline._depths = depths
        return timeline

    def __len__(self) -> int:
        return len(self.buttons)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Timeline) and vars(self) == vars(other)

    @property
    def now(self) -> int:
        """The moment that the next frame will follow."""
        played = len(self.buttons)
        return self._parents[-1] if self._starts[-1] == played else played

    @property
    def kept(self) -> bytearray:
        """The buttons of the frames that have not been dropped."""
        return self.buttons.kept if isinstance(self.buttons, SparseButtons) else self.buttons

    @property
    def spans(self) -> Spans:
        """Which frames those are."""
        return self.buttons.spans if isinstance(self.buttons, SparseButtons) else _EVERY_FRAME

    @property
    def dropped(self) -> int:
        """How many frames went with dead ends."""
        return self.spans.skipped

    @property
    def size(self) -> int:
        """The bytes that it takes in memory."""
        return len(self.kept) + 8 * (3 * len(self._starts) + 2 * len(self.spans.firsts))

    def has(self, moments: ArrayLike) -> NDArray[np.bool_]:
        """Whether each of these moments was played, and is kept."""
        each = np.atleast_1d(np.asarray(moments, np.int64))
        has: NDArray[np.bool_] = (self.spans.places_of(each - 1) >= 0) | (each == 0)
        return has & (each <= len(self))

    def jump(self, moment: int) -> None:
        if not 0 <= moment <= len(self.buttons):
            raise ValueError(f"moment {moment} has not been played")
        self._depths.append(self.depth(moment))
        self._starts.append(len(self.buttons))
        self._parents.append(moment)

    def extend(self, buttons: bytes, jumps: Iterable[tuple[int, int]]) -> None:
        """Adds frames, with the jumps among them as `jumps` gives them."""
        first = len(self)
        for after, to in jumps:
            if not len(self) <= after <= first + len(buttons) or to > after:
                raise ValueError("a jump is out of place")
            self.kept.extend(buttons[len(self) - first : after - first])
            self.jump(to)
        self.kept.extend(buttons[len(self) - first :])

    @property
    def jump_count(self) -> int:
        """Dropped ones included."""
        return len(self._starts) - 1 + self.dropped_jumps

    def jumps(self, skip: int = 0) -> Iterator[tuple[int, int]]:
        """Each kept jump, as the frames played before it and the moment that it went to."""
        first = max(skip - self.dropped_jumps, 0) + 1
        return zip(self._starts[first:], self._parents[first:], strict=True)

    def jump_columns(self) -> tuple[Ints, Ints]:
        """The same, as two arrays."""
        return np.array(self._starts)[1:], np.array(self._parents)[1:]

    def parent(self, moment: int) -> int:
        """The moment before this one, on its own run."""
        branch = self._branch(moment)
        return self._parents[branch] if moment == self._starts[branch] + 1 else moment - 1

    def depth(self, moment: int) -> int:
        """Frames from power-on to the moment, along its own run."""
        branch = self._branch(moment)
        return self._depths[branch] + moment - self._starts[branch]

    def ancestor(self, moment: int, depth: int) -> int:
        """The moment so many frames from power-on, on the run to this one."""
        back = max(self.depth(moment) - depth, 0)
        for stretch in self.stretches(moment):
            if back < len(stretch):
                return stretch.stop - back
            back -= len(stretch)
        return 0

    def stretches(self, moment: int) -> Iterator[range]:
        """The run to a moment, last stretch first, as indices into `buttons`."""
        while moment:
            branch = self._branch(moment)
            yield range(self._starts[branch], moment)
            moment = self._parents[branch]

    def run(self, moment: int) -> list[range]:
        """The run to a moment, from power-on."""
        return list(self.stretches(moment))[::-1]

    def run_spans(self, moment: int) -> Spans:
        """The run to a moment, where a frame's place is its depth. Later frames seem to go on."""
        starts, stops = np.array([(0, 0), *((s.start, s.stop) for s in self.run(moment))]).T
        return Spans.of(starts, stops - starts)

    def indices(self, moment: int) -> NDArray[np.int64]:
        """The run to a moment, as one index into `buttons` for each frame."""
        stretches = [np.arange(part.start, part.stop) for part in self.run(moment)]
        return np.concatenate([np.arange(0), *stretches])

    def inputs(self, moment: int) -> bytes:
        """The buttons of each frame from power-on to the moment."""
        return b"".join(self.buttons[part.start : part.stop] for part in self.run(moment))

    def until(self, played: int, jumps: int | None = None) -> "Timeline":
        """A copy as it stood after that many frames and jumps; by default, any that followed."""
        copy, spans = Timeline(), self.spans.until(played)
        copy._hold(self.kept[: spans.place(played)], spans)
        copy.dropped_jumps = self.dropped_jumps if played >= self.spans.last else 0
        if jumps is None:
            branches = bisect_left(self._starts, played + 1)
        else:
            branches = max(jumps - copy.dropped_jumps, 0) + 1
        copy._starts, copy._parents = self._starts[:branches], self._parents[:branches]
        copy._depths = self._depths[:branches]
        return copy

    def catch_up(self, whole: "Timeline", played: int) -> None:
        """Grows to equal `whole.until(played)`, of which it must be an earlier state."""
        new = slice(len(self._starts), bisect_left(whole._starts, played + 1))
        kept, spans = self.kept, whole.spans.until(played)
        kept += whole.kept[len(kept) : spans.place(played)]
        self._hold(kept, spans)
        self.dropped_jumps = whole.dropped_jumps if played >= whole.spans.last else 0
        self._starts += whole._starts[new]
        self._parents += whole._parents[new]
        self._depths += whole._depths[new]

    def drop_dead_ends(self, wanted: ArrayLike, recent: int) -> None:
        """Keeps only the runs to these moments, and to each of the last `recent` frames."""
        old, starts, parents = self.spans, np.array(self._starts), np.array(self._parents)
        stops = np.append(starts[1:], len(self))
        horizon = max(len(self) - max(recent, 1), old.last)
        alive = (stops > horizon) | (starts >= horizon)
        # A run enters a branch at its start, so what is kept of one is all up to some moment.
        reach = np.where(alive, stops, starts)
        moments = np.asarray(wanted, np.int64)
        moments = moments[self.has(moments)]
        np.maximum.at(reach, _branches(starts, moments), moments)
        alive |= reach > starts
        above = _branches(starts, parents)
        _flag_ancestors(alive, above)
        np.maximum.at(reach, above[alive], parents[alive])
        spans = Spans.of(starts[alive], (reach - starts)[alive])
        if spans.skipped == old.skipped:
            return
        stays = spans.within(old).mask(0, len(self.kept))
        self._hold(bytearray(np.frombuffer(self.kept, np.uint8)[stays].data), spans)
        self.dropped_jumps += len(alive) - int(alive.sum())
        self._starts, self._parents = _array(starts[alive]), _array(parents[alive])
        self._depths = _array(np.array(self._depths)[alive])

    def _hold(self, kept: bytearray, spans: Spans) -> None:
        self.buttons = SparseButtons(kept, spans) if spans.skipped else kept

    def _branch(self, moment: int) -> int:
        spans = self.spans
        if 0 < moment <= spans.last and spans.place(moment - 1) == spans.place(moment):
            raise DroppedError(moment)
        return max(bisect_left(self._starts, moment) - 1, 0)


def _branches(starts: Ints, moments: Ints) -> Ints:
    return np.maximum(starts.searchsorted(moments) - 1, 0)


def _flag_ancestors(flags: NDArray[np.bool_], above: Ints) -> None:
    flagged, parents = flags.data, above.data  # Far quicker than arrays, an item at a time.
    flagged[0] = True
    for branch in range(len(flags) - 1, 0, -1):
        if flagged[branch]:
            flagged[parents[branch]] = True


def _array(values: Ints) -> "array[int]":
    return array("q", values.tobytes())
