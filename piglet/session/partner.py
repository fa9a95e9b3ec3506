"""A worker in another process or on another machine: both ends of the calls that drive it."""

import atexit
import hashlib
import pickle
import time
import uuid
from collections import deque
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from typing import NamedTuple

from piglet.agent import Agent, Backtracker, Interest
from piglet.brains import Brain
from piglet.errors import PigletError
from piglet.gameboy import Rom, Start, power_on
from piglet.replay.timeline import Timeline
from piglet.session import payloads
from piglet.session.exchange import Exchange, Posted
from piglet.session.log import Log
from piglet.session.member import Member, Numbering, search_of
from piglet.session.revival import recalled
from piglet.settings import Settings

_ABANDONED_SECONDS = 600  # A cluster's worker outlives a play that was killed.


class _Copy(NamedTuple):
    rom: Rom
    start: Start
    build: bytes
    settings: Settings
    parts: tuple[type[Brain] | None, type[Interest] | None, type[Backtracker] | None]
    timeline: Timeline
    numbering: Numbering
    knowledge: bytes


class _Order(NamedTuple):
    number: int
    frames: int
    reports: list[Posted]
    pruned: list[int]
    is_asked_what_it_wants: bool


class Round(NamedTuple):
    """A partner's answer."""

    report: Posted
    start: int  # In the partner's timeline, as the moments of `stretch` are.
    stretch: payloads.Stretch
    wanted: list[int]


def copy_of(member: Member, start: Start, megabytes: int) -> bytes:
    """All that a partner needs to join. It shares no files."""
    play, agent = member.play, member.play.agent
    copy = _Copy(
        play.machine.rom,
        start,
        _build(play.history.power_on),
        agent.settings.updated({"memory": megabytes}),
        (agent.given_brain, agent.given_interest, agent.given_backtracker),
        play.timeline,
        member.numbering,
        payloads.encode_knowledge(play.knowledge()),
    )
    return pickle.dumps(copy)


class Partner:
    """Another worker, as the first one sees it. Its executor must run calls in order."""

    def __init__(self, executor: Executor, copy: bytes, seed: str) -> None:
        self.reports: list[Posted] = []  # For its next round.
        self.pruned: list[int] = []
        self._executor, self._key = executor, uuid.uuid4().hex
        self._joined = executor.submit(_join, self._key, copy, seed)
        self._rounds: deque[tuple[int, int, Future[Round]]] = deque()

    @property
    def owed_frames(self) -> int:
        return sum(frames for _, frames, _ in self._rounds)

    def assign(self, turn: int, number: int, frames: int, ask_what_it_wants: bool) -> None:
        order = _Order(number, frames, self.reports, self.pruned, ask_what_it_wants)
        self.reports, self.pruned = [], []
        # As bytes, since Dask would look into every list.
        future = self._executor.submit(_play_round, self._key, pickle.dumps(order))
        self._rounds.append((turn, frames, future))

    def answer(self, turn: int, wait: bool) -> Round | None:
        """Its oldest round, if that was assigned by this turn. `BrokenExecutor` if it is gone."""
        if not self._rounds or self._rounds[0][0] > turn or not (wait or self._rounds[0][2].done()):
            return None
        self._joined.result()
        played = self._rounds[0][2].result()
        self._rounds.popleft()
        return played

    def dismiss(self) -> None:
        for _, _, future in self._rounds:
            future.cancel()
        with suppress(BrokenExecutor):
            self._executor.submit(_leave, self._key)
        self._executor.shutdown()


def _build(snapshot: bytes) -> bytes:
    return hashlib.sha256(snapshot).digest()


# The rest runs in the partners' processes. A cluster's worker may serve several plays.
_members: dict[str, Member] = {}
_heard_at: dict[str, float] = {}
_exchange = Exchange()


def connect(exchange: Exchange) -> None:
    """Shared memory can only be given to a process as it starts."""
    global _exchange
    _exchange = exchange


def _join(key: str, packed: bytes, seed: str) -> None:
    for other, heard_at in list(_heard_at.items()):
        if time.monotonic() - heard_at > _ABANDONED_SECONDS:
            _leave(other)
    copy: _Copy = pickle.loads(packed)
    agent = Agent(copy.settings, *copy.parts)
    machine = power_on(copy.rom, copy.start)
    atexit.register(machine.close)  # PyBoy cannot stop itself once Python is shutting down.
    if _build(machine.snapshot()) != copy.build:
        raise PigletError("a worker has another build of Piglet; install the same one everywhere")
    play = recalled(machine, agent, copy.timeline, payloads.decode_knowledge(copy.knowledge))
    agent.rng.seed(seed)
    search_of(agent).become_partner()
    _members[key], _heard_at[key] = Member(play, copy.numbering), time.monotonic()


def _play_round(key: str, packed: bytes) -> Round:
    if key not in _members:
        raise BrokenExecutor("the worker has restarted")
    order: _Order = pickle.loads(packed)
    member, _heard_at[key] = _members[key], time.monotonic()
    for report in order.reports:
        member.take_in(_exchange.read(report))
    if order.pruned:
        member.drop(order.pruned)
    play, start = member.play, len(member.play.timeline)
    log = Log(start, play.timeline.jump_count)
    play.listeners = [log]
    played = _exchange.post(member.play_round(order.number, order.frames))
    wanted = member.wanted() if order.is_asked_what_it_wants else []
    return Round(played, start, log.take(play), wanted)


def _leave(key: str) -> None:
    _heard_at.pop(key, None)
    if member := _members.pop(key, None):
        atexit.unregister(member.play.machine.close)
        member.play.machine.close()
