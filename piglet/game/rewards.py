"""Rewards for training that need only a game's facts. Each pays for a thing once in an episode."""

from piglet.game.facts import Fact, Facts
from piglet.game.senses import reader_of
from piglet.gameboy import Machine
from piglet.goals import parse
from piglet.learner import Learner, stored

SQUARE = 16  # Pixels.


class ScoreRecord(Learner):
    """Pays what the score rises above its highest so far, so clearing it costs nothing."""

    learned = stored(record="_record")

    def __init__(self, score: Fact) -> None:
        self._score, self._record = parse(score.expression).value, 0

    def begin(self, machine: Machine) -> None:
        self._record = self._score(machine)

    def score(self, machine: Machine) -> float:
        if (rise := self._score(machine) - self._record) <= 0:
            return 0.0
        self._record += rise
        return float(rise)


class NewGround(Learner):
    """Pays 1 for each square of each scene in which the player has not stood before."""

    learned = stored(squares="_listed")

    def __init__(self, facts: Facts) -> None:
        self._x, self._y = reader_of(facts.player_x), reader_of(facts.player_y)
        self._scene, self._locked = reader_of(facts.scene), reader_of(facts.locked)
        self._squares: set[tuple[int, int, int]] = set()

    def begin(self, machine: Machine) -> None:
        self._squares.clear()
        self.score(machine)

    def score(self, machine: Machine) -> float:
        x, y = self._x(machine) or 0, self._y(machine) or 0
        square = self._scene(machine) or 0, x // SQUARE, y // SQUARE
        if square in self._squares or self._locked(machine):
            return 0.0
        self._squares.add(square)
        return 1.0

    @property
    def _listed(self) -> list[int]:
        return [number for square in self._squares for number in square]

    @_listed.setter
    def _listed(self, numbers: list[int]) -> None:
        self._squares = set(zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True))
