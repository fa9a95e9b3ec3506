"""Finds the score: a number that rises in play, is drawn, and is no clock."""

from collections.abc import Iterator, Sequence

import numpy as np

from piglet.game.control import Response
from piglet.game.facts import Fact
from piglet.game.lab import Lab
from piglet.game.numbers import Digits, Integers
from piglet.game.score_experiment import MOST_BYTES, Drawn, Rise, ScoreExperiment
from piglet.game.tracker import SAMPLE_FRAMES, Tracker, frame_of
from piglet.gameboy import FRAME_RATE
from piglet.gameboy.machine import Bytes

_RISES_A_FALL = 8  # A sample may catch a number half written. A fall to 0 does not count.
_MOST_CANDIDATES, _RISES_TRIED = 250, 2
_LEAST_PLAY = 0.15  # The share of the samples.
_RESTLESS = 0.8  # The share of the steps.
_ROOMY = 999


def find_score(lab: Lab, trackers: Sequence[Tracker], deadline: int) -> Fact | None:
    """It stops trying candidates when `lab.frames` reaches the deadline."""
    if not (steps := _steps(trackers)):
        return None
    before, after = (np.array([each.ram[at + on] for each, at in steps]) for on in (0, 1))
    found: list[Drawn] = []
    for column, rose in _candidates(before, after):
        if lab.frames >= deadline:
            break
        if any(column in each.number.columns for each in found):
            continue
        tried = rose[len(rose) * np.arange(1, _RISES_TRIED + 1) // (_RISES_TRIED + 1)]
        for step in np.unique(tried):
            tracker, frame = steps[step][0], frame_of(steps[step][1])
            inputs = tracker.inputs[frame : frame + SAMPLE_FRAMES]
            rise = Rise(tracker.visit(frame).snapshot(), inputs, before[step])
            if drawn := ScoreExperiment(lab, rise, column, after).result():
                number = _with_lower_digits(drawn.number, before, after)
                old, new = (number.values(rows) // number.scale for rows in (before, after))
                # A number that never rests and has no numerals is the timer of some animation.
                is_timer = not drawn.has_numerals and np.mean(new > old) > _RESTLESS
                if _behaves(old, new) and not is_timer:
                    found.append(drawn._replace(number=number))
                break
    if not found:
        return None
    # Coins and ammunition are drawn too, but the score is the largest number, and has most room.
    number, has_numerals = max(
        found,
        key=lambda each: (each.has_numerals, each.number.room, each.number.values(after).max()),
    )
    is_sure = has_numerals and number.room > _ROOMY
    return Fact(number.expression(lab.addresses), 0.95 if is_sure else 0.6, "experiment")


def _steps(trackers: Sequence[Tracker]) -> list[tuple[Tracker, int]]:
    """The samples from which the score may rise to the next."""
    every = [(tracker, at) for tracker in trackers for at in range(len(tracker.samples) - 1)]
    # Points may be given just after control is taken away, as at the end of a room.
    steps = [
        (tracker, at)
        for tracker, at in every
        if any(
            each.response == Response.PLAYER for each in tracker.samples[max(at - 2, 0) : at + 1]
        )
    ]
    # A game whose play she cannot tell from its menus may still show a score.
    return steps if len(steps) >= _LEAST_PLAY * len(every) else every


def _candidates(before: Bytes, after: Bytes) -> Iterator[tuple[int, Integers]]:
    """Bytes that seldom fall unless they carry, each with the steps in which it rose."""
    signs = np.pad((after > before).astype(np.int8) - (after < before), ((0, 0), (MOST_BYTES,) * 2))
    columns = np.flatnonzero((signs > 0).any(axis=0))
    own, fewest_falls = signs[:, columns], []
    cleared = after[:, columns - MOST_BYTES] == after[:, columns - MOST_BYTES].min(axis=0)
    for side in (1, -1):
        # A digit that falls has carried if the next one changes and, further up, one rises.
        carried, carrying = np.zeros_like(own, np.bool_), own < 0
        for place in range(1, MOST_BYTES):
            higher = signs[:, columns + side * place]
            carried |= carrying & (higher > 0)
            carrying &= higher < 0
        fewest_falls.append(((own < 0) & ~carried & ~cleared).sum(axis=0))
    rises, falls = (own > 0).sum(axis=0), np.minimum(*fewest_falls)
    # A flag rises as often as it is cleared. Of a number, the lowest digit changes most.
    merits = rises / (1 + ((own < 0) & cleared).sum(axis=0)) * np.log1p(rises)
    order = np.argsort(-merits, kind="stable")
    for at in order[(rises >= _RISES_A_FALL * falls)[order]][:_MOST_CANDIDATES]:
        yield int(columns[at]) - MOST_BYTES, np.flatnonzero(own[:, at] > 0)


def _with_lower_digits(number: Digits, before: Bytes, after: Bytes) -> Digits:
    """The experiment may have begun from a middle digit, if a lower one seldom rises by itself."""
    while (
        number.base < 256 and number.scale >= number.base and 1 < len(number.columns) < MOST_BYTES
    ):
        lower = 2 * number.columns[0] - number.columns[1]
        if not 0 <= lower < after.shape[1] or not np.ptp(after[:, lower]):
            break
        wider = number._replace(columns=(lower, *number.columns), scale=number.scale // number.base)
        falls = [np.sum(each.values(after) < each.values(before)) for each in (number, wider)]
        if np.mean(wider.values(after) < 0) > 0.02 or falls[1] > 2 * falls[0] + 1:
            break
        number = wider
    return number


def _behaves(before: Integers, after: Integers) -> bool:
    """Whether a number starts low, falls only to start again, and is no clock."""
    gains = after - before
    if not (before >= 0).any() or 4 * before[before >= 0].min() > after.max():
        return False
    rate = float(gains[gains >= 0].mean()) * FRAME_RATE / SAMPLE_FRAMES
    spread = np.ptp(np.percentile(gains, (20, 80)))
    is_steady = np.mean(gains > 0) > 0.25 and spread <= 1 + rate / 10
    clocks = 1, 30, 60, 100  # A clock counts seconds, frames, or hundredths of a second.
    is_clock = is_steady and any(0.8 < rate / ticks < 1.1 for ticks in clocks)
    dips = (gains < 0) & (4 * after > before)
    return bool(np.sum(gains > 0) >= _RISES_A_FALL * dips.sum()) and not is_clock
