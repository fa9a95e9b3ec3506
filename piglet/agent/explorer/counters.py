"""Finds the numbers that measure progress: they climb, and never fall while the game runs.

Every byte is read as the lowest digit of five numbers: alone, and with one or two neighbours on
either side as higher digits.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer.display import Display
from piglet.agent.explorer.eye import IS_RAM, NOTHING, SIZE, Floats, Indices, Step, ramp
from piglet.learner import Learner

_DIGITS = ((0,), (0, 1), (0, -1), (0, 1, 2), (0, -1, -2))  # Offsets, lowest digit first.
_READINGS = np.arange(len(_DIGITS))
_NEIGHBOURS = np.arange(-2, 3)
_NEXT_DIGITS = np.array([(1, -1), (2, 2), (-2, -2), (3, 3), (-3, -3)])  # Where each may carry to.
_MOST_CARRY = 7  # From 09 to 10, in BCD.
_PLACES = np.array(
    [[256.0 ** digits.index(n) if n in digits else 0 for digits in _DIGITS] for n in _NEIGHBOURS]
)
# How many rises it takes to make up for each thing that a score would not do.
_FALL, _RESET, _RESET_OF_VETERAN, _RESET_IN_LULL, _RISE_IN_LULL = 20, 3, 0.5, 0.2, 1.5
_VETERAN_RECORDS = 40
_LEAST_TRUST = 0.15
_BUSIER_DIGIT = 2
_EASE = 0.1


class Tally(NamedTuple):
    feat: float = 0.0  # For the rise of a number that rises seldom, and by the player's doing.
    feat_id: int = 0  # That number and its new value.
    cost: float = 0.0  # For the fall of one.
    ease: float = 0.0  # For the rise of any, even one that only asks the player to stay alive.
    record_feat: float = 0.0  # The same two, where no try had raised it so high.
    record_ease: float = 0.0
    loss: float = 0.0  # How sure it is that progress was wiped out.


class Counters(Learner):
    learned = (
        *("_rises", "_doubt", "_resets", "_floor", "_record", "_records", "_rose_at", "_just_rose"),
        *("_feat", "_ease", "_loss", "_steps", "_running_steps", "_drawn"),
        *("_gap", "_gaps", "_uneven_gaps", "_try_began", "_display", "_changes"),
    )

    def __init__(self) -> None:
        size = SIZE * len(_DIGITS)
        self._rises, self._doubt, self._resets, self._records = np.zeros((4, size))
        self._floor, self._record = np.zeros((2, size))  # Where it last fell to, and its highest.
        self._feat, self._ease, self._loss = np.zeros((3, size))
        self._drawn = np.zeros(size)  # Rises that came with new tiles.
        self._rose_at = np.full(size, -100)
        self._just_rose = NOTHING
        self._changes = np.zeros(SIZE)  # Of each byte.
        self._display = Display(size)
        # The steps between two rises in one try: the last, how many, and those unlike the last.
        self._gap, self._gaps, self._uneven_gaps = np.zeros((3, size))
        self._steps = self._running_steps = self._try_began = 0

    def begin_try(self) -> None:
        self._try_began = self._steps

    def judge(self, step: Step, running: bool) -> Tally:
        self._steps += 1
        self._running_steps += running
        self._changes[step.changed] += 1
        around = step.changed[:, None] + _NEIGHBOURS
        old, new = (step.before[around] @ _PLACES).ravel(), (step.now[around] @ _PLACES).ravel()
        numbers = (step.changed[:, None] * len(_DIGITS) + _READINGS).ravel()
        rose = new > old
        fell = ~rose
        up, highs, down, lows = numbers[rose], new[rose], numbers[fell], new[fell]
        records = self._note_rises(up, highs, running)
        self._note_falls(down, lows, running)
        if running:
            self._display.watch(self._rose_at[self._display.watched] == self._steps, step.tiles)
        feat = cost = ease = record_feat = record_ease = loss = 0.0
        feat_id = 0
        if len(dear := self._loss[down].nonzero()[0]):
            lost = down[dear]
            real = ~_carried(step, lost)
            loss = (self._loss[lost] * real).max()
            drops = np.minimum(old[fell][dear] - lows[dear], self._records[lost])
            at = (self._feat[lost] * real).argmax()
            cost = self._feat[lost[at]] * drops[at] * real[at]
        if len(up) and running:
            if len(step.redrawn):
                self._drawn[up] += 1
            worths, ease = self._feat[up], self._ease[up].max()
            feat = worths[at := worths.argmax()]
            feat_id = int(up[at]) * 7919 + int(highs[at]) * 104_729
            if len(records):
                record_feat, record_ease = self._feat[records].max(), self._ease[records].max()
        return Tally(feat, feat_id, cost, ease, record_feat, record_ease, loss)

    def _note_rises(self, up: Indices, values: Floats, running: bool) -> Indices:
        higher = values > self._record[up]
        records = up[higher]
        self._record[records] = values[higher]
        after_rest = up[self._rose_at[up] < self._steps - 1]
        if running:
            self._time(after_rest[self._rose_at[after_rest] > self._try_began])
            self._rises[up] += 1
            self._records[records] += 1
            self._rose_at[up] = self._steps
            self._just_rose = after_rest
        else:
            self._doubt[after_rest] += _RISE_IN_LULL
        return records

    def _time(self, numbers: Indices) -> None:
        if len(numbers):
            gaps = self._steps - self._rose_at[numbers]
            self._gaps[numbers] += 1
            self._uneven_gaps[numbers] += np.abs(gaps - self._gap[numbers]) > 1
            self._gap[numbers] = gaps

    def _note_falls(self, down: Indices, values: Floats, running: bool) -> None:
        if running:
            # A score stands still before it is cleared. A timer or an animation wraps at once.
            reset = down[(self._floor[down] == values) & (self._rose_at[down] < self._steps - 2)]
            self._doubt[down] += _FALL
            if len(reset):
                veteran = self._records[reset] > _VETERAN_RECORDS
                self._doubt[reset] += np.where(veteran, _RESET_OF_VETERAN, _RESET) - _FALL
                self._resets[reset] += 1
        else:
            self._doubt[down] += _RESET_IN_LULL
            self._resets[down] += 1
        self._floor[down] = values

    def doubt_last_rises(self) -> None:
        """They came just as the game stopped, like a count of deaths or a high score."""
        self._doubt[self._just_rose] += _RISE_IN_LULL

    def forget_records(self) -> None:
        self._record[:] = 0

    def relearn(self, agency: Floats, hard_won: Floats, deaths_known: bool) -> None:
        live = self._records.nonzero()[0]
        byte, reading = np.divmod(live, len(_DIGITS))
        rises, records = self._rises[live], self._records[live]
        trust = (rises / (rises + self._doubt[live] + 1)) ** 2 * records / (records + 2)
        # Beside a clock, any byte would be the last digit of a number that only rises.
        changes = self._changes[byte[:, None] + _NEIGHBOURS] * (_PLACES.T[reading] > 0)
        trust *= changes.max(axis=1) <= _BUSIER_DIGIT * self._changes[byte]
        table = np.zeros((SIZE, len(_DIGITS)))
        table[byte, reading] = trust * (1 - reading * 0.005)  # The narrowest wins a tie.
        trust *= (table[byte].argmax(axis=1) == reading) & IS_RAM[byte]
        rarity = np.clip(self._running_steps / rises / 10 - 0.3, 0, 1)
        displayed = self._display.relearn(live, trust * np.log1p(records) * (rarity > 0))
        trust = np.maximum(trust * (trust > _LEAST_TRUST), displayed * np.sqrt(trust))
        shown = np.maximum(ramp(self._drawn[live] / rises, 0.5, 0.9), displayed)
        control = self._control(live, agency[byte], shown)
        clocks = np.zeros(SIZE, bool)
        for number in live[(rises > self._running_steps / 2) & (trust > 0.5)].tolist():
            clocks[_digits(number)] = True
        control *= ~clocks[byte]
        resets = np.minimum(self._resets[live] / 2, 1)
        at_stake = np.minimum(resets + control, 1)
        # With no deaths to clear it, only being shown marks out a score, and little else guides.
        weight = 1 if deaths_known else shown + displayed
        self._feat[live] = trust * control * rarity * (1 + resets) / 2 * weight
        # A clock that is neither shown nor hard to keep going is no achievement.
        self._ease[live] = trust * at_stake * _EASE * np.maximum(shown, hard_won[byte])
        self._loss[live] = trust * at_stake * np.minimum(records / 12, 1)

    def _control(self, numbers: Indices, agency: Floats, shown: Floats) -> Floats:
        """Points may come long after the press that earned them, but they keep no time."""
        gaps, uneven = self._gaps[numbers], self._uneven_gaps[numbers]
        steady = ramp((gaps - uneven) / (gaps + 3), 0.6, 0.85)
        erratic = ramp(uneven / (gaps + 3), 0.25, 0.5)
        return np.maximum(ramp(agency, 0.2, 0.6) * (1 - steady), shown * erratic)

    def scores(self, count: int) -> list[list[int]]:
        """The bytes of the likeliest scores, lowest digit first."""
        merit = (self._feat + _EASE) * self._loss**2 * np.log1p(self._records)
        found: list[list[int]] = []
        for number in np.argsort(-merit, kind="stable")[: 5 * count].tolist():
            digits = _digits(number)
            if self._loss[number] > 0.35 and not any(set(digits) & set(old) for old in found):
                found.append(digits)
        return found[:count]


def _carried(step: Step, numbers: Indices) -> NDArray[np.bool_]:
    """Whether each fell only because a longer number carried, as from 999 to 1,000."""
    byte, reading = np.divmod(numbers, len(_DIGITS))
    above = byte[:, None] + _NEXT_DIGITS[reading]
    rise = step.now[above].astype(int) - step.before[above]
    carried: NDArray[np.bool_] = ((rise > 0) & (rise <= _MOST_CARRY)).any(axis=1)
    return carried


def _digits(number: int) -> list[int]:
    byte, reading = divmod(number, len(_DIGITS))
    return [byte + offset for offset in _DIGITS[reading]]
