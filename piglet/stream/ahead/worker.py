"""The process of a search. It plays session after session, and makes editions as they are due."""

import multiprocessing
import sys
import time
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection

from piglet.agent import Play
from piglet.agent.explorer import outlook
from piglet.agent.explorer.search import Search
from piglet.api.finishing import Budget, ShorteningListener, end_with, shorten_ending
from piglet.errors import PigletError
from piglet.gameboy import FRAME_RATE
from piglet.milestones import Chronicle
from piglet.replay.keyframes import shared_frames
from piglet.session.recording import Recording
from piglet.session.student import Student
from piglet.stream.ahead.campaign import Campaign
from piglet.stream.ahead.edition import Edition
from piglet.stream.ahead.editor import Editor, UnwantedError
from piglet.stream.ahead.messages import LOST_A_WORKER, Report, Task, Wishes
from piglet.stream.opinions import opinions_of
from piglet.stream.pace import give_way
from piglet.stream.shelf import next_seed
from piglet.verdicts.judging import LINGER_FRAMES, judge_play
from piglet.verdicts.lookout import Lookout

_REPORT_SECONDS = 0.5
_LONGEST_LEAD = 30 * 60 * FRAME_RATE  # So far ahead of the viewers, it rests.
_SHORTEST_LEAD = 20 * FRAME_RATE  # With less left to show, the next edition is begun.
_EDITING_SHARE = 0.4  # Of the time, at most.
_FRAMES_AFTER_HELP = 400_000  # That she searches before she shows what came of it.
_REMAP_SECONDS, _MOST_REMAPS = 15, 6  # While she gets no further, the map gets newer attempts.
_FIRST_EFFORT, _MOST_EFFORT = 500_000, 16_000_000  # Frames for one try to beat her time.


def work(task: Task, wishes: Wishes, pipe: Connection) -> None:
    give_way()
    with suppress(ConnectionError), Chronicle(task.rom, task.start) as chronicle:
        line = _Line(wishes, pipe)
        try:
            while not line.is_over():
                with task.shelf.begin(
                    task.rom, task.settings, task.start, task.lead_in, line.send
                ) as recording:
                    task = _Session(task, recording, chronicle, line).play()
        except PigletError as error:
            if isinstance(error.__cause__, BrokenExecutor):
                sys.exit(LOST_A_WORKER)
            line.send(error)


class _Line:
    """The search's end of the connection with the show."""

    def __init__(self, wishes: Wishes, pipe: Connection) -> None:
        self._wishes, self._pipe = wishes, pipe
        self._editions = self.routes = 0

    def is_over(self) -> bool:
        parent = multiprocessing.parent_process()
        return self._wishes.is_over or not (parent and parent.is_alive())

    @property
    def lead(self) -> int | None:
        """None until the show has heard of the latest edition."""
        return self._wishes.lead if self._wishes.editions == self._editions else None

    @property
    def has_route(self) -> bool:
        return bool(self._wishes.routes > self.routes)

    def take_route(self) -> bytes:
        self.routes += 1
        with suppress(EOFError):
            return self._pipe.recv_bytes()
        return b""

    def send(self, message: object) -> None:
        """It must not fail in a listener, or the session would lose what she knows."""
        self._editions += isinstance(message, Edition)
        with suppress(ConnectionError):
            self._pipe.send(message)


