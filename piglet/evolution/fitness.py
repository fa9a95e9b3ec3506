"""Scores an episode: by a goal, or else by the score and the ground that the model knows."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low
from typing import Annotated

from msgspec import Meta, Struct

from piglet.game import Facts, Reading
from piglet.game.rewards import SQUARE, NewGround
from piglet.game.senses import reader_of
from piglet.gameboy import Machine
from piglet.gameboy.machine import HEIGHT, WIDTH
from piglet.goals import parse

LARGEST_RISE = 3  # Times the usual one.

_SCREEN_SQUARES = WIDTH * HEIGHT // SQUARE**2
_TIE_BREAK = 0.01  # The worth of a square in a game that is all about its score.
_FRAME_WORTH = 0.002  # Of staying alive.


class Fitness(Struct, frozen=True):
    """What pays where there is no goal. A usual rise in the score is worth 1."""

    usual_rise: Annotated[int, Meta(ge=1)] = 1
    square_worth: Annotated[float, Meta(ge=0, le=1e12)] = 1.0

    @classmethod
    def of_run(cls, reading: Reading) -> "Fitness":
        """On a run that travels, the ground earns as much as the score does."""
        play = [(reading.samples[at], visit.scene) for visit in reading.visits for at in visit.play]
        scores = [sample.score for sample in reading.samples if sample.score is not None]
        if not scores:
            return cls()
        rises = [new - old for old, new in pairwise(scores) if new > old]
        usual = median_low(rises or [1])
        squares = {
            (scene, sample.place[0] // SQUARE, sample.place[1] // SQUARE)
            for sample, scene in play
            if sample.place
        }
        if not _travels(list(squares)):
            return cls(usual, _TIE_BREAK)
        earned = sum(_usual_rises(rise, usual) for rise in rises)
        return cls(usual, round(max(earned, 1) / len(squares), 6))

    def describe(self, facts: Facts) -> str:
        travels = self.square_worth != _TIE_BREAK and facts.positions
        parts = {"the score": facts.score, "new ground": travels, "time alive": facts.game_over}
        return ", ".join(name for name, counts in parts.items() if counts) or "nothing"


class GoalMeter:
    """How far an expression has risen since the episode began."""

    is_over = False
    bonus = 0.0

    def __init__(self, goal: str, machine: Machine) -> None:
        self._goal, self._machine = parse(goal).value, machine
        self._first = self._last = 0

    def begin(self) -> None:
        self._first = self._last = self._goal(self._machine)

    def read(self, frames: int) -> float:
        # A number that the game has only half written can look like a record for a moment.
        before, self._last = self._last, self._goal(self._machine)
        return float(min(before, self._last) - self._first)


class FitnessMeter:
    """Adds up an episode's progress. Time alive is a bonus, which does not count as progress."""

    def __init__(self, fitness: Fitness, facts: Facts, machine: Machine) -> None:
        self._fitness, self._machine = fitness, machine
        self._ground, self._is_lost = NewGround(facts), reader_of(facts.game_over)
        self._score = GoalMeter(facts.score.expression, machine) if facts.score else None
        self._frame_worth = _FRAME_WORTH if facts.game_over else 0.0

    def begin(self) -> None:
        self._ground.begin(self._machine)
        if self._score:
            self._score.begin()
        self._record = self._earned = self.bonus = 0.0
        self.is_over = False
        self._was_lost = self._is_lost(self._machine)

    def read(self, frames: int) -> float:
        is_lost, fitness = self._is_lost(self._machine), self._fitness
        self.is_over, self._was_lost = bool(is_lost and not self._was_lost), is_lost
        self.bonus += self._frame_worth * frames
        self._earned += fitness.square_worth * self._ground.score(self._machine)
        if self._score and (rise := self._score.read(frames) - self._record) > 0:
            self._record += rise
            self._earned += _usual_rises(rise, fitness.usual_rise)
        return self._earned


def _travels(squares: Sequence[tuple[int, int, int]]) -> bool:
    """Whether a run has covered more ground than a screen has, or has gone well beyond one."""
    _, columns, rows = zip(*squares or [(0, 0, 0)], strict=True)
    extent = max(max(axis) - min(axis) for axis in (columns, rows))
    return len(squares) > 2 * _SCREEN_SQUARES or extent * SQUARE > 2 * WIDTH


def _usual_rises(rise: float, usual: int) -> float:
    """It is capped, or a menu that reuses the score's memory would pay a fortune for dying."""
    return min(rise / usual, LARGEST_RISE)
