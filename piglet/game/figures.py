"""Tests whether a number in RAM moves as some figure on the screen does."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.game.numbers import Binary, Integers
from piglet.game.screen import TILE
from piglet.game.trials import BUTTONS, Trial, pull
from piglet.gameboy.machine import Bytes

Flags = NDArray[np.bool_]

_TOLERANCE = 4  # Pixels by which a sprite may be ahead of its coordinate, or behind it.
_SLACK = np.arange(-_TOLERANCE, _TOLERANCE + 1)
_FIGURE = 12  # Pixels from the sprite that x follows, within which y must find its own.
_FEWEST_VALUES, _MANY_VALUES = 4, 12
_LEAST_SHARE = 0.65
_ON_SCREEN_WORTH = 0.95
_SPRITE_TABLE = 160  # Bytes.
_STACK_FRAMES = 48  # Bytes over the stack pointer, which hold the variables of calls in progress.
_STACK_LITTER = 96  # Bytes under the stack pointer, which hold what the last calls left there.


class Fit(NamedTuple):
    """How well a number follows a figure."""

    share: float  # From 0, no better than chance, to 1.
    on_screen: bool  # Whether it follows the figure's place on the screen, and not in the world.
    offset: int  # From the number to that place.
    breadth: float  # Up to 1. It is less for a number with few values, as a direction has.


class Evidence:
    """The ends of some trials: a row of RAM for each, and the places of the figures then shown."""

    def __init__(self, trials: Sequence[Trial]) -> None:
        ends = [end for trial in trials for end in trial.ends.values()]
        self.ram: Bytes = np.array([end.ram for end in ends])
        self._scroll: Integers = np.array([end.scroll for end in ends])
        self._sprite_tables = {trial.sprite_table for trial in trials}
        self._stack = int(np.median([trial.stack for trial in trials]))
        # For each figure: its row, its x and y on the screen, and its x and y in the world.
        figures = [(row, *each[:4]) for row, end in enumerate(ends) for each in end.figures]
        self._figures: Integers = np.array(figures, np.int64).reshape(-1, 5)

    def is_scratch(self, address: int) -> bool:
        return self._stack - _STACK_LITTER <= address < self._stack

    def is_transient(self, address: int) -> bool:
        """Whether it is on the stack or in a table of sprites, where things change places."""
        is_sprite = any(0 <= address - table < _SPRITE_TABLE for table in self._sprite_tables)
        return is_sprite or self._stack <= address < self._stack + _STACK_FRAMES

    def pulls(self, number: Binary, axis: int) -> Integers:
        """For each trial, whether the pad moved a number along an axis: 1, 0 or -1."""
        return self._pulls(number.values(self.ram), axis)

    def scroll_pulls(self, axis: int) -> Integers:
        return self._pulls(self._scroll[:, axis], axis)

    def _pulls(self, values: Integers, axis: int) -> Integers:
        ends = values.astype(np.uint8).reshape(-1, len(BUTTONS)).T
        return pull(dict(zip(BUTTONS, ends, strict=True)), axis).astype(np.int64)

    def with_scroll(self, number: Binary, axis: int) -> float:
        """The share of the moments at which the number is at its usual distance from the scroll."""
        scroll = self._scroll[:, axis]
        if len(np.unique(scroll // TILE)) < _FEWEST_VALUES:
            return 0.0
        apart = np.bincount((number.values(self.ram) - scroll) & 255, minlength=256)
        reach = max(TILE, _TOLERANCE + int(abs(number.scale)))  # It may be kept to whole tiles.
        return float(
            apart[(apart.argmax() + np.arange(-reach, reach + 1)) & 255].sum() / len(scroll)
        )

    def near(self, number: Binary, axis: int, fit: Fit) -> Flags:
        """Which figures lie about where a coordinate puts the player."""
        away = self._distances(number.values(self.ram), axis, fit.on_screen)
        return np.asarray((away - fit.offset + _FIGURE) & 255 <= 2 * _FIGURE)

    def fit(self, number: Binary, axis: int, among: Flags | None = None) -> Fit | None:
        """Finds the distance from the number at which a figure is usually seen, if there is one."""
        chosen = slice(None) if among is None else among
        values, rows = number.values(self.ram), self._figures[chosen, 0]
        # Each value counts once, or a number that seldom changes would follow any sprite at rest.
        # Other trials may be of a menu, where the player is hidden. They say nothing either way.
        if among is None:
            counted = np.repeat(np.ptp(values.reshape(-1, len(BUTTONS)), axis=1) > 0, len(BUTTONS))
        else:
            counted = np.isin(np.arange(len(values)), rows)
        _, groups, sizes = np.unique((values[counted] & 255) // (2 * _TOLERANCE), False, True, True)
        if len(sizes) < _FEWEST_VALUES - (among is not None):
            return None
        weights, fits = (1 / sizes[groups] / len(sizes)).astype(np.float32), []
        breadth = min(len(sizes) / _MANY_VALUES, 1) ** 0.25
        for on_screen in (False, True) if np.ptp(self._scroll[:, axis]) else (False,):
            seen = np.zeros((len(values), 256), np.float32)
            distances = self._distances(values, axis, on_screen)[chosen]
            seen[rows[:, None], (distances[:, None] + _SLACK) & 255] = 1
            shares = weights @ seen[counted]
            # Even a number that means nothing meets a sprite at one of its values.
            chance = min(float(shares.mean()) * 2 + 1 / len(sizes), 0.9)
            share = (float(shares.max()) - chance) / (1 - chance) * _ON_SCREEN_WORTH**on_screen
            fits.append(Fit(share, on_screen, int(shares.argmax()), breadth))
        return max(fits) if max(fits).share >= _LEAST_SHARE else None

    def _distances(self, values: Integers, axis: int, on_screen: bool) -> Integers:
        places = self._figures[:, (1 if on_screen else 3) + axis]
        return (places - values[self._figures[:, 0]]) & 255
