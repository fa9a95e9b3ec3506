"""Finds ROM data that only the title screen reads. A run that reads it again has started over."""

from random import Random

import numpy as np

from piglet.game.control import is_in_control
from piglet.game.facts import Facts
from piglet.game.lab import Lab
from piglet.game.numbers import Integers
from piglet.game.pad import CONFIRM, wander
from piglet.game.senses import Senses

_IDLE_FRAMES = 720  # Long enough for most logos, and too short for most attract modes.
_LOAD_FRAMES = 8
_FEWEST_MARKS = 64
_ROUNDS, _WALK_FRAMES = 4, 60


def find_title_data(lab: Lab) -> Integers:
    """The coverage marks of the last picture that the game loads if it is left alone.

    The machine must stand at power-on. What is read again as play begins, such as a font, is left
    out. There are none if play begins by itself.
    """
    machine, none, loads = lab.machine, np.zeros(0, np.int64), []
    if (trace := machine.trace(coverage=True)) is None:
        return none
    for _ in range(_IDLE_FRAMES // _LOAD_FRAMES):
        if not lab.run(bytes(_LOAD_FRAMES), traced=True):
            return none
        marks = np.array(trace.take_marks(), np.int64)
        loads.append(marks[marks >= trace.first_data_mark])
    rng = Random(0)
    opening = b"".join(CONFIRM + wander(rng, _WALK_FRAMES) for _ in range(_ROUNDS))
    if is_in_control(machine, Senses(Facts())) or not lab.run(opening, traced=True):
        return none
    # Data that is read in several stretches belongs to an animation or a tune, and not to a load.
    marks, times = np.unique(np.concatenate(loads), return_counts=True)
    own = np.setdiff1d(marks[times <= 2], trace.take_marks())
    found = (load[np.isin(load, own)] for load in reversed(loads) if len(load) >= _FEWEST_MARKS)
    return next((load for load in found if len(load) >= _FEWEST_MARKS), none)
