"""Compares backgrounds, in a way that scrolling, sprites and small changes leave alone."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.game.screen import MAP_SIDE, TILE, View
from piglet.gameboy.machine import HEIGHT, WIDTH, Bytes

_TABLE_BITS = 17
_SAME_SCENE = 0.8  # The least share of a view that a scene must have shown before.
_CUT = 0.6  # Less than this share of what scrolling would have kept makes a cut.
_ROWS, _COLUMNS = np.ogrid[: HEIGHT // TILE - 1, : WIDTH // TILE - 1]
_MIX = np.uint32(0x9E3779B1)


class Features(NamedTuple):
    """A screen, as blocks of two tiles by two. Each is hashed together with its place."""

    hashes: NDArray[np.uint32]
    weights: NDArray[
        np.float64
    ]  # They add up to 1. A block that repeats, as a floor does, says less.

    def share_in(self, other: "Features") -> float:
        ordered = np.sort(other.hashes)
        nearest = ordered[np.minimum(ordered.searchsorted(self.hashes), len(ordered) - 1)]
        return float(self.weights @ (nearest == self.hashes))


def features(tiles: NDArray[np.uint32], scroll: tuple[int, int] = (0, 0)) -> Features:
    """With the scroll, places are on the tile map, and so stay the same as the screen moves."""
    pairs = tiles[:, :-1] * _MIX + tiles[:, 1:]
    blocks = (pairs[:-1] * _MIX * _MIX + pairs[1:]).ravel()
    rows, columns = (
        (_ROWS + scroll[1] // TILE) % MAP_SIDE,
        (_COLUMNS + scroll[0] // TILE) % MAP_SIDE,
    )
    places = (rows * MAP_SIDE + columns).ravel().astype(np.uint32)
    ordered = np.sort(blocks)
    weights = (ordered.searchsorted(blocks, "right") - ordered.searchsorted(blocks)) ** -0.5
    hashes = ((blocks ^ (blocks >> 15)) + places * np.uint32(0x85EBCA6B)) * _MIX >> (
        32 - _TABLE_BITS
    )
    return Features(hashes, weights / weights.sum())


def details(tiles: NDArray[np.uint32], scroll: tuple[int, int] = (0, 0)) -> Features:
    """The features without the plain blocks, or any two screens of few words would be alike."""
    hashes, weights = features(tiles, scroll)
    corners = tiles[:-1, 1:], tiles[1:, :-1], tiles[1:, 1:]
    weights = weights * np.any(np.not_equal(corners, tiles[:-1, :-1]), axis=0).ravel()
    return Features(hashes, weights / (weights.sum() or 1))


def is_plain(tiles: NDArray[np.uint32]) -> bool:
    return bool(tiles.min() == tiles.max())


def scrolled(before: View, after: View) -> tuple[int, int]:
    """Pixels across and down, by the shorter way round the tile map."""
    across, down = (
        (b - a + 128) % 256 - 128 for a, b in zip(before.scroll, after.scroll, strict=True)
    )
    return across, down


def kept(before: View, after: View) -> float:
    """How much of the background is still there, as a share of what its scrolling would leave."""
    across, down = scrolled(before, after)
    if before is after or (
        not (across or down) and np.array_equal(before.background, after.background)
    ):
        return 1.0
    overlap = (1 - abs(across) / WIDTH) * (1 - abs(down) / HEIGHT)
    old, new = (features(view.background, view.scroll) for view in (before, after))
    return max(new.share_in(old), old.share_in(new)) / overlap


def is_cut(before: View, after: View) -> bool:
    return kept(before, after) < _CUT


class Atlas:
    """The features of the scenes, or of the screens, that have been seen."""

    def __init__(self) -> None:
        self._tables: list[NDArray[np.bool_]] = []

    def __len__(self) -> int:
        return len(self._tables)

    def match(self, seen: Iterable[Features], least: float = _SAME_SCENE) -> int | None:
        """The entry that has shown most of any one of these, if that is enough."""
        shares = [
            (float(each.weights @ table[each.hashes]), -entry)
            for each in seen
            for entry, table in enumerate(self._tables)
        ]
        share, entry = max(shares, default=(0, 0))
        return -entry if share >= least else None

    def add(self, entry: int | None, seen: Iterable[Features]) -> int:
        """Adds to an entry, or to a new one."""
        if entry is None:
            entry = len(self._tables)
            self._tables.append(np.zeros(1 << _TABLE_BITS, np.bool_))
        for each in seen:
            self._tables[entry][each.hashes] = True
        return entry


def contrast_of(picture: Bytes) -> int:
    """The range of a picture's green, which is small during a fade."""
    return int(np.ptp(picture[..., 1]))
