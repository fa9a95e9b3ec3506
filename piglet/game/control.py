"""Whether the player is in control: the same moment is played with opposite buttons."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from piglet.game.lab import Lab, hold
from piglet.game.screen import Fingerprint, fingerprint
from piglet.game.senses import Point, Senses
from piglet.gameboy import Machine
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, UP, A

_RELEASE, _SETTLE = bytes(1), bytes(3)  # Before a press, so that it is a new one, and after it.
# Frames for which a direction is held. A long press sees further ahead than is wanted, but a
# figure on a grid or in mid-jump may not answer a short one.
_SHORT, _LONG = 4, 14
_SPRITE_LAG = 6  # Pixels by which a figure's sprites may trail its coordinates.


class Response(IntEnum):
    """What the pad moves."""

    NOTHING = 0
    MENU = 1  # Something on the screen, but not the player.
    PLAYER = 2


class Probe(NamedTuple):
    response: Response
    figure: int = 0  # Which of `Facts.positions` moved.


class _End(NamedTuple):
    places: list[Point]
    screen: Fingerprint


class _CrashedError(Exception):
    """A fork crashed the game."""


def is_in_control(machine: Machine, senses: Senses) -> bool:
    """Whether the pad moves the player at this moment. It leaves the machine as it was."""
    snapshot = machine.snapshot()
    response = probe(Lab(machine), senses, snapshot, patient=True).response
    machine.restore(snapshot)
    return response == Response.PLAYER


def probe(
    lab: Lab, senses: Senses, snapshot: bytes, *, patient: bool, trusting: bool = False
) -> Probe:
    """Leaves the machine anywhere. A `patient` probe gives slow figures time to answer.

    With no known figure, a `trusting` one takes any answer for play, which is far cheaper.
    """
    lab.machine.restore(snapshot)
    if senses.locked(lab.machine):
        return Probe(Response.NOTHING)

    def after(inputs: bytes) -> _End:
        if not lab.fork(snapshot, _RELEASE + inputs + _SETTLE):
            raise _CrashedError
        return _End(senses.places(lab.machine), fingerprint(lab.machine))

    # A figure that cannot be steered sideways is usually steered by jumping.
    jump = A if senses.facts.player_x is None and senses.facts.player_y else NONE
    response = Response.NOTHING
    try:
        for frames in (_SHORT, _LONG):
            # Two forks serve for four directions: if one is blocked, the next is not.
            one = after(hold(jump or LEFT, frames) + hold(UP | jump, frames))
            other = after(hold(RIGHT, frames) + hold(DOWN, frames))
            if one.screen != other.screen:
                response = Response.MENU
                for figure, places in enumerate(zip(one.places, other.places, strict=True)):
                    if _is_seen_to_move(*places, one.screen, other.screen):
                        return Probe(Response.PLAYER, figure)
                if not one.places:
                    is_play = trusting or _looks_like_play(lambda inputs: after(inputs).screen)
                    return Probe(Response.PLAYER if is_play else Response.MENU)
            elif not patient:
                break
    except _CrashedError:
        pass
    return Probe(response)


def _is_seen_to_move(one: Point, other: Point, first: Fingerprint, second: Fingerprint) -> bool:
    """A title screen may hide the player and still let her walk, so the move must show."""
    across, down = other[0] - one[0], other[1] - one[1]
    if not (across or down):
        return False
    if first.tiles != second.tiles or first.scroll != second.scroll:
        return True
    return any(
        abs(new.x - old.x - across) <= _SPRITE_LAG + abs(across) // 2
        and (not down or abs(new.y - old.y - down) <= _SPRITE_LAG + abs(down) // 2)
        for old in set(first.sprites).difference(second.sprites)
        for new in set(second.sprites).difference(first.sprites)
    )


def _looks_like_play(screen_after: Callable[[bytes], Fingerprint]) -> bool:
    """For a game with no known figure. A menu answers on one axis, alike to a tap and a hold."""
    held = {button: screen_after(hold(button, _LONG)) for button in (LEFT, RIGHT, UP, DOWN)}
    axes = [axis for axis in ((LEFT, RIGHT), (UP, DOWN)) if held[axis[0]] != held[axis[1]]]
    if len(axes) != 1:
        return bool(axes)
    idle = screen_after(bytes(_LONG))
    taps = {button: screen_after(hold(button, _SHORT).ljust(_LONG, b"\0")) for button in axes[0]}
    return any(idle.places != tap.places != held[button].places for button, tap in taps.items())
