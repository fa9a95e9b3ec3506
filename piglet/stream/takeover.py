"""A person at the keyboard is a brain, whose play is recorded like any other."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from numpy.typing import NDArray

from piglet.agent import Play
from piglet.agent.backtracker import Backtracker, Status, Verdict
from piglet.agent.history import History
from piglet.brains import Brain, Press
from piglet.gameboy import Machine, buttons
from piglet.learner import Knowledge

_BUTTONS = {
    "up": buttons.UP, "down": buttons.DOWN, "left": buttons.LEFT, "right": buttons.RIGHT,
    "x": buttons.A, "z": buttons.B, "return": buttons.START, "backspace": buttons.SELECT,
}  # fmt: skip


class Keyboard:
    def __init__(self) -> None:
        self.taken = False  # Whether the person has the controls.
        self._down: set[str] = set()
        self._tapped: set[str] = set()  # So that a tap between two frames is not lost.

    def key(self, name: str, down: bool) -> None:
        if not down:
            self._down.discard(name)
        elif name not in self._down:
            self._down.add(name)
            self._tapped.add(name)
            if name == "tab":
                self.taken, self._tapped = not self.taken, set()

    def read(self) -> int:
        names, self._tapped = self._down | self._tapped, set()
        return sum(_BUTTONS.get(name, 0) for name in names)


def share_controls(play: Play, keyboard: Keyboard) -> None:
    """Lets the keyboard take over this play. Call it before the first frame."""
    agent = play.agent
    agent.brain = _SharedBrain(agent.brain, keyboard)
    agent.backtracker = _PoliteBacktracker(agent.backtracker, keyboard, play.drop_script)


class _SharedBrain(Brain):
    """Hands out the real brain's presses a frame at a time, so that a person can cut in."""

    def __init__(self, brain: Brain, keyboard: Keyboard) -> None:
        super().__init__(brain.settings, brain.rng)
        self._brain, self._keyboard = brain, keyboard
        self._press, self._frames_left = Press(buttons.NONE), 0
        self._interrupted = False

    def choose(self, machine: Machine) -> Press:
        if self._keyboard.taken:
            self._interrupted = True
            return Press(self._keyboard.read())
        if self._interrupted:
            self._interrupted = False
            self.begin_try(0.0)
        if self._frames_left <= 0:
            self._press = self._brain.choose(machine)
            self._frames_left = self._press.frames
        self._frames_left -= 1
        return self._press._replace(frames=1)

    def learn(self, buttons: int, interest: float) -> None:
        self._brain.learn(buttons, interest)

    def begin_try(self, paid: float) -> None:
        self._frames_left = 0
        self._brain.game_is_waiting = self.game_is_waiting
        self._brain.game_is_patient = self.game_is_patient
        self._brain.begin_try(paid)

    def button_values(self) -> list[float] | None:
        return self._brain.button_values()

    def move_values(self) -> dict[str, float]:
        return self._brain.move_values()

    def knowledge(self) -> Knowledge:
        return self._brain.knowledge()

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._brain.recall(arrays)


class _PoliteBacktracker(Backtracker):
    """Looks away while a person plays, so that only a crash or `--avoid` rewinds them."""

    def __init__(
        self, backtracker: Backtracker, keyboard: Keyboard, make_way: Callable[[], None]
    ) -> None:
        super().__init__(backtracker.settings, backtracker.rng)
        self._backtracker, self._keyboard, self._make_way = backtracker, keyboard, make_way
        self._person_at: int | None = None

    def begin(self, history: History) -> None:
        self._backtracker.begin(history)

    def relearn(self, history: History, run: Iterator[float]) -> None:
        self._backtracker.relearn(history, run)

    def land(self, history: History) -> None:
        self._backtracker.land(history)

    def review(self, history: History, interest: float) -> Verdict | None:
        if self._keyboard.taken:
            self._make_way()
            self._person_at = history.timeline.now
            return None
        if self._person_at is not None:
            self._person_at = None
            self.land(history)
        return self._backtracker.review(history, interest)

    def escape(self, history: History) -> Verdict:
        return self._backtracker.escape(history)

    def best(self) -> int:
        """A session that ends in a person's hands has their run as its best."""
        return self._backtracker.best() if self._person_at is None else self._person_at

    def inherit(self, moment: int, interest: float) -> None:
        self._backtracker.inherit(moment, interest)

    def surpasses(self, history: History, inherited: int) -> bool:
        if self._person_at is None:
            return self._backtracker.surpasses(history, inherited)
        depth = history.timeline.depth
        return depth(self._person_at) >= depth(inherited)

    def holds(self, moment: int) -> bool:
        return self._backtracker.holds(moment)

    def status(self) -> Status:
        return self._backtracker.status()

    def findings(self) -> list[str]:
        return self._backtracker.findings()

    def knowledge(self) -> Knowledge:
        return self._backtracker.knowledge()

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._backtracker.recall(arrays)
