"""Editions that are made up, and a show of them that does not wait for real time."""

from contextlib import contextmanager

import numpy as np
import pytest
from cartridges import as_rom, cartridge
from screens import hurried_stage

from piglet.gameboy import power_on
from piglet.milestones import Milestone, Story
from piglet.stream.ahead.edition import Edition
from piglet.stream.ahead.records import RecordBook
from piglet.stream.ahead.showing import Ahead

RUN = bytes(range(1, 201)) * 30
PLAY = Milestone(1020, "play", None, "play began")


def area(number, frame=0):
    return Milestone(frame, "area", number, f"area {number}")


def picture_of(milestone):
    """No game draws it, and no two milestones share it."""
    return np.full((144, 160, 3), (1, *divmod(milestone.frame, 256)), np.uint8)


def edition(*milestones, run=RUN, setbacks=(), **more):
    milestones = (PLAY, *milestones)
    play, furthest = (range(1000, len(run)),), milestones[-1].frame
    story = Story(milestones, len(run), play, None, furthest, setbacks)
    return Edition(run, story, {each: picture_of(each) for each in milestones}, **more)


class Show:
    def __init__(self, machine, records, crowd, choices):
        self.stage, self.scenes = hurried_stage(crowd=crowd)
        self.routes = []
        self.ahead = Ahead(self.stage, machine, records, self.routes.append, **choices)

    def until(self, report, condition):
        """Gives the scenes that this added."""
        first = len(self.scenes)
        while not condition():
            assert len(self.scenes) < first + 20_000, "it never happened"
            self.ahead.step(report, "Next")
        return self.scenes[first:]

    def to_depth(self, report, depth):
        run = (report.edition or report.recap).run[:depth]
        return self.until(report, lambda: self.ahead.route.shown[:depth] == run)

    def for_frames(self, report, frames):
        last = len(self.scenes) + frames
        return self.until(report, lambda: len(self.scenes) >= last)


@contextmanager
def showing(records=None, crowd=None, rom=None, **choices):
    """At the end, the viewers' machine must be where the inputs that they were shown lead."""
    rom = rom or as_rom(cartridge())
    with power_on(rom) as machine, power_on(rom) as straight:
        show = Show(machine, records or RecordBook(pytest.fail), crowd, choices)
        yield show
        show.ahead.close()
        straight.run(show.ahead.route.shown)
        assert machine.checksum() == straight.checksum()


def in_turn(scenes, name):
    """The values that a part of the scenes took, each once, without the empty one."""
    return [*dict.fromkeys(filter(None, (getattr(scene, name) for scene in scenes)))]
