"""Finds the numbers that really climb on a run: scores, distances, and the time survived."""

from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer.progress import LARGEST_RISE, Number, value_of
from piglet.gameboy.machine import Bytes

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_FEWEST_CHANGES, _MOST_DIGITS = 5, 6
_LEAST_RISES_A_FALL = 3.0
_CANDIDATES, _KEPT, _LEAST_CLAIM = 40, 5, 0.2  # The last is a share of the best one's.
_CONVINCING_RISES = 20  # A few can be chance.
_BLANK_GAP = 32  # Above the other values of its digit.
_CLOCKLIKE, _CLOCK_STEPS = 0.85, 5
_SHOWN_CLAIM = 30  # Times that of a number which the screen does not show.


class Score(NamedTuple):
    """A number, and how it behaved on the run."""

    digits: tuple[int, ...]
    blank: int
    share: float  # Of the belief. All the shares make 1.
    rises: Floats  # On each step, or 0.

    def priced(self, worth: float) -> Number:
        """With its share of what the scores earn on the run."""
        usual = int(median(self.rises[self.rises > 0].tolist()))
        earned = np.minimum(self.rises / usual, LARGEST_RISE).sum()
        return Number(self.digits, usual, round(float(self.share * worth / earned), 6), self.blank)


def find_scores(
    run: Bytes,
    tiles: Bytes,
    odds: Floats,
    helpless: Flags,
    trials: Sequence[Bytes],
    left_alone: Callable[[Floats], Bytes] | None = None,
) -> list[Score]:
    """The run and each trial of random presses have a row of RAM for each step, as `tiles` has
    a row of the screen's.

    `odds` are the search's for each byte, and `helpless` flags the steps where no button matters.
    `left_alone` takes a number's rises, and gives a trial with no presses from among them.
    """
    blanks = _blanks(run)
    found = _climbing(run, np.where(run == blanks, 0, run))
    shown = _shown(run[:, [digits[0] for digits in found]], tiles)
    claims = {
        digits: quality**0.5 * float(odds[digits[0]]) * (1 + _SHOWN_CLAIM * seen**4)
        for (digits, quality), seen in zip(found.items(), shown, strict=True)
    }
    scores = []
    for digits in sorted(claims, key=claims.__getitem__, reverse=True)[:_CANDIDATES]:
        if not (trials and all(_is_clock(trial[:, digits[0]]) for trial in trials)):
            blank = int(blanks[[*digits[1:]]].max(initial=0))
            values = np.array([value_of(row.data, digits, blank) for row in run], np.float64)
            rises = np.maximum(np.diff(values, prepend=values[0]), 0)
            # Music goes on through menus and cut-scenes.
            idle = np.count_nonzero(rises[helpless]) / (np.count_nonzero(helpless) + 1)
            if count := np.count_nonzero(rises):
                own, sure = max(1 - idle * len(rises) / count, 0), min(count / _CONVINCING_RISES, 1)
                # Squared, since the likeliest is usually right, and the rest are noise.
                scores.append(Score(digits, blank, (claims[digits] * own**2 * sure) ** 2, rises))
    scores.sort(key=lambda score: -score.share)
    kept: list[Score] = []
    for score in scores:
        apart = all({*score.digits}.isdisjoint(other.digits) for other in kept)
        if len(kept) == _KEPT or score.share <= (_LEAST_CLAIM * kept[0].share if kept else 0):
            break
        # One screen's own clock, such as a pause menu's, stands still in most trials.
        if apart and not (left_alone and _is_clock(left_alone(score.rises)[:, score.digits[0]])):
            kept.append(score)
    total = sum(score.share for score in kept)
    return [score._replace(share=score.share / total) for score in kept]


def counts_up(run: Bytes, counter: Number) -> bool:
    """A byte of the stack or of an animation can pass for a counter, but falls as it rises.

    So can a flag or a table of high scores, which seldom changes, and would pay for dying.
    """
    steps = np.diff(run[:, counter.digits[0]].astype(int))
    rises, falls = int((steps > 0).sum()), int((steps < 0).sum())
    return rises >= _FEWEST_CHANGES and rises > _LEAST_RISES_A_FALL * falls


def _blanks(run: Bytes) -> Bytes:
    """For each byte, a value far above its ten or fewer others, as a blank tile is. Or else 0."""
    top = run.max(axis=0)
    below = np.where(run < top, run, 0).max(axis=0)
    least = np.where(run > 0, run, top).min(axis=0)  # RAM is cleared before it holds digits.
    is_blank = (top - below >= _BLANK_GAP) & (below.astype(int) - least < 10)
    return np.where(is_blank, top, 0).astype(np.uint8)


def _signs(run: Bytes) -> NDArray[np.int8]:
    signs: NDArray[np.int8] = (run[1:] > run[:-1]).astype(np.int8) - (run[1:] < run[:-1])
    return signs


def _climbing(run: Bytes, unblanked: Bytes) -> dict[tuple[int, ...], float]:
    """Numbers of any width and either order of digits, with how often they rise for each fall."""
    signs, high_signs = _signs(run), _signs(unblanked)
    changes = np.append(np.count_nonzero(signs, axis=0), 0)  # Index -1 is beyond both ends.
    best: dict[int, tuple[float, tuple[int, ...]]] = {}
    for side in (1, -1):
        (lowest,) = (changes >= _FEWEST_CHANGES).nonzero()
        moves = signs[:, lowest]
        for width in range(1, _MOST_DIGITS + 1):
            qualities = (moves > 0).sum(axis=0) / ((moves < 0).sum(axis=0) + 1)
            for byte, quality in zip(lowest.tolist(), qualities.tolist(), strict=True):
                if quality > best.get(byte, (_LEAST_RISES_A_FALL,))[0]:
                    best[byte] = quality, tuple(range(byte, byte + side * width, side))
            higher = lowest + side * width
            fits = (changes[higher] > 0) & (changes[higher] < changes[higher - side])
            lowest, carries = lowest[fits], high_signs[:, higher[fits]]
            moves = np.where(carries != 0, carries, moves[:, fits])
    return {digits: quality for quality, digits in best.values()}


def _shown(digits: Bytes, tiles: Bytes) -> list[float]:
    """For each column, from 0 to 1: how nearly some tile changes when it does, and only then."""
    redrawn = np.diff(tiles, axis=0) != 0
    soon, redraws = redrawn | np.roll(redrawn, -1, axis=0), redrawn.sum(axis=0)  # A screen lags.
    found = []
    for changed in np.diff(digits, axis=0).T != 0:
        both = np.minimum(soon[changed].sum(axis=0), redraws)
        overlap, chance = (both / (changed.sum() + redraws - both)).max(), changed.mean()
        found.append(max(float((overlap - chance) / (1.05 - chance)), 0))
    return found


def _is_clock(values: Bytes) -> bool:
    """Whether it kept moving, whatever befell the player."""
    moved = np.diff(values[::_CLOCK_STEPS]) != 0
    return len(moved) > 0 and bool(moved.sum() >= _CLOCKLIKE * len(moved))
