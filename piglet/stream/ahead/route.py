"""Chooses what viewers see of a search that keeps changing its mind."""

from piglet.gameboy import FRAME_RATE
from piglet.gameboy.buttons import NONE
from piglet.replay.keyframes import shared_frames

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
        self.inputs = self._best = b""  # Of the run on screen, and of the search's best.
        self._fork: int | None = None  # Where the best run leaves what was shown, if it does.
        self._abandoned_for = 0
        self._hurried = False
        self._loyalty = _FIRST_LOYALTY

    @property
    def lead(self) -> int:
        """Frames still to show. It is negative past the end."""
        return len(self.inputs) - len(self.shown)

    @property
    def spent(self) -> bool:
        """Whether viewers have seen all that the search has to offer."""
        return self.lead <= 0 and self._fork is None

    @property
    def is_waiting(self) -> bool:
        """Whether the best run leaves what was shown."""
        return self._fork is not None

    def offer(self, best: bytes) -> None:
        self._best, self.unchanged_for = best, 0
        shared = shared_frames(best, bytes(self.shown))
        if shared < min(len(best), len(self.shown)):
            self._fork = shared
        else:
            self.inputs, self._fork, self._abandoned_for = best, None, 0

    def hurry(self) -> None:
        """Lets the best run wait no longer."""
        self._hurried = self.is_waiting

    def due_rewind(self) -> int | None:
        """The depth that viewers must now go back to, or further."""
        due = self._hurried or self.lead <= -_SHORTEST_WAIT or self._abandoned_for >= self._loyalty
        return self._fork if due else None

    def go_back(self, depth: int) -> None:
        del self.shown[depth:]
        if self._fork is not None and depth <= self._fork:
            if self._abandoned_for >= self._loyalty:
                self._loyalty *= 2
            self.inputs, self._fork, self._abandoned_for = self._best, None, 0
            self._hurried = False

    def skip(self, frames: int) -> bytes:
        """Passes over inputs that are still to show, and gives them."""
        inputs = self.inputs[len(self.shown) : len(self.shown) + frames]
        self.shown += inputs
        return inputs

    def cut(self) -> None:
        """Makes what was shown the whole run."""
        self.inputs, self.unchanged_for = bytes(self.shown), 0

    def next(self, buttons: int | None = None) -> int:
        """Shows the run's next frame, or else one with these buttons."""
        if buttons is None:
            buttons = self.inputs[len(self.shown)] if self.lead > 0 else NONE
        self.shown.append(buttons)
        self.unchanged_for += 1
        self._abandoned_for += self._fork is not None
        return buttons
