"""Finds the inputs that lead from power-on into play."""

from contextlib import suppress
from itertools import cycle, islice

from piglet.game.control import is_in_control
from piglet.game.facts import Facts
from piglet.game.lab import hold
from piglet.game.reading import Reader, Reading
from piglet.game.scenery import is_cut
from piglet.game.screen import read_view
from piglet.game.senses import Senses
from piglet.game.tracker import frame_of
from piglet.gameboy import Crash, Machine
from piglet.gameboy.buttons import START, A

_TAPS = ((START,), (START, A))
_PRESS_FRAMES, _TAP_FRAMES, _MOST_TAPS = 8, 48, 64
_LASTING_SAMPLES = 8
_SETTLING_SAMPLES = 2  # A probe looks ahead, so it sees control before the scene is shown.


def find_opening(reader: Reader, run: bytes) -> bytes | None:
    """None if the run never gets to play."""
    if not (frames := lasting_play(reader.read(run))):
        return None
    return shortened(reader.tracker.visit(0), run[: frames[0]], reader.tracker.senses.facts)


def lasting_play(reading: Reading) -> list[int]:
    """The frames from which play goes on unbroken for a while, or failing that, all of play.

    A start just before a death teaches nothing, and a menu seldom passes for play for long.
    """
    views = [sample.view for sample in reading.samples]
    lasting = [
        at
        for visit in reading.visits
        for at, later in zip(visit.play, visit.play[_LASTING_SAMPLES:], strict=False)
        if later == at + _LASTING_SAMPLES and not is_cut(views[at], views[at + _SETTLING_SAMPLES])
    ]
    return [frame_of(at) for at in lasting or reading.play]


def shortened(machine: Machine, opening: bytes, facts: Facts) -> bytes:
    """Plain taps that give control in the same scene sooner, or else the opening as it is.

    The explorer's own way can wander through the options, and change them. The machine stands at
    power-on, and is left so.
    """
    blank, senses, ways = machine.snapshot(), Senses(facts), [opening]
    machine.run(opening)
    wanted = read_view(machine)
    for taps in _TAPS:
        machine.restore(blank)
        inputs = b""
        with suppress(Crash):
            for tap in islice(cycle(taps), min(len(opening) // _TAP_FRAMES, _MOST_TAPS)):
                inputs += hold(tap, _PRESS_FRAMES).ljust(_TAP_FRAMES, b"\0")
                machine.run(inputs[-_TAP_FRAMES:])
                if not is_cut(wanted, read_view(machine)) and is_in_control(machine, senses):
                    ways.append(inputs)
                    break
    machine.restore(blank)
    return min(ways, key=len)
