"""Reads the known facts from a machine."""

from collections.abc import Callable

from piglet.game.facts import Fact, Facts
from piglet.gameboy import Machine
from piglet.goals import parse

Point = tuple[int, int]
Reader = Callable[[Machine], int | None]


class Senses:
    """A function of the machine for each fact. It gives None where the fact is unknown."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        # A variable that experiments found was fitted to the backgrounds, so it knows no more than
        # they do, and in a scene that it was not fitted to it may know less.
        is_exact = facts.scene is not None and facts.scene.source != "experiment"
        self.scene, self.score = (
            reader_of(facts.scene if is_exact else None),
            reader_of(facts.score),
        )
        self.lives, self.health = reader_of(facts.lives), reader_of(facts.health)
        self.locked = reader_of(facts.locked)
        self._positions = [(reader_of(each.x), reader_of(each.y)) for each in facts.positions]

    def places(self, machine: Machine) -> list[Point]:
        """One for each of `Facts.positions`. An unknown coordinate reads as 0."""
        return [(x(machine) or 0, y(machine) or 0) for x, y in self._positions]


def reader_of(fact: Fact | None) -> Reader:
    return parse(fact.expression).value if fact else lambda machine: None


def distance(one: Point, other: Point) -> int:
    """In pixels, along the axis on which they are further apart."""
    return max(abs(one[0] - other[0]), abs(one[1] - other[1]))
