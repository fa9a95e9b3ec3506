"""Keeps time."""

import os
import time

_NICENESS = 5


def give_way() -> None:
    """Lowers the priority of this process and of those that it starts, so the show comes first."""
    if hasattr(os, "nice"):
        os.nice(_NICENESS)


class Pace:
    """A steady beat. Late beats are made up for, unless they are later than `patience` seconds."""

    def __init__(self, rate: float, patience: float) -> None:
        self._period, self._patience = 1 / rate, patience
        self._due: float | None = None

    def wait(self) -> float:
        """Sleeps until the next beat. Returns how late it is, in seconds."""
        now = time.monotonic()
        if self._due is None or now - self._due > self._patience:
            self._due = now
        early = self._due - now
        self._due += self._period
        if early > 0:
            time.sleep(early)
        return max(-early, 0.0)
