"""Runs the agent at full speed in processes of its own, and hears what it finds."""

import multiprocessing
import os
import threading
import time
from contextlib import suppress
from ctypes import c_int64
from multiprocessing.connection import Connection
from typing import NamedTuple

from piglet.agent import Listener, Play
from piglet.agent.backtracker import Status
from piglet.agent.explorer.search import Search as SharedSearch
from piglet.errors import PigletError
from piglet.gameboy import FRAME_RATE, Rom, Start
from piglet.milestones import Chronicle
from piglet.milestones.follower import Follower
from piglet.processes import SPAWN, Sheltered
from piglet.session.recording import Recording
from piglet.settings import Settings
from piglet.stream.campaign import Campaign
from piglet.stream.narrator import Told
from piglet.stream.opinions import Opinions, opinions_of
from piglet.stream.scene import Tell
from piglet.stream.shelf import Shelf, next_seed

_REPORT_SECONDS = 0.5
_LONGEST_LEAD = round(30 * 60 * FRAME_RATE)  # So far ahead of the viewers, it rests.
_STOP = -1  # In place of the viewers' position.
_NICENESS = 5  # The show comes first. Further workers inherit it.
_CLOSING_SECONDS = 60
_STORY_SHARE = 0.15  # Of the search's time, for finding milestones.
_RECAP_FRAMES = 6000  # Read between looks at whether the search is still wanted.


class Task(NamedTuple):
    rom: Rom
    settings: Settings
    start: Start
    lead_in: bytes
    shelf: Shelf | Campaign
    workers: int = 1


class Report(NamedTuple):
    best: bytes  # The inputs of the best run.
    status: Status
    opinions: Opinions = Opinions()
    frames: int = 0  # Tried so far.
    told: Told = Told()  # It lags behind the best run.
    recap: Told | None = None  # Of the best run of earlier turns.


class _Recap(NamedTuple):
    told: Told


class Search:
    def __init__(self, task: Task, tell: Tell) -> None:
        self._report = Report(task.lead_in, Status(doing="warming up"))
        self._failure: str | None = None
        self._position = SPAWN.RawValue(c_int64, 0)
        ours, theirs = SPAWN.Pipe(duplex=False)
        self._process = Sheltered(target=_work, args=(task, self._position, theirs))
        self._process.start()
        theirs.close()
        self._listener = threading.Thread(target=self._listen, args=(ours, tell), daemon=True)
        self._listener.start()

    def latest(self, position: int) -> Report:
        """Tells the search where the viewers are. It never waits."""
        if self._failure:
            raise PigletError(self._failure)
        self._position.value = position
        return self._report

    @property
    def ended(self) -> bool:
        return not self._listener.is_alive()

    def stop(self) -> None:
        """Asks it to finish its session."""
        self._position.value = _STOP

    def close(self) -> None:
        self.stop()
        self._listener.join(_CLOSING_SECONDS)
        if not self.ended:
            self._process.kill()
            self._listener.join()
        self._process.close()

    def _listen(self, pipe: Connection, tell: Tell) -> None:
        failure = None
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
                    failure = str(message)
                else:
                    tell(message)
        self._process.join()
        self._failure = failure or f"the search ended with status {self._process.exitcode}"


def _work(task: Task, position: c_int64, pipe: Connection) -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    rom, settings, start, lead_in, shelf, workers = task
    frames, first = 0, True
    with suppress(BrokenPipeError), Chronicle(rom, start) as chronicle:
        follower = Follower(chronicle, lambda *told: _send(pipe, Told(*told)), _STORY_SHARE)
        try:
            while not _unwanted(position):
                with shelf.begin(rom, settings, start, lead_in) as recording:
                    for notice in (f"recording {recording.path}", *recording.notices):
                        pipe.send(notice)
                    play = recording.play
                    scout = _Scout(recording, shelf, position, pipe, frames)
                    if first and len(play.timeline) > len(lead_in):  # A campaign goes on.
                        scout.on_finish(play)
                        _recap(chronicle, play.timeline.inputs(play.best), position, pipe)
                    # A campaign's session may have been begun by an agent that works alone.
                    team = workers if isinstance(play.agent.backtracker, SharedSearch) else 1
                    recording.run(shelf.session_frames, listeners=[follower, scout], workers=team)
                    # The next session begins with the best run, so viewers notice nothing.
                    settings, first = next_seed(settings), False
                    lead_in, frames = play.timeline.inputs(play.best), frames + play.frames
                del recording, scout, play  # Or two archives would be in memory at once.
        except PigletError as error:
            pipe.send(error)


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
        _send(
            self._pipe, Report(best, agent.backtracker.status(), opinions_of(agent.brain), frames)
        )
