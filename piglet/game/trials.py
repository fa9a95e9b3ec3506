"""Plays one moment with each button in turn, to see what obeys the pad."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.game.lab import Lab, hold, signed_steps
from piglet.game.screen import MAP_SIDE, TILE, TILE_MAPS, Sprite, read_scroll, read_sprites
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, UP, A
from piglet.gameboy.machine import Bytes

X, Y = 0, 1
BUTTONS = (NONE, LEFT, RIGHT, UP, DOWN, A)

# Frames before, during and after the press.
_BEFORE, _HELD, _AFTER = 2, 13, 7
TRIAL_FRAMES = len(BUTTONS) * (_BEFORE + _HELD + _AFTER)
_SPRITE_SOURCE = 0xFF46
_NEW_SCREEN = 120  # Tiles.
_MOST_REDRAWN = 16  # More tiles than this are a scroll or a new screen, and not a figure.


class End(NamedTuple):
    """Where one button led."""

    ram: Bytes
    figures: list[Sprite]  # The sprites, and the tiles that the button changed.
    scroll: tuple[int, int]


class Trial(NamedTuple):
    snapshot: bytes
    ends: dict[int, End]  # By button.
    stack: int  # The stack pointer, at the end of a frame.
    sprite_table: int  # The address from which the sprites were last copied to the screen.

    def pull(self, axis: int) -> NDArray[np.int8]:
        """Which way the pad moved each byte of RAM."""
        return pull({button: end.ram for button, end in self.ends.items()}, axis)


def pull(ends: Mapping[int, Bytes], axis: int) -> NDArray[np.int8]:
    """For each byte: 1 if the pad raised it along the axis, -1 if it lowered it, or else 0."""

    def sign(forward: int, back: int) -> NDArray[np.int8]:
        return np.sign(signed_steps(ends[forward], ends[back]))

    if axis == X:
        return sign(RIGHT, LEFT)
    return np.where(sign(DOWN, UP) != 0, sign(DOWN, UP), sign(NONE, A))  # A jumps.


def try_buttons(lab: Lab, snapshot: bytes) -> Trial | None:
    """None if no button makes a difference on the screen."""
    ends, machine = dict[int, End](), lab.machine
    for button in BUTTONS:
        if not lab.fork(snapshot, bytes(_BEFORE) + hold(button, _HELD) + bytes(_AFTER - 1)):
            return None
        ram = lab.ram()  # Sprites show the RAM of the frame before.
        if not lab.run(bytes(1)):
            return None
        if button == NONE:
            idle_tiles = machine.memory[TILE_MAPS].copy()
        across, down = read_scroll(machine)
        figures = sorted(read_sprites(machine))
        (redrawn,) = (machine.memory[TILE_MAPS] != idle_tiles).nonzero()
        if len(redrawn) > _NEW_SCREEN and button == A:
            ends[A] = ends[NONE]  # It left the screen, as on a title, which shows no coordinate.
            continue
        for cell in redrawn.tolist() if len(redrawn) <= _MOST_REDRAWN else ():
            x, y = cell % MAP_SIDE * TILE, cell // MAP_SIDE % MAP_SIDE * TILE
            figures.append(Sprite((x - across) & 255, (y - down) & 255, x, y, 0))
        ends[button] = End(ram, figures, (across, down))
    differs = any(end[1:] != ends[NONE][1:] for end in ends.values())
    stack, table = machine.pointers()[1], machine.memory.item(_SPRITE_SOURCE) << 8
    return Trial(snapshot, ends, stack, table) if differs else None
