"""What happened on a run, worked out from its samples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

from piglet.game.control import Response
from piglet.game.events import Door, Event, History, breaks
from piglet.game.facts import Facts
from piglet.game.inquiry import Inquiry
from piglet.game.lab import Lab
from piglet.game.menus import scene_visits
from piglet.game.scenery import Atlas, details, is_plain
from piglet.game.tracker import SAMPLE_FRAMES, Sample, Tracker, frame_of
from piglet.game.visits import Visit
from piglet.gameboy import Machine

Mode = Literal["play", "title", "menu", "pause", "cutscene"]

_ENDINGS_TRIED = 2  # Each takes thousands of frames of experiments.
_OTHER_MODES = 0.7  # How sure a title, a menu, a pause or a cutscene is.


class Stretch(NamedTuple):
    """Frames that were all in one mode."""

    start: int
    end: int
    mode: Mode
    confidence: float


@dataclass(frozen=True)
class Reading:
    """What happened on one run. `modes` has an entry for each of the `samples`."""

    samples: Sequence[Sample]
    modes: list[Mode]
    visits: list[Visit]
    doors: list[Door]
    events: list[Event]
    text: list[tuple[int, str]]  # Each line, with the frame on which it was first shown.

    @property
    def play(self) -> list[int]:
        """The samples at which the player had control."""
        return [at for visit in self.visits for at in visit.play]

    @property
    def first_visits(self) -> list[Visit]:
        """One for each scene, in order."""
        firsts = {each.scene: each for each in reversed(self.visits)}
        return [firsts[scene] for scene in sorted(firsts)]

    @property
    def first_doors(self) -> list[Door]:
        """The first passage from each scene to each other."""
        return sorted({(each.scene, each.to_scene): each for each in reversed(self.doors)}.values())

    def stretches(self) -> Iterator[Stretch]:
        start = 0
        for mode, same in groupby(self.modes):
            stop = start + len(list(same))
            # Play is seen to answer the pad. The other modes are told apart by what came before.
            answers = [each.response == Response.PLAYER for each in self.samples[start:stop]]
            sure = 0.5 + 0.49 * fmean(answers) if mode == "play" else _OTHER_MODES
            yield Stretch(start * SAMPLE_FRAMES, stop * SAMPLE_FRAMES, mode, round(sure, 2))
            start = stop

    @property
    def scenes(self) -> list[int | None]:
        """The scene at each sample of play, and None at the others."""
        scenes: list[int | None] = [None] * len(self.samples)
        for visit in self.visits:
            for at in visit.play:
                scenes[at] = visit.scene
        return scenes


class Reader:
    """Reads runs from power-on, on a machine of its own. It may be given one run after another."""

    def __init__(self, machine: Machine, facts: Facts) -> None:
        self.tracker = Tracker(Lab(machine), facts)
        self._inquiry = Inquiry(self.tracker)

    def read(self, inputs: bytes) -> Reading:
        self.tracker.follow(inputs)
        return self.reading()

    def reading(self) -> Reading:
        """Reads the run that the tracker has already followed."""
        samples = list(self.tracker.samples)
        visits = scene_visits(samples, Atlas())
        walked_titles = set(self._inquiry.titles(visits))
        visits = [visit for visit in visits if visit.scene not in walked_titles]
        # Scenes are numbered afresh, since titles and menus took some of the atlas's numbers.
        numbers: dict[int, int] = {}
        for visit in visits:
            visit.scene = numbers.setdefault(visit.scene, len(numbers))
        titles = _titles(samples, visits)
        shown = self.tracker.script.shown(sample.text for sample in samples)
        text = [(frame_of(at), words) for at, words in shown]
        history = History(samples, visits, titles, self.tracker.senses.facts, len(numbers))
        for gap in history.possible_endings[::-1][:_ENDINGS_TRIED]:
            if ending := self._inquiry.ending(gap, visits, text):
                history.end(gap, *ending)
                break
        modes = _modes(samples, visits, titles)
        return Reading(samples, modes, visits, history.doors, history.events, text)


def _titles(samples: Sequence[Sample], visits: list[Visit]) -> set[int]:
    """The samples before the first play, and later ones out of play that show the same screens."""
    began = visits[0].play[0] if visits else len(samples)
    play = {at for visit in visits for at in visit.play}
    # The first scene is on the screen for a while before it can be played, and so is its name.
    atlas, scene = Atlas(), Atlas()
    if visits:
        scene.add(None, [details(samples[began].view.background)])
    found, verdicts = set(range(began)), dict[int, bool]()
    for at, sample in enumerate(samples):
        if at not in play and id(sample.view) not in verdicts:
            seen = [details(sample.view.shown)]
            is_title = at < began or atlas.match(seen) is not None
            is_title &= not is_plain(sample.view.shown) and scene.match(seen, 0.5) is None
            if is_title and at < began:
                atlas.add(atlas.match(seen), seen)
            verdicts[id(sample.view)] = is_title
        if at not in play and verdicts[id(sample.view)]:
            found.add(at)
    return found


def _modes(samples: Sequence[Sample], visits: list[Visit], titles: set[int]) -> list[Mode]:
    # A single answer is no menu: the probe may have seen the last frames of play, or the first.
    answers = np.convolve(
        [each.response == Response.MENU for each in samples] or [False], np.ones(5)
    )
    modes: list[Mode] = [
        "title" if at in titles else "menu" if answers[at + 2] > 2 else "cutscene"
        for at in range(len(samples))
    ]
    for gap in breaks(visits, len(samples)):
        modes[gap.last] = "play"
        stayed = gap.entered is None or gap.entered is gap.left
        if gap.between and stayed and samples[gap.between[0]].opened_menu:
            for at in gap.between:
                modes[at] = "pause" if modes[at] == "cutscene" else modes[at]
    return modes
