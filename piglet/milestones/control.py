"""Whether the player is in control: the same moment is played with different buttons."""

from enum import IntEnum
from functools import cache
from typing import NamedTuple

from piglet.gameboy import Crash, Machine, addresses
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, START, UP, A
from piglet.milestones.scenery import TILE_MAPS, read_scenery, read_scroll

# In frames. A hold is too short for most menus to repeat, and a tap is long enough to be noticed.
_RELEASE, _TAP, _HOLD, _SETTLE = 2, 5, 14, 4
_FADE = 60


class Control(IntEnum):
    """Each is better evidence of play than the one before."""

    NONE = 0
    ONE_AXIS = 1  # As in most menus.
    ACTION = 2  # A moves a sprite while the scenery scrolls by, as in a runner.
    TWO_AXES = 3  # As on a grid, and in a few menus.
    STEERING = 4  # Holding a direction goes further than tapping it.


class _Outcome(NamedTuple):
    places: tuple[list[tuple[int, int]], tuple[int, int]]  # Of the sprites, and the scroll.
    sprite_tiles: list[int]
    background: bytes


def probe(machine: Machine) -> Control:
    """Leaves the machine as it was."""
    snapshot, scroll = machine.snapshot(), read_scroll(machine)

    @cache
    def after(button: int, held: int = _HOLD, frames: int = _HOLD) -> _Outcome:
        machine.restore(snapshot)
        machine.run(bytes(_RELEASE) + bytes([button] * held).ljust(frames + _SETTLE, b"\0"))
        return _outcome(machine)

    def steers(button: int) -> bool:
        tapped = after(button, _TAP)
        if after(button).places == tapped.places:
            return False
        if tapped != after(NONE):
            return True
        # A menu that is sliding into place misses the tap, but a longer hold takes it no further.
        return after(button, _HOLD, 2 * _HOLD).places != after(button, 2 * _HOLD, 2 * _HOLD).places

    try:
        axes = 0
        for axis in ((LEFT, RIGHT), (UP, DOWN)):
            one, other = map(after, axis)
            axes += one != other
            if one.places != other.places and any(map(steers, axis)):
                return Control.STEERING
        if axes == 2:
            return Control.TWO_AXES
        if after(LEFT).places[1] != scroll:
            idle, pressed = after(NONE), after(A)
            if idle.places != pressed.places and idle.background == pressed.background:
                return Control.ACTION
        return Control.ONE_AXIS if axes else Control.NONE
    except Crash:
        return Control.NONE
    finally:
        machine.restore(snapshot)


def start_leaves(machine: Machine) -> bool | None:
    """Whether Start leads elsewhere for good, as on a title screen. In play it pauses, at most.

    None if the scene was about to end anyway. Leaves the machine as it was.
    """
    snapshot, here = machine.snapshot(), read_scenery(machine)

    def is_away(button: int) -> bool:
        machine.run(bytes(_RELEASE) + bytes([button] * _TAP) + bytes(_FADE))
        return read_scenery(machine).is_cut_from(here)

    try:
        if not (is_away(START) and is_away(START)):
            return False
        machine.restore(snapshot)
        return None if is_away(NONE) or is_away(NONE) else True
    except Crash:
        return None
    finally:
        machine.restore(snapshot)


def _outcome(machine: Machine) -> _Outcome:
    memory = machine.memory
    table = memory[addresses.SPRITES].reshape(-1, 4).tolist()
    # Sorted, since games shuffle their sprites to share out the flicker.
    sprites = sorted((y, x, tile) for y, x, tile, _ in table if 0 < y < 160 and 0 < x < 168)
    places = [(y, x) for y, x, _ in sprites], read_scroll(machine)
    return _Outcome(places, [tile for *_, tile in sprites], memory[TILE_MAPS].tobytes())
