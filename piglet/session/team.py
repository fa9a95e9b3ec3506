"""Spreads the explorer's search over processes or a cluster, into one timeline.

In each turn every worker plays a round, and this process passes the reports around in a fixed
order, so timing changes nothing.
"""

import math
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor
from functools import partial
from itertools import count
from typing import NamedTuple

from piglet.agent import Agent, Play
from piglet.agent.explorer.search import Search
from piglet.errors import PigletError
from piglet.gameboy import Start
from piglet.session.exchange import Exchange, Posted
from piglet.session.log import Log
from piglet.session.member import Member, Numbering, search_of
from piglet.session.partner import Partner, Round, connect, copy_of
from piglet.settings import LEAST_MEMORY, Settings
from piglet.workers import processes
from piglet.workers.cluster import Cluster
from piglet.workers.pool import Pool

_FRAMES_ALONE = 24_576
_ROUND_FRAMES = 8192  # Long enough to hide a merge, or a trip through a cluster's scheduler.
_TURNS_AHEAD = 2  # Work is handed out early, so that a slow round holds no one up.
_TURNS_POSTED = 2 * (_TURNS_AHEAD + 1)  # From the order for a round until all have taken it in.
_HIRING_TURNS = 8
_MOST_BY_DEFAULT = 16
_USUAL_MEGABYTES = 512  # For each worker.
_LEAST_MEGABYTES = 256  # With less, a worker would spend its time rebuilding snapshots.
_KILLED = "a worker was killed; go on with --resume"


def check_workers(agent: Agent, workers: int | Cluster) -> None:
    if isinstance(workers, int) and not 1 <= workers <= processes.MAX_WORKERS:
        raise PigletError(f"workers must be from 1 to {processes.MAX_WORKERS}, not {workers}")
    if workers != 1:
        search_of(agent)


def usable_cores(agent: Agent) -> int:
    if not isinstance(agent.backtracker, Search):
        return 1
    return max(min(_default_size(), agent.settings.memory // _LEAST_MEGABYTES), 1)


def usual_memory(workers: int | None) -> int:
    """The megabytes for so many workers, or for every core, if the user names none."""
    return max(Settings().memory, _USUAL_MEGABYTES * (workers or _default_size()))


def _default_size() -> int:
    return min(processes.pool_size(), _MOST_BY_DEFAULT)


def run_together(
    play: Play,
    log: Log,
    start: Start,
    workers: int | Cluster,
    frames: int | None,
    seconds: float | None,
) -> None:
    """Like `play.run`, where `frames` counts every worker's. This process is one of them."""
    deadline = math.inf if seconds is None else time.perf_counter() + seconds
    check_workers(play.agent, workers)
    with play.running():
        team = _Team(Member(play, Numbering()), log, start, workers)
        try:
            team.run(math.inf if frames is None else frames, deadline)
        finally:
            team.dismiss()
        team.first.leave()


class _Poll(NamedTuple):
    """Of what the workers need, before a pruning."""

    turn: int
    first_new: int  # Later nodes are kept, since the partners had not seen them.
    wanted: list[int]


class _Team:
    def __init__(self, first: Member, log: Log, start: Start, workers: int | Cluster) -> None:
        self.first, self._log, self._start = first, log, start
        self._partners: list[Partner] = []
        self._starting: list[Executor] = []  # Those of partners that have yet to join.
        self._numbers = count(1)
        self._poll: _Poll | None = None
        self._left = 0.0  # Frames that have not been assigned.
        self._hire: Callable[[], list[Executor]] | None = None
        self._megabytes = megabytes = first.play.agent.settings.memory
        if isinstance(workers, Cluster):
            self._hire = workers.hire
            self._exchange = Exchange()
        else:
            self._megabytes = max(megabytes // workers, LEAST_MEMORY)
            first.limit_memory(self._megabytes)
            self._exchange = Exchange(workers * _TURNS_POSTED)
            starting = partial(connect, self._exchange)
            self._starting = [Pool(1, starting) for _ in range(1, workers)]

    def run(self, frames: float, deadline: float) -> None:
        self._left = frames
        if self._starting:
            self._play_alone(deadline)
        for turn in count():
            if self._hire and turn % _HIRING_TURNS == 0:
                self._add(self._hire())
            going = self._play_turn(turn, deadline)
            due = turn - _TURNS_AHEAD if going and self._left else turn
            self._collect(due, wait=going)
            if self._poll and self._poll.turn <= due and going:
                self._prune(self._poll)
            if not (going and self._left):
                return

    def _play_alone(self, deadline: float) -> None:
        """The other processes take about this long to start, and then get a copy of the search."""
        frames = int(min(_FRAMES_ALONE, self._left / 8))
        self._left -= frames
        self.first.play_round(next(self._numbers), frames, deadline)
        try:
            self._add(self._starting)
        except BrokenExecutor as error:
            raise PigletError(_KILLED) from error
        self._starting = []

    def dismiss(self) -> None:
        for executor in self._starting:
            executor.shutdown()
        for partner in self._partners:
            partner.dismiss()

    def _add(self, executors: list[Executor]) -> None:
        if executors:
            play = self.first.play
            copy = copy_of(self.first, self._start, self._megabytes)
            for executor in executors:
                seed = f"{play.agent.settings.seed} {next(self._numbers)} {len(play.timeline)}"
                self._partners.append(Partner(executor, copy, seed))

    def _play_turn(self, turn: int, deadline: float) -> bool:
        """False if this process's own round was cut short."""
        search = self.first.search
        polling = self._poll is None and search.is_overgrown
        if polling:
            self._poll = _Poll(turn, search.feedback.tree.count, [])
        share = int(min(_ROUND_FRAMES, self._left / (len(self._partners) + 1)))
        for partner in list(self._partners):
            try:
                partner.assign(turn, next(self._numbers), share, polling)
                self._left -= share
            except BrokenExecutor as error:
                self._lose(partner, error)
        own = int(min(_ROUND_FRAMES, self._left))
        self._left -= own
        report = self.first.play_round(next(self._numbers), own, deadline)
        self._pass_on(self._exchange.post(report), None)
        return not self.first.play.is_stopping

    def _collect(self, due: int, wait: bool) -> None:
        for partner in list(self._partners):
            try:
                while played := partner.answer(due, wait):
                    self._take_in(played)
                    self._pass_on(played.report, partner)
            except BrokenExecutor as error:
                self._lose(partner, error)

    def _take_in(self, played: Round) -> None:
        play, stretch = self.first.play, played.stretch
        report = self._exchange.read(played.report)
        for noted in (stretch.checksums, stretch.crashes):
            noted["moment"] += len(play.timeline)
            noted["moment"] -= played.start
        self.first.take_in(report)
        self._log.include(play, stretch)
        play.backtracks += len(report.jumps)
        play.crashes += len(stretch.crashes)
        if self._poll:
            self._poll.wanted.extend(played.wanted)

    def _pass_on(self, report: Posted, author: Partner | None) -> None:
        for partner in self._partners:
            if partner is not author:
                partner.reports.append(report)

    def _prune(self, poll: _Poll) -> None:
        self._poll, pruned = None, self.first.keep_only(poll.wanted, poll.first_new)
        for partner in self._partners:
            partner.pruned = pruned

    def _lose(self, partner: Partner, error: BrokenExecutor) -> None:
        if not self._hire:  # Here the likely cause is a lack of memory, which would come again.
            raise PigletError(_KILLED) from error
        self._left += partner.owed_frames
        self._partners.remove(partner)
        partner.dismiss()
        for listener in self.first.play.listeners:
            listener.on_notice("a worker of the cluster is gone, so the others play its frames")
