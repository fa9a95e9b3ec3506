"""A trial is one agent on one game with one seed. This runs them, on every core."""

import re
import time
import traceback
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import as_completed
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from piglet.agent import Agent, Listener, Play
from piglet.agent.explorer.search import Search
from piglet.agent.loop import never_counted
from piglet.api.finishing import take_last_look
from piglet.bench.games import Game
from piglet.bench.measure import Measure
from piglet.bench.reads import FilesRead, ReadWatch
from piglet.bench.replay import judge_run, score_run
from piglet.errors import PigletError
from piglet.gameboy import Rom, power_on
from piglet.session.recording import Recording
from piglet.settings import Settings
from piglet.verdicts.judging import LINGER_FRAMES
from piglet.verdicts.lookout import Lookout
from piglet.workers.pool import Pool, WorkerDiedError
from piglet.workers.processes import pool_size

STANDARD_FRAMES = 432_000
CHECKPOINTS = (100_000, 216_000, 432_000, 1_080_000, 2_160_000, 5_000_000, 10_000_000, 20_000_000)

_CURVE_POINTS = 500  # An endless runner sets tens of thousands of records.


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
    name: str | None = None  # Of the contestant, if its agent and brain do not tell.
    files_read: FilesRead | None = None  # By its parts, if `run_trials` was asked to note them.

    @property
    def parts(self) -> tuple[str | None, ...]:
        """The settings that may name a file or a package."""
        return self.settings.brain, self.settings.interest, self.settings.backtrack

    @property
    def agent(self) -> str:
        return self.name or contestant(self.settings)

    @property
    def session(self) -> Path | None:
        name = f"{self.game.slug}-{self.agent}-{self.settings.seed}"
        return self.sessions and self.sessions / (re.sub(r"[^\w-]", "_", name) + ".piglet")


@dataclass(frozen=True)
class Checkpoint:
    frames: int
    best_run: int
    anywhere: int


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
    processor_seconds: float  # Of the play.
    judging_seconds: float  # Processor time too, of the replays.
    out_of_play: float  # The best run's share of menus, pauses and game-overs.
    checkpoints: list[Checkpoint]  # The last is at the budget.
    curve: list[tuple[int, int]]  # Frames, and the score reached anywhere by then.
    ended: bool = False  # Whether the best run finishes the game.
    ended_after: int | None = None  # The frames played when any run first did.


class Failure(NamedTuple):
    cause: str


class _Timekeeper(Listener):
    """Experiments count towards the budget, so it stops the play after any, to count again."""

    def on_start(self, play: Play) -> None:
        self._experiments = play.experiment_frames

    def on_rest(self, play: Play) -> None:
        if play.experiment_frames > self._experiments:
            play.stop()


def run_trial(trial: Trial) -> Result:
    budgets = [*(frames for frames in CHECKPOINTS if frames < trial.frames), trial.frames]
    began = time.process_time()
    with _begin(trial) as (play, measure, run):
        runs, reached = [], []
        for budget in budgets:
            while (left := budget - play.frames - play.experiment_frames) > 0:
                run(left)
            runs.append(_best_run(play))
            reached.append(measure.anywhere)
    if trial.settings.avoid and not play.avoid_has_counted:
        raise never_counted(trial.settings.avoid, "give more --frames")
    played = time.process_time()
    score, out_of_play, ended = judge_run(trial.game, trial.rom, runs[-1])
    scores = {inputs: score_run(trial.game, trial.rom, inputs) for inputs in set(runs) - {runs[-1]}}
    scores[runs[-1]] = score
    checkpoints, anywhere = [], 0
    for budget, inputs, seen in zip(budgets, runs, reached, strict=True):
        anywhere = max(anywhere, seen, scores[inputs])  # A run may be pieced together unseen.
        checkpoints.append(Checkpoint(budget, scores[inputs], anywhere))
    thinned = {point[0] * _CURVE_POINTS // trial.frames: point for point in measure.curve[1:]}
    return Result(
        game=trial.game.slug,
        agent=trial.agent,
        seed=trial.settings.seed,
        anywhere=anywhere,
        best_run=score,
        best_run_frames=len(runs[-1]),
        rebuilt_frames=play.history.rebuilt_frames,
        seconds=play.seconds,
        processor_seconds=played - began,
        judging_seconds=time.process_time() - played,
        out_of_play=out_of_play,
        checkpoints=checkpoints,
        curve=[(0, 0), *thinned.values(), (play.frames, anywhere)],
        ended=ended,
        ended_after=measure.ended_after or (play.frames if ended else None),
    )


def _best_run(play: Play) -> bytes:
    """The one that `piglet play` would give if it ended here, before any shortening."""
    with Lookout(play) as lookout:
        lookout.look(is_last=True)
    run = lookout.route + bytes(LINGER_FRAMES) if lookout.route else play.timeline.inputs(play.best)
    if isinstance(search := play.agent.backtracker, Search):
        search.trusts_ending = True  # So that a checkpoint changes nothing that she plays.
    return run


@contextmanager
def _begin(trial: Trial) -> Iterator[tuple[Play, Measure, Callable[[int], None]]]:
    """The play, its measure, and a function that plays so many more frames."""
    agent = Agent(trial.settings)
    if trial.session is None:
        with power_on(trial.rom) as machine:
            measure = Measure(trial.game)
            play = Play(machine, agent, [measure, _Timekeeper()])
            yield play, measure, play.run
    else:
        with Recording.begin(trial.rom, agent, trial.session, overwrite=trial.overwrite) as kept:
            measure = Measure(trial.game)
            listeners = measure, _Timekeeper()
            yield kept.play, measure, lambda frames: kept.run(frames, listeners=listeners)
            with Lookout(kept.play) as lookout:
                take_last_look(kept, lookout)


def run_trials(
    trials: Sequence[Trial], workers: int | None = None, note_files: bool = False
) -> Generator[tuple[Trial, Result | Failure], None, None]:
    """Outcomes as they come. Each trial has its own process, whose death costs no other.

    With `note_files`, a trial that has parts comes back with the files that it read.
    """
    count = min(pool_size(workers), len(trials))
    if count == 1 and not (note_files and any(any(trial.parts) for trial in trials)):
        yield from ((trial, _outcome(trial)) for trial in trials)
        return
    with Pool(count, reuses=False) as pool:
        futures = {pool.submit(_watched_outcome, trial, note_files): trial for trial in trials}
        for future in as_completed(futures):
            try:
                outcome, files_read = future.result()
            except WorkerDiedError:
                outcome, files_read = Failure("its worker was killed"), None
            yield replace(futures[future], files_read=files_read), outcome


def _watched_outcome(trial: Trial, note_files: bool) -> tuple[Result | Failure, FilesRead | None]:
    watch = ReadWatch() if note_files and any(trial.parts) else None
    return _outcome(trial), watch.files() if watch else None


def _outcome(trial: Trial) -> Result | Failure:
    try:
        return run_trial(trial)
    except PigletError as error:
        return Failure(str(error))
    except Exception as error:  # One game that breaks an agent must not cost hours of others.
        place = traceback.extract_tb(error.__traceback__)[-1]
        return Failure(f"{error!r} at {Path(place.filename).name}:{place.lineno}")
