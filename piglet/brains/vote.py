"""WideEyes' brain."""

from bisect import bisect_left, insort
from collections.abc import Mapping
from math import inf, isnan
from random import Random
from struct import Struct
from typing import Any

from numpy.typing import NDArray

from piglet.brains.brain import Brain, Press
from piglet.brains.mashing import random_buttons
from piglet.brains.threshold import Threshold
from piglet.gameboy import Machine
from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, SELECT, START, UP, A, B
from piglet.learner import stored
from piglet.settings import Settings

# Each button's bit moved into its own 32 bits, so that one sum counts all eight.
_BALLOTS = [sum((buttons >> bit & 1) << 32 * bit for bit in range(8)) for buttons in range(256)]
_COUNTS = Struct("<8I")


def vote(ballots: list[int]) -> int:
    """Up against down, left against right, and each other button by a majority."""
    up, down, left, right, start, select, b, a = _tally(ballots)
    half = len(ballots) / 2
    return (
        UP * (up > down)
        | DOWN * (down > up)
        | LEFT * (left > right)
        | RIGHT * (right > left)
        | START * (start > half)
        | SELECT * (select > half)
        | B * (b > half)
        | A * (a > half)
    )


def _tally(ballots: list[int]) -> tuple[int, ...]:
    total = sum(map(_BALLOTS.__getitem__, ballots))
    return _COUNTS.unpack(total.to_bytes(_COUNTS.size, "little"))


class VoteBrain(Brain):
    """The most interesting recent frames vote on the buttons."""

    learned = stored(
        buttons="_buttons",
        interest="_interest",
        frames="_frames",
        window="_window",
        threshold="_threshold",
        unchanged="_unchanged",
    )

    def __init__(self, settings: Settings, rng: Random) -> None:
        super().__init__(settings, rng)
        self._size = settings.remember
        self._buttons = [0] * self._size  # Two rings, indexed by frame.
        self._interest = [0.0] * self._size
        # Each frame's interest and slot, kept in order. NaN has no order, so it counts as highest.
        self._ranking: list[tuple[float, int]] = []
        self._frames = 0
        self._window = 0.0
        self._threshold = Threshold(settings)
        self._unchanged = 0
        self._ballots: list[int] = []

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        if len(self._interest) != self._size:
            raise ValueError("interest has the wrong shape")
        self._interest = [inf if isnan(interest) else interest for interest in self._interest]
        self._ranking = sorted(zip(self._interest, range(self._frames), strict=False))

    def learn(self, buttons: int, interest: float) -> None:
        slot = self._frames % self._size
        self._unchanged = self._unchanged + 1 if buttons == self._buttons[slot - 1] else 0
        self._buttons[slot] = buttons
        if self._frames >= self._size:
            del self._ranking[bisect_left(self._ranking, (self._interest[slot], slot))]
        self._interest[slot] = ranked = inf if isnan(interest) else float(interest)
        insort(self._ranking, (ranked, slot))
        self._frames += 1
        self._window += interest
        if self._frames % self.settings.boredom_every == 0:
            self._threshold.calibrate(self._window)
            self._window = 0.0

    def choose(self, machine: Machine) -> Press:
        voters = self._select()
        # A memory of one combination would vote for it for ever.
        stuck = self._unchanged >= self._size
        if stuck or sum([interest for interest, _ in voters]) <= self._threshold.value:
            self._ballots = []
            return Press(random_buttons(self.rng), self.settings.hold)
        self._ballots = [self._buttons[slot] for _, slot in voters]
        return Press(vote(self._ballots), self.settings.hold)

    def _select(self) -> list[tuple[float, int]]:
        """The top frames, by a faulty selection: each may be overlooked for a worse one."""
        ranking, random, entropy = self._ranking, self.rng.random, self.settings.entropy
        top = ranking[: -self.settings.voters - 1 : -1]
        worse = len(ranking) - len(top)
        if not worse:
            return top
        return [ranking[int(random() * worse)] if random() < entropy else voter for voter in top]

    def button_values(self) -> list[float] | None:
        if not self._ballots:
            return None
        return [2 * votes / len(self._ballots) - 1 for votes in _tally(self._ballots)]
