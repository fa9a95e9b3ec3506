"""Backtrackers answer: save here? Go back, and where? This one, `none`, never does."""

from random import Random
from typing import ClassVar, NamedTuple

from piglet.agent.history import History
from piglet.learner import Learner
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

    learned: ClassVar[tuple[str, ...]] = ("_gathered", "_record", "_best")

    def __init__(self, settings: Settings, rng: Random) -> None:
        self.settings = settings
        self.rng = rng
        self._gathered = 0.0  # Along the present run.
        self._record = 0.0
        self._best = 0

    def begin(self, history: History) -> None:
        """Called once, before the agent's first frame."""
        history.keep()

    def land(self, history: History) -> None:
        """Called as each try begins, with the machine at its first moment."""

    def review(self, history: History, interest: float) -> Verdict | None:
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

    def holds(self, moment: int) -> bool:
        """Whether it may return to this moment."""
        return False

    def status(self) -> Status:
        return Status()

    def findings(self) -> list[str]:
        """What it has learned about the game, in plain words."""
        return []
