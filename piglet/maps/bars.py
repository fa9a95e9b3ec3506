"""Finds the status bars that a game draws over the top or the bottom of its scenery."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from piglet.game.screen import TILE
from piglet.game.senses import distance
from piglet.gameboy.machine import HEIGHT, WIDTH
from piglet.maps.photos import Photo, Tileset
from piglet.maps.survey import Stay

_DEEPEST = 40  # Lines.
_SHORTEST_MOVE, _LONGEST_MOVE = 2, 72  # Pixels between the cameras of two photos that are compared.
_PAIRS_COMPARED = 16
_FIXED = 0.9  # The share of a line's pixels that stay as they are, in a status bar.
_SAME_BAR = 0.8  # The share of its pixels that another scene must show.
_FEWEST_LINES, _FEWEST_ROOMS = 2, 4


class Bars(NamedTuple):
    """The lines of status at the top and at the bottom of the screen."""

    top: int = 0
    bottom: int = 0


def find_bars(scenes: Sequence[Sequence[Stay]], tileset: Tileset) -> list[Bars]:
    """For each scene. One that never scrolls has the bars of another, if it shows them too."""
    found = [_by_scrolling(stays, tileset) for stays in scenes]
    photos = [[photo for stay in stays for photo in stay.photos] for stays in scenes]
    screens = [tileset.screen(each[len(each) // 2]) for each in photos]
    examples = {bars: at for bars, at in zip(found, screens, strict=True) if bars and any(bars)}

    def by_example(screen: NDArray[np.uint32]) -> Bars:
        for bars, example in examples.items():
            lines = np.r_[: bars.top, HEIGHT - bars.bottom : HEIGHT]
            same, seen = _compared(screen[lines], example[lines]).sum(axis=1)
            if same > _SAME_BAR * seen:
                return bars
        return Bars()

    return [
        bars if bars and any(bars) else by_example(screen)
        for bars, screen in zip(found, screens, strict=True)
    ]


def shared_bars(pictures: Sequence[Image.Image]) -> Bars:
    """The rows at the top and the bottom that are much the same in most of these whole screens.

    That is also true of walls and floors, so it takes other evidence to call them status bars.
    """
    if len(pictures) < _FEWEST_ROOMS:
        return Bars()
    screens = np.array([np.asarray(picture).view(np.uint32) for picture in pictures])
    rows = screens.reshape(len(pictures), HEIGHT // TILE, -1)
    likeness = np.median((rows == np.roll(rows, len(rows) // 2, axis=0)).mean(axis=2), axis=0)
    edges = (each[: _DEEPEST // TILE] < _FIXED for each in (likeness, likeness[::-1]))
    return Bars(*(int(differs.argmax()) * TILE for differs in edges))


def _by_scrolling(stays: Sequence[Stay], tileset: Tileset) -> Bars | None:
    """The lines that stay put while the scenery moves. None if it never did."""
    pairs: list[tuple[Photo, Photo]] = [
        (before, after)
        for stay in stays
        for before, after in pairwise(stay.photos)
        if _SHORTEST_MOVE <= distance(before.camera, after.camera) <= _LONGEST_MOVE
    ]
    if not pairs:
        return None
    stayed, scrolled = np.zeros((2, 2, HEIGHT))
    for before, after in pairs[:: len(pairs) // _PAIRS_COMPARED + 1]:
        old, new = tileset.screen(before), tileset.screen(after)
        left, top = np.subtract(after.camera, before.camera) + _LONGEST_MOVE
        stayed += _compared(new, old)
        scrolled += _compared(new, np.pad(old, _LONGEST_MOVE)[top:, left:][:HEIGHT, :WIDTH])
    stays_put, scrolls = (same / seen.clip(1) for same, seen in (stayed, scrolled))
    # A plain sky also stays as it is, but it fits the scrolling just as well.
    is_fixed = (stays_put >= _FIXED) & (1 - stays_put < (1 - scrolls) / 3) & (scrolled[1] > 0)
    edges = (np.flatnonzero(lines[:_DEEPEST]) for lines in (is_fixed, is_fixed[::-1]))
    return Bars(
        *(int(at[-1] // TILE + 1) * TILE if len(at) >= _FEWEST_LINES else 0 for at in edges)
    )


def _compared(one: NDArray[np.uint32], other: NDArray[np.uint32]) -> NDArray[np.int64]:
    """For each line, the pixels that are the same, and the pixels that both have."""
    both = (one != 0) & (other != 0)
    return np.array([(both & (one == other)).sum(axis=1), both.sum(axis=1)])
