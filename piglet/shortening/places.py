"""Where the player is, as far as the facts tell."""

import zlib
from collections.abc import Callable
from typing import NamedTuple

from piglet.game import Fact, Facts
from piglet.game.screen import TILE_MAPS
from piglet.gameboy import Machine
from piglet.goals import parse

FAR = 1 << 16  # The distance between two scenes, in pixels.


class Place(NamedTuple):
    scene: int
    is_locked: bool  # A cutscene or a dialogue has the controls.
    x: int
    y: int

    def gap(self, other: "Place") -> int:
        """In pixels, along the axis on which they are further apart."""
        if self.scene != other.scene:
            return FAR
        return max(abs(self.x - other.x), abs(self.y - other.y))

    def distance(self, other: "Place") -> int:
        """As `gap`, but a place in a cutscene is far from every place in play."""
        return self.gap(other) if self.is_locked == other.is_locked else FAR


class Gauges:
    """Reads the place, the lives and the score from a machine. What is unknown reads as 0."""

    def __init__(self, facts: Facts) -> None:
        # Without an engine's word, two levels may share a number, so the scenery is compared too.
        self.knows_scenes = facts.scene is not None and facts.scene.source != "experiment"
        self.lives, self.score = _reader(facts.lives), _reader(facts.score)
        self._x, self._y = _reader(facts.player_x), _reader(facts.player_y)
        self._locked = _reader(facts.locked)
        self._scene = _reader(facts.scene) if facts.positions or self.knows_scenes else _layout

    def place(self, machine: Machine) -> Place:
        is_locked = bool(self._locked(machine))
        return Place(self._scene(machine), is_locked, self._x(machine), self._y(machine))


def _reader(fact: Fact | None) -> Callable[[Machine], int]:
    return parse(fact.expression) if fact else lambda machine: 0


def _layout(machine: Machine) -> int:
    """In a game with no known player, each layout of the tiles is a scene."""
    return zlib.crc32(machine.view()[TILE_MAPS])
