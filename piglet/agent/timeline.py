"""The tree of every input played.

A *moment* is the state after that many frames were played, undone ones included; moment 0 is
power-on. Each moment follows the one before it, unless a jump says that it follows an earlier one.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray


class Timeline:
    def __init__(self) -> None:
        self.buttons = bytearray()  # `buttons[n]` leads to moment n + 1.
        # A branch begins after `starts` frames, from a moment in `parents`, at a depth.
        self._starts = array("q", [0])
        self._parents = array("q", [0])
        self._depths = array("q", [0])

    def __len__(self) -> int:
        return len(self.buttons)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Timeline) and vars(self) == vars(other)

    @property
    def now(self) -> int:
        """The moment that the next frame will follow."""
        played = len(self.buttons)
        return self._parents[-1] if self._starts[-1] == played else played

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
            self.buttons += buttons[len(self) - first : after - first]
            self.jump(to)
        self.buttons += buttons[len(self) - first :]

    @property
    def jump_count(self) -> int:
        return len(self._starts) - 1

    def jumps(self, skip: int = 0) -> Iterator[tuple[int, int]]:
        """Each jump, as the frames played before it and the moment that it went to."""
        return zip(self._starts[skip + 1 :], self._parents[skip + 1 :], strict=True)

    def parent(self, moment: int) -> int:
        """The moment before this one, on its own run."""
        branch = self._branch(moment)
        return self._parents[branch] if moment == self._starts[branch] + 1 else moment - 1

    def depth(self, moment: int) -> int:
        """Frames from power-on to the moment, along its own run."""
        branch = self._branch(moment)
        return self._depths[branch] + moment - self._starts[branch]

    def stretches(self, moment: int) -> Iterator[range]:
        """The run to a moment, last stretch first, as indices into `buttons`."""
        while moment:
            branch = self._branch(moment)
            yield range(self._starts[branch], moment)
            moment = self._parents[branch]

    def run(self, moment: int) -> list[range]:
        """The run to a moment, from power-on."""
        return list(self.stretches(moment))[::-1]

    def indices(self, moment: int) -> NDArray[np.int64]:
        """The run to a moment, as one index into `buttons` for each frame."""
        stretches = [np.arange(part.start, part.stop) for part in self.run(moment)]
        return np.concatenate([np.arange(0), *stretches])

    def inputs(self, moment: int) -> bytes:
        """The buttons of each frame from power-on to the moment."""
        return b"".join(self.buttons[part.start : part.stop] for part in self.run(moment))

    def until(self, played: int, jumps: int | None = None) -> "Timeline":
        """A copy as it stood after that many frames and jumps; by default, any that followed."""
        copy = Timeline()
        branches = bisect_left(self._starts, played + 1) if jumps is None else jumps + 1
        copy.buttons = self.buttons[:played]
        copy._starts, copy._parents = self._starts[:branches], self._parents[:branches]
        copy._depths = self._depths[:branches]
        return copy

    def catch_up(self, whole: "Timeline", played: int) -> None:
        """Grows to equal `whole.until(played)`, of which it must be an earlier state."""
        new = slice(len(self._starts), bisect_left(whole._starts, played + 1))
        self.buttons += whole.buttons[len(self) : played]
        self._starts += whole._starts[new]
        self._parents += whole._parents[new]
        self._depths += whole._depths[new]

    def _branch(self, moment: int) -> int:
        return max(bisect_left(self._starts, moment) - 1, 0)
