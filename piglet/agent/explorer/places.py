"""Where the player is, read from the sprites and the background, so that no variable is guessed."""

from typing import NamedTuple

import numpy as np

from piglet.agent.explorer import kernels
from piglet.gameboy import Machine, addresses
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, UP
from piglet.gameboy.machine import HEIGHT
from piglet.learner import Learner, stored

Position = tuple[int, int]  # In pixels. Unlike the tile map, it does not wrap.
NOWHERE: Position = -(1 << 40), 0

_LCDC, _SECOND_MAP = 0xFF40, 0x08
_MAPS, _MAP_BYTES = slice(0x9800, 0xA000), 0x400
_SPRITES = 40
_CELL_TILES, _CELL_MARGIN, _REGION_TILES = 2, 4, 8
_CUT_TILES = 200  # Scrolling redraws fewer in a step.
_LONGEST_STRIDE = 80  # Pixels in a step. Any more, and the player was put there.


class Place(NamedTuple):
    """Hashes of a position with the tiles around it, which tell one room from another."""

    cell: int  # Of 16 pixels.
    region: int  # Of 64.
    is_scrolling: bool


class PlaceObserver(Learner):
    """Takes for the player the sprite that most often moves the way that the pad points."""

    learned = stored(tracks="_tracks", scroll="_scroll", maps="_maps", x="_x", y="_y")

    def __init__(self) -> None:
        self._tracks = np.zeros((_SPRITES, 3), np.int64)
        self._scroll = [0, 0]
        self._maps = np.zeros(2 * _MAP_BYTES, np.uint8)
        self._x, self._y = NOWHERE

    @property
    def position(self) -> Position:
        return self._x, self._y

    def restored(self, machine: Machine, position: Position) -> None:
        self._tracks[:, 0] = -1
        self.observe(machine, NONE)
        self._x, self._y = position

    def observe(self, machine: Machine, buttons: int) -> Place | None:
        """None while the player is not in sight."""
        memory, maps = machine.memory.data, self._maps.data
        if kernels.copy_changes(memory[_MAPS].cast("Q"), maps.cast("Q")) > _CUT_TILES:
            self._x, self._y = NOWHERE
        # Low on the screen, below any band of sky that scrolls at its own pace.
        scroll, self._scroll = self._scroll, [*machine.scroll(HEIGHT * 2 // 3)]
        pad_x = bool(buttons & RIGHT) - bool(buttons & LEFT)
        pad_y = bool(buttons & DOWN) - bool(buttons & UP)
        sprites, (scroll_x, scroll_y) = memory[addresses.SPRITES], self._scroll
        slot = kernels.find_player(sprites, self._tracks.data, scroll_x, scroll_y, pad_x, pad_y)
        if slot < 0:
            return None
        x, y = sprites[4 * slot + 1], sprites[4 * slot] - 8  # About its middle.
        scroll_x, scroll_y = machine.scroll(min(max(y, 0), HEIGHT - 1))
        self._move_to(x + scroll_x & 255, y + scroll_y & 255)
        tiles = maps[_MAP_BYTES * bool(memory[_LCDC] & _SECOND_MAP) :]
        cell = self._hash(tiles, _CELL_TILES, _CELL_MARGIN)
        return Place(cell, self._hash(tiles, _REGION_TILES, 0), scroll != self._scroll)

    def _move_to(self, x: int, y: int) -> None:
        """Counts the wraps of the map, or one stretch of a long corridor would be like the next."""
        across, down = (x - self._x + 128 & 255) - 128, (y - self._y + 128 & 255) - 128
        if self.position != NOWHERE and abs(across) + abs(down) < _LONGEST_STRIDE:
            x, y = self._x + across, self._y + down
        self._x, self._y = x, y

    def _hash(self, tiles: memoryview, size: int, margin: int) -> int:
        column, row = self._x // (8 * size) * size - margin, self._y // (8 * size) * size - margin
        wraps = (self._x >> 8) * 7919 + (self._y >> 8) * 104729
        return kernels.hash_patch(tiles, column, row, size + 2 * margin) + wraps
