"""Scores a genome on a cartridge, by playing it in the one loop with no backtracking."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from piglet.agent import Agent, Listener, Play
from piglet.brains.bred import PolicyBrain
from piglet.brains.policy import Genome, Policy
from piglet.evolution.starts import shared_head
from piglet.evolution.tape import Tape
from piglet.gameboy import Crash, Rom, Start, power_on
from piglet.settings import Settings

CRASHED = -1.0  # Below every other score.


@dataclass(frozen=True)
class Course:
    """All that a worker needs. It names no file, so workers need share none."""

    rom: Rom
    beginning: Start
    starts: tuple[bytes, ...]
    goal: str | None
    frames: int
    patience: int
    hold: int
    pulse: tuple[int, ...]

    @cached_property
    def key(self) -> str:
        rest = (self.beginning, self.starts, self.goal, self.frames, self.patience, self.hold)
        return hashlib.sha256(self.rom.data + repr((rest, self.pulse)).encode()).hexdigest()


class Episode(NamedTuple):
    genome: Genome | None  # None for the random brain.
    start: int
    whole: bool = False  # Whether to play on when progress has stopped.
    pulse: tuple[int, ...] | None = None  # In place of the course's.
    menu: tuple[int, ...] = ()


class Outcome(NamedTuple):
    score: float  # The most interest that was gathered and held for two frames.
    frames: int
    record_frame: int


class Arena:
    def __init__(self, course: Course) -> None:
        self.course = course
        self._machine = power_on(course.rom, course.beginning)
        self._head = shared_head(course.starts)
        self._machine.run(self._head)
        self._fork = self._machine.snapshot()
        self._snapshots: dict[int, bytes] = {}

    def play(self, episode: Episode, tape: Tape | None = None) -> Outcome:
        """The tape gets memory as the brain saw it at each decision."""
        course = self.course
        try:
            self._go_to(episode.start)
        except Crash:
            return Outcome(CRASHED, 0, 0)
        settings = Settings(brain="random", backtrack="none", goal=course.goal, seed=episode.start)
        agent = Agent(settings)
        if episode.genome is not None:
            pulse = episode.pulse or course.pulse
            policy = Policy(episode.genome, hold=course.hold, pulse=pulse, menu=episode.menu)
            witness = None if tape is None else tape.append
            agent.brain = PolicyBrain(settings, agent.rng, policy, witness)
        referee = _Referee(course.frames if episode.whole else course.patience)
        play = Play(self._machine, agent, [referee])
        play.run(course.frames)
        return Outcome(referee.record, play.frames, referee.record_frame)

    def close(self) -> None:
        self._machine.close()

    def _go_to(self, start: int) -> None:
        if start not in self._snapshots:
            self._machine.restore(self._fork)
            self._machine.run(self.course.starts[start][len(self._head) :])
            self._snapshots[start] = self._machine.snapshot()
        self._machine.restore(self._snapshots[start])


class _Referee(Listener):
    def __init__(self, patience: int) -> None:
        self.record = 0.0
        self.record_frame = 0
        self._patience = patience
        self._gathered = 0.0
        self._frame = 0

    def on_frame(self, play: Play, buttons: int, interest: float) -> None:
        before = self._gathered
        self._gathered += interest
        self._frame += 1
        # A number that the game has only half written can look like a record for a frame.
        if before > self.record < self._gathered:
            self.record, self.record_frame = min(before, self._gathered), self._frame
        elif self._frame - self.record_frame >= self._patience:
            play.stop()

    def on_crash(self, play: Play, crash: Crash) -> None:
        self.record = CRASHED
        play.stop()
