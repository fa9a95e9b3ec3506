"""Lets the explorer search, and takes from her best run the facts, the starts and the fitness."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress, pairwise
from random import Random
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from piglet.agent import Agent, Play
from piglet.agent.explorer import progress
from piglet.agent.explorer.progress import Number, ProgressMeasure
from piglet.agent.explorer.search import Search
from piglet.agent.explorer.step import STEP
from piglet.evolution.fitness import ScoreReward
from piglet.evolution.menus import random_game
from piglet.evolution.plan import Plan
from piglet.evolution.starts import spread
from piglet.game import Facts, GameModel, Reader, Senses
from piglet.game.model import allowance
from piglet.game.openings import lasting_play, shortened
from piglet.game.pad import wander
from piglet.gameboy import Crash, Machine, Rom, Start, power_on
from piglet.settings import Settings

_MOST_FRAMES = 64_000  # The rest of a longer run is left unread.
_TRIALS, _TRIAL_FRAMES = 6, 1200  # Of random presses, from moments of play.
_LEAST_GAP = 160  # Frames between the opening and a later start.
_SCORE_WORTH = 3.0  # What the score earns on the best run, as a multiple of what its landmarks do.
_FEWEST_RISES, _LEAST_RISES_A_FALL = 5, 3  # Of a counter.


class Route(Struct, frozen=True):
    """The explorer's best run, and what evolution needs of it."""

    inputs: bytes = b""
    starts: tuple[Annotated[int, Meta(ge=0)], ...] = ()  # Frames at which it was in play.
    measure: ProgressMeasure = ProgressMeasure()  # Empty where there is a goal.
    reward: ScoreReward | None = None  # None where there is a goal, or no known score.


def scout(
    rom: Rom, beginning: Start, plan: Plan, opening: bytes | None, known: Facts
) -> tuple[bytes, Route, Facts]:
    """Finds the opening too, unless it is given."""
    given = opening or b""
    with power_on(rom, beginning) as machine:
        # Fitness pays for the counters that she finds, and she finds those among the values of RAM.
        settings = Settings(seed=plan.seed, goal=plan.goal, memory=256, values=True)
        play = Play(machine, Agent(replace(settings, route=False)))
        play.lead_in(given)
        play.run(plan.search_frames)
        search, run = play.agent.backtracker, play.timeline.inputs(play.best)
    assert isinstance(search, Search)
    run = run[: len(given) + _MOST_FRAMES]
    # Fitness rests on the score, which a play's usual allowance too often fails to find.
    facts = _study(rom, beginning, plan, run, known, 2 * allowance(plan.search_frames))
    with power_on(rom, beginning) as machine:
        blank = machine.snapshot()
        frames = lasting_play(Reader(machine, facts).read(run))
        machine.restore(blank)
        begun = len(given)
        if opening is None:
            begun = min(frames, default=0)
            opening = shortened(machine, run[:begun], facts)
        later = spread([at for at in frames if at > begun + _LEAST_GAP], plan.starts // 2)
        route = Route(run[: max(later, default=0)], later)
        if not plan.goal:
            moments = spread([at for at in frames if at >= begun], _TRIALS)
            fitness = _fitness(machine, search, facts, run, begun, moments)
            route = Route(route.inputs, later, *fitness)
    return opening, route, facts


def study_opening(rom: Rom, beginning: Start, plan: Plan, opening: bytes, known: Facts) -> Facts:
    """With no search to study, a little random play is enough to find the player."""
    if known.positions:
        return known
    run = opening + wander(Random(plan.seed), _TRIAL_FRAMES)
    return _study(rom, beginning, plan, run, known, allowance(0))


def _study(rom: Rom, beginning: Start, plan: Plan, run: bytes, known: Facts, frames: int) -> Facts:
    with power_on(rom, beginning) as machine:
        model = GameModel(machine, known, seed=plan.seed)
        model.study(run, frames)
    return model.facts


class _Replay:
    """Plays on from where the machine stands, and takes notes before the first step and after each.

    It follows the score, and the bytes that the explorer took for counters.
    """

    def __init__(
        self, machine: Machine, inputs: bytes, senses: Senses, counters: Sequence[Number]
    ) -> None:
        self.marks: dict[int, int] = {}  # The frames by which each coverage mark was made.
        places, rows, scores = [counter.digits[0] for counter in counters], [], []
        if trace := machine.trace(coverage=True):
            trace.take_marks()
        with suppress(Crash):
            for frame in range(0, len(inputs) + STEP, STEP):
                machine.run(inputs[max(frame - STEP, 0) : frame])
                rows.append(machine.ram()[places])
                scores.append(senses.score(machine) or 0)
                for mark in trace.take_marks().tolist() if trace else ():
                    self.marks.setdefault(mark, frame)
        self.counts = np.array(rows, int)  # A column for each counter.
        self.rises = [new - old for old, new in pairwise(scores) if new > old]  # In the score.


def _fitness(
    machine: Machine, search: Search, facts: Facts, run: bytes, begun: int, moments: Sequence[int]
) -> tuple[ProgressMeasure, ScoreReward | None]:
    """What the run found from frame `begun` on. The machine stands at power-on.

    What random presses find from most of the moments, such as a death, is no progress.
    """
    found, senses, rng = progress.freeze(search), Senses(facts), Random(0)
    # What she met before play must not pay, or a return to the title would.
    menus = _Replay(machine, run[:begun], senses, ())
    first, trials = machine.snapshot(), []
    best = _Replay(machine, run[begun:], senses, found.numbers)
    for before, moment in pairwise((begun, *moments)):
        machine.restore(first)
        machine.run(run[before:moment])
        first = machine.snapshot()
        trials.append(_Replay(machine, random_game(rng, _TRIAL_FRAMES), senses, ()))
    common = Counter(mark for trial in trials for mark in trial.marks)
    marks = tuple(
        (mark, worth, begun + best.marks[mark])
        for mark, worth, _ in found.marks
        if mark in best.marks and mark not in menus.marks and common[mark] < max(len(trials) / 2, 2)
    )
    counters = tuple(compress(found.numbers, map(counts_up, best.counts.T)))
    measure = ProgressMeasure(marks, found.region_worth, counters)
    if facts.score is None:
        return measure, None
    rises = best.rises or [rise for trial in trials for rise in trial.rises]
    total = _SCORE_WORTH * max(progress.best_progress(search), 1)
    return measure, ScoreReward.paying(total, facts.score, rises)


def counts_up(values: NDArray[np.int64]) -> bool:
    """A byte of the stack or of an animation can pass for a counter, but falls as it rises.

    So can a flag or a table of high scores, which seldom changes, and would pay for dying.
    """
    steps = np.diff(values)
    rises, falls = int((steps > 0).sum()), int((steps < 0).sum())
    return rises >= _FEWEST_RISES and rises > _LEAST_RISES_A_FALL * falls
