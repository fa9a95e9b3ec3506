"""Scores a genome on a cartridge, with no backtracking and a whole press at a time."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from random import Random
from typing import NamedTuple

from piglet.brains.bred import decider
from piglet.brains.mashing import FRAMES, random_buttons
from piglet.brains.policy import Genome
from piglet.evolution.fitness import Fitness, FitnessMeter, GoalMeter
from piglet.evolution.tape import Tape
from piglet.game import Facts
from piglet.game.body import Body
from piglet.game.surroundings import Eyes
from piglet.gameboy import Crash, Rom, Start, power_on
from piglet.replay.prefixes import Prefixes

CRASHED = -1.0  # Below every other score.


@dataclass(frozen=True)
class Course:
    """All that a worker needs. It names no file, so workers need share none."""

    rom: Rom
    beginning: Start
    starts: tuple[bytes, ...]
    objective: str | Fitness  # A string is a goal.
    facts: Facts
    body: Body | None
    frames: int
    patience: int
    hold: int

    @cached_property
    def key(self) -> str:
        rest = [value for name, value in vars(self).items() if name != "rom"]
        return hashlib.sha256(self.rom.data + repr(rest).encode()).hexdigest()


class Episode(NamedTuple):
    genome: Genome | None  # None for the random brain.
    start: int
    whole: bool = False  # Whether to play on when progress has stopped.


class Outcome(NamedTuple):
    score: float  # The most progress, or the furthest that the goal rose and held.
    frames: int
    end_of_progress: int  # The frame of its last record, or of its game over.


class Arena:
    """A machine that plays the episodes of one course."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self._machine = machine = power_on(course.rom, course.beginning)
        self._starts = Prefixes(machine)
        objective = course.objective
        self._meter = (
            GoalMeter(objective, machine)
            if isinstance(objective, str)
            else FitnessMeter(objective, course.facts, machine)
        )
        self._eyes = Eyes(course.facts, course.body)

    def play(self, episode: Episode, tape: Tape | None = None) -> Outcome:
        """The tape gets what the program saw at each decision."""
        course, machine, meter = self.course, self._machine, self._meter
        choose, hold = self._player(episode, tape)
        patience = course.frames if episode.whole else course.patience
        record, record_frame, frame = 0.0, 0, 0
        try:
            self._starts.visit(course.starts[episode.start])
            meter.begin()
            while frame < course.frames and frame - record_frame < patience and not meter.is_over:
                frames = min(hold, course.frames - frame)
                machine.run(bytes([choose()]) * frames)
                frame += frames
                if (score := meter.read(frames)) > record:
                    record, record_frame = score, frame
        except Crash:
            return Outcome(CRASHED, frame, record_frame)
        return Outcome(record + meter.bonus, frame, frame if meter.is_over else record_frame)

    def close(self) -> None:
        self._machine.close()

    def _player(self, episode: Episode, tape: Tape | None) -> tuple[Callable[[], int], int]:
        """What chooses the buttons, and the frames for which they are held."""
        if episode.genome is None:
            return partial(random_buttons, Random(episode.start)), FRAMES
        machine, eyes, decide = self._machine, self._eyes, decider(episode.genome).decide
        eyes.forget()

        def choose() -> int:
            memory, player = machine.memory, eyes.look(machine)
            if tape is not None:
                tape.append(memory, player)
            return decide(memory, player)

        return choose, self.course.hold
