"""Shortens a run in rounds, with more effort in each."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from itertools import count
from typing import NamedTuple

from piglet.game import Facts
from piglet.gameboy import Rom, Start, power_on
from piglet.shortening.budget import Budget, Limits, SpentError
from piglet.shortening.cost import cost
from piglet.shortening.crew import Crew
from piglet.shortening.polisher import Aim, Polisher, Round
from piglet.shortening.route import Run
from piglet.workers.processes import pool_size

_FIRST_EFFORT, _MOST_EFFORT = 2, 128
_LEAST_SHARE = 16  # A worker is of no use with fewer frames than this for each frame of the run.
_PATIENCE = 2  # With no limit, it ends after so many rounds of the most effort gain nothing.


class Shortened(NamedTuple):
    inputs: bytes
    spent: int  # The frames that were emulated to find them.


def shorten_run(
    rom: Rom,
    start: Start | None,
    facts: Facts,
    inputs: bytes,
    *,
    frames: int | None = None,
    seconds: float | None = None,
    clock: Callable[[], float] = time.monotonic,
    workers: int | None = 1,
    seed: int = 0,
    goal: str | None = None,
    avoid: str | None = None,
    is_finished: bool | None = None,
    is_stopping: Callable[[], bool] = lambda: False,
    progress: Callable[[Shortened], None] = lambda best: None,
) -> Shortened:
    """Inputs that get as far as these, in no more frames, and proved by a replay from power-on.

    It works until either limit, until `is_stopping`, or until much effort gains nothing. With a
    limit of `frames` alone, the same arguments give the same result. `progress` is given the best
    so far, many times a second. A `goal` must end no lower than it did, in place of the score.
    The new inputs never meet `avoid`.
    `is_finished` says whether the inputs end on the ending's screen, and if so the new ones do too.
    Where that is not known, the model of the game looks for an ending.
    """
    frames_left, seconds_left = (math.inf if each is None else each for each in (frames, seconds))
    limits = Limits(frames_left, seconds_left, clock)
    with ExitStack() as held:
        polisher = Polisher(held.enter_context(power_on(rom, start)))
        others = pool_size(workers) - 1
        crew = held.enter_context(Crew(rom, start, others)) if others else None
        shortener = _Shortener(polisher, crew, inputs, limits, is_stopping, progress)
        with suppress(SpentError):
            shortener.run(facts, Aim(goal, is_finished, avoid), seed)
        return shortener.result


class _Shortener:
    def __init__(
        self,
        polisher: Polisher,
        crew: Crew | None,
        inputs: bytes,
        limits: Limits,
        is_stopping: Callable[[], bool],
        progress: Callable[[Shortened], None],
    ) -> None:
        self._polisher, self._crew, self._best = polisher, crew, inputs
        self._is_stopping, self._progress = is_stopping, progress
        self._budget = Budget(polisher.lab, limits, self._report)

    @property
    def result(self) -> Shortened:
        return Shortened(self._best, self._budget.spent)

    def run(self, facts: Facts, aim: Aim, seed: int) -> None:
        given = self._best
        task, run = self._polisher.study(facts, aim, given, self._budget)
        fruitless = 0
        for number in count():
            effort = min(_FIRST_EFFORT << number, _MOST_EFFORT)
            found = self._play(Round(task, run, effort, f"{seed} {number}"))
            fruitless = (fruitless + (effort == _MOST_EFFORT)) * (found == run)
            run = found
            # A run that stopped short of its ending's screen has been made longer, to show that.
            if len(run.inputs) <= len(given) and cost(run.inputs) < cost(self._best):
                self._best = run.inputs
            if self._report() or self._budget.left < len(run.inputs) or fruitless == _PATIENCE:
                return

    def _play(self, round_: Round) -> Run:
        """Gives the best run that any process finds in the round."""
        lab, crew, rest = self._polisher.lab, self._crew, self._budget.rest
        shares = rest.frames / _LEAST_SHARE / (len(round_.run.inputs) + 1)
        others = int(min(crew.size, max(shares - 1, 0))) if crew else 0
        limits, runs = rest._replace(frames=rest.frames / (others + 1)), [round_.run]
        if crew:
            crew.send([round_._replace(seed=f"{round_.seed} {n}") for n in range(others)], limits)
        with suppress(SpentError):
            runs.append(self._polisher.improve(round_, Budget(lab, limits, self._report)))
        for run, spent in crew.gather(self._report) if crew else ():
            runs.append(run)
            lab.frames += spent
        return min(runs, key=lambda run: cost(run.inputs))

    def _report(self) -> bool:
        """Tells the caller how it goes. True if the caller wants it to stop."""
        self._progress(self.result)
        return self._is_stopping()
