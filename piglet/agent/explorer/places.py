"""Where the player is, read from the sprites and the background, so that no variable is guessed."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer.screen import Screen
from piglet.gameboy import Machine
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, UP
from piglet.gameboy.machine import HEIGHT
from piglet.learner import Learner, stored

_SPRITES = 40
_LOW_LINE = HEIGHT * 2 // 3  # Below any band of sky that scrolls at its own pace.
_CELL_TILES, _CELL_MARGIN, _REGION_TILES = 2, 4, 8
_PADS = [
    (bool(buttons & RIGHT) - bool(buttons & LEFT), bool(buttons & DOWN) - bool(buttons & UP))
    for buttons in range(256)
]


class PlaceObserver(Learner):
    """Takes for the player the sprite that most often moves the way that the pad points."""

    learned = stored(tracks="_tracks", scroll="_scroll")

    def __init__(self) -> None:
        self._tracks = np.zeros((_SPRITES, 3), np.int64)
        self._scroll = [0, 0]

    def attach(self, machine: Machine) -> None:
        self._machine, self._screen = machine, Screen(machine.memory.data, self._tracks.data)

    def restored(self) -> None:
        self._tracks[:, 0] = -1
        self.observe(NONE)

    def observe(self, buttons: int) -> tuple[int, int, bool] | None:
        """The player's cell and region, and whether the view has scrolled. None if out of sight.

        Each is a hash of a square of the tile map, of 16 and of 64 pixels, with its tiles, which
        tell rooms apart. The map's wraps are not counted: the count drifts at a death, and old
        ground then looks new.
        """
        machine, screen = self._machine, self._screen
        machine.look()
        before, self._scroll = self._scroll, [*machine.scroll(_LOW_LINE)]
        (scroll_x, scroll_y), (pad_x, pad_y) = self._scroll, _PADS[buttons]
        if not screen.find_player(scroll_x, scroll_y, pad_x, pad_y):
            return None
        scroll_x, scroll_y = machine.scroll(screen.line)
        column, row = screen.x + scroll_x >> 3, screen.y + scroll_y >> 3
        return (
            screen.hash_patch(column, row, _CELL_TILES, _CELL_MARGIN),
            screen.hash_patch(column, row, _REGION_TILES, 0),
            before != self._scroll,
        )

    def layout(self) -> int:
        """A hash of the whole background and of where every sprite stands, after `observe`."""
        return self._screen.hash_layout(*self._scroll)

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        viewed = self._tracks
        super().recall(arrays)
        viewed[:], self._tracks = self._tracks, viewed
