"""Delta debugging: the fewest presses, and then the fewest frames, that still show a fault."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np

from piglet.check.proof.presses import Hold, count_presses, holds, stretches
from piglet.gameboy.buttons import NAMES

# Given inputs, gives those that show the fault (cut short, or with a wait added), or None.
Attempt = Callable[[bytes], bytes | None]

_BUTTONS = [1 << bit for bit in range(len(NAMES))]
_Part = TypeVar("_Part")


def shrink(inputs: bytes, attempt: Attempt, exhausted: Callable[[], bool]) -> bytes:
    return _Shrinker(inputs, attempt, exhausted).run()


class _Shrinker:
    def __init__(self, inputs: bytes, attempt: Attempt, exhausted: Callable[[], bool]) -> None:
        self._best, self._attempt, self._exhausted = inputs, attempt, exhausted
        self._tried: set[int] = set()

    def run(self) -> bytes:
        self._try(bytes(len(self._best)))
        before = None
        while before != self._best and not self._exhausted():
            before = self._best
            # Edits that keep the timing come first: in a game of action, few others survive.
            for button in _BUTTONS:
                self._try(_released(self._best, [Hold(0, len(self._best), button)]))
            for button in _BUTTONS:
                self._try(_held(self._best, _gaps(self._best, button)))
            self._by_halves(stretches, _cut)
            self._by_halves(holds, _released)
            self._by_halves(_all_gaps, _held)
            self._shorten_stretches()
        for start, stop, button in holds(self._best):  # A press that begins long before it counts.
            self._try(_released(self._best, [Hold(start, stop - 1, button)]))
        return self._best

    def _try(self, inputs: bytes) -> bool:
        if inputs == self._best or hash(inputs) in self._tried or self._exhausted():
            return False
        self._tried.add(hash(inputs))
        shown = self._attempt(inputs)
        if shown is None or _size(shown) >= _size(self._best):
            return False
        self._best = shown
        return True

    def _by_halves(
        self,
        split: Callable[[bytes], Sequence[_Part]],
        edit: Callable[[bytes, Sequence[_Part]], bytes],
    ) -> None:
        """Edits runs of parts, from half of them down to each one alone."""
        parts = split(self._best)
        size = len(parts)
        while size and not self._exhausted():
            size = (size + 1) // 2 if size > 1 else 0
            stop = len(parts)
            while stop > 0 and not self._exhausted():
                start = max(stop - max(size, 1), 0)
                if self._try(edit(self._best, parts[start:stop])):
                    parts = split(self._best)
                stop = min(start, len(parts))

    def _shorten_stretches(self) -> None:
        for stretch in reversed(stretches(self._best)):
            frames, step = len(stretch), len(stretch) // 2
            while step and not self._exhausted():
                if self._try(_cut(self._best, [range(stretch.start, stretch.start + step)])):
                    frames -= step
                    step = min(step, frames // 2)
                else:
                    step //= 2


def _size(inputs: bytes) -> tuple[int, int, int]:
    return count_presses(inputs), len(inputs), len(inputs) - inputs.count(0)


def _cut(inputs: bytes, parts: Sequence[range]) -> bytes:
    return inputs[: parts[0].start] + inputs[parts[-1].stop :]


def _released(inputs: bytes, parts: Sequence[Hold]) -> bytes:
    frames = np.frombuffer(inputs, np.uint8).copy()
    for start, stop, button in parts:
        frames[start:stop] &= 0xFF ^ button
    return frames.tobytes()


def _held(inputs: bytes, parts: Sequence[Hold]) -> bytes:
    frames = np.frombuffer(inputs, np.uint8).copy()
    for start, stop, button in parts:
        frames[start:stop] |= button
    return frames.tobytes()


def _gaps(inputs: bytes, button: int) -> list[Hold]:
    """What lies between presses of a button: one long press may do for several."""
    own = (hold for hold in holds(inputs) if hold.button == button)
    return [Hold(first.stop, second.start, button) for first, second in pairwise(own)]


def _all_gaps(inputs: bytes) -> list[Hold]:
    return [gap for button in _BUTTONS for gap in _gaps(inputs, button)]
