"""How much work is left."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from piglet.game.lab import Lab

_FRAMES_A_CHECK = 2000  # The clock and the caller are asked no more often than this.


class SpentError(Exception):
    """The budget has run out, or the caller has asked to stop."""


class Limits(NamedTuple):
    frames: float = math.inf
    seconds: float = math.inf
    clock: Callable[[], float] = time.monotonic


class Budget:
    """Limits on the frames that a lab plays and on the time, both counted from now."""

    def __init__(self, lab: Lab, limits: Limits, is_stopping: Callable[[], bool]) -> None:
        self._lab, self._limits, self._is_stopping = lab, limits, is_stopping
        self._first = self._checked = lab.frames
        self._began = limits.clock()

    @property
    def spent(self) -> int:
        return self._lab.frames - self._first

    @property
    def rest(self) -> Limits:
        frames, seconds, clock = self._limits
        return Limits(frames - self.spent, seconds - (clock() - self._began), clock)

    @property
    def left(self) -> float:
        """In frames. Time is converted at the speed so far."""
        frames, seconds, clock = self.rest
        speed = max(self.spent, _FRAMES_A_CHECK) / max(clock() - self._began, 1e-3)
        return min(frames, seconds * speed)

    def check(self) -> None:
        """Raises `SpentError` if the work must end."""
        if self.spent >= self._limits.frames:
            raise SpentError
        if self._lab.frames >= self._checked + _FRAMES_A_CHECK:
            if self._is_stopping() or self.left <= 0:
                raise SpentError
            self._checked = self._lab.frames
