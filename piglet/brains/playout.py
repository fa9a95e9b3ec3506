"""Values each move by random playouts, and takes the best."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Annotated, TypeVar

import numpy as np
from msgspec import Meta

from piglet.brains.brain import Brain, Press
from piglet.brains.mashing import random_buttons
from piglet.gameboy import Machine
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, SELECT, START, UP, A, B, write_buttons
from piglet.learner import Learner, stored
from piglet.settings import Settings

_Move = TypeVar("_Move")


class Tally(Learner):
    """The mean outcome of each move's playouts. It knows nothing of games."""

    learned = stored(totals="totals", counts="counts")

    def __init__(self, moves: int) -> None:
        self.totals = np.zeros(moves)
        self.counts = np.zeros(moves, np.int64)

    def record(self, move: int, outcome: float, playouts: int = 1) -> None:
        """`outcome` is the sum over that many playouts."""
        self.totals[move] += outcome
        self.counts[move] += playouts

    def values(self) -> list[float]:
        values: list[float] = (self.totals / np.maximum(self.counts, 1)).tolist()
        return values

    def least_tried(self, rng: Random) -> int:
        return _any_highest((-self.counts).tolist(), rng)

    def best(self, rng: Random) -> int:
        return _any_highest(self.values(), rng)


def _any_highest(values: Sequence[float], rng: Random) -> int:
    highest = max(values)
    return rng.choice([move for move, value in enumerate(values) if value == highest])


def tally_playouts(moves: Sequence[_Move], playout: Callable[[_Move], float], rounds: int) -> Tally:
    """For a game that can be played out at once, without the loop."""
    tally = Tally(len(moves))
    for index, move in enumerate(moves):
        tally.record(index, sum([playout(move) for _ in range(rounds)]), rounds)
    return tally


class PlayoutBrain(Brain):
    """Tries each move with random playouts from a snapshot, and takes the best.

    Playouts are trials, so the loop undoes them, records them and counts their frames. For
    another game's moves, override `moves`, `move_frames`, `rounds`, `depth` or `random_move`.
    """

    learned = stored(
        tally="_tally",
        shown="_shown",
        trials="_trials",
        move="_move",
        left="_left",
        outcome="_outcome",
    )

    moves: Sequence[int] = (NONE, UP, DOWN, LEFT, RIGHT, A, B, START, LEFT | A, RIGHT | A)
    move_frames: Annotated[int, Meta(ge=1, le=10_000)] = 16
    rounds: Annotated[int, Meta(ge=1, le=10_000)] = 2  # Playouts of each move.
    depth: Annotated[int, Meta(ge=0, le=10_000)] = 4  # Random presses after the move.

    def __init__(self, settings: Settings, rng: Random) -> None:
        super().__init__(settings, rng)
        self._tally = Tally(len(self.moves))
        self._shown = np.zeros(len(self.moves))  # The last finished table.
        self._trials = self._left = 0
        self._move = -1  # The move on trial, if any.
        self._outcome = 0.0

    def random_move(self) -> Press:
        return Press(random_buttons(self.rng) & ~(START | SELECT), 8)

    def choose(self, machine: Machine) -> Press:
        if self._left > 0:
            self._left -= 1
            return self.random_move()._replace(trial=self._trials)
        self._end_playout()
        if self._tally.counts.min() < self.rounds:
            self._trials += 1
            self._move, self._left = self._tally.least_tried(self.rng), self.depth
            return Press(self.moves[self._move], self.move_frames, self._trials)
        best = self._tally.best(self.rng)
        self._shown, self._tally = np.array(self._tally.values()), Tally(len(self.moves))
        return Press(self.moves[best], self.move_frames)

    def learn(self, buttons: int, interest: float) -> None:
        self._outcome += interest

    def begin_try(self, paid: float) -> None:
        if self._move >= 0:  # Only a crash or an avoided frame cuts a trial short.
            self._outcome, self._left = -1 - abs(self._outcome), 0

    def _end_playout(self) -> None:
        if self._move >= 0:
            self._tally.record(self._move % len(self.moves), self._outcome)
        self._move, self._outcome = -1, 0.0

    def move_values(self) -> dict[str, float]:
        """For viewers: the mean interest that followed each move, at the last decision."""
        return dict(zip(map(write_buttons, self.moves), self._shown.tolist(), strict=True))

    def button_values(self) -> list[float] | None:
        low, high = self._shown.min(), self._shown.max()
        if low == high:
            return None
        scaled = (2 * (self._shown - low) / (high - low) - 1).tolist()
        pairs = list(zip(self.moves, scaled, strict=True))
        return [max((v for move, v in pairs if move >> bit & 1), default=-1.0) for bit in range(8)]
