"""Lets the explorer search, and takes from her best run the starts and the measure of progress."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from random import Random
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct, structs

from piglet.agent import Agent, Play
from piglet.agent.explorer import progress
from piglet.agent.explorer.progress import ProgressMeasure
from piglet.agent.explorer.search import STEP, Search
from piglet.brains.mashing import random_buttons
from piglet.evolution.openings import shortened
from piglet.evolution.plan import Plan
from piglet.evolution.scores import Flags, Floats, Score, counts_up, find_scores
from piglet.evolution.starts import IN_CONTROL, freedom, spread
from piglet.gameboy import Crash, Machine
from piglet.gameboy.machine import Bytes
from piglet.goals import parse
from piglet.settings import Settings

_MOST_BYTES = 64 << 20  # Of RAM that is kept from a replay, which stops there.
_TILES = np.r_[0x9800:0xA000, 0xFE02:0xFEA0:4]  # Of the background, the window and the sprites.
_SAMPLES, _LEAST_GAP = 96, 4  # Moments at which the buttons are tried, and steps between two.
_FREE = 0.5
_WINDOW = 6  # Steps.
_PLAIN_PLAY = 0.15  # What a free moment counts for if no score is rising.
_LIKE_PLAY = 0.7
_TRIALS, _TRIAL_STEPS = 6, 150
_SAFE_STEPS = 20  # That play must go on after a start.
_SETTLING_STEPS = 2  # The press that leaves a menu already looks like play.
_SCORE_WORTH = 3.0  # What the scores earn on the best run, against its landmarks.


class Route(Struct, frozen=True):
    """The explorer's best run, and what evolution needs of it."""

    inputs: bytes = b""
    starts: tuple[Annotated[int, Meta(ge=0)], ...] = ()  # Frames at which it was in play.
    measure: ProgressMeasure = ProgressMeasure()  # Empty where there is a goal.


