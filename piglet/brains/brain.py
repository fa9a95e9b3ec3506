"""What every brain is."""

from abc import ABC, abstractmethod
from random import Random
from typing import NamedTuple

from piglet.gameboy import Machine
from piglet.learner import Learner
from piglet.settings import Settings


class Press(NamedTuple):
    buttons: int  # A sum of the values in `piglet.gameboy.buttons`.
    frames: int = 1
    # Presses with one number other than 0 form a trial, which is undone when the number changes.
    trial: int = 0


class Brain(Learner, ABC):
    """Only `choose` is required. Draw every random number from `self.rng`."""

    game_is_waiting = False  # Set when the backtracker thinks so, as in a menu.
    game_is_patient = False  # Likewise: it lies still whenever the player does.

    def __init__(self, settings: Settings, rng: Random) -> None:
        self.settings = settings
        self.rng = rng

    @abstractmethod
    def choose(self, machine: Machine) -> Press:
        """Called when the last press is over. Look at `machine.memory`; change nothing."""

    def learn(self, buttons: int, interest: float) -> None:
        """Called after every frame."""

    def begin_try(self, paid: float) -> None:
        """Called when the backtracker has judged a try, from 0 (nothing) to 1 (progress).

        The last press is cut short, and the game may now stand at an earlier moment.
        """

    def button_values(self) -> list[float] | None:
        """For viewers: how much the brain favours each button, from -1 to 1."""
        return None

    def move_values(self) -> dict[str, float]:
        """For viewers: each move that the brain weighed last, such as "right+a", and its value."""
        return {}
