"""Finds the new scenes in a live play or a replay, in a process of its own."""

import time
import zlib
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple, Self

from piglet.errors import PigletError
from piglet.game import SAMPLE_FRAMES, Facts
from piglet.game.scenery import Atlas
from piglet.game.visits import find_visits
from piglet.gameboy import FRAME_RATE, Model, Rom, Start, power_on
from piglet.gameboy.machine import Bytes
from piglet.inspection.study import Study
from piglet.milestones import Chronicle
from piglet.pictures.lettering import clock
from piglet.settings import Settings
from piglet.stream.gauges import Discoveries
from piglet.stream.pace import give_way
from piglet.workers.pool import Pool

_FRAMES_BETWEEN_LOOKS = 30
_READING_SHARE = 0.25  # Of the time, at most. A reading takes longer as the run grows.


class Subject(NamedTuple):
    """The game that is shown, and what is known of it."""

    rom: Rom
    model: Model | None = None
    given: Facts = Facts()
    learned: Facts | None = None  # Without them, the game is inspected first.
    engine_readers: bool = True


class _Run(NamedTuple):
    origin: bytes  # A snapshot of the machine before the first frame.
    inputs: bytes


class Spotter:
    """The show never waits for it, so it names a scene a moment after viewers have seen it.

    Its process begins at the first look. Use it in a `with` block.
    """

    def __init__(self, subject: Subject, discoveries: Discoveries) -> None:
        self.facts = subject.learned  # None until the game has been inspected.
        self._subject, self._discoveries = subject, discoveries
        self._pool: Pool | None = None
        self._answer: Future[Any] | None = None
        self._frames = 0
        self._due = 0.0

    def watch(self, origin: bytes, inputs: Callable[[], bytes]) -> None:
        """Call it for each frame shown. `inputs` gives the run on screen, from this snapshot."""
        self._frames += 1
        if self._frames % _FRAMES_BETWEEN_LOOKS:
            return
        if self._pool is None:
            self._pool = Pool(1, give_way)
            self._answer = self._pool.submit(_begin, self._subject)
        elif self._answer is None:
            if time.monotonic() >= self._due:
                self._answer = self._pool.submit(_look, _Run(origin, inputs()))
        # If the process has died, the show goes on without new scenes until the next turn.
        elif self._answer.done() and not self._answer.exception():
            answer, self._answer = self._answer.result(), None
            if isinstance(answer, Facts):
                self.facts = answer
            else:
                scenes, seconds = answer
                self._due = time.monotonic() + seconds * (1 / _READING_SHARE - 1)
                for picture, frame in scenes:
                    self._discoveries.add(picture, clock(frame / FRAME_RATE))

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Reader:
    """Reads the runs on screen, in the spotter's process."""

    def __init__(self, subject: Subject) -> None:
        self.facts, self._subject, self._scenes = _facts_of(subject), subject, SceneLog()
        self._origin, self._chronicle = b"", Chronicle(subject.rom)

    def new_scenes(self, run: _Run) -> list[tuple[Bytes, int]]:
        rom, model = self._subject.rom, self._subject.model
        if run.origin != self._origin:  # Each session has its own.
            with power_on(rom, Start(model)) as machine:
                machine.restore(run.origin)
                start = Start(model, state=machine.state_file())
            self._chronicle.close()
            self._origin, self._chronicle = run.origin, Chronicle(rom, start, self.facts)
        return self._scenes.new_on(self._chronicle, run.inputs)


_reader: _Reader  # It is set in the spotter's process, by its first task.


def _begin(subject: Subject) -> Facts:
    global _reader
    _reader = _Reader(subject)
    return _reader.facts


def _look(run: _Run) -> tuple[list[tuple[Bytes, int]], float]:
    """Gives the seconds that it took too."""
    began = time.monotonic()
    return _reader.new_scenes(run), time.monotonic() - began


def _facts_of(subject: Subject) -> Facts:
    rom, model, given, learned, engine_readers = subject
    if learned:
        return learned.corrected(given)
    try:
        return Study(rom, Start(model), b"", Settings(engine_readers=engine_readers), given).facts()
    except PigletError:  # The game crashes whatever is pressed, which the show itself reports.
        return given


class SceneLog:
    """The scenes of every run so far. A reading numbers only those of its own run."""

    def __init__(self) -> None:
        self._atlas = Atlas()
        self._scenes: set[int] = set()
        self._judged: set[int] = set()  # A checksum of the inputs that led to each arrival.

    def new_on(self, chronicle: Chronicle, run: bytes) -> list[tuple[Bytes, int]]:
        """A picture of each scene that no earlier run had, with its frame."""
        try:
            chronicle.read(run)
        except PigletError:  # The run ends in a crash, and is about to be undone.
            return []
        found = []
        for milestone in chronicle.story().milestones:
            # One on the last frame lies in what the run leads to, which viewers may never see.
            is_arrival = milestone.kind in ("play", "area") and milestone.frame < len(run)
            if is_arrival and (way := zlib.crc32(run[: milestone.frame])) not in self._judged:
                self._judged.add(way)
                if new := self._identify(chronicle, milestone.frame) - self._scenes:
                    self._scenes |= new
                    found.append((chronicle.thumbnail(milestone), milestone.frame))
        return found

    def _identify(self, chronicle: Chronicle, frame: int) -> set[int]:
        reading, sample = chronicle.reading(), frame // SAMPLE_FRAMES - 1
        play = next(visit.play for visit in reading.visits if sample in visit.play)
        visits = find_visits(reading.samples[play[0] : play[-1] + 1], self._atlas)
        return {visit.scene for visit in visits}
