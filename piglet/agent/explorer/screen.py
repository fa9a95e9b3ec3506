"""The inner loops over sprites and tiles. `screen.pxd` gives them C types."""

from typing import Any

SPRITES, LCDC, FIRST_MAP, SECOND_MAP = 0xFE00, 0xFF40, 0x9800, 0x9C00


class Screen:
    """Reads a view of the 64 KB. A track is a sprite's last x and y on the map, and its credit."""

    def __init__(self, memory: Any, tracks: Any) -> None:
        self._memory, self._tracks = memory, tracks
        self.x = self.y = self.line = 0  # About the middle of the player, and its nearest line.

    def find_player(self, scroll_x: int, scroll_y: int, pad_x: int, pad_y: int) -> bool:
        """Credits each sprite that moved with the pad. True if a much credited one is in sight."""
        tracks, best, record = self._tracks, 0, 0
        for slot in range(40):
            y, x = self._memory[SPRITES + 4 * slot], self._memory[SPRITES + 4 * slot + 1]
            credit = tracks[slot, 2]
            record = max(record, credit)
            if not (0 < x < 168 and 0 < y < 160):
                tracks[slot, 0] = -1
                continue
            if 4 * credit > 5 * best:  # The first of a figure's several sprites stands for it.
                self.x, self.y, self.line, best = x, y - 8, min(max(y - 8, 0), 143), credit
            x, y = (x + scroll_x) & 255, (y + scroll_y) & 255
            across = ((x - tracks[slot, 0] + 128) & 255) - 128
            down = ((y - tracks[slot, 1] + 128) & 255) - 128
            if tracks[slot, 0] >= 0 and abs(across) + abs(down) < 48:
                along = pad_x * ((across > 0) - (across < 0)) + pad_y * ((down > 0) - (down < 0))
                # Going against the pad costs more, so that aimless sprites lose credit.
                tracks[slot, 2] = max(credit + (along if along > 0 else 2 * along), 0)
            tracks[slot, 0], tracks[slot, 1] = x, y
        return 10 * best >= record > 8

    def hash_patch(self, column: int, row: int, size: int, margin: int) -> int:
        """Of the square of the background's grid that holds this tile, with a margin. It wraps."""
        tiles = SECOND_MAP if self._memory[LCDC] & 8 else FIRST_MAP
        column, row = column - column % size - margin, row - row % size - margin
        found = 32 * (row & 31) + (column & 31)
        for down in range(row, row + size + 2 * margin):
            for across in range(column, column + size + 2 * margin):
                tile = self._memory[tiles + 32 * (down & 31) + (across & 31)]
                found = (found * 16777619 ^ tile) & 0x7FFFFFFF
        return found

    def hash_layout(self, scroll_x: int, scroll_y: int) -> int:
        """Of the background, and of the tiles on which sprites stand, in any order."""
        found = self.hash_patch(0, 0, 32, 0)
        for slot in range(40):
            y, x = self._memory[SPRITES + 4 * slot], self._memory[SPRITES + 4 * slot + 1]
            if 0 < x < 168 and 0 < y < 160:
                tile = 32 * (y + scroll_y + 4 >> 3 & 31) + (x + scroll_x + 4 >> 3 & 31) + 1
                found += (tile * tile * 40503 & 0xFFFFFF) * 16777619 >> 9
        return found
