"""The walker's map: where each way out of each tile leads, and what it costs to try that way."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer.stages import paths
from piglet.agent.explorer.table import Flags, Ints, SmallInts, Table, check_rows
from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, UP
from piglet.learner import stored

WAYS = (UP, 0, -1), (DOWN, 0, 1), (LEFT, -1, 0), (RIGHT, 1, 0)  # Opposite ways differ in bit 0.
NO_EDGE = -1

# An edge's cost is how many steps further she would walk to try another one.
_FLOOR = 1500  # A floor or a door, which she passes anyway.
_WALL = 400  # For each time that a wall did nothing.
_LIVE, _LIVE_GROWTH = (
    10,
    15,
)  # Something that answered or stood in the way, and for each time since.
_TRIED = 1000  # Added while the game is in a state in which she has tried that edge.
_TRIED_SLOTS = 1 << 20


class TileMap(Table):
    """Each tile has four rows, one for each edge out of it. A tile goes by its first row."""

    columns: ClassVar = {
        "key": np.int64,
        **dict.fromkeys(("to", "cost", "tries"), np.int32),
        "is_live": np.bool_,
    }
    learned = stored(tried="_tried")

    key: Ints
    to: SmallInts  # A tile, or `NO_EDGE`. A wall leads to its own tile.
    cost: SmallInts
    tries: SmallInts  # Since it last showed something new.
    is_live: Flags  # Whether it may do something else in another state of the game.

    def __init__(self) -> None:
        super().__init__(paths.Edges())
        self._tiles: dict[int, int] = {}
        self._tried = np.zeros(_TRIED_SLOTS // 8, np.uint8)  # By a hash of an edge and a state.
        self.views.tried = self._tried.data

    def tile(self, scene: int, x: int, y: int) -> int:
        """Adds it if it is new, and takes for granted that it joins the tiles beside it."""
        key = scene << 32 | (x + 4 >> 3 & 0x1FFF) << 16 | y + 4 >> 3 & 0x1FFF
        if (tile := self._tiles.get(key)) is not None:
            return tile
        tile = self._tiles[key] = self.extend(len(WAYS))
        self.key[tile : self.count], self.to[tile : self.count] = key, NO_EDGE
        for way, (_, across, down) in enumerate(WAYS):
            if (other := self._tiles.get(key + (across << 16) + down)) is not None:
                self.to[tile + way], self.cost[tile + way] = other, _FLOOR
                if self.to[back := other + (way ^ 1)] == NO_EDGE:
                    self.to[back], self.cost[back] = tile, _FLOOR
        return tile

    def path(self, tile: int, state: int, turn: int) -> list[int]:
        """The way to the edge that is most worth trying, as `find_path` gives it."""
        return paths.find_path(self.views, tile, state, _TRIED, turn)

    def note(self, edge: int, to: int, state: int, is_live: bool, tries: int | None) -> None:
        """Where the edge has just led. It counts so many more tries, or with None starts afresh."""
        self.to[edge], self.is_live[edge] = to, is_live or self.is_live[edge]
        tries = self.tries[edge] = 0 if tries is None else self.tries.item(edge) + tries
        if self.is_live[edge]:
            self.cost[edge] = _LIVE + _LIVE_GROWTH * tries
            paths.flag_tried(self.views, edge, state)
        else:
            self.cost[edge] = _WALL * tries if to == edge & ~3 else _FLOOR * max(tries, 1)

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        self.views.tried = self._tried.data
        check_rows(self.to - NO_EDGE, self.count - NO_EDGE, "an edge")
        if self.count % len(WAYS) or (self.to[self.to >= 0] % len(WAYS)).any():
            raise ValueError("a tile lacks an edge")
        self._tiles = dict(zip(self.key[::4].tolist(), range(0, self.count, 4), strict=True))
