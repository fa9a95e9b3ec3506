"""Finds the walker's way on her map. It is compiled, and `paths.pxd` gives it C types."""

from typing import Any

import numpy as np


class Edges:
    """Views of the columns of `TileMap`, and of its bits for what has been tried."""


def flag_tried(edges: Any, edge: int, state: int) -> None:
    at = _tried_at(edges, edge, state)
    edges.tried[at >> 3] |= 1 << (at & 7)


def _tried_at(edges: Any, edge: int, state: int) -> int:
    return (edge * 40503 + (state & 0xFFFFFFF) * 2654435761 >> 3) & 8 * len(edges.tried) - 1


def find_path(edges: Any, start: int, state: int, again: int, turn: int) -> list[int]:
    """The edges from a tile to the cheapest one to try, and that one. The first to take is last.

    An edge costs the steps to it and its own cost, and `again` if it was tried in this state.
    `turn` chooses which way wins a tie.
    """
    came_by, queue, steps = [row.data for row in np.full((3, edges.count // 4), -1, np.int32)]
    queue[0], steps[start >> 2], head, tail = start, 0, 0, 1
    best, least = start, 1 << 30
    while head < tail and steps[queue[head] >> 2] < least:
        tile = queue[head]
        head += 1
        for way in range(4):
            edge = tile + (way + turn & 3)
            cost, at = steps[tile >> 2] + edges.cost[edge], _tried_at(edges, edge, state)
            if edges.is_live[edge] and edges.tried[at >> 3] >> (at & 7) & 1:
                cost += again
            if cost < least:
                best, least = edge, cost
            to = edges.to[edge]
            if to >= 0 and steps[to >> 2] < 0:
                came_by[to >> 2], steps[to >> 2], queue[tail] = edge, steps[tile >> 2] + 1, to
                tail += 1
    path = [best]
    while best >> 2 != start >> 2:
        best = came_by[best >> 2]
        path.append(best)
    return path
