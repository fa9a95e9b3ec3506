"""WideEyes' backtracker: a stack of savestates, popped by boredom."""

from collections import deque
from collections.abc import Iterator
from random import Random

from piglet.agent.backtracker import Backtracker, Status, Verdict
from piglet.brains.threshold import Threshold
from piglet.learner import stored
from piglet.replay.history import History
from piglet.settings import Settings

# A title screen or a fade is boring on every try, and the only way on is through it. After this
# many backtracks with no new depth she sits through boredom, for longer each time.
_PATIENCE_AFTER = 16
_LONGEST_PATIENCE = 256  # Windows.


class BoredomStack(Backtracker):
    learned = Backtracker.learned + stored(
        moments="_moments",
        gathered_at="_gathered_at",
        threshold="_threshold",
        frames="_frames",
        window="_window",
        spent="_spent",
        deepest="_deepest",
        failures="_failures",
        patience="_patience",
        last_patience="_last_patience",
    )

    def __init__(self, settings: Settings, rng: Random) -> None:
        super().__init__(settings, rng)
        self._moments: deque[int] = deque()
        self._gathered_at: deque[float] = deque()
        self._threshold = Threshold(settings)
        self._frames = 0
        self._window = 0.0
        self._spent = -1  # The last state popped, whose snapshot can go once it is restored.
        self._deepest = self._failures = self._patience = self._last_patience = 0
        self._doing = "looking around"

    def relearn(self, history: History, run: Iterator[float]) -> None:
        self.begin(history)
        for interest in run:
            self._count(history, interest)
            bored = self._frames % self.settings.boredom_every == 0 and self._bored(history)
            if not bored and self._frames % self.settings.push_every == 0:
                self._push(history)

    def review(self, history: History, interest: float) -> Verdict | None:
        self._count(history, interest)
        if self._frames % self.settings.boredom_every == 0 and self._bored(history):
            if self._moments and not self._sits_through():
                self._doing = "bored, so backing up"
                return self._pop(history)
            self._doing = "bored, but waiting it out"
        elif self._frames % self.settings.push_every == 0:
            self._push(history)
        return None

    def escape(self, history: History) -> Verdict:
        self._doing = "backing away from a dead end"
        self._frames += 1
        return self._pop(history) if self._moments else super().escape(history)

    def _count(self, history: History, interest: float) -> None:
        super().review(history, interest)
        self._frames += 1
        self._window += interest

    def _bored(self, history: History) -> bool:
        bored = self._window <= self._threshold.value
        self._threshold.calibrate(self._window)
        self._window = 0.0
        self._doing = "interested, so pressing on"
        depth = history.timeline.depth(history.timeline.now)
        if depth > self._deepest and not bored:
            self._deepest = depth
            self._failures = self._patience = self._last_patience = 0
        return bored

    def _sits_through(self) -> bool:
        if self._failures >= _PATIENCE_AFTER:
            self._failures = 0
            self._last_patience = min(max(2 * self._last_patience, 8), _LONGEST_PATIENCE)
            self._patience = self._last_patience
        if self._patience:
            self._patience -= 1
            return True
        self._failures += 1
        return False

    def _push(self, history: History) -> None:
        if len(self._moments) >= self.settings.stack_size:
            history.drop(self._moments.popleft())
            self._gathered_at.popleft()
        self._moments.append(history.keep())
        self._gathered_at.append(self._gathered)

    def _pop(self, history: History) -> Verdict:
        history.drop(self._spent)
        self._spent = self._moments.pop()
        self._gathered = self._gathered_at.pop()
        return Verdict(self._spent)

    def holds(self, moment: int) -> bool:
        return bool(self._moments) and moment >= self._moments[0] and moment in self._moments

    def held_moments(self) -> list[int]:
        return list(self._moments)

    def status(self) -> Status:
        threshold = self._threshold.value / self.settings.boredom_every
        return Status("stack", len(self._moments), threshold, self._doing)
