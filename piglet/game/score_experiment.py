"""Tests whether one byte is the lowest of a score, by setting it just before it rises.

What the screen then shows says whether it is drawn, and where the addition carries to says how its
digits are stored, even those that no run has yet reached.
"""

from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from piglet.game.lab import Lab
from piglet.game.numbers import Digits, Integers
from piglet.game.screen import MAP_SIDE, TILE, TILE_MAPS, Sprite, read_sprites
from piglet.gameboy import addresses
from piglet.gameboy.machine import Bytes

MOST_BYTES = 7

_REDRAW = bytes(16)  # Frames in which the game may draw its new score.
_MOST_CHANGED_CELLS, _MOST_CHANGED_BYTES = 24, 160
_VALUES_SHOWN = 5  # An animation has a few pictures, but a digit has one for each value.
_LEAST_SINGLE = 10
_MOST_ZEROS = 4
_MAP_PLACES = [(0, cell // MAP_SIDE * TILE, cell % MAP_SIDE * TILE) for cell in range(2048)]
_LARGEST_GAIN = 20_000  # In one rise. A greater one comes from a byte that is no part of it.
_MOST_MALFORMED = 0.1  # The share of the samples in which some byte of a score is no digit.
_SPACINGS = (1, -1, 2, -2)  # From one digit to the next. A digit may be kept in a word.


class Rise(NamedTuple):
    """A stretch of play in which the byte rose."""

    snapshot: bytes
    inputs: bytes
    before: Bytes


class Drawn(NamedTuple):
    number: Digits
    has_numerals: bool  # Whether one tile was seen to count up with its last digit.


class _Shown(NamedTuple):
    ram: Bytes
    video: Bytes
    sprites: list[Sprite]
    tiles: dict[tuple[int, int, int], int]  # By layer, and by y and x in pixels.


class ScoreExperiment:
    """Plays one rise of a byte again and again, from other values."""

    def __init__(self, lab: Lab, rise: Rise, column: int, play: Bytes) -> None:
        """`play` has rows of RAM from ordinary play."""
        self._lab, self._rise, self._column, self._rows = lab, rise, column, play
        # Some games keep each digit as the number of the tile that draws it.
        seen = play[:, column]
        self._zero = int(seen.min()) if seen.min() > 9 >= np.ptp(seen) else 0

    def result(self) -> Drawn | None:
        shown = self._pictures([self._zero + value for value in range(_VALUES_SHOWN)])
        lowest = np.array([each.ram[self._column] for each in shown], np.int64) - self._zero
        if len(set(lowest.tolist())) < _VALUES_SHOWN:
            return None
        # Either one tile counts up with the byte, or the digits are large or proportional, and then
        # nothing but a few tiles may change. This comes first, since the encoding is dear to find.
        turns = (lowest & 15, *((lowest + turn) % 10 for turn in range(10)))  # BCD, or binary.
        if not (
            _only_redraw(shown) or any(_digits_after(each, shown) is not None for each in turns)
        ):
            return None
        if (number := self._encoding() or self._single_byte()) is None:
            return None
        digits = number.values(np.array([each.ram for each in shown])) % 10
        if (more := _digits_after(digits, shown)) is not None:
            return Drawn(number._replace(scale=10**more), True)
        return Drawn(number, False) if len(number.columns) > 1 and _only_redraw(shown) else None

    @cached_property
    def _usual(self) -> _Shown | None:
        return self._play({})

    def _pictures(self, values: list[int]) -> list[_Shown]:
        """What the rise leads to from each value. It is empty unless all of them look different."""
        shown: list[_Shown] = []
        for value in values:
            outcome = self._play({self._column: value})
            if not outcome or any(_same_picture(outcome, other) for other in shown):
                return []
            shown.append(outcome)
        return shown

    def _play(self, changes: dict[int, int]) -> _Shown | None:
        lab, rise = self._lab, self._rise
        pokes = {int(lab.addresses[column]): value for column, value in changes.items()}
        if not lab.fork(rise.snapshot, rise.inputs + _REDRAW, pokes):
            return None
        video, sprites = lab.machine.memory[addresses.VIDEO_RAM].copy(), read_sprites(lab.machine)
        return _Shown(lab.ram(), video, sprites, _tiles_by_place(video, sprites))

    def _encoding(self) -> Digits | None:
        """The widest reading in which the rise adds the same, even where every digit carries."""
        for form in Digits.forms(self._zero):
            for spacing in _SPACINGS if form.base == 10 else _SPACINGS[:2]:
                widest = None
                for width in range(2, MOST_BYTES + 1):
                    columns = range(self._column, self._column + spacing * width, spacing)
                    number = form._replace(columns=tuple(columns))
                    if not self._adds_alike(number, 2 * number.base ** (width - 1) - 1):
                        break
                    widest = number
                if widest:
                    return widest
        return None

    def _single_byte(self) -> Digits | None:
        """A count of keys or of stages is drawn too, but it seldom reaches two digits."""
        forms = (form._replace(columns=(self._column,)) for form in Digits.forms(0)[::-1])
        number = next((f for f in forms if all(self._adds_alike(f, v) for v in (2, 9, 29))), None)
        return number if number and number.values(self._rows).max() >= _LEAST_SINGLE else None

    def _adds_alike(self, number: Digits, value: int) -> bool:
        fits = 0 <= min(number.columns) <= max(number.columns) < len(self._rise.before)
        if not (fits and self._usual) or np.mean(number.values(self._rows) < 0) > _MOST_MALFORMED:
            return False
        if (outcome := self._play(number.bytes_for(value))) is None:
            return False
        before, usual, after = number.values(
            np.array([self._rise.before, self._usual.ram, outcome.ram])
        )
        return bool(before >= 0 and 0 < after - value == usual - before <= _LARGEST_GAIN)


def _same_picture(one: _Shown, other: _Shown) -> bool:
    return sorted(one.sprites) == sorted(other.sprites) and np.array_equal(one.video, other.video)


def _only_redraw(shown: list[_Shown]) -> bool:
    """Whether the game went the same way each time, but for a few tiles."""
    maps, first = TILE_MAPS.start - addresses.VIDEO_RAM.start, shown[0]
    places = [sorted(sprite[:2] for sprite in each.sprites) for each in shown]
    return places.count(places[0]) == len(places) and all(
        np.sum(each.video[maps:] != first.video[maps:]) <= _MOST_CHANGED_CELLS
        and np.sum(each.ram != first.ram) <= _MOST_CHANGED_BYTES
        for each in shown
    )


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
                after = (grids[0].get((layer, y, x + TILE * n)) in numerals for n in count(1))
                return min(next(n for n, is_digit in enumerate(after) if not is_digit), _MOST_ZEROS)
    return None


def _tiles_by_place(video: Bytes, sprites: list[Sprite]) -> dict[tuple[int, int, int], int]:
    """The tile at each place, in pixels, of the tile maps (layer 0) and the sprites (layer 1)."""
    maps = video[TILE_MAPS.start - addresses.VIDEO_RAM.start :].tolist()
    tiles = dict(zip(_MAP_PLACES, maps, strict=True))
    return tiles | {(1, each.screen_y, each.screen_x): each.tile for each in sprites}
