"""Spreads the explorer's search over processes, into one timeline.

Each worker is a whole explorer, and they trade their best runs as inputs. They meet in rounds of a
fixed length, so timing changes nothing.
"""

import atexit
import math
import time
from bisect import bisect_left
from collections import deque
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack
from itertools import count
from typing import NamedTuple

from piglet import processes
from piglet.agent import Agent, Backtracker, Interest, Play
from piglet.agent.explorer.search import Search
from piglet.agent.timeline import Timeline
from piglet.brains import Brain
from piglet.errors import PigletError
from piglet.gameboy import Rom, Start, power_on
from piglet.session import payloads
from piglet.session.log import Log
from piglet.session.revival import recalled
from piglet.settings import Settings

_ROUND_FRAMES = 2048
_ROUNDS_AHEAD = 6  # Work is handed out early, so that a slow round holds no one up.
_ROUNDS_A_TRADE = 4
_FOLLOWING_SHARE = 0.12  # Of a worker's frames, that go to playing the others' runs through.


def check_workers(agent: Agent, workers: int) -> None:
    if not 1 <= workers <= processes.MAX_WORKERS:
        raise PigletError(f"workers must be from 1 to {processes.MAX_WORKERS}, not {workers}")
    if workers > 1:
        _search(agent)


def _search(agent: Agent) -> Search:
    if not isinstance(agent.backtracker, Search):
        raise PigletError("--workers needs the explorer, whose search can be shared")
    return agent.backtracker


def run_together(
    play: Play, log: Log, start: Start, workers: int, frames: int | None, seconds: float | None
) -> None:
    """Like `play.run`, where `frames` counts every worker's. This process is one of them."""
    check_workers(play.agent, workers)
    deadline = math.inf if seconds is None else time.perf_counter() + seconds
    left = math.inf if frames is None else frames
    with ExitStack() as exits, play.running():
        partners = [_Partner(play, start, number, exits) for number in range(1, workers)]
        try:
            for turn in count():
                share = int(min(_ROUND_FRAMES, left / workers))
                trading = turn % _ROUNDS_A_TRADE == 0
                lead = _best_run(play) if trading else None
                for partner in partners if share else ():
                    partner.assign(share, lead)
                    left -= share
                own = int(min(_ROUND_FRAMES, left))
                left -= own
                going = play.advance(own, deadline)
                for partner in partners:
                    while partner.has_due(_ROUNDS_AHEAD if left else 0, wait=going):
                        _consider(play, partner.hand_in(play, log))
                if not (going and left):
                    break
        except BrokenExecutor as error:
            raise PigletError("a worker was killed; go on with --resume") from error


def _best_run(play: Play) -> bytes:
    return play.timeline.inputs(play.best)


def _consider(play: Play, lead: bytes | None) -> None:
    search = _search(play.agent)
    allowance = _FOLLOWING_SHARE * search.frames - search.followed
    if lead and (verdict := search.follow(play.history, lead, allowance)):
        play.obey(verdict)


class _Copy(NamedTuple):
    rom: Rom
    start: Start
    settings: Settings
    parts: tuple[type[Brain] | None, type[Interest] | None, type[Backtracker] | None]
    timeline: Timeline
    knowledge: bytes
    seed: str


class _Round(NamedTuple):
    began_at: int
    stretch: payloads.Stretch
    lead: bytes | None


class _Partner:
    """Another worker, as the first one sees her."""

    def __init__(self, play: Play, start: Start, number: int, exits: ExitStack) -> None:
        agent, played = play.agent, len(play.timeline)
        self._pool = processes.pool(1)
        exits.callback(self._pool.shutdown, cancel_futures=True)
        copy = _Copy(
            play.machine.rom,
            start,
            agent.settings,
            (agent.given_brain, agent.given_interest, agent.given_backtracker),
            play.timeline.until(played),
            payloads.encode_knowledge(play.knowledge()),
            f"{agent.settings.seed} {number} {played}",
        )
        self._ready = self._pool.submit(_set_up, copy)
        self._rounds: deque[Future[_Round]] = deque()
        # Her moments after each of these counts of frames are so many later in the one timeline.
        self._firsts, self._shifts = [-1], [0]
        self._played = played

    def assign(self, frames: int, lead: bytes | None) -> None:
        self._rounds.append(self._pool.submit(_play_round, frames, lead))

    def has_due(self, ahead: int, wait: bool) -> bool:
        if wait:
            return len(self._rounds) > ahead
        return bool(self._rounds) and self._rounds[0].done()

    def hand_in(self, play: Play, log: Log) -> bytes | None:
        """Adds her oldest round to the timeline, and leaves the play where it stood."""
        self._ready.result()
        began_at, stretch, lead = self._rounds.popleft().result()
        timeline, now = play.timeline, play.timeline.now
        shift = len(timeline) - self._played
        self._firsts.append(self._played)
        self._shifts.append(shift)
        self._played += len(stretch.buttons)
        jumps = [(after + shift, self._moved(to)) for after, to in stretch.jumps.tolist()]
        stretch.checksums["moment"] += shift
        stretch.crashes["moment"] += shift
        timeline.jump(self._moved(began_at))
        timeline.extend(stretch.buttons, jumps)
        timeline.jump(now)
        log.include(play, stretch)
        play.backtracks += len(jumps)
        play.crashes += len(stretch.crashes)
        return lead

    def _moved(self, moment: int) -> int:
        return moment + self._shifts[bisect_left(self._firsts, moment) - 1]


# The rest runs in the other workers' processes.
_own: tuple[Play, Log]


def _set_up(copy: _Copy) -> None:
    global _own
    machine, agent = power_on(copy.rom, copy.start), Agent(copy.settings, *copy.parts)
    atexit.register(machine.close)  # PyBoy cannot stop itself once Python is shutting down.
    play = recalled(machine, agent, copy.timeline, payloads.decode_knowledge(copy.knowledge))
    agent.rng.seed(copy.seed)
    log = Log(len(play.timeline), play.timeline.jump_count)
    play.listeners.append(log)
    _own = play, log


def _play_round(frames: int, lead: bytes | None) -> _Round:
    play, log = _own
    began_at = play.timeline.now
    _consider(play, lead)
    play.advance(frames)
    in_return = _best_run(play) if lead else None
    return _Round(began_at, log.take(play), in_return)
