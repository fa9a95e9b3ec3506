"""Things not yet seen on this run: a new value of a quiet byte, or a new patch of background."""

import math
from typing import NamedTuple

import numpy as np

from piglet.agent.explorer.eye import NOTHING, PATCHES, SIZE, Floats, Indices, Step
from piglet.gameboy.machine import Bytes
from piglet.learner import Learner

# A sight is a byte with its value, or else one of these slots, found by a hash.
_SLOTS = 1 << 21
_BYTE_SIGHTS = SIZE * 256
_SMALL = 64  # Lives, levels, keys and digits stay below this.
_QUIET_STEPS = 50
_FULL_AGENCY = np.ones(SIZE)  # A level's number changes after the player has let go.
_COUNTING = 0.5  # The least tidiness, times the share of changes that are rises by one.
_STEP_DOWN = -0.7  # It may be an enemy's health, but it is more often the player's.


class Seen(NamedTuple):
    sights: Indices = NOTHING
    worths: Floats = np.zeros(0)
    fresh: float = 0.0  # The part of that which no try had seen.
    stage: float = 0.0  # How much it looks like the number of a new level.
    firsts: int = 0  # Patches that no try had seen.
    counts: Indices = NOTHING  # The sights of quiet bytes that hardly do anything but count up.


class Sights(Learner):
    learned = (
        *("on_run", "prices", "variety"),
        *("_sightings", "_ever", "_changes", "_ups", "_downs", "_steps"),
    )

    def __init__(self) -> None:
        self.on_run = np.zeros(_BYTE_SIGHTS + _SLOTS, bool)
        self.prices = np.zeros(len(self.on_run), np.float16)  # The feats that each last earned.
        self.variety = np.ones(SIZE + PATCHES)  # Values that each byte or patch has had.
        self._sightings = np.zeros(len(self.on_run), np.uint8)
        self._ever = np.zeros(len(self.on_run), bool)
        self._changes, self._ups, self._downs = np.zeros((3, SIZE))  # The last two: by one.
        self._steps = 0

    def forget_sightings(self) -> None:
        self._sightings[:] = 0
        self._ever[_BYTE_SIGHTS:], self.variety[SIZE:] = False, 1

    def in_ram(self, step: Step, agency: Floats) -> tuple[Seen, int]:
        """Also counts the simple bytes that took a value that they seldom had."""
        self._steps += 1
        changed = step.changed
        new = step.now[changed]
        moves, sights = new - step.before[changed], changed * 256 + new
        earlier = self._count(sights, changed)
        rare = changed[earlier < 4]
        unusual = int((self.variety[rare] < 12).sum()) if len(rare) else 0
        self._changes[changed] += 1
        rose, sank = moves == 1, moves == 255
        self._ups[changed] += rose
        self._downs[changed] += sank
        tidy = ((rose | sank) & (new < _SMALL) & ~self.on_run[sights]).nonzero()[0]
        if not len(tidy):
            return Seen(), unusual
        where, earlier, new, rose = changed[tidy], earlier[tidy], new[tidy], rose[tidy]
        self.on_run[sights[tidy]] = True
        worth = self._tidiness(where, agency)
        counts_up = (rose & (self._changes[where] <= 2 * new + 2)) * np.where(new > 1, 1, 0.5)
        tidiness = self._tidiness(where, _FULL_AGENCY)
        stage = tidiness * counts_up * (earlier == 0)
        counts = rose & (tidiness * self._ups[where] > _COUNTING * self._changes[where])
        fresh = worth * (earlier == 0)
        worth *= np.where(rose, (earlier + 1.0) ** -0.5, _STEP_DOWN)
        sights = sights[tidy]
        return Seen(sights, worth, fresh.sum(), stage.max(), counts=sights[counts]), unusual

    def in_background(self, step: Step) -> Seen:
        slots = step.patches[step.redrawn] % _SLOTS + _BYTE_SIGHTS
        sights, first = np.unique(slots, return_index=True)
        new = ~self.on_run[sights]
        sights, where = sights[new], step.redrawn[first[new]] + SIZE
        self.on_run[sights] = True
        earlier = self._count(sights, where)
        worth = self.variety[where] ** -0.5  # Endless variety, as on a board, soon counts little.
        fresh = worth[earlier == 0]
        return Seen(sights, worth * (earlier + 1.0) ** -0.25, fresh.sum(), firsts=len(fresh))

    def pay(self, seen: Seen, weight: float) -> float:
        """Feats for things seen at once. Many are worth little more than a few."""
        if not len(seen.sights):
            return 0.0
        total = float(seen.worths.sum())
        rate = weight * (math.log1p(abs(total)) / abs(total) if total else 1)
        self.prices[seen.sights] = seen.worths * rate
        return total * rate

    def once(self, event: int, feat: float) -> Indices:
        """The sight for any event that has a number, or none if this run has had it."""
        sight = event % _SLOTS + _BYTE_SIGHTS
        if self.on_run[sight]:
            return NOTHING
        self.on_run[sight], self.prices[sight] = True, feat
        return np.array([sight])

    def _count(self, sights: Indices, where: Indices) -> Bytes:
        earlier = self._sightings[sights]
        self._sightings[sights] = earlier + (earlier < 255)
        if not earlier.all():
            self.variety[where] += ~self._ever[sights]
            self._ever[sights] = True
        return earlier

    def _tidiness(self, where: Indices, agency: Floats) -> Floats:
        """Near 1 for a byte that changes seldom, by one, and by the player's doing."""
        changes = self._changes[where]
        quiet = 1 / (1 + changes * (_QUIET_STEPS / (self._steps + 200)))
        by_one = (self._ups[where] + self._downs[where]) / np.maximum(changes, 1)
        tidiness: Floats = (quiet * by_one * np.minimum(agency[where] * 2, 1)) ** 2
        return tidiness
