"""Runs the agent at full speed in processes of its own, and hears what it finds."""

import multiprocessing
import sys
import threading
import time
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from ctypes import c_int64
from multiprocessing.connection import Connection
from typing import NamedTuple

from piglet.agent import Listener, Play
from piglet.agent.backtracker import Status
from piglet.agent.explorer.search import Search as SharedSearch
from piglet.errors import PigletError
from piglet.game import Facts
from piglet.gameboy import FRAME_RATE, Rom, Start
from piglet.milestones import Chronicle
from piglet.milestones.follower import Follower
from piglet.processes import SPAWN, Sheltered
from piglet.session.recording import Recording
from piglet.session.student import Student
from piglet.settings import Settings
from piglet.stream.campaign import Campaign
from piglet.stream.narrator import Told
from piglet.stream.opinions import Opinions, opinions_of
from piglet.stream.pace import give_way
from piglet.stream.scene import Tell
from piglet.stream.shelf import Shelf, next_seed

_REPORT_SECONDS = 0.5
_LONGEST_LEAD = round(30 * 60 * FRAME_RATE)  # So far ahead of the viewers, it rests.
_STOP = -1  # In place of the viewers' position.
_CLOSING_SECONDS = 60
_RESTART_SECONDS = 0.25  # It doubles for each process in a row that died before it reported.
_MOST_BARREN_STARTS = 5  # Such deaths in a row, after which the cause is taken to be lasting.
_LOST_A_WORKER = 75  # The process's exit status. It is EX_TEMPFAIL, which asks for another try.
_STORY_SHARE = 0.15  # Of the search's time, for finding milestones.
_RECAP_FRAMES = 6000  # Read between looks at whether the search is still wanted.


class Task(NamedTuple):
    rom: Rom
    settings: Settings
    start: Start
    lead_in: bytes
    shelf: Shelf | Campaign
    workers: int = 1
    frames: int = 0  # Tried in this turn by processes that have died.
    recap: bool = True  # Whether viewers have yet to see a campaign's earlier turns.
    given: Facts = Facts()  # The user's, which no lesson overrules.
    learned: Facts | None = None  # In earlier sessions, for one that has none of its own.


class Report(NamedTuple):
    best: bytes  # The inputs of the best run.
    status: Status
    opinions: Opinions = Opinions()
    frames: int = 0  # Tried so far.
    told: Told = Told()  # It lags behind the best run.
    recap: Told | None = None  # Of the best run of earlier turns.
    avoid_has_counted: bool | None = None  # None if there is nothing to avoid, or no play yet.
    facts: Facts | None = None  # The latest that the session holds.


class _Recap(NamedTuple):
    told: Told


class Search:
    """A process that dies, as when the system runs out of memory, is replaced by another.

    The new one begins with the best run that the old one reported, so viewers notice nothing.
    """

    def __init__(self, task: Task, tell: Tell) -> None:
        self._report = Report(task.lead_in, Status(doing="warming up"))
        self._failure: str | None = None
        self._position = SPAWN.RawValue(c_int64, 0)
        self._stopping = threading.Event()
        self._tell = tell
        self._supervisor = threading.Thread(
            target=self._supervise, args=(task, self._launch(task)), daemon=True
        )
        self._supervisor.start()

    def latest(self, position: int) -> Report:
        """Tells the search where the viewers are. It never waits."""
        if self._failure:
            raise PigletError(self._failure)
        self._position.value = position
        return self._report

    @property
    def ended(self) -> bool:
        return not self._supervisor.is_alive()

    def stop(self) -> None:
        """Asks it to finish its session."""
        self._position.value = _STOP
        self._stopping.set()

    def close(self) -> None:
        self.stop()
        self._supervisor.join(_CLOSING_SECONDS)
        if not self.ended:
            self._process.kill()
            self._supervisor.join()
        self._process.close()

    def _launch(self, task: Task) -> Connection:
        ours, theirs = SPAWN.Pipe(duplex=False)
        with theirs:
            self._process = Sheltered(target=_work, args=(task, self._position, theirs))
            self._process.start()
        return ours

    def _supervise(self, task: Task, pipe: Connection) -> None:
        barren = 0  # Processes in a row that died before they had anything to report.
        while True:
            before = self._report
            self._listen(pipe)
            self._process.join()
            if self._failure or self._stopping.is_set():
                return
            barren = barren + 1 if self._report is before else 0
            death = _death(self._process.exitcode or 0)
            if barren >= _MOST_BARREN_STARTS:
                self._failure = f"the search {death} as it began, {barren} times in a row"
                return
            wait = _RESTART_SECONDS * 2**barren
            self._tell(f"the search {death}; starting it again in {wait:g} s")
            if self._stopping.wait(wait):
                return
            task = _sequel(task, self._report)
            try:
                pipe = self._launch(task)
            except OSError as error:
                self._failure = f"cannot start the search again: {error.strerror}"
                return

    def _listen(self, pipe: Connection) -> None:
        with pipe, suppress(EOFError, OSError):
            while True:
                message = pipe.recv()
                if isinstance(message, Report):
                    self._report = message._replace(
                        told=self._report.told, recap=self._report.recap
                    )
                elif isinstance(message, _Recap):
                    self._report = self._report._replace(told=message.told, recap=message.told)
                elif isinstance(message, Told):
                    self._report = self._report._replace(told=message)
                elif isinstance(message, PigletError):
                    self._failure = str(message)
                else:
                    self._tell(message)


