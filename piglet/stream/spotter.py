"""Finds the new scenes in a live play or a replay, in a process of its own."""

import time
import zlib
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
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
from piglet.processes import SPAWN, Worker
from piglet.settings import Settings
from piglet.stream.gauges import Discoveries
from piglet.stream.pace import give_way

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
        self._process: Worker | None = None
        self._messenger = ThreadPoolExecutor(1)  # A pipe blocks while the other end is busy.
        self._answer: Future[Any] | None = None
        self._frames = 0
        self._due = 0.0

    def watch(self, origin: bytes, inputs: Callable[[], bytes]) -> None:
        """Call it for each frame shown. `inputs` gives the run on screen, from this snapshot."""
        self._frames += 1
        if self._frames % _FRAMES_BETWEEN_LOOKS:
            return
        if self._process is None:
            self._launch()
        elif self._answer is None:
            if time.monotonic() >= self._due:
                self._answer = self._messenger.submit(self._read, _Run(origin, inputs()))
        # If the process has died, the show goes on without new scenes until the next turn.
        elif self._answer.done() and not self._answer.exception():
            answer, self._answer = self._answer.result(), None
            if isinstance(answer, Facts):
                self.facts = answer
            else:
                for picture, frame in answer:
                    self._discoveries.add(picture, clock(frame / FRAME_RATE))

    def close(self) -> None:
        if self._process:
            self._process.kill()  # It writes nothing, so it has nothing to finish.
            self._process.join()
            self._messenger.shutdown()
            self._pipe.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _launch(self) -> None:
        self._pipe, theirs = SPAWN.Pipe()
        with theirs:
            process = Worker(target=_serve, args=(theirs,), daemon=True)
            process.start()
        self._process = process
        self._answer = self._messenger.submit(self._ask, self._subject)

    def _ask(self, question: Subject | _Run) -> object:
        self._pipe.send(question)
        return self._pipe.recv()

    def _read(self, run: _Run) -> object:
        began = time.monotonic()
        answer = self._ask(run)
        self._due = began + (time.monotonic() - began) / _READING_SHARE
        return answer


def _serve(pipe: Connection) -> None:
    give_way()
    with suppress(EOFError, ConnectionError):
        subject: Subject = pipe.recv()
        facts, scenes = _facts_of(subject), SceneLog()
        pipe.send(facts)
        run: _Run = pipe.recv()
        while True:
            origin = run.origin
            with power_on(subject.rom, Start(subject.model)) as machine:
                machine.restore(origin)
                start = Start(subject.model, state=machine.state_file())
            with Chronicle(subject.rom, start, facts) as chronicle:
                while run.origin == origin:  # Each session has its own.
                    pipe.send(scenes.new_on(chronicle, run.inputs))
                    run = pipe.recv()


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
