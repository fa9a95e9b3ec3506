"""Replays a run, and takes three samples a second of what the known facts say about it."""

from itertools import compress, pairwise, starmap
from typing import NamedTuple

import numpy as np

from piglet.game.control import Probe, Response, probe
from piglet.game.facts import Facts
from piglet.game.lab import Lab
from piglet.game.numbers import Integers
from piglet.game.scenery import is_cut
from piglet.game.screen import View, read_view
from piglet.game.senses import Point, Senses
from piglet.game.text import script_of
from piglet.gameboy import Crash, Machine
from piglet.gameboy.buttons import SELECT, START
from piglet.gameboy.machine import Bytes
from piglet.replay.keyframes import Keyframes, shared_frames

SAMPLE_FRAMES = 20
SNAPSHOT_FRAMES = 6 * SAMPLE_FRAMES

_POLL_FRAMES = 4  # The position is read more often than the rest, to tell a warp from a dash.
_WARP = 20  # Pixels between two polls. A fall may be as fast, but it does not begin or end at once.
_GLIDE = 7  # A smaller move is no jump from one square or one choice to the next.
_ANIMATION_CUTS = 3  # So many cuts in a row mean an animated background, and not a new screen.
_THOROUGH_EVERY = 4  # Samples between probes that take nothing for granted.


class Sample(NamedTuple):
    """The game after some frames. What is unknown is None."""

    response: Response
    figure: int  # Which of `Facts.positions` is the player's here.
    place: Point | None
    landing: Point | None  # Where the position last leapt to, if it did since the last sample.
    glided: bool  # The position moved smoothly.
    opened_menu: bool  # Play stopped here because Start or Select was pressed.
    view: View
    scene: int | None
    score: int | None
    lives: int | None
    health: int | None
    locked: int | None
    dying: bool  # The code that runs at a death ran.
    says_lost: bool  # Words such as "game over" were read.
    text: tuple[int, ...]  # The blocks of ROM with text in them that were read.


def frame_of(sample: int) -> int:
    """The frames that had been played when a sample was taken."""
    return (sample + 1) * SAMPLE_FRAMES