class _Session(ShorteningListener):
    def __init__(self, task: Task, recording: Recording, chronicle: Chronicle, line: _Line) -> None:
        self._task, self._recording, self._play = task, recording, recording.play
        self._chronicle, self._line = chronicle, line
        self._editor = Editor(chronicle, task.start, line.is_over)
        # A campaign's session may have been begun by another agent than the one that was asked for.
        search = self._play.agent.backtracker
        self._explorer = search if isinstance(search, Search) else None
        self._cleans = bool(self._explorer) and self._play.machine.fast_path
        self._edition: Edition | None = None
        self._edited: int | None = None  # The last moment of the run that it was made from.
        self._help = b""  # A beginning that a run has only if it goes through chat's play.
        self._reported_at = self._may_edit_at = self._editing_seconds = 0.0
        self._edits_from = self._remaps = 0  # The first is in frames played.

    def play(self) -> Task:
        """Gives the next session's task. It begins with the best run, so nothing is lost."""
        task, recording, play = self._task, self._recording, self._play
        for notice in (f"recording {recording.path}", *recording.notices):
            self._line.send(notice)
        if task.learned and recording.facts is None:
            recording.keep_facts(task.learned)
        with Student(recording, task.given) as self._student, suppress(UnwantedError):
            if task.recap is not None and len(play.timeline) and not play.ending:
                self._recap(task.recap or play.timeline.inputs(play.best))
            self._search()
            if play.ending:
                self._beat_the_time()
            elif not self._line.is_over():  # The end of a turn should not wait for a last lesson.
                self._student.study()
        return task._replace(
            settings=next_seed(task.settings),
            lead_in=play.timeline.inputs(play.best),
            frames=task.frames + play.frames,
            recap=None,
            learned=recording.facts,
        )

    def _recap(self, run: bytes) -> None:
        self._report()
        if self._recording.facts is None:
            self._student.study()
        edition = replace(self._editor.read(self._student.facts, run), kind="recap")
        self._line.send(
            self._editor.with_map(edition, self._play, False) if self._cleans else edition
        )

    def _search(self) -> None:
        """Until the game is finished, the session is full or the turn is over."""
        recording, play, shelf = self._recording, self._play, self._task.shelf
        team = self._task.workers if self._explorer else 1
        with Lookout(play, recording.start, stops=True) as lookout:
            while not (play.ending or self._line.is_over()):
                frames = shelf.session_frames and max(shelf.session_frames - play.frames, 0)
                recording.run(frames, listeners=[self._student, lookout, self], workers=team)
                while self._line.has_route:
                    self._take_help(self._line.take_route())
                if lookout.route:
                    end_with(recording, lookout.route)
                if shelf.is_full(recording):
                    return

    def _take_help(self, route: bytes) -> None:
        shared = shared_frames(route, self._edition.run if self._edition else b"")
        if route and self._recording.follow(route):
            self._help, self._edited = route[: shared + 1], None
            self._edits_from = self._play.frames + _FRAMES_AFTER_HELP

    def _beat_the_time(self) -> None:
        """A campaign goes on shortening the run, and tries harder whenever that gains nothing."""
        recording, play, effort = self._recording, self._play, 0
        is_campaign = isinstance(self._task.shelf, Campaign)
        if (
            self._task.recap is not None and not self._reported_at
        ):  # She finished in an earlier turn.
            self._publish_ending()
        while not self._line.is_over():
            before = play.ending
            if effort <= (_MOST_EFFORT if is_campaign else 0):
                shorten_ending(
                    recording, self._student.facts, Budget(effort, None, True), 1, [self]
                )
                effort = max(effort * (1 + (play.ending == before)), _FIRST_EFFORT)
            else:
                time.sleep(_REPORT_SECONDS)
            if play.ending != self._edited:
                self._publish_ending()
            self._report()

    def _publish_ending(self) -> None:
        play, chronicle = self._play, self._chronicle
        run = play.timeline.inputs(play.ending)
        edition = self._editor.read(self._student.facts, run, len(run) - LINGER_FRAMES)
        self._recording.keep_judgement(judge_play(play, chronicle, edition.story))
        self._publish(edition, play.ending)

    def _publish(self, edition: Edition, moment: int) -> None:
        if self._help and self._play.timeline.inputs(moment).startswith(self._help):
            edition = replace(edition, kind="helped")
        self._edition = self._editor.with_map(edition, self._play) if self._cleans else edition
        self._edited, self._remaps = moment, 0
        self._line.send(self._edition)

    def on_shortening(self, play: Play, frames: int, done: float) -> None:
        if self._line.is_over():
            play.stop()

    def on_rest(self, play: Play) -> None:
        line = self._line
        if time.monotonic() - self._reported_at >= _REPORT_SECONDS and not play.is_stopping:
            self._report()
            with suppress(UnwantedError):
                self._edit_if_due()
        while (line.lead or 0) > _LONGEST_LEAD and not line.is_over():
            time.sleep(_REPORT_SECONDS)
        if line.is_over() or line.has_route or self._task.shelf.is_full(self._recording):
            play.stop()

    def _edit_if_due(self) -> None:
        """Each cleaned run differs from the last from its start, so few of them are made."""
        play, lead, began = self._play, self._line.lead, time.monotonic()
        if lead is None or began < self._may_edit_at or play.frames < self._edits_from:
            return
        # Cleaning needs her first lesson, and the next edition may take twice as long as the last.
        is_early = lead > _SHORTEST_LEAD + 2 * self._editing_seconds * FRAME_RATE
        if self._cleans and (self._recording.facts is None or (is_early and self._edition)):
            return
        if self._has_news():
            facts, best = self._student.facts, play.best
            run = play.timeline.inputs(best)
            run = self._editor.clean(play, facts, run) if self._cleans and run else run
            self._publish(self._editor.read(facts, run), best)
            self._editing_seconds = time.monotonic() - began
            self._may_edit_at = began + self._editing_seconds / _EDITING_SHARE
        elif self._cleans and self._edition and lead <= 0 and self._remaps < _MOST_REMAPS:
            self._line.send(self._editor.with_map(self._edition, play))
            self._remaps, self._may_edit_at = self._remaps + 1, time.monotonic() + _REMAP_SECONDS

    def _has_news(self) -> bool:
        play, edited = self._play, self._edited
        if edited is None or edited == play.best:
            return edited is None
        return (
            bool(play.ending) or not self._explorer or outlook.has_outdone(self._explorer, edited)
        )

    def on_finish(self, play: Play) -> None:
        self._report()

    def _report(self) -> None:
        play, agent = self._play, self._play.agent
        self._reported_at = time.monotonic()
        report = Report(
            best=play.timeline.inputs(play.best),
            status=agent.backtracker.status(),
            opinions=opinions_of(agent.brain),
            frames=self._task.frames + play.frames,
            has_news=self._has_news(),
            takes_help=bool(self._explorer) and not play.ending,
            routes=self._line.routes,
            avoid_has_counted=play.avoid_has_counted if agent.avoid else None,
            facts=self._recording.facts,
        )
        self._line.send(report)