def scout(machine: Machine, plan: Plan, opening: bytes | None) -> tuple[bytes, Route]:
    """Finds the opening too, unless it is given. The machine is left at power-on, as it stands."""
    blank, given = machine.snapshot(), opening or b""
    play = Play(machine, Agent(Settings(seed=plan.seed, goal=plan.goal, memory=256)))
    play.lead_in(given)
    play.run(plan.search_frames)
    search, run = play.agent.backtracker, play.timeline.inputs(play.best)
    assert isinstance(search, Search)
    machine.restore(blank)
    machine.run(given)
    steps = [run[at : at + STEP] for at in range(len(given), len(run), STEP)]
    best = _Replay(machine, steps, plan.goal, max(len(steps) // _SAMPLES, _LEAST_GAP))
    if plan.goal:
        measure, rising = ProgressMeasure(), _nearby(np.diff(best.goals, prepend=0) > 0)
    else:
        measure, scores = _measure(machine, search, best, len(given))
        rising = sum((s.share * _nearby(s.rises > 0) for s in scores), np.zeros(len(best.ram)))
    machine.restore(blank)

    playing = _in_play(best, rising)
    safe = _ahead(playing, _SAFE_STEPS) == _SAFE_STEPS
    begun = len(given)
    if opening is None:  # A menu can pass for play, but seldom for long.
        begun = STEP * int(safe.argmax() + _SETTLING_STEPS if safe.any() else playing.argmax())
        opening = shortened(machine, run[:begun])
    # What she found before play must not pay, though a shorter opening passes it by.
    measure = structs.replace(measure, marks=tuple(m for m in measure.marks if m[2] > begun))
    frames = len(given) + STEP * np.flatnonzero(safe)
    later = spread(frames[frames > begun + STEP * _SAFE_STEPS].tolist(), plan.starts // 2)
    return opening, Route(run[: max(later, default=0)], later, measure)


class _Replay:
    """Plays some steps, and notes each moment, from the one before the first."""

    def __init__(
        self, machine: Machine, steps: Iterable[bytes], goal: str | None = None, gap: int = 0
    ) -> None:
        """The buttons are tried at least once in every `gap` steps, if there is one."""
        self.marks: dict[int, int] = {}  # The steps by which each was made.
        self.goals: list[int] = []
        self.snapshots: dict[int, bytes] = {}  # Of moments where the player is in control.
        rows, tiles, freedoms, due = [], [], [0.0], 0
        read = parse(goal) if goal else lambda machine: 0
        if trace := machine.trace(coverage=True):
            trace.take_marks()
        with suppress(Crash):
            for count, step in enumerate((b"", *steps)):
                machine.run(step)
                rows.append(machine.ram())
                tiles.append(machine.memory[_TILES])
                self.goals.append(read(machine))
                for mark in trace.take_marks().tolist() if trace else ():
                    self.marks.setdefault(mark, count)
                if tried := gap and count == due:  # More often at first, where play begins.
                    due += min(max(count // 12, _LEAST_GAP), gap)
                freedoms.append(freedom(machine) if tried else freedoms[-1])
                if tried and freedoms[-1] >= IN_CONTROL:
                    self.snapshots[count] = machine.snapshot()
                if len(rows) * len(rows[0]) > _MOST_BYTES:
                    break
        self.ram: Bytes = np.array(rows)
        self.tiles: Bytes = np.array(tiles)
        self.freedom: Floats = np.array(freedoms[1:])


def _measure(
    machine: Machine, search: Search, best: _Replay, first: int
) -> tuple[ProgressMeasure, list[Score]]:
    """What random presses find from most places, such as a death or a clock, is no progress."""
    rng, trials = Random(0), []
    for step in spread(list(best.snapshots), _TRIALS):
        machine.restore(best.snapshots[step])
        trials.append(_Replay(machine, _random_steps(rng)))
    found, common = progress.freeze(search), Counter(m for trial in trials for m in trial.marks)
    marks = tuple(
        (mark, worth, first + STEP * best.marks[mark])
        for mark, worth, _ in found.marks
        if mark in best.marks and common[mark] < max(len(trials) / 2, 2)
    )
    odds, helpless = progress.score_odds(search), best.freedom < IN_CONTROL

    def left_alone(rises: Floats) -> Bytes:
        ahead = _ahead(rises > 0, _SAFE_STEPS)
        machine.restore(best.snapshots[max(best.snapshots, key=ahead.__getitem__)])
        return _Replay(machine, [bytes(STEP)] * _TRIAL_STEPS).ram

    rams = [trial.ram for trial in trials]
    scores = find_scores(best.ram, best.tiles, odds, helpless, rams, left_alone if rams else None)
    worth = _SCORE_WORTH * max(progress.best_progress(search), 1)
    taken = {byte for score in scores for byte in score.digits}
    counters = [c for c in found.numbers if c.digits[0] not in taken and counts_up(best.ram, c)]
    numbers = (*(score.priced(worth) for score in scores), *counters)
    return ProgressMeasure(marks, found.region_worth, numbers), scores


def _random_steps(rng: Random) -> Iterator[bytes]:
    return (bytes([random_buttons(rng)]) * STEP for _ in range(_TRIAL_STEPS))


def _in_play(best: _Replay, rising: Floats) -> Flags:
    """Play is where the same bytes change as where the buttons matter and a score is rising."""
    changed = np.diff(best.ram, axis=0, append=best.ram[-1:]) != 0
    changed = changed[:, changed.any(axis=0)]
    weights = (np.minimum(best.freedom, _FREE) * (_PLAIN_PLAY + rising)) ** 2
    if not weights.any():
        return weights > 0
    profile = np.array([weights @ column for column in changed.T]) / weights.sum()
    likeness = np.array([profile[row].sum() / (row.sum() + 1) ** 0.5 for row in changed])
    alike = likeness >= _LIKE_PLAY * np.average(likeness, weights=weights)
    lasting = _ahead(alike, _WINDOW) >= _WINDOW - 1
    playing: Flags = alike & lasting & (best.freedom >= IN_CONTROL)
    return playing


def _nearby(flags: Flags) -> Floats:
    """1 for each step that has a flag in the next few, and otherwise 0."""
    return np.minimum(_ahead(flags, _WINDOW), 1)


def _ahead(flags: Flags, steps: int) -> Floats:
    """How many are set in so many steps, from each one on."""
    return np.convolve(flags, np.ones(steps))[steps - 1 :]
