"""Runs the agent at full speed in processes of its own, and hears what it finds."""

import threading
from contextlib import suppress

from piglet.errors import PigletError
from piglet.stream.ahead.campaign import Campaign
from piglet.stream.ahead.edition import Edition
from piglet.stream.ahead.messages import LOST_A_WORKER, Report, Task, Wishes
from piglet.stream.ahead.worker import work
from piglet.stream.scene import Tell
from piglet.stream.shelf import next_seed
from piglet.workers.processes import SPAWN, Sheltered

_CLOSING_SECONDS = 60
_RESTART_SECONDS = 0.25  # It doubles for each process in a row that died before it reported.
_MOST_BARREN_STARTS = 5  # Such deaths in a row, after which the cause is taken to be lasting.


class Search:
    """A process that dies, as when the system runs out of memory, is replaced by another.

    The new one begins with the best run that the old one reported, so viewers notice nothing.
    """

    def __init__(self, task: Task, tell: Tell) -> None:
        self._report = Report(task.lead_in)
        self._failure: str | None = None
        self._editions = 0  # That the present process has sent.
        self._route = b""  # The last that chat played.
        self._wishes = SPAWN.RawValue(Wishes)
        self._stopping = threading.Event()
        self._tell = tell
        self._launch(task)
        self._supervisor = threading.Thread(target=self._supervise, args=(task,), daemon=True)
        self._supervisor.start()

    def latest(self) -> Report:
        """It never waits."""
        if self._failure:
            raise PigletError(self._failure)
        report = self._report
        return report._replace(has_news=True) if report.routes < self._wishes.routes else report

    def acknowledge(self, report: Report, lead: int) -> None:
        """Tells it how many frames of that report's run the viewers have yet to see."""
        editions, latest = self._editions, self._report
        if report.edition is latest.edition and report.recap is latest.recap:
            self._wishes.lead, self._wishes.editions = lead, editions

    def help(self, route: bytes) -> None:
        """Has the explorer record a route from power-on, and search on from it."""
        self._route = route
        self._wishes.routes += 1
        # A pipe blocks while the other end is busy.
        threading.Thread(target=self._send, args=(route,), daemon=True).start()

    @property
    def ended(self) -> bool:
        return not self._supervisor.is_alive()

    def stop(self) -> None:
        """Asks it to finish its session."""
        self._wishes.is_over = True
        self._stopping.set()

    def close(self) -> None:
        self.stop()
        self._supervisor.join(_CLOSING_SECONDS)
        if not self.ended:
            self._process.kill()
            self._supervisor.join()
        self._process.close()

    def _send(self, route: bytes) -> None:
        with suppress(OSError):  # The process has died, and its successor is sent the route.
            self._pipe.send_bytes(route)

    def _launch(self, task: Task) -> None:
        is_owed = self._report.routes < self._wishes.routes
        self._report = self._report._replace(routes=0)
        self._wishes.editions = self._wishes.routes = self._editions = 0
        self._pipe, theirs = SPAWN.Pipe()
        with theirs:
            self._process = Sheltered(target=work, args=(task, self._wishes, theirs))
            self._process.start()
        if is_owed:
            self.help(self._route)

    def _supervise(self, task: Task) -> None:
        barren = 0  # Processes in a row that died before they had anything to report.
        while True:
            before = self._report
            self._listen()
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
                self._launch(task)
            except OSError as error:
                self._failure = f"cannot start the search again: {error.strerror}"
                return

    def _listen(self) -> None:
        with self._pipe as pipe, suppress(EOFError, OSError):
            while True:
                message, old = pipe.recv(), self._report
                if isinstance(message, Report):
                    self._report = message._replace(edition=old.edition, recap=old.recap)
                elif isinstance(message, Edition):
                    is_recap = message.kind == "recap"
                    self._report = (
                        old._replace(recap=message) if is_recap else old._replace(edition=message)
                    )
                    self._editions += 1
                elif isinstance(message, PigletError):
                    self._failure = str(message)
                else:
                    self._tell(message)


def _death(status: int) -> str:
    if status < 0:
        return f"was killed by signal {-status}"
    return "lost a worker" if status == LOST_A_WORKER else f"ended with status {status}"


def _sequel(task: Task, report: Report) -> Task:
    """The task of a process that goes on from this report."""
    return task._replace(
        settings=next_seed(task.settings),
        lead_in=report.best,
        # A campaign's session is resumed, and counts its own frames.
        frames=0 if isinstance(task.shelf, Campaign) else report.frames,
        recap=None if report.recap or report.edition else task.recap,
        learned=report.facts or task.learned,
    )
