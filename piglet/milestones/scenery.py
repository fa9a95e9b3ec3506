"""The background that is on the screen, in a form that scrolling and sprites leave alone."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.gameboy.machine import HEIGHT, WIDTH, Machine

TILE_MAPS = slice(0x9800, 0xA000)

_WINDOW = slice(0xFF4A, 0xFF4C)
_SCREEN_CONTROL, _SCREEN_ON, _SECOND_MAP = 0xFF40, 0x80, 0x08
_CUT = 0.6  # Less than this share of what scrolling would have kept makes a cut.
_MAP_SIDE, _TILE = 32, 8
_ROWS, _COLUMNS = np.arange(HEIGHT // _TILE), np.arange(WIDTH // _TILE)


class Scenery(NamedTuple):
    """A feature is a block of two tiles by two at a place in the map. Plain blocks are left out."""

    features: NDArray[np.int64]
    weights: NDArray[np.float64]  # They add up to 1. A block that repeats, as a floor, says less.
    scroll: tuple[int, int]
    window: tuple[int, ...]  # The registers that place it. Menus and speech are drawn there.

    def share_in(self, other: "Scenery") -> float:
        return float(self.weights[np.isin(self.features, other.features, True)].sum())

    def scrolled_from(self, other: "Scenery") -> tuple[int, int]:
        """Pixels down and across, by the shorter way round the map."""
        down, across = (a - b for a, b in zip(self.scroll, other.scroll, strict=True))
        return (down + 128) % 256 - 128, (across + 128) % 256 - 128

    def is_cut_from(self, other: "Scenery") -> bool:
        if not len(self.features) and not len(other.features):
            return False
        down, across = self.scrolled_from(other)
        overlap = (1 - abs(down) / HEIGHT) * (1 - abs(across) / WIDTH)
        return max(self.share_in(other), other.share_in(self)) < _CUT * overlap


def read_scroll(machine: Machine) -> tuple[int, int]:
    """Down and across. It is read low on the screen, since a status bar or a sky has its own."""
    across, down = machine.scroll(HEIGHT * 2 // 3)
    return down, across


def read_scenery(machine: Machine) -> Scenery:
    memory, (down, across) = machine.memory, read_scroll(machine)
    control = memory[_SCREEN_CONTROL]
    tile_map = memory[TILE_MAPS].reshape(2, _MAP_SIDE, _MAP_SIDE)[1 if control & _SECOND_MAP else 0]
    rows = (_ROWS[:, None] + down // _TILE) % _MAP_SIDE
    columns = (_COLUMNS + across // _TILE) % _MAP_SIDE
    tiles = tile_map[rows, columns].astype(np.int64)
    pairs = tiles[:, :-1] << 8 | tiles[:, 1:]
    blocks = pairs[:-1] << 16 | pairs[1:]
    shown = (blocks != tiles[:-1, :-1] * 0x01010101) & bool(control & _SCREEN_ON)
    places = (rows * _MAP_SIDE + columns)[:-1, :-1]
    _, kinds, counts = np.unique(blocks[shown], return_inverse=True, return_counts=True)
    weights = counts[kinds] ** -0.5
    features = (places << 32 | blocks)[shown]
    # Some games swap their two maps at every door, which opens no menu.
    window = int(control) & ~_SECOND_MAP, *memory[_WINDOW].tolist()
    return Scenery(features, weights / (weights.sum() or 1), (down, across), window)
