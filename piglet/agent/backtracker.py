"""Backtrackers answer: save here? Go back, and where? This one, `none`, never does."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from numpy.typing import ArrayLike

from piglet.gameboy import Machine
from piglet.learner import Learner, stored
from piglet.replay.history import History
from piglet.settings import Settings


class Verdict(NamedTuple):
    """The end of a try."""

    moment: int  # Where the next one begins, which may be the present.
    paid: float = 0.0  # For the brain: from 0 (nothing) to 1 (progress).
    waiting: bool = False  # The game seems to be waiting there, as in a menu.
    patient: bool = False  # It seems to lie still whenever the player does, as a puzzle.
    inputs: bytes = b""  # To play from there, before the brain takes over.


class Status(NamedTuple):
    """For viewers."""

    store: str = "saved"  # What its saved moments are called.
    saved: int = 0
    threshold: float | None = None  # Interest a frame below which it is bored.
    doing: str = "playing straight on"


class Backtracker(Learner):
    """Its best run is the one that gathered the most interest."""

    learned = stored(gathered="_gathered", record="_record", best="_best")

    def __init__(self, settings: Settings, rng: Random) -> None:
        self.settings = settings
        self.rng = rng
        self._gathered = 0.0  # Along the present run.
        self._record = 0.0
        self._best = 0

    def attach(self, machine: Machine) -> None:
        """Called before all else, and again when a session is resumed."""

    def begin(self, history: History) -> None:
        """Called once, before the agent's first frame."""
        history.keep()

    def relearn(self, history: History, run: Iterator[float]) -> None:
        """Called in place of `begin`, when a session is resumed without what it had learned.

        Each step of `run` replays one frame of the session's best run, and gives its interest.
        The history then stands at that frame, just as in `review`. Play goes on from the last.
        This one begins there. Override it to keep moments along the way, and back up to them.
        """
        self._gathered = sum(run)
        self.begin(history)

    def land(self, history: History) -> None:
        """Called as each try begins, with the machine at its first moment."""

    def review(self, history: History, interest: float) -> Verdict | bytes | None:
        """Called after every frame."""
        self._gathered += interest
        if self._gathered >= self._record:
            self._record, self._best = self._gathered, len(history.timeline.buttons)
        return None

    def escape(self, history: History) -> Verdict:
        """Called in place of `review` after a crash or an avoided frame. It must go back."""
        self._gathered = 0.0
        return Verdict(history.origin)

    def best(self) -> int:
        """The last moment of the best run."""
        return self._best

    def inherit(self, moment: int, interest: float) -> None:
        """Called with a best run that it did not choose, and the interest gathered along it."""
        self._record, self._best = interest, moment

    def surpasses(self, history: History, inherited: int) -> bool:
        """Whether its own best run may replace the inherited one.

        Where interest does not decide, it has no score for that run, so its own must be as long.
        """
        best, depth = self.best(), history.timeline.depth
        return best == self._best >= inherited or depth(best) >= depth(inherited)

    def holds(self, moment: int) -> bool:
        """Whether it may return to this moment."""
        return False

    def held_moments(self) -> ArrayLike | None:
        """Every moment that it may return to, or call its best. A long play drops the others.

        None stands for any moment, so nothing is dropped for a subclass that does not say.
        """
        return () if type(self) is Backtracker else None

    def status(self) -> Status:
        return Status()

    def findings(self) -> list[str]:
        """What it has learned about the game, in plain words."""
        return []
