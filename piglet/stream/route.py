"""Chooses what viewers see of a search that keeps changing its mind."""

import numpy as np

from piglet.gameboy import FRAME_RATE
from piglet.gameboy.buttons import NONE

_FIRST_LOYALTY = round(45 * FRAME_RATE)
_SHORTEST_WAIT = round(3 * FRAME_RATE)


class Route:
    """A better run that agrees with all that was shown is taken up unnoticed.

    One that does not must wait, or viewers would only ever see the opening: the old run is shown
    to its end, or for a time that doubles whenever it runs out. Past its end no button is held.
    """

    def __init__(self) -> None:
        self.shown = bytearray()
        self.unchanged_for = 0  # Frames since the search last changed its best run.
        self._inputs = self._best = b""
        self._fork: int | None = None  # Where the best run leaves what was shown, if it does.
        self._abandoned_for = 0
        self._loyalty = _FIRST_LOYALTY

    @property
    def lead(self) -> int:
        """Frames still to show. It is negative past the end."""
        return len(self._inputs) - len(self.shown)

    @property
    def spent(self) -> bool:
        """Whether viewers have seen all that the search has to offer."""
        return self.lead <= 0 and self._fork is None

    def offer(self, best: bytes) -> None:
        if best is self._best or best == self._best:
            self._best = best
            return
        self._best, self.unchanged_for = best, 0
        both = min(len(best), len(self.shown))
        differ = np.frombuffer(best[:both], np.uint8) != np.frombuffer(self.shown[:both], np.uint8)
        if differ.any():
            self._fork = int(differ.argmax())
        else:
            self._inputs, self._fork, self._abandoned_for = best, None, 0

    def due_rewind(self) -> int | None:
        """The depth that viewers must now go back to, or further."""
        due = self.lead <= -_SHORTEST_WAIT or self._abandoned_for >= self._loyalty
        return self._fork if due else None

    def go_back(self, depth: int) -> None:
        del self.shown[depth:]
        if self._fork is not None and depth <= self._fork:
            if self._abandoned_for >= self._loyalty:
                self._loyalty *= 2
            self._inputs, self._fork, self._abandoned_for = self._best, None, 0

    def next(self) -> int:
        buttons = self._inputs[len(self.shown)] if self.lead > 0 else NONE
        self.shown.append(buttons)
        self.unchanged_for += 1
        self._abandoned_for += self._fork is not None
        return buttons
