"""Where the player is, read from the sprites and the background, so that no variable is guessed."""

from typing import NamedTuple

import numpy as np

from piglet.agent.explorer import kernels
from piglet.gameboy import Machine, addresses
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, UP
from piglet.gameboy.machine import HEIGHT
from piglet.learner import Learner, stored

_LCDC, _SECOND_MAP = 0xFF40, 0x08
_MAPS = slice(0x9800, 0x9C00), slice(0x9C00, 0xA000)
_SPRITES = 40
_CELL_TILES, _CELL_MARGIN, _REGION_TILES = 2, 4, 8


class Place(NamedTuple):
    """Hashes of a position on the tile map with the tiles around it, which tell rooms apart.

    The map's wraps are not counted: the count drifts at a death, and old ground then looks new.
    """

    cell: int  # Of 16 pixels.
    region: int  # Of 64.
    is_scrolling: bool


class PlaceObserver(Learner):
    """Takes for the player the sprite that most often moves the way that the pad points."""

    learned = stored(tracks="_tracks", scroll="_scroll")

    def __init__(self) -> None:
        self._tracks = np.zeros((_SPRITES, 3), np.int64)
        self._scroll = [0, 0]

    def restored(self, machine: Machine) -> None:
        self._tracks[:, 0] = -1
        self.observe(machine, NONE)

    def observe(self, machine: Machine, buttons: int) -> Place | None:
        """None while the player is not in sight."""
        memory = machine.memory.data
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
        tiles, column, row = _background(memory), x + scroll_x >> 3, y + scroll_y >> 3
        return Place(
            kernels.hash_patch(tiles, column, row, _CELL_TILES, _CELL_MARGIN),
            kernels.hash_patch(tiles, column, row, _REGION_TILES, 0),
            scroll != self._scroll,
        )

    def layout(self, machine: Machine) -> int:
        """A hash of the whole background and of where every sprite stands, after `observe`."""
        memory, (scroll_x, scroll_y) = machine.memory.data, self._scroll
        sprites = memory[addresses.SPRITES]
        return kernels.hash_layout(_background(memory), sprites, scroll_x, scroll_y)


def _background(memory: memoryview) -> memoryview:
    return memory[_MAPS[bool(memory[_LCDC] & _SECOND_MAP)]]