def _death(status: int) -> str:
    if status < 0:
        return f"was killed by signal {-status}"
    return "lost a worker" if status == _LOST_A_WORKER else f"ended with status {status}"


def _sequel(task: Task, report: Report) -> Task:
    """The task of a process that goes on from this report."""
    # A campaign's session is resumed, and counts its own frames.
    frames = 0 if isinstance(task.shelf, Campaign) else report.frames
    settings, recap = next_seed(task.settings), not report.frames
    learned = report.facts or task.learned
    return task._replace(
        settings=settings, lead_in=report.best, frames=frames, recap=recap, learned=learned
    )


def _work(task: Task, position: c_int64, pipe: Connection) -> None:
    give_way()
    with suppress(BrokenPipeError), Chronicle(task.rom, task.start) as chronicle:
        try:
            while not _unwanted(position):
                task = _search_one_session(task, chronicle, position, pipe)
        except PigletError as error:
            if isinstance(error.__cause__, BrokenExecutor):
                sys.exit(_LOST_A_WORKER)
            pipe.send(error)


def _search_one_session(
    task: Task, chronicle: Chronicle, position: c_int64, pipe: Connection
) -> Task:
    """Gives the next session's task. That begins with the best run, so viewers notice nothing."""
    shelf = task.shelf
    with shelf.begin(task.rom, task.settings, task.start, task.lead_in, pipe.send) as recording:
        for notice in (f"recording {recording.path}", *recording.notices):
            pipe.send(notice)
        if task.learned and recording.facts is None:
            recording.keep_facts(task.learned)
        play, scout = recording.play, _Scout(recording, shelf, position, pipe, task.frames)
        with Student(recording, task.given) as student:
            if task.recap and len(play.timeline) > len(task.lead_in):  # A campaign goes on.
                scout.on_finish(play)
                if recording.facts is None:
                    student.study()
                chronicle.use(student.facts)
                _recap(chronicle, play.timeline.inputs(play.best), position, pipe)
            follower = Follower(
                chronicle,
                lambda: student.facts,
                lambda story, run: _send(pipe, Told(story, run)),
                _STORY_SHARE,
            )
            # A campaign's session may have been begun by an agent that works alone.
            team = task.workers if isinstance(play.agent.backtracker, SharedSearch) else 1
            recording.run(shelf.session_frames, listeners=[student, follower, scout], workers=team)
            # A last lesson takes seconds, for which the end of a turn should not wait.
            if not _unwanted(position):
                student.study()
        return task._replace(
            settings=next_seed(task.settings),
            lead_in=play.timeline.inputs(play.best),
            frames=task.frames + play.frames,
            recap=False,
            learned=recording.facts,
        )


def _recap(chronicle: Chronicle, best: bytes, position: c_int64, pipe: Connection) -> None:
    while not chronicle.read(best, _RECAP_FRAMES):
        if _unwanted(position):
            return
    _send(pipe, _Recap(Told(chronicle.story(), best)))


def _send(pipe: Connection, message: object) -> None:
    """A listener must not fail, or the session would lose what she knows."""
    with suppress(BrokenPipeError):
        pipe.send(message)


def _unwanted(position: c_int64) -> bool:
    parent = multiprocessing.parent_process()
    return position.value == _STOP or not (parent and parent.is_alive())


class _Scout(Listener):
    def __init__(
        self,
        recording: Recording,
        shelf: Shelf | Campaign,
        position: c_int64,
        pipe: Connection,
        frames: int,
    ) -> None:
        self._recording, self._shelf = recording, shelf
        self._position, self._pipe = position, pipe
        self._frames_before = frames
        self._reported_at = 0.0

    def on_rest(self, play: Play) -> None:
        depth = play.timeline.depth(play.best)
        resting = depth - self._position.value > _LONGEST_LEAD
        if resting or time.monotonic() - self._reported_at >= _REPORT_SECONDS:
            self.on_finish(play)
        while depth - self._position.value > _LONGEST_LEAD and not _unwanted(self._position):
            time.sleep(_REPORT_SECONDS)
        if _unwanted(self._position) or self._shelf.is_full(self._recording):
            play.stop()

    def on_finish(self, play: Play) -> None:
        self._reported_at = time.monotonic()
        best, agent = play.timeline.inputs(play.best), play.agent
        frames = self._frames_before + play.frames
        report = Report(best, agent.backtracker.status(), opinions_of(agent.brain), frames)
        counted = play.avoid_has_counted if agent.avoid else None
        _send(self._pipe, report._replace(avoid_has_counted=counted, facts=self._recording.facts))
