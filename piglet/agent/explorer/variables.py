"""What each byte of RAM seems to be: whether it obeys the buttons, counts things, or is a score."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer.step import Tallies
from piglet.agent.explorer.table import SmallInts
from piglet.gameboy.machine import Bytes
from piglet.learner import Learner, stored

# Columns of the tallies. `step.classify_changes` fills them.
_CARRIES_UP, _CARRIES_DOWN, _FALLS, _VARIETY, _COLUMNS = 3, 4, 5, 11, 12
COMPARED_STEPS = 10  # After more, two rollouts differ in nearly everything.
_MOST_DIGITS = 6
_LONG_AGO = 100  # Steps.
# Lag makes a clock differ now and then, and points may come long after their press.
_CLOCK_OBEYS, _SURELY_OBEYS = 0.08, 0.25
_RARE_STEPS = 100  # A counter that rises more often than once in so many is mostly ignored.
_FALL_DOUBT, _RESET_DOUBT = 6, 1 / 3  # In rises. Scores start again, but do not fall.
_FLAG_VALUES, _SCORE_VALUES = 3, 8  # The most that a flag takes, and the fewest of a sure score.


class Controllability(Learner):
    """Two rollouts from one start differ in the bytes that obey, and agree on clocks and music."""

    learned = stored(agreed="_agreed", differed="_differed", first="_first", steps="_steps")

    def __init__(self, size: int) -> None:
        self._agreed, self._differed = np.zeros((2, size), np.int32)
        self._first = np.zeros((COMPARED_STEPS + 1, size), np.uint8)  # RAM by step.
        self._steps = 0  # That the first rollout lasted.

    def watch_first(self, steps: int, ram: Bytes) -> None:
        if steps <= COMPARED_STEPS:
            self._first[steps], self._steps = ram, steps

    def watch_second(self, steps: int, ram: Bytes) -> None:
        if steps == self._steps:
            same = self._first[steps] == ram
            self._differed += ~same
            self._agreed += same & (ram != self._first[0])

    def shares(self) -> NDArray[np.float64]:
        """Of the comparisons in which each byte changed, those in which it obeyed. At first, 1."""
        return (self._differed + 1) / (self._differed + self._agreed + 1)


class Variables(Learner):
    """Tallies how each byte changes. `update` turns that into three guesses about it."""

    learned = stored(
        controllability="controllability",
        tallies="_tallies",
        seen="_seen",
        steps="views.steps",
        clock="views.clock",
        obeys="obeys",
        counts="counts",
        scores="scores",
    )

    def __init__(self, size: int = 0) -> None:
        self.controllability = Controllability(size)
        self._tallies = np.zeros((size, _COLUMNS), np.int32)
        self._seen = np.zeros(32 * size, np.uint8)  # A bit for each value of each byte.
        self.obeys = np.ones(size)  # From 0 to 1.
        self.counts = np.ones(size)  # Likewise: it counts rare events, such as keys or levels.
        self.scores = np.zeros(size)  # The evidence that it is a score's lowest digit.
        self.views: Any = Tallies()
        self._bind()

    def _bind(self) -> None:
        self.views.tallies, self.views.trust = self._tallies.data, self.counts.data
        self.views.seen = self._seen.data

    def restored(self) -> None:
        self.views.clock += _LONG_AGO

    @property
    def variety(self) -> SmallInts:
        """The number of values that each byte has changed to."""
        return self._tallies[:, _VARIETY]

    def update(self) -> None:
        variety = self.variety
        self.obeys = self.controllability.shares()
        (live,) = self._tallies[:, 0].nonzero()
        tallies = self._tallies[live].T.astype(float)
        rises, quick_rises, counts, up, down, falls, resets, quick_resets, _, _, highest, _ = (
            tallies
        )
        obeys = np.interp(self.obeys[live], (_CLOCK_OBEYS, _SURELY_OBEYS), (0, 1))

        regular = counts / (rises + 3 * (falls + quick_resets) + up + down)
        more_than_a_switch = (highest > 1) | (resets == 0)
        rare = 1 / (1 + _RARE_STEPS * counts / (self.views.steps + 1000))
        self.counts[live] = obeys * more_than_a_switch * (regular * rare) ** 2

        carries = np.maximum(up, down)
        doubts = _FALL_DOUBT * (falls + np.minimum(up, down) + quick_resets) + _RESET_DOUBT * resets
        rising = (rises + carries) / (rises + carries + doubts + 4)
        # A distance rises on every step. So does a sprite that flies one way, but never carries.
        # Where lives are short, few of them last until a carry.
        in_some_lives = (obeys == 1) & (carries > 2 + (falls + resets + quick_resets) / 20)
        as_distance = ((carries > rises / 100) | in_some_lives) * np.maximum(obeys, 0.4) * 0.8
        as_points = obeys * np.where(carries > 0, 1, 0.7)
        fit = np.where(quick_rises > 0.75 * rises, as_distance, as_points) * (rising > 0.4)
        # A flag rises in every rollout that sets it, but takes few values.
        next_digit = np.clip(live + np.where(up > down, 1, -1), 0, len(variety) - 1)
        values = variety[live] + variety[next_digit] * (carries > 0)
        fit *= np.interp(values, (_FLAG_VALUES, _SCORE_VALUES), (0, 1))
        self.scores[live] = fit * rising**2 * np.log1p(np.minimum(rises, 200))

    def digits(self, byte: int) -> range:
        """The bytes of the number whose lowest digit this is, lowest first."""
        upwards = self._tallies[byte, _CARRIES_UP] > self._tallies[byte, _CARRIES_DOWN]
        side, onward, back = (
            (1, _CARRIES_UP, _CARRIES_DOWN) if upwards else (-1, _CARRIES_DOWN, _CARRIES_UP)
        )
        last = byte
        for _ in range(_MOST_DIGITS - 1):
            tally = self._tallies[last]
            if tally[onward] <= tally[back] + tally[_FALLS] / 2:
                break
            last += side
        return range(byte, last + side, side)

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        self._bind()
        if (self._tallies < 0).any():
            raise ValueError("a tally is negative")
