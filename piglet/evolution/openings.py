"""Finds a direct way into play. The explorer's own wanders through menus, and changes options."""

from contextlib import suppress
from itertools import cycle, islice
from random import Random

import numpy as np

from piglet.brains.mashing import FRAMES, random_buttons
from piglet.evolution.scores import Floats
from piglet.evolution.starts import freedom
from piglet.gameboy import Crash, Machine
from piglet.gameboy.buttons import SELECT, START, A

_TAPS = ((START,), (START, A))
_TAP_FRAMES, _MOST_TAPS = 48, 64
_PROBE_STEPS = 16
_ALIKE, _TOLERANCE, _AS_FREE = 0.85, 0.05, 0.7


def shortened(machine: Machine, opening: bytes) -> bytes:
    """Plain taps that reach the same kind of play sooner, or else the opening as it is.

    The machine stands at power-on, and is left so.
    """
    blank, likeness = machine.snapshot(), {}
    with suppress(Crash):
        machine.run(opening)
        wanted, enough = _activity(machine), _AS_FREE * freedom(machine)
        for taps in _TAPS:
            machine.restore(blank)
            inputs = b""
            for tap in islice(cycle(taps), min(len(opening) // _TAP_FRAMES, _MOST_TAPS)):
                inputs += (bytes([tap]) * FRAMES).ljust(_TAP_FRAMES, b"\0")
                machine.run(inputs[-_TAP_FRAMES:])
                alike = _activity(machine) @ wanted
                if alike >= _ALIKE and freedom(machine) >= enough:
                    likeness[inputs] = alike
    machine.restore(blank)
    # A menu in which the hero moves is much like play, but less so than play is.
    least = max(likeness.values(), default=0) - _TOLERANCE
    return min((way for way in likeness if likeness[way] >= least), key=len, default=opening)


def _activity(machine: Machine) -> Floats:
    """How often each byte changes under some random presses, as a vector of length 1 or 0."""
    here, rng, rows = machine.snapshot(), Random(0), [machine.ram()]
    for _ in range(_PROBE_STEPS):
        machine.run(bytes([random_buttons(rng) & ~(START | SELECT)]) * FRAMES)
        rows.append(machine.ram())
    machine.restore(here)
    changes = np.count_nonzero(np.diff(rows, axis=0), axis=0)
    return np.asarray(changes / (np.linalg.norm(changes) or 1))
