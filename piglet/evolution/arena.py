"""Scores a genome on a cartridge, with no backtracking and a whole press at a time."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import NamedTuple

from piglet.agent.explorer.progress import ProgressMeasure, ProgressMeter
from piglet.brains.brain import Brain
from piglet.brains.bred import PolicyBrain
from piglet.brains.mashing import MashingBrain
from piglet.brains.policy import Genome, Invariants, Policy
from piglet.errors import PigletError
from piglet.evolution.fitness import GoalMeter, ScoredProgressMeter, ScoreReward
from piglet.evolution.tape import Tape
from piglet.gameboy import Crash, Rom, Start, power_on
from piglet.settings import Settings

CRASHED = -1.0  # Below every other score.

_SETTINGS = Settings()
_SHARED_FRAMES = 512  # Starts share a snapshot at multiples of this.


@dataclass(frozen=True)
class Course:
    """All that a worker needs. It names no file, so workers need share none."""

    rom: Rom
    beginning: Start
    starts: tuple[bytes, ...]
    objective: str | ProgressMeasure  # A goal, or else the explorer's own.
    reward: ScoreReward | None  # It adds to the explorer's measure.
    frames: int
    patience: int
    hold: int
    pulse: tuple[int, ...]

    @cached_property
    def key(self) -> str:
        rest = [value for name, value in vars(self).items() if name != "rom"]
        return hashlib.sha256(self.rom.data + repr(rest).encode()).hexdigest()


class Episode(NamedTuple):
    genome: Genome | None  # None for the random brain.
    start: int
    whole: bool = False  # Whether to play on when progress has stopped.
    invariants: Invariants = ()
    menu: tuple[int, ...] = ()


class Outcome(NamedTuple):
    score: float  # The most progress, or the furthest that the goal rose and held.
    frames: int
    record_frame: int


class Arena:
    """A machine that plays the episodes of one course."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self._machine = machine = power_on(course.rom, course.beginning)
        self._snapshots = {b"": machine.snapshot()}  # By the inputs that lead to them.
        self._meter: ProgressMeter | GoalMeter
        if isinstance(course.objective, str):
            self._meter = GoalMeter(course.objective, machine)
        elif course.objective.marks and not machine.fast_path:
            raise PigletError(
                "a worker has no compiled engine, so it cannot see this run's measure of progress; "
                "reinstall Piglet there with a C compiler"
            )
        elif course.reward:
            self._meter = ScoredProgressMeter(course.objective, course.reward, machine)
        else:
            self._meter = ProgressMeter(course.objective, machine)

    def play(self, episode: Episode, tape: Tape | None = None) -> Outcome:
        """The tape gets memory as the brain saw it at each decision."""
        course, machine, start = self.course, self._machine, self.course.starts[episode.start]
        choose, read = self._brain(episode, tape).choose, self._meter.read
        patience = course.frames if episode.whole else course.patience
        record, record_frame, frame = 0.0, 0, 0
        try:
            self._go_to(start)
            self._meter.begin(len(start))
            while frame < course.frames and frame - record_frame < patience:
                buttons, frames, _ = choose(machine)
                frames = min(frames, course.frames - frame)
                machine.run(bytes([buttons]) * frames)
                frame += frames
                if (score := read(buttons, frames)) > record:
                    record, record_frame = score, frame
        except Crash:
            record = CRASHED
        return Outcome(record, frame, record_frame)

    def close(self) -> None:
        self._machine.close()

    def _brain(self, episode: Episode, tape: Tape | None) -> Brain:
        course, rng = self.course, Random(episode.start)
        if episode.genome is None:
            return MashingBrain(_SETTINGS, rng)
        policy = Policy(
            episode.genome,
            hold=course.hold,
            pulse=course.pulse,
            menu=episode.menu,
            invariants=episode.invariants,
        )
        return PolicyBrain(_SETTINGS, rng, policy, None if tape is None else tape.append)

    def _go_to(self, start: bytes) -> None:
        if start not in self._snapshots:
            for inputs in (start[: len(start) // _SHARED_FRAMES * _SHARED_FRAMES], start):
                known = max(filter(inputs.startswith, self._snapshots), key=len)
                self._machine.restore(self._snapshots[known])
                self._machine.run(inputs[len(known) :])
                self._snapshots[inputs] = self._machine.snapshot()
        self._machine.restore(self._snapshots[start])
