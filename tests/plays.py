"""Plays a ROM without a session, and measures the best run by replaying it."""

from piglet import Play, Settings
from piglet.agent import Agent
from piglet.gameboy import power_on
from piglet.goals import parse, symbols_for

_SET_UP_FRAMES = 200  # Before these, RAM may hold anything.


def run(rom, frames, listeners=(), **settings):
    play = Play(power_on(rom), Agent(Settings(**settings)), listeners)
    play.run(frames)
    return play


def furthest(play, measure):
    """The highest value of an expression on the best run."""
    value = parse(measure, symbols_for(play.machine.rom.path))
    with power_on(play.machine.rom) as machine:
        values = [0]
        for buttons in play.timeline.inputs(play.best):
            machine.tick(buttons)
            values.append(value(machine))
    return max(values[_SET_UP_FRAMES:], default=values[-1])
