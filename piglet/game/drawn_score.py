"""Reads the score off the screen, for games that keep no one number that is the score.

Some work it out each frame, as from a distance. The tiles that draw it are then the only record:
a row of cells that hold numerals, and whose number behaves as a score does.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from piglet.game.numbers import Integers
from piglet.game.screen import MAP_SIDE, TILE_CELLS
from piglet.gameboy.machine import Bytes

_MOSTLY = 0.9  # The share of the samples in which a cell must hold a numeral, or its one blank.
_FEWEST_NUMERALS, _FEWEST_DIGITS, _MOST_DIGITS = 3, 2, 8
_MOST_HOLES = 0.02  # The share of the samples.
_MAP_CELLS = 2 * MAP_SIDE * MAP_SIDE  # The cells after these are the sprites'.


class Drawn(NamedTuple):
    """A number that is drawn with one tile for each digit."""

    cells: tuple[int, ...]  # Columns of `TILE_CELLS`, from the highest digit.
    numerals: range  # The tiles for 0 to 9.

    def values(self, tiles: Bytes) -> Integers:
        """A cell with no numeral counts as 0, since leading zeros may be blank."""
        digits = (tiles[:, self.cells].astype(np.int64) - self.numerals.start) // self.numerals.step
        digits *= (digits >= 0) & (digits <= 9)
        return np.asarray(digits @ 10 ** np.arange(len(self.cells))[::-1])

    def expression(self, tiles: Bytes) -> str:
        zero, step, terms = self.numerals.start, self.numerals.step, []
        for power, cell in enumerate(reversed(self.cells)):
            tile = f"[${TILE_CELLS[cell]:04X}]"
            digit = f"({tile} - {zero})" + f" / {step}" * (step > 1)
            if not np.isin(tiles[:, cell], self.numerals).all():
                digit += f" * ({tile} >= {zero} and {tile} <= {self.numerals[-1]})"
            terms.append(digit + f" * {10**power}" * (power > 0))
        return " + ".join(reversed(terms))


def drawn_numbers(tiles: Bytes) -> Iterator[Drawn]:
    """`tiles` has a row of `TILE_CELLS` for each sample of play."""
    ordered = np.sort(tiles, axis=0)
    variety = 1 + np.count_nonzero(ordered[1:] != ordered[:-1], axis=0)
    found: set[Drawn] = set()
    for cell in np.flatnonzero((variety >= _FEWEST_NUMERALS) & (variety <= 16)).tolist():
        counts = np.bincount(tiles[:, cell], minlength=256)
        # Tall sprites take two tiles each.
        for step in (1,) if cell < _MAP_CELLS else (1, 2):
            lowest = np.flatnonzero(counts)[:2].tolist()  # The lowest of all may be the blank.
            for numerals in (range(zero, zero + 10 * step, step) for zero in lowest):
                if (
                    np.count_nonzero(counts[numerals.start : numerals.stop : step])
                    >= _FEWEST_NUMERALS
                ):
                    found.update(_field(tiles, cell, numerals))
    yield from sorted(found, key=lambda each: (each.cells, each.numerals.start, each.numerals.step))


def _field(tiles: Bytes, cell: int, numerals: range) -> Iterator[Drawn]:
    """The row of digits around a cell. Sprites may be in either order."""

    def is_digit(at: int, may_be_blank: bool) -> bool:
        if not 0 <= at < tiles.shape[1] or (at < _MAP_CELLS) != (cell < _MAP_CELLS):
            return False
        is_numeral = np.isin(tiles[:, at], numerals)
        blanks = np.bincount(tiles[~is_numeral, at], minlength=1).max() * may_be_blank
        return bool(is_numeral.any() and is_numeral.sum() + blanks >= _MOSTLY * len(tiles))

    for side in (1,) if cell < _MAP_CELLS else (1, -1):
        first = last = cell
        while abs(last - first) < _MOST_DIGITS and is_digit(last + side, False):
            last += side
        while abs(last - first) < _MOST_DIGITS and is_digit(first - side, True):
            first -= side
        if is_digit(last, False) and _FEWEST_DIGITS <= abs(last - first) + 1 <= _MOST_DIGITS:
            cells = tuple(range(first, last + side, side))
            # A blank only ever comes before the numerals. In scenery they come in any order.
            has_hole = (np.diff(np.isin(tiles[:, cells], numerals).astype(int)) < 0).any(axis=1)
            if has_hole.mean() < _MOST_HOLES:
                yield Drawn(cells, numerals)
