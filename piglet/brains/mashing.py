"""The random brain."""

from random import Random

from piglet.brains.brain import Brain, Press
from piglet.gameboy import Machine
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, SELECT, START, UP, A, B

STRAIGHT = (UP, DOWN, LEFT, RIGHT)
DIAGONAL = (UP | LEFT, UP | RIGHT, DOWN | LEFT, DOWN | RIGHT)

_PADS = (NONE, *STRAIGHT, *STRAIGHT, *DIAGONAL)
_ODDS = ((START, 0.03), (SELECT, 0.01), (B, 0.25), (A, 0.35))
_RELEASE_ODDS = 0.15  # Games wait for every button to be let go, as they wait for Start.
FRAMES = 8


def random_buttons(rng: Random) -> int:
    if rng.random() < _RELEASE_ODDS:
        return NONE
    buttons = _PADS[int(rng.random() * len(_PADS))]
    for button, odds in _ODDS:
        if rng.random() < odds:
            buttons |= button
    return buttons


class MashingBrain(Brain):
    """Plausible random presses of eight frames."""

    def choose(self, machine: Machine) -> Press:
        return Press(random_buttons(self.rng), FRAMES)
