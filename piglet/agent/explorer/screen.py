"""Where the player is, read from the sprites and the background, so that no variable is guessed.

It is compiled, and `screen.pxd` gives it C types.
"""

from typing import Any

import numpy as np

from piglet.gameboy import buttons as pad

SPRITES, LCDC, FIRST_MAP, SECOND_MAP = 0xFE00, 0xFF40, 0x9800, 0x9C00
LOW_LINE = 96  # Below any band of sky that scrolls at its own pace.
LEFT, RIGHT, UP, DOWN = pad.LEFT, pad.RIGHT, pad.UP, pad.DOWN


class Screen:
    """Takes for the player the sprite that most often moves the way that the pad points."""

    def __init__(self) -> None:
        self.tracks = np.zeros((40, 3), np.int64)  # Each sprite's last x and y, and its credit.
        self.scroll_x = self.scroll_y = 0
        self.has_scrolled = False  # Since the last search for the player.
        self._x = self._y = 0  # About the middle of the player, on the screen.

    def attach(self, machine: Any) -> None:
        """Call it again if `tracks` is replaced."""
        self._look, self._scroll = machine.look, machine.scroll
        self._memory, self._tracks = machine.view(), self.tracks.data

    def restored(self) -> None:
        for slot in range(40):
            self._tracks[slot, 0] = -1
        self.find_player(0)

    def find_player(self, buttons: int) -> bool:
        """Credits each sprite that moved with the pad. True if a much credited one is in sight."""
        self._look()
        scroll_x, scroll_y = self._scroll(LOW_LINE)
        self.has_scrolled = scroll_x != self.scroll_x or scroll_y != self.scroll_y
        self.scroll_x, self.scroll_y = scroll_x, scroll_y
        pad_x = (buttons & RIGHT != 0) - (buttons & LEFT != 0)
        pad_y = (buttons & DOWN != 0) - (buttons & UP != 0)
        tracks, best, record = self._tracks, 0, 0
        for slot in range(40):
            y, x = self._memory[SPRITES + 4 * slot], self._memory[SPRITES + 4 * slot + 1]
            credit = tracks[slot, 2]
            record = max(record, credit)
            if not (0 < x < 168 and 0 < y < 160):
                tracks[slot, 0] = -1
                continue
            if 4 * credit > 5 * best:  # The first of a figure's several sprites stands for it.
                self._x, self._y, best = x, y - 8, credit
            x, y = (x + scroll_x) & 255, (y + scroll_y) & 255
            across = ((x - tracks[slot, 0] + 128) & 255) - 128
            down = ((y - tracks[slot, 1] + 128) & 255) - 128
            if tracks[slot, 0] >= 0 and abs(across) + abs(down) < 48:
                along = pad_x * ((across > 0) - (across < 0)) + pad_y * ((down > 0) - (down < 0))
                # Going against the pad costs more, so that aimless sprites lose credit.
                tracks[slot, 2] = max(credit + (along if along > 0 else 2 * along), 0)
            tracks[slot, 0], tracks[slot, 1] = x, y
        return 10 * best >= record > 8

    def has_sprite(self, x: int, y: int) -> bool:
        """Whether one stands about where a figure would that had this place on the map."""
        for slot in range(40):
            top, left = self._memory[SPRITES + 4 * slot], self._memory[SPRITES + 4 * slot + 1]
            across = (left - 12 + self.scroll_x - x + 128 & 255) - 128
            down = (top - 8 + self.scroll_y - y + 128 & 255) - 128
            if 0 < top < 160 and abs(across) < 10 and abs(down) < 10:
                return True
        return False

    def cell(self) -> int:
        """A hash of the player's square of 16 pixels, with the tiles around it."""
        return self._hash_square(2, 4)

    def region(self) -> int:
        """A hash of her square of 64 pixels."""
        return self._hash_square(8, 0)

    def _hash_square(self, size: int, margin: int) -> int:
        """Wraps of the map are not counted, or a death would make old ground look new."""
        scroll_x, scroll_y = self._scroll(min(max(self._y, 0), 143))
        return self._hash_patch(self._x + scroll_x >> 3, self._y + scroll_y >> 3, size, margin)

    def _hash_patch(self, column: int, row: int, size: int, margin: int) -> int:
        """Of the square of the background's grid that holds this tile, with a margin. It wraps."""
        tiles = SECOND_MAP if self._memory[LCDC] & 8 else FIRST_MAP
        column, row = column - column % size - margin, row - row % size - margin
        found = 32 * (row & 31) + (column & 31)
        for down in range(row, row + size + 2 * margin):
            for across in range(column, column + size + 2 * margin):
                tile = self._memory[tiles + 32 * (down & 31) + (across & 31)]
                found = (found * 16777619 ^ tile) & 0x7FFFFFFF
        return found
