"""Finds the score.

It is a number that rises in play and is drawn. Each candidate is set to chosen values just before
it rises: what the screen then shows says whether it is drawn, and where the addition carries to
says how its digits are stored, even those that no run has yet reached.
"""

from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from piglet.game.control import Response
from piglet.game.drawn_score import drawn_numbers
from piglet.game.facts import Fact
from piglet.game.lab import Lab
from piglet.game.numbers import Digits, Integers
from piglet.game.screen import TILE_MAPS, Sprite, read_sprites
from piglet.game.tracker import SAMPLE_FRAMES, Sample, Tracker, frame_of
from piglet.gameboy import FRAME_RATE, addresses
from piglet.gameboy.machine import Bytes

_RISES_A_FALL = 8  # A sample may catch a number half written. A fall to 0 does not count.
_MOST_CANDIDATES, _RISES_TRIED = 150, 2
_MOST_BYTES = 7
_REDRAW = bytes(16)  # Frames in which the game may draw its new score.
_MOST_CHANGED_CELLS, _MOST_CHANGED_BYTES = 24, 160
_VALUES_SHOWN = 5  # An animation has a few pictures, but a digit has one for each value.
_MOST_ZEROS = 4
_MAP_PLACES = [(0, cell // 32 * 8, cell % 32 * 8) for cell in range(2048)]
_LARGEST_GAIN = 20_000  # In one rise. A greater one comes from a byte that is no part of it.
_LEAST_LEAPS = 0.3  # The share of its rises in which a drawn score gains more than 1.
_LEAST_PLAY = 0.15  # The share of the samples.
_FEWEST_DRAWN_VALUES, _RISES_A_RESTART = 6, 3
_MOST_MALFORMED = 0.1  # The share of the samples in which some byte of a score is no digit.
_LEAST_SMALL_SCORE = 10


_Step = tuple[Tracker, int]  # From that sample to the next.


class _Rise(NamedTuple):
    """A stretch of play in which a candidate rose."""

    snapshot: bytes
    inputs: bytes
    before: Bytes


class _Shown(NamedTuple):
    ram: Bytes
    video: Bytes
    sprites: list[Sprite]
    tiles: dict[tuple[int, int, int], int]  # By layer, and by y and x in pixels.


class _Found(NamedTuple):
    number: Digits
    highest: int
    rises: int


def find_score(lab: Lab, trackers: Sequence[Tracker], deadline: int) -> Fact | None:
    """It stops trying candidates when `lab.frames` reaches the deadline."""
    every = [(tracker, at) for tracker in trackers for at in range(len(tracker.samples) - 1)]
    # Points may be given just as control is taken away, as at the end of a room.
    steps = [(each, at) for each, at in every if _has_play(each.samples[max(at - 2, 0) : at + 1])]
    # A game whose play she cannot tell from its menus may still show a score.
    steps = steps if len(steps) >= _LEAST_PLAY * len(every) else every
    if not steps:
        return None
    return _kept_score(lab, steps, deadline) or _drawn_score(steps)


def _has_play(samples: Sequence[Sample]) -> bool:
    return any(each.response == Response.PLAYER for each in samples)


def _drawn_score(steps: Sequence[_Step]) -> Fact | None:
    playing = [(each, at) for each, at in steps if _has_play(each.samples[at : at + 1])] or steps
    tiles = np.array([each.tiles[at] for each, at in playing])
    is_one_run = np.array([one[0] is other[0] for one, other in pairwise(playing)], np.bool_)
    found = []
    for number in drawn_numbers(tiles):
        values = number.values(tiles)
        old, new = values[:-1][is_one_run], values[1:][is_one_run]
        (rose,) = (new > old).nonzero()
        # Scenery can pass for digits, but it changes back as often. A clock only ever adds one.
        is_one_way = len(rose) >= _RISES_A_RESTART * np.sum(new < old)
        is_one_way &= bool(len(rose)) and np.mean((new - old)[rose] > 1) >= _LEAST_LEAPS
        # The high score is drawn too, but it rises less often.
        if is_one_way and len(set(new.tolist())) >= _FEWEST_DRAWN_VALUES and _behaves(old, new, 1):
            found.append(
                (len(number.cells) > 2, len(rose), len(number.cells), number.expression(tiles))
            )
    return Fact(max(found)[-1], 0.7, "experiment") if found else None


def _kept_score(lab: Lab, steps: Sequence[_Step], deadline: int) -> Fact | None:
    before, after = (np.array([each.ram[at + on] for each, at in steps]) for on in (0, 1))
    found: list[_Found] = []
    for column, rose in _candidates(before, after):
        if lab.frames >= deadline:
            break
        if any(column in each.number.columns for each in found):
            continue
        for step in np.unique(
            rose[len(rose) * np.arange(1, _RISES_TRIED + 1) // (_RISES_TRIED + 1)]
        ):
            tracker, at = steps[step]
            frame = frame_of(at)
            inputs = tracker.inputs[frame : frame + SAMPLE_FRAMES]
            rise = _Rise(tracker.visit(frame).snapshot(), inputs, before[step])
            if number := _Experiment(lab, rise, column, after).number():
                number = _with_lower_digits(number, before, after)
                if _behaves(number.values(before), number.values(after), number.scale):
                    found.append(_Found(number, int(number.values(after).max()), len(rose)))
                break
    # Coins and ammunition are drawn too, but the score is the largest number, and has most room.
    best = max(found, key=lambda each: (each.number.room, each.highest), default=None)
    # A small count of one byte is more often of keys or of stages.
    if best is None or (len(best.number.columns) == 1 and best.highest < _LEAST_SMALL_SCORE):
        return None
    confidence = 0.95 if best.number.room > 999 else 0.6
    return Fact(best.number.expression(lab.addresses), confidence, "experiment")


def _candidates(before: Bytes, after: Bytes) -> Iterator[tuple[int, np.ndarray]]:
    """Bytes that seldom fall unless they carry, each with the steps in which it rose."""
    signs = np.pad(
        (after > before).astype(np.int8) - (after < before), ((0, 0), (_MOST_BYTES,) * 2)
    )
    columns = np.flatnonzero((signs > 0).any(axis=0))
    own, fewest_falls = signs[:, columns], []
    cleared = after[:, columns - _MOST_BYTES] == after[:, columns - _MOST_BYTES].min(axis=0)
    for side in (1, -1):
        # A digit that falls has carried if the next one changes and, further up, one rises.
        carried, carrying = np.zeros_like(own, np.bool_), own < 0
        for place in range(1, _MOST_BYTES):
            higher = signs[:, columns + side * place]
            carried |= carrying & (higher > 0)
            carrying &= higher < 0
        fewest_falls.append(((own < 0) & ~carried & ~cleared).sum(axis=0))
    rises, falls = (own > 0).sum(axis=0), np.minimum(*fewest_falls)
    # A flag rises as often as it is cleared. Of a number, the lowest digit changes most.
    merits = rises / (1 + ((own < 0) & cleared).sum(axis=0)) * np.log1p(rises)
    order = np.argsort(-merits, kind="stable")
    for at in order[(rises >= _RISES_A_FALL * falls)[order]][:_MOST_CANDIDATES]:
        yield int(columns[at]) - _MOST_BYTES, np.flatnonzero(own[:, at] > 0)


def _with_lower_digits(number: Digits, before: Bytes, after: Bytes) -> Digits:
    """The experiment may have begun from a middle digit, if a lower one seldom rises by itself."""
    while (
        number.base < 256 and number.scale >= number.base and 1 < len(number.columns) < _MOST_BYTES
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


def _behaves(before: Integers, after: Integers, scale: int) -> bool:
    """Whether a number starts low, falls only to start again, and is no clock."""
    gains = (after - before) / scale
    dips = (gains < 0) & (4 * after > before)
    if not (before >= 0).any() or 4 * before[before >= 0].min() > after.max():
        return False
    # A clock counts seconds, or hundredths of them, or frames.
    rate = float(gains[gains >= 0].mean()) * FRAME_RATE / SAMPLE_FRAMES
    is_steady = (
        np.mean(gains > 0) > 0.25 and np.ptp(np.percentile(gains, (20, 80))) <= 1 + rate / 10
    )
    is_clock = is_steady and any(0.8 < rate / ticks < 1.1 for ticks in (1, 30, 60, 100))
    return bool(np.sum(gains > 0) >= _RISES_A_FALL * dips.sum()) and not is_clock


class _Experiment:
    """Plays one rise of a byte again and again, from other values."""

    def __init__(self, lab: Lab, rise: _Rise, column: int, play: Bytes) -> None:
        """`play` has rows of RAM from ordinary play."""
        self._rows, seen = play, play[:, column]
        self._lab, self._rise, self._column = lab, rise, column
        # Some games keep each digit as the number of the tile that draws it.
        self._zero = int(seen.min()) if seen.min() > 9 >= np.ptp(seen) else 0
        self._usual = self._play({})

    def number(self) -> Digits | None:
        """How the score is stored, if this byte is its lowest."""
        shown: list[_Shown] = []
        for value in range(_VALUES_SHOWN):
            outcome = self._play({self._column: self._zero + value})
            if not outcome or any(_same_picture(outcome, other) for other in shown):
                return None
            shown.append(outcome)
        lowest = np.array([each.ram[self._column] for each in shown], np.int64) - self._zero
        if len(set(lowest.tolist())) < len(lowest):
            return None
        # Either one tile counts up with the byte, or the digits are large or proportional, and then
        # nothing but a few tiles may change. This comes first, since the encoding is dear to find.
        is_local = all(_only_redraws(shown[0], each) for each in shown)
        turns = ((lowest + turn) % 10 for turn in range(10))
        is_drawn = is_local or any(_digits_after(each, shown) is not None for each in turns)
        if not (is_drawn and (number := self._encoding())):
            return None
        digits = number.values(np.array([each.ram for each in shown])) % 10
        if (more := _digits_after(digits, shown)) is not None:
            return number._replace(scale=10**more)
        return number if is_local and len(number.columns) > 1 else None

    def _play(self, changes: dict[int, int]) -> _Shown | None:
        lab, rise = self._lab, self._rise
        pokes = {int(lab.addresses[column]): value for column, value in changes.items()}
        if not lab.fork(rise.snapshot, rise.inputs + _REDRAW, pokes):
            return None
        video = lab.machine.memory[addresses.VIDEO_RAM].copy()
        sprites = read_sprites(lab.machine)
        return _Shown(lab.ram(), video, sprites, _tiles_by_place(video, sprites))

    def _encoding(self) -> Digits | None:
        """The widest reading in which the rise adds the same, whatever it is added to."""
        widest = None
        for form in Digits.forms(self._zero):
            for side in (1, -1):
                for width in range(2, _MOST_BYTES + 1):
                    columns = tuple(range(self._column, self._column + side * width, side))
                    number = form._replace(columns=columns)
                    if not self._adds_alike(number, 2 * number.base ** (width - 1) - 1):
                        break
                    widest = number
                if widest:
                    return widest
        singles = (form._replace(columns=(self._column,)) for form in Digits.forms(0)[::-1])
        return next(
            (each for each in singles if all(self._adds_alike(each, v) for v in (2, 9))), None
        )

    def _adds_alike(self, number: Digits, value: int) -> bool:
        if not self._usual or not 0 <= min(number.columns) <= max(number.columns) < len(
            self._usual.ram
        ):
            return False
        if np.mean(number.values(self._rows) < 0) > _MOST_MALFORMED:
            return False
        outcome = self._play(number.bytes_for(value))
        if outcome is None:
            return False
        before, usual, after = number.values(
            np.array([self._rise.before, self._usual.ram, outcome.ram])
        )
        return bool(before >= 0 and 0 < after - value == usual - before <= _LARGEST_GAIN)


def _same_picture(one: _Shown, other: _Shown) -> bool:
    return sorted(one.sprites) == sorted(other.sprites) and np.array_equal(one.video, other.video)


def _only_redraws(one: _Shown, other: _Shown) -> bool:
    """Whether the game went the same way, but for a few tiles."""
    patterns = TILE_MAPS.start - addresses.VIDEO_RAM.start
    cells = np.count_nonzero(one.video[patterns:] != other.video[patterns:])
    places = [sorted(sprite[:2] for sprite in each.sprites) for each in (one, other)]
    is_local = cells <= _MOST_CHANGED_CELLS and np.sum(one.ram != other.ram) <= _MOST_CHANGED_BYTES
    return bool(is_local) and places[0] == places[1]


def _digits_after(digits: Integers, shown: list[_Shown]) -> int | None:
    """How many digits are drawn after the number, or None if no tile shows its last digit."""
    grids = [each.tiles for each in shown]
    places = (at for at, tile in grids[0].items() if grids[1].get(at, tile) != tile)
    for layer, y, x in sorted(at for at in places if all(at in grid for grid in grids)):
        tiles = np.array([grid[layer, y, x] for grid in grids])
        for stride in (1, 2, 4):
            zeros = set((tiles - stride * digits).tolist())
            if len(zeros) == 1 and len(set(digits)) == len(digits):
                numerals = range(min(zeros), min(zeros) + 10 * stride, stride)
                after = (grids[0].get((layer, y, x + 8 * n)) in numerals for n in count(1))
                return min(next(n for n, is_digit in enumerate(after) if not is_digit), _MOST_ZEROS)
    return None


def _tiles_by_place(video: Bytes, sprites: list[Sprite]) -> dict[tuple[int, int, int], int]:
    """The tile at each place, in pixels, of the tile maps (layer 0) and the sprites (layer 1)."""
    maps = video[TILE_MAPS.start - addresses.VIDEO_RAM.start :].tolist()
    tiles = dict(zip(_MAP_PLACES, maps, strict=True))
    return tiles | {(1, each.screen_y, each.screen_x): each.tile for each in sprites}
