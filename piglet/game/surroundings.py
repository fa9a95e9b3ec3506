"""The player's place and speed, and the sprites and tiles around her, at each step of a play."""

from typing import NamedTuple

import numpy as np

from piglet.game.body import Body
from piglet.game.facts import Facts
from piglet.game.screen import MAP_SIDE, TILE, background_map, read_scroll, sprite_height
from piglet.game.senses import reader_of
from piglet.gameboy import Machine, addresses
from piglet.gameboy.machine import HEIGHT, WIDTH
from piglet.learner import Learner, stored

Offset = tuple[int, int]  # Pixels to the right of the player's middle, and below it.

_CENTRES = np.arange(MAP_SIDE) * TILE + TILE // 2


class Player(NamedTuple):
    """What is known of her at one step. All of it is in pixels."""

    x: int = 0
    y: int = 0
    speed_x: int = 0  # Since the last step.
    speed_y: int = 0
    screen_x: int = 0  # Of her middle.
    screen_y: int = 0
    scroll_x: int = 0
    scroll_y: int = 0
    reach_x: int = 0  # A sprite whose middle is as near as this is her own.
    reach_y: int = 0


UNSEEN = Player()


class Eyes(Learner):
    """Follows the player from step to step. With no body she is never seen."""

    learned = stored(last="_last")

    def __init__(self, facts: Facts, body: Body | None) -> None:
        self._x, self._y, self._body = reader_of(facts.player_x), reader_of(facts.player_y), body
        self._last: list[int] = []

    def look(self, machine: Machine) -> Player:
        if self._body is None:
            return UNSEEN
        x, y = self._x(machine) or 0, self._y(machine) or 0
        (old_x, old_y), self._last = self._last or (x, y), [x, y]
        across, down = self._body.x, self._body.y
        scroll_x, scroll_y = read_scroll(machine)
        return Player(
            *(x, y, _shortest(x - old_x), _shortest(y - old_y)),
            (x + across.offset - scroll_x * across.scrolls) & 255,
            (y + down.offset - scroll_y * down.scrolls) & 255,
            *(scroll_x, scroll_y, across.reach, down.reach),
        )

    def forget(self) -> None:
        """A jump back in time is not a move."""
        self._last = []


def other_sprites(memory: memoryview, player: Player) -> list[tuple[int, int, int]]:
    """The offset and the tile number of each sprite on the screen that is not hers."""
    table = memory[addresses.SPRITES].tobytes()
    # The table gives each sprite's top left corner, plus 8 pixels across and 16 down.
    own_x = player.screen_x + TILE // 2
    own_y = player.screen_y + 2 * TILE - sprite_height(memory) // 2
    reach_x, reach_y = player.reach_x, player.reach_y
    return [
        (x - own_x, y - own_y, tile)
        for y, x, tile in zip(table[::4], table[1::4], table[2::4], strict=True)
        if 0 < y < HEIGHT + 2 * TILE
        and 0 < x < WIDTH + TILE
        and (abs(x - own_x) > reach_x or abs(y - own_y) > reach_y)
    ]


def tile_at(memory: memoryview, player: Player, right: int, down: int) -> int:
    """The number of the background's tile at an offset from her."""
    column = (player.screen_x + player.scroll_x + right & 255) // TILE
    row = (player.screen_y + player.scroll_y + down & 255) // TILE
    return memory[background_map(memory) + MAP_SIDE * row + column]


def nearest_tile(memory: memoryview, player: Player, low: int, high: int) -> Offset | None:
    """The nearest tile on the screen whose number lies in this range."""
    first = background_map(memory)
    tiles = np.frombuffer(memory[first : first + MAP_SIDE**2], np.uint8).reshape(MAP_SIDE, -1)
    rows, columns = ((tiles >= low) & (tiles <= high)).nonzero()
    x, y = (_CENTRES[columns] - player.scroll_x) & 255, (_CENTRES[rows] - player.scroll_y) & 255
    is_shown = (x < WIDTH) & (y < HEIGHT)
    right, down = x[is_shown] - player.screen_x, y[is_shown] - player.screen_y
    if not len(right):
        return None
    nearest = (abs(right) + abs(down)).argmin()
    return right.item(nearest), down.item(nearest)


def _shortest(step: int) -> int:
    """A coordinate of one byte goes from 255 to 0 in a single step."""
    return (step + 128 & 255) - 128
