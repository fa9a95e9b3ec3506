"""Buttons for experiments that need the game to be played, or its menus to be passed."""

from random import Random

from piglet.game.lab import hold
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, START, UP, A, B

_PADS = (UP, DOWN, LEFT, RIGHT, LEFT, RIGHT, UP | RIGHT, UP | LEFT, DOWN | RIGHT, DOWN | LEFT, NONE)

TAP_A = hold(A, 6) + bytes(14)
TAP_START = hold(START, 6) + bytes(14)
CONFIRM = 2 * TAP_A + TAP_START + bytes(20) + 2 * TAP_A  # Passes most titles and dialogue.


def wander(rng: Random, frames: int) -> bytes:
    """Random play that holds each direction for long enough to get somewhere, and never pauses."""
    inputs = b""
    while len(inputs) < frames:
        pad = rng.choice(_PADS)
        for _ in range(rng.randint(1, 5)):
            buttons = pad | A * (rng.random() < 0.35) | B * (rng.random() < 0.2)
            inputs += hold(buttons, rng.randint(4, 20))
    return inputs[:frames]
