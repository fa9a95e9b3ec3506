"""The language of evolved programs: what they can read of a Game Boy, and how they press."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from random import Random

from piglet.brains.player_senses import player_senses
from piglet.brains.world import REGISTERS, World
from piglet.game.screen import background_map
from piglet.gameboy import addresses
from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, UP, A, B, read_buttons, write_buttons
from piglet.trees import Code, Language, Parameter, Primitive
from piglet.trees.primitives import (
    ARITHMETIC,
    CONTROL,
    LARGEST,
    LOGIC,
    constants,
    held,
    whole_numbers,
)

SPRITE_COUNT = 40
PLAYING_BUTTONS = (UP, DOWN, LEFT, RIGHT, A, B)  # Start and Select mostly pause.

_OAM, _OAM_END = addresses.SPRITES.start, addresses.SPRITES.stop
_SCROLL_Y, _SCROLL_X = 0xFF42, 0xFF43
_SPRITE_LEFT, _SPRITE_TOP = 8, 16  # A sprite's stored position, at the screen's corner.
_OFF_SCREEN = 160
_NEAR = 12


def _byte(address: int) -> Code:
    return lambda world: world.memory[address]


def _change(address: int) -> Code:
    def run(world: World) -> int:
        now = world.memory[address]
        return (now - world.before.get(address, now) + 128 & 255) - 128

    return run


def _indexed(address: int, offset: Code) -> Code:
    def run(world: World) -> int:
        at: int = address + offset(world)
        return world.memory[at] if 0 <= at < addresses.SIZE else 0

    return run


def _sprite_x(slot: int) -> Code:
    return lambda world: world.memory[_OAM + 4 * slot + 1] - _SPRITE_LEFT


def _sprite_y(slot: int) -> Code:
    return lambda world: world.memory[_OAM + 4 * slot] - _SPRITE_TOP


def _next_sprite(x: Code, y: Code) -> Code:
    def run(world: World) -> int:
        after, best = x(world) + _SPRITE_LEFT, _OFF_SCREEN + _SPRITE_LEFT
        y_low = y(world) + _SPRITE_TOP - _NEAR
        y_high = y_low + 2 * _NEAR
        table = world.memory[_OAM:_OAM_END].tobytes()
        for top, left in zip(table[::4], table[1::4], strict=True):
            if y_low <= top <= y_high and after < left < best and 0 < top < _OFF_SCREEN:
                best = left
        return best - _SPRITE_LEFT

    return run


def _sprite_near(x: Code, y: Code) -> Code:
    def run(world: World) -> int:
        x_low, y_low = x(world) + _SPRITE_LEFT - _NEAR, y(world) + _SPRITE_TOP - _NEAR
        x_high, y_high = x_low + 2 * _NEAR, y_low + 2 * _NEAR
        table = world.memory[_OAM:_OAM_END].tobytes()
        for top, left in zip(table[::4], table[1::4], strict=True):
            if y_low <= top <= y_high and x_low <= left <= x_high and 0 < top < _OFF_SCREEN:
                return 1
        return 0

    return run


def _tile(x: Code, y: Code) -> Code:
    def run(world: World) -> int:
        memory = world.memory
        column: int = (x(world) + memory[_SCROLL_X] & 255) >> 3
        row: int = (y(world) + memory[_SCROLL_Y] & 255) >> 3
        return memory[background_map(memory) + 32 * row + column]

    return run


def _clock(period: int) -> Code:
    return lambda world: world.steps % period


def _get(register: int) -> Code:
    return lambda world: world.registers[register]


def _set(register: int, value: Code) -> Code:
    def run(world: World) -> int:
        world.registers[register] = result = held(value(world))
        return result

    return run


def _press(buttons: int) -> Code:
    def run(world: World) -> int:
        both = world.buttons | buttons
        if both & (UP | DOWN) == UP | DOWN or both & (LEFT | RIGHT) == LEFT | RIGHT:
            return 0
        world.buttons = both
        return 1

    return run


def _release(buttons: int) -> Code:
    def run(world: World) -> int:
        world.buttons &= ~buttons
        return 1

    return run


def _read_address(text: str) -> int:
    if not re.fullmatch(r"\$[0-9A-Fa-f]{1,4}", text):
        raise ValueError("an address such as $C0A0")
    return int(text[1:], 16)


def _draw_buttons(rng: Random, useful: Sequence[int]) -> int:
    # A button that seemed idle may matter later in the game.
    first = rng.choice(useful if rng.random() < 0.9 else PLAYING_BUTTONS)
    return first | (rng.choice(useful) & (A | B) if rng.random() < 0.5 else 0)


def memory_senses(
    draw_address: Callable[[Random], int] = lambda rng: rng.randrange(0xC000, 0xE000),
    slots: Sequence[int] = range(SPRITE_COUNT),
) -> list[Primitive]:
    """The arguments steer only what new programs are made of, never what a program means."""
    address = Parameter(draw_address, _read_address, lambda value: f"${value:04X}")
    slot = Parameter(lambda rng: rng.choice(slots), whole_numbers(0, SPRITE_COUNT - 1).read)
    return [
        constants(whole_numbers(0, 160, (-LARGEST, LARGEST)), 3),
        Primitive("byte", 0, _byte, address, weight=3),
        Primitive("change", 0, _change, address),
        Primitive("indexed", 1, _indexed, address, weight=0.3),
        Primitive("sprite-x", 0, _sprite_x, slot, weight=0.5),
        Primitive("sprite-y", 0, _sprite_y, slot, weight=0.5),
        Primitive("next-sprite", 2, _next_sprite, weight=0.3),
        Primitive("sprite-near", 2, _sprite_near, weight=0.3),
        Primitive("tile", 2, _tile, weight=0.3),
    ]


def game_language(senses: Iterable[Primitive], useful: Sequence[int] = PLAYING_BUTTONS) -> Language:
    """New programs mostly press the `useful` buttons."""
    register = Parameter(lambda rng: rng.randrange(REGISTERS), whole_numbers(0, REGISTERS - 1).read)
    buttons = Parameter(lambda rng: _draw_buttons(rng, useful), read_buttons, write_buttons)
    drawn = [
        *ARITHMETIC,
        *LOGIC,
        *CONTROL,
        *senses,
        Primitive("clock", 0, _clock, whole_numbers(2, 20, (1, 1000))),
        Primitive("get", 0, _get, register, weight=0.5),
        Primitive("set", 1, _set, register, weight=0.5),
        Primitive("press", 0, _press, buttons, weight=4),
        Primitive("release", 0, _release, buttons),
    ]
    # A parent from another game or an older checkpoint may use any of the other senses.
    names = {primitive.name for primitive in drawn}
    others = (replace(each, weight=0) for each in _SENSES if each.name not in names)
    return Language([*drawn, *others])


_SENSES = [*memory_senses(), *player_senses()]
LANGUAGE = game_language(_SENSES)
