"""The words by which an evolved program senses the player and what is near her."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from random import Random

from piglet.brains.world import World
from piglet.game.screen import TILE
from piglet.game.surroundings import Offset, nearest_tile, tile_at
from piglet.trees import Code, Parameter, Primitive
from piglet.trees.primitives import LARGEST, constants, whole_numbers

Kind = tuple[int, int]  # The lowest and the highest of some tile numbers.

ANY: Kind = (0, 255)
DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
FAR = 160  # The gap when nothing is in the way.

_NEAR = 8  # Pixels.
_LANE = 12  # Pixels to either side of her line.


def _sprite_at(right: Code, down: Code) -> Code:
    def run(world: World) -> int:
        at_x, at_y = right(world), down(world)
        for x, y, _ in world.sprites():
            if -_NEAR <= x - at_x <= _NEAR and -_NEAR <= y - at_y <= _NEAR:
                return 1
        return 0

    return run


def _sprite_gap(direction: str) -> Code:
    across, down = DIRECTIONS[direction]

    def run(world: World) -> int:
        gap = FAR
        for x, y, _ in world.sprites():
            if -_LANE <= (y if across else x) <= _LANE and 0 < x * across + y * down < gap:
                gap = x * across + y * down
        return gap

    return run


def _nearest_sprite(world: World, low: int, high: int) -> Offset | None:
    found = [(abs(x) + abs(y), x, y) for x, y, tile in world.sprites() if low <= tile <= high]
    return min(found)[1:] if found else None


def _nearest_tile(world: World, low: int, high: int) -> Offset | None:
    return nearest_tile(world.memory, world.player, low, high)


def _offset(nearest: Callable[[World, int, int], Offset | None], axis: int, kind: Kind) -> Code:
    return lambda world: (nearest(world, *kind) or (0, 0))[axis]


def _tile_at(right: Code, down: Code) -> Code:
    return lambda world: tile_at(world.memory, world.player, right(world), down(world))


def _tile_gap(direction: str) -> Code:
    across, down = DIRECTIONS[direction]

    def run(world: World) -> int:
        memory, player = world.memory, world.player
        own = tile_at(memory, player, 0, 0)
        for gap in range(TILE, FAR, TILE):
            if tile_at(memory, player, gap * across, gap * down) != own:
                return gap
        return FAR

    return run


def _of_player(field: str) -> Code:
    return attrgetter(f"player.{field}")


def _read_kind(text: str) -> Kind:
    match = re.fullmatch(r"([0-9]{1,3})(?:-([0-9]{1,3}))?", "0-255" if text == "any" else text)
    if not match or not int(match[1]) <= int(match[2] or match[1]) <= ANY[1]:
        raise ValueError("any, a tile number up to 255, or a range such as 8-11")
    return int(match[1]), int(match[2] or match[1])


def _write_kind(kind: Kind) -> str:
    return "any" if kind == ANY else "-".join(map(str, sorted({*kind})))


def _kinds(seen: Sequence[Kind]) -> Parameter:
    def nudge(rng: Random, kind: Kind) -> Kind:
        """Mostly widens it, since the pictures of one animation usually lie side by side."""
        if kind == ANY or rng.random() < 0.4:
            return rng.choice(seen)
        low, high = kind[0] - rng.choice((0, 2, 4)), kind[1] + rng.choice((0, 2, 4))
        return max(low, ANY[0]), min(high, ANY[1])

    return Parameter(lambda rng: rng.choice(seen), _read_kind, _write_kind, nudge)


def _read_direction(text: str) -> str:
    if text not in DIRECTIONS:
        raise ValueError("left, right, up or down")
    return text


def player_senses(
    sprites: Sequence[Kind] = (ANY,), tiles: Sequence[Kind] = (ANY,)
) -> list[Primitive]:
    """New programs look for these kinds of sprite and of tile."""
    direction = Parameter(lambda rng: rng.choice(list(DIRECTIONS)), _read_direction)
    return [
        constants(whole_numbers(-16, 48, (-LARGEST, LARGEST)), 3),
        Primitive("player-x", 0, partial(_of_player, "x"), weight=0.5),
        Primitive("player-y", 0, partial(_of_player, "y"), weight=0.5),
        Primitive("speed-x", 0, partial(_of_player, "speed_x"), weight=0.5),
        Primitive("speed-y", 0, partial(_of_player, "speed_y"), weight=0.5),
        Primitive("sprite-at", 2, _sprite_at, weight=0.5),
        Primitive("sprite-gap", 0, _sprite_gap, direction),
        Primitive("sprite-dx", 0, partial(_offset, _nearest_sprite, 0), _kinds(sprites)),
        Primitive("sprite-dy", 0, partial(_offset, _nearest_sprite, 1), _kinds(sprites)),
        Primitive("tile-at", 2, _tile_at, weight=0.3),
        Primitive("tile-gap", 0, _tile_gap, direction, weight=0.5),
        Primitive("tile-dx", 0, partial(_offset, _nearest_tile, 0), _kinds(tiles), weight=0.3),
        Primitive("tile-dy", 0, partial(_offset, _nearest_tile, 1), _kinds(tiles), weight=0.3),
    ]
