"""Chooses the moments that are worth a probe, since only a few can have one."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np

from piglet.check.detection.driver import Bookmark
from piglet.check.detection.probes import whereabouts
from piglet.gameboy import Machine, addresses

_RAM = slice(addresses.WORK_RAM.start, addresses.WORK_RAM.stop)
_SCREEN_CONTROL = 0xFF40
_QUIET_BYTES = 12
_WAITING = 48


class Spot(NamedTuple):
    """A state of the game: a moment of the play."""

    moment: int
    bookmark: Bookmark


class _Suspect(NamedTuple):
    spot: Spot
    habit: Hashable  # What the game is doing, roughly.
    activity: int  # Bytes that it has lately changed.


class Suspects:
    """Habits that were probed least come first, and among those the stillest."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._before = machine.memory[_RAM].copy()
        self._waiting: dict[Hashable, _Suspect] = {}
        self._last: _Suspect | None = None  # In the queue, if it is known.
        self._probed: Counter[Hashable] = Counter()
        self.spent = 0  # Frames of the probes that found nothing.

    def rebase(self) -> None:
        np.copyto(self._before, self._machine.memory[_RAM])

    def consider(self, here: Callable[[], Spot], news: int) -> None:
        """`news` is the moment at which this run last did something new, or 0."""
        memory = self._machine.memory
        changed = np.flatnonzero(memory[_RAM] != self._before)
        self.rebase()
        where, activity = whereabouts(self._machine), len(changed)
        screen = memory.item(_SCREEN_CONTROL), memory.item(addresses.BACKGROUND_PALETTE)
        # A flag that locks the game is a new value, and leaves the code waiting where it did.
        quiet = activity <= _QUIET_BYTES
        habit = (
            (where, screen, changed.tobytes(), news) if quiet else (screen, activity.bit_length())
        )
        self.add(here, habit, activity)

    def add(self, here: Callable[[], Spot], habit: Hashable, activity: int = 0) -> None:
        if habit not in self._waiting and len(self._waiting) >= _WAITING:
            last = self._last = self._last or max(self._waiting.values(), key=self._rank)
            if self._rank(last) < (self._probed[habit], activity):
                return
            del self._waiting[last.habit]
        self._waiting[habit], self._last = _Suspect(here(), habit, activity), None

    def take(self) -> Spot | None:
        if not self._waiting:
            return None
        spot, habit, _ = min(self._waiting.values(), key=self._rank)
        del self._waiting[habit]
        self._probed[habit] += 1
        self._last = None
        return spot

    def _rank(self, suspect: _Suspect) -> tuple[int, ...]:
        return self._probed[suspect.habit], suspect.activity, -suspect.spot.moment
