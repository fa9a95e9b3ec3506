"""The finished map. Every place on it is in pixels of its scene's picture."""

from dataclasses import dataclass, field
from typing import NamedTuple

from PIL import Image

from piglet.game.senses import Point
from piglet.gameboy.machine import HEIGHT, WIDTH

Line = list[Point]


class Door(NamedTuple):
    """A way from one scene to another. Its ends are None where the position is unknown."""

    scene: int  # Its number.
    exit: Point | None
    to_scene: int
    entry: Point | None
    is_best: bool  # The best run took it.


class Death(NamedTuple):
    place: Point | None
    is_best: bool  # It was on the best run.


class Spot(NamedTuple):
    """Where the player was at some moment."""

    scene: int
    place: Point | None


@dataclass
class Scene:
    number: int  # From 1. The best run's come first, in the order in which it reached them.
    picture: Image.Image  # RGBA. What she never saw is transparent.
    reached: int | None = None  # The frame on which the best run came, if it did.
    path: list[Line] = field(default_factory=list)  # Of the best run.
    trails: list[Line] = field(default_factory=list)  # Of the other runs.
    doors: list[Door] = field(default_factory=list)
    deaths: list[Death] = field(default_factory=list)
    text: list[str] = field(default_factory=list)
    flags: dict[str, Point | None] = field(default_factory=dict)  # Places to point out, by label.

    @property
    def is_strip(self) -> bool:
        """Whether it is a long, low level, which is best cut into rows."""
        width, height = self.picture.size
        return width > 3 * WIDTH and height < min(2 * HEIGHT, width / 3)


@dataclass
class Chart:
    scenes: list[Scene]
    spots: dict[int, Spot] = field(default_factory=dict)  # For the moments that were asked for.
    track: dict[int, Spot] = field(default_factory=dict)  # By frames of play on the best run.
    other_text: list[str] = field(default_factory=list)  # Shown in no scene, as on the title.
    flag_names: dict[str, str] = field(default_factory=dict)  # By the first label of each kind.
    frames: int = 0  # That were replayed to make it.
    is_cut_short: bool = False  # The best run was too long to replay to its end.

    @property
    def doors(self) -> list[Door]:
        return [door for scene in self.scenes for door in scene.doors]

    def flag(self, moment: int, label: str, name: str) -> None:
        """Points out where she was at a moment, if that is among the `spots`."""
        if spot := self.spots.get(moment):
            self.scene(spot.scene).flags[label] = spot.place
            if spot.place and name not in self.flag_names.values():
                self.flag_names[label] = name

    def scene(self, number: int) -> Scene:
        return self.scenes[number - 1]