class Tracker:
    """Follows runs that begin where the machine stands when the tracker is made.

    Of each run it reads only the part that differs from the last, with the same result as if it had
    read it all. Several trackers may share a lab, since each restores its own snapshots.
    """

    def __init__(self, lab: Lab, facts: Facts, *, studied: bool = False) -> None:
        """If it is `studied`, it also keeps the RAM and the new code of each sample."""
        self.lab, self.senses = lab, Senses(facts)
        self.inputs = b""  # The run, up to any crash.
        self.crash: Crash | None = None
        self.samples: list[Sample] = []
        self.ram: list[Bytes] = []
        self.code: list[list[int]] = []  # The blocks that ran, and had not in the sample before.
        self.is_from_power_on = not lab.machine.pointers()[0]
        self.script = script_of(lab.machine.rom.data)
        self._is_studied = studied
        self._last_code: set[int] = set()
        self._trace = lab.machine.trace(coverage=True)
        self._latest = lab.machine.snapshot()  # At the last sample.
        self.keyframes = Keyframes(self._latest, SNAPSHOT_FRAMES)

    @property
    def frames(self) -> int:
        """The frames up to the last sample."""
        return len(self.samples) * SAMPLE_FRAMES

    def follow(self, inputs: bytes) -> None:
        shared = shared_frames(inputs, self.inputs)
        if shared < self.frames:
            self._go_back(self.keyframes.before(shared))
        self.inputs, self.crash = inputs, None
        for frame in range(self.frames, len(inputs) - SAMPLE_FRAMES + 1, SAMPLE_FRAMES):
            try:
                self._take_sample(inputs[frame : frame + SAMPLE_FRAMES])
            except Crash as crash:
                self.inputs, self.crash = inputs[: frame + crash.frames], crash
                return

    def visit(self, frame: int) -> Machine:
        """The machine after so many frames of the run."""
        self.keyframes.visit(self.lab.machine, self.inputs, frame)
        return self.lab.machine

    def _go_back(self, frame: int) -> None:
        self.keyframes.cut(frame)
        kept = frame // SAMPLE_FRAMES
        del self.samples[kept:], self.ram[kept:], self.code[kept:]
        self._latest = self.visit(frame).snapshot()

    def _take_sample(self, inputs: bytes) -> None:
        machine, senses = self.lab.machine, self.senses
        last = self.samples[-1] if self.samples else None
        before = self._latest
        machine.restore(before)
        self._take_marks()  # Others may have played on this machine, and their marks are not ours.
        polls = self._play(inputs)
        self._latest = machine.snapshot()
        view, (code, data) = read_view(machine), self._take_marks()
        text = self.script.text_among(data)
        traced = senses.facts.death_code in code, self.script.says_lost(text), text
        if last and view.is_same(last.view):
            view = last.view  # Most views repeat, and a long run would fill memory with copies.
        readers = senses.scene, senses.score, senses.lives, senses.health, senses.locked
        scene, score, lives, health, locked = (read(machine) for read in readers)
        if self._is_studied:
            self.ram.append(self.lab.ram())
            before_last, self._last_code = self._last_code, set(code.tolist())
            self.code.append(list(self._last_code - before_last))
        response, figure = self._probe(last, view, inputs)
        places = [poll[figure] for poll in polls if poll]
        moves = list(map(_move, places, places[1:]))
        warps = [_is_warp(moves, at) for at in range(len(moves))]
        landing = next(reversed(list(compress(places[1:], warps))), None)
        glided = sum(0 < move <= _GLIDE or 2 * _GLIDE >= move > 0 < move % 8 for move in moves) > 1
        has_stopped = last is not None and last.response == Response.PLAYER != response
        opened_menu = has_stopped and self._goes_on_without_menu(before, inputs)
        place = places[-1] if places else None
        movement = place, landing, glided, opened_menu
        self.samples.append(
            Sample(response, figure, *movement, view, scene, score, lives, health, locked, *traced)
        )
        self.keyframes.add(self.frames, self._latest)

    def _play(self, inputs: bytes) -> list[list[Point]]:
        """Gives the places of each figure at each poll, from before the first frame."""
        machine = self.lab.machine
        polls = [self.senses.places(machine)]
        for at in range(0, len(inputs), _POLL_FRAMES):
            try:
                machine.run(inputs[at : at + _POLL_FRAMES])
            except Crash as crash:
                crash.frames += at
                raise
            polls.append(self.senses.places(machine))
        return polls

    def _take_marks(self) -> tuple[Integers, Integers]:
        """The blocks of code in ROM that have run, and the blocks of data that were read."""
        if self._trace is None:
            return np.zeros(0, np.int64), np.zeros(0, np.int64)
        marks, first = np.asarray(self._trace.take_marks(), np.int64), self._trace.first_data_mark
        return marks[marks < len(self.lab.machine.rom.data)], marks[marks >= first] - first

    def _goes_on_without_menu(self, snapshot: bytes, inputs: bytes) -> bool:
        plain = bytes(buttons & ~(START | SELECT) for buttons in inputs)
        if plain == inputs or not self.lab.fork(snapshot, plain):
            return False
        found = probe(self.lab, self.senses, self.lab.machine.snapshot(), patient=True)
        return found.response == Response.PLAYER

    def _probe(self, last: Sample | None, view: View, inputs: bytes) -> Probe:
        was_playing = last is not None and last.response == Response.PLAYER
        is_due = len(self.samples) % _THOROUGH_EVERY == 0
        trusting = (
            was_playing and not is_due and not any(each & (START | SELECT) for each in inputs)
        )
        patient = was_playing or is_due
        found = probe(self.lab, self.senses, self._latest, patient=patient, trusting=trusting)
        # A probe looks some frames ahead, to where a new screen may have come up.
        if (
            found.response == Response.PLAYER
            and not was_playing
            and is_cut(view, read_view(self.lab.machine))
            and not self._is_animated(view)
        ):
            found = Probe(Response.NOTHING)
        if last and found.response != Response.PLAYER:
            return found._replace(figure=last.figure)
        return found

    def _is_animated(self, view: View) -> bool:
        """A background that is redrawn all the time looks like a new screen at every sample."""
        views = [*(each.view for each in self.samples[-_ANIMATION_CUTS:]), view]
        return len(views) > _ANIMATION_CUTS and all(starmap(is_cut, pairwise(views)))


def _is_warp(moves: list[int], at: int) -> bool:
    beside = max(moves[max(at - 1, 0) : at] + moves[at + 1 : at + 2])
    return moves[at] >= max(_WARP, min(3 * beside, 3 * _WARP))


def _move(before: Point, after: Point) -> int:
    """In pixels. A coordinate of one byte goes from 255 to 0 in a single step."""
    steps = (abs(new - old) for old, new in zip(before, after, strict=True))
    is_byte = all(0 <= each < 256 for each in (*before, *after))
    return max(256 - step if is_byte and step > 256 - _WARP else step for step in steps)
