"""Finds a direct way into play. The explorer's own wanders through menus, and changes options."""

from contextlib import suppress
from itertools import cycle, islice

from piglet.brains.mashing import FRAMES
from piglet.game import Facts, Reading, Senses, frame_of, is_in_control
from piglet.game.scenery import is_cut
from piglet.game.screen import read_view
from piglet.gameboy import Crash, Machine
from piglet.gameboy.buttons import START, A

_TAPS = ((START,), (START, A))
_TAP_FRAMES, _MOST_TAPS = 48, 64
_LASTING_SAMPLES = 8


def lasting_play(reading: Reading) -> list[int]:
    """The frames from which play goes on unbroken for a while, or failing that, all of play.

    A start just before a death teaches nothing, and a menu seldom passes for play for long.
    """
    lasting = [
        at
        for visit in reading.visits
        for at, later in zip(visit.play, visit.play[_LASTING_SAMPLES:], strict=False)
        if later == at + _LASTING_SAMPLES
    ]
    return [frame_of(at) for at in lasting or reading.play]


def shortened(machine: Machine, opening: bytes, facts: Facts) -> bytes:
    """Plain taps that give control in the same scene sooner, or else the opening as it is.

    The machine stands at power-on, and is left so.
    """
    blank, senses, ways = machine.snapshot(), Senses(facts), [opening]
    machine.run(opening)
    wanted = read_view(machine)
    for taps in _TAPS:
        machine.restore(blank)
        inputs = b""
        with suppress(Crash):
            for tap in islice(cycle(taps), min(len(opening) // _TAP_FRAMES, _MOST_TAPS)):
                inputs += (bytes([tap]) * FRAMES).ljust(_TAP_FRAMES, b"\0")
                machine.run(inputs[-_TAP_FRAMES:])
                if not is_cut(wanted, read_view(machine)) and is_in_control(machine, senses):
                    ways.append(inputs)
                    break
    machine.restore(blank)
    return min(ways, key=len)
