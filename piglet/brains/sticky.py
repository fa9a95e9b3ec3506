"""The explorer's brain.

A manner is a pace, a heading and a habit for each other button. Those that pay come up more.
"""

from random import Random

from piglet.brains.bandit import Bandit
from piglet.brains.brain import Brain, Press
from piglet.brains.mashing import DIAGONAL, FRAMES, STRAIGHT, random_buttons
from piglet.gameboy import Machine
from piglet.gameboy.buttons import NONE, SELECT, START, A, B
from piglet.learner import stored
from piglet.settings import Settings

_PACES = (4, 8, 14, 24)  # About the frames of one press.
_HEADINGS = (NONE, *STRAIGHT)  # With none, it wanders.
_HABITS = (0.0, 0.15, 0.5, 0.9)  # The chance that A or B is in a press.
_MENU_HABITS = (0.0, 0.15)
_PADS = (NONE, NONE, *STRAIGHT * 3, *DIAGONAL)
_ON_HEADING, _SAME_PAD, _RELEASE = 0.7, 0.35, 0.08
_JUMP, _JUMP_FRAMES = 0.4, (4, 30)  # In a dash, at any pace, since a full jump needs A held.
_LONGEST_MANNER = 400  # Frames, for backtrackers that never end a try.
_UNPLAYED = 2 * _LONGEST_MANNER  # In place of the frames of a manner, before the first press.
_MEMORY = 400


class StickyBrain(Brain):
    """Random presses in a manner that holds for a whole try, and is learned."""

    learned = stored(
        pace="_pace",
        heading="_heading",
        a="_a",
        b="_b",
        start="_start",
        select="_select",
        dashes="_dashes",
        mashes="_mashes",
        pad="_pad",
        frames="_frames",
        eager="_eager",
        game_is_waiting="game_is_waiting",
        game_is_patient="game_is_patient",
    )

    def __init__(self, settings: Settings, rng: Random) -> None:
        super().__init__(settings, rng)
        self._pace = Bandit([1, 1.5, 1, 0.7], _MEMORY)
        self._heading = Bandit([2, 1, 1, 1, 1], _MEMORY)
        self._a = Bandit([0.7, 1, 1.5, 0.7], _MEMORY)
        self._b = Bandit([1, 1, 1, 0.7], _MEMORY)
        self._start = Bandit([1, 0.04], _MEMORY)
        self._select = Bandit([1, 0.03], _MEMORY)
        self._dashes = Bandit([1, 0.6], _MEMORY)  # A long jump allows no stray press.
        self._mashes = Bandit([1, 0.6], _MEMORY)  # Mazes and puzzles want no habits at all.
        self._eager = False  # To press Start, whatever the habit.
        self._pad = NONE
        self._frames = _LONGEST_MANNER

    @property
    def _manner(self) -> tuple[Bandit, ...]:
        return self._pace, self._heading, self._a, self._b, self._start, self._select, self._dashes

    def begin_try(self, paid: float) -> None:
        if self._frames != _UNPLAYED:  # A try may be all of someone else's buttons.
            for bandit in (self._mashes, *(() if self._mashes.choice else self._manner)):
                bandit.reward(paid)
        self._frames = _UNPLAYED

    def choose(self, machine: Machine) -> Press:
        rng, random = self.rng, self.rng.random
        if self._frames >= _LONGEST_MANNER:
            self._frames = 0
            for bandit in self._manner:
                bandit.choose(rng)
            if self._dashes.choice and self._heading.choice:
                odds = [weight**3 for weight in self._heading.weights()[1:]]
                self._heading.choice = rng.choices(range(1, len(_HEADINGS)), odds)[0]
            self._mashes.choice = self._mashes.choose(rng) if self.game_is_patient else 0
            self._pad = rng.choice(_PADS)
            self._eager = self.game_is_waiting and random() < 0.6
        if self._mashes.choice and not self._eager:
            self._frames += FRAMES
            return Press(random_buttons(rng) & ~(START | SELECT), FRAMES)
        frames = 2 + int(random() * 2 * (_PACES[self._pace.choice] - 2))
        heading = _HEADINGS[self._heading.choice]
        if self._dashes.choice and heading and not self._eager:
            jumps = random() < _JUMP
            frames = rng.randint(*_JUMP_FRAMES) if jumps else frames
            self._frames += frames
            return Press(heading | B | A * jumps, frames)
        self._frames += frames
        if random() < _RELEASE:
            return Press(NONE, frames)
        if heading and random() < _ON_HEADING:
            self._pad = heading
        elif random() >= _SAME_PAD:
            self._pad = rng.choice(_PADS)
        buttons = (
            self._pad
            | A * (random() < _HABITS[self._a.choice])
            | B * (random() < _HABITS[self._b.choice])
            | START * (random() < _MENU_HABITS[self._start.choice or self._eager])
            | SELECT * (random() < _MENU_HABITS[self._select.choice])
        )
        return Press(buttons, frames)

    def button_values(self) -> list[float]:
        headings = self._heading.weights()[1:]
        pad = [min(len(headings) * weight / sum(headings) - 1, 1) for weight in headings]
        habits = [
            (self._start, _MENU_HABITS),
            (self._select, _MENU_HABITS),
            (self._b, _HABITS),
            (self._a, _HABITS),
        ]
        return pad + [2 * _mean(bandit.weights(), odds) / odds[-1] - 1 for bandit, odds in habits]


def _mean(weights: list[float], values: tuple[float, ...]) -> float:
    return sum(w * value for w, value in zip(weights, values, strict=True)) / sum(weights)
