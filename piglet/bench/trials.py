"""Runs agents over games and seeds on every core, and sums the results up."""

import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from piglet.agent import Agent, Play
from piglet.bench.games import Game
from piglet.bench.measure import Measure
from piglet.gameboy import Rom, power_on
from piglet.processes import SPAWN, pool_size
from piglet.session.recording import Recording
from piglet.settings import Settings

STANDARD_FRAMES = 432_000


def contestant(settings: Settings) -> str:
    return f"{settings.agent} with {settings.brain}" if settings.brain else settings.agent


@dataclass(frozen=True)
class Trial:
    game: Game
    rom: Rom
    settings: Settings
    frames: int
    sessions: Path | None = None  # A folder in which to keep the session.
    overwrite: bool = False

    @property
    def session(self) -> Path | None:
        name = f"{self.game.slug}-{contestant(self.settings)}-{self.settings.seed}"
        return self.sessions and self.sessions / (re.sub(r"[^\w-]", "_", name) + ".piglet")


@dataclass(frozen=True)
class Result:
    game: str
    agent: str
    seed: int
    anywhere: int
    best_run: int
    best_run_frames: int
    rebuilt_frames: int
    seconds: float
    curve: list[tuple[int, int]]


def run_trial(trial: Trial) -> Result:
    measure, agent = Measure(trial.game), Agent(trial.settings)
    if trial.session is None:
        with power_on(trial.rom) as machine:
            play = Play(machine, agent, [measure])
            play.run(trial.frames)
    else:
        with Recording.begin(
            trial.rom, agent, trial.session, overwrite=trial.overwrite
        ) as recording:
            play = recording.play
            recording.run(trial.frames, listeners=[measure])
    return Result(
        game=trial.game.slug,
        agent=contestant(trial.settings),
        seed=trial.settings.seed,
        anywhere=measure.anywhere,
        best_run=measure.along(play.timeline.run(play.best)),
        best_run_frames=play.timeline.depth(play.best),
        rebuilt_frames=play.history.rebuilt_frames,
        seconds=play.seconds,
        curve=[*measure.curve, (play.frames, measure.anywhere)],
    )


def run_trials(trials: Sequence[Trial], workers: int | None = None) -> Iterator[Result]:
    """Results as they finish."""
    count = min(pool_size(workers), len(trials))
    if count == 1:
        yield from map(run_trial, trials)
        return
    with SPAWN.Pool(count, maxtasksperchild=1) as pool:
        yield from pool.imap_unordered(run_trial, trials)


@dataclass(frozen=True)
class Row:
    """One agent on one game: medians over the seeds."""

    game: str
    anywhere: float
    best_run: float
    ratio: float


def summarise(games: Sequence[Game], results: Sequence[Result], agent: str) -> list[Row]:
    rows = []
    for game in games:
        own = [result for result in results if (result.game, result.agent) == (game.slug, agent)]
        best_run = statistics.median(result.best_run for result in own)
        anywhere = statistics.median(result.anywhere for result in own)
        rows.append(Row(game.slug, anywhere, best_run, game.ratio(best_run)))
    return rows


def index(rows: Sequence[Row]) -> float:
    return statistics.geometric_mean(row.ratio for row in rows)
