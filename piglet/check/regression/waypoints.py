"""What a run passes on its way, in terms that still hold in another build of the game."""

import re
import zlib
from collections.abc import Iterable
from typing import NamedTuple

from piglet.check.studio import Studio
from piglet.game import Facts, Senses
from piglet.game.screen import read_view
from piglet.game.senses import Point, distance
from piglet.game.studio_scenes import draw_background
from piglet.game.studio_scripts import player_place
from piglet.gameboy import Machine

_SAMPLE_FRAMES = 8
_CLOSEST_FRAMES = 32  # Between two waypoints in one scene.
_NEAR = 2  # Pixels.
_ALIKE = 0.6  # The share of the rows that must be the same, since a score or a clock may differ.
_PLAIN = 0  # In place of the checksum of a row that has only one tile.
_COMMENT = re.compile(
    r"(?a)Waypoint (\d{1,9}) ([\w-]{1,255}) (?:(-?\d{1,9}),(-?\d{1,9})|-) ([0-9a-f]{36}|-)\s*"
)


class Sight(NamedTuple):
    """Where the game stands. Of these, one that is unknown or does not matter is empty."""

    scene: str  # Its name, or else a checksum of its background.
    place: Point | None
    rows: bytes  # A checksum of the patterns in each row of tiles on the screen.

    def is_like(self, wanted: "Sight") -> bool:
        if wanted.place and self.place and distance(wanted.place, self.place) > _NEAR:
            return False
        if wanted.scene and wanted.scene != self.scene:
            return False
        pairs = [pair for pair in zip(self.rows, wanted.rows, strict=False) if any(pair)]
        return sum(ours == theirs for ours, theirs in pairs) >= _ALIKE * len(pairs)


class Waypoint(NamedTuple):
    frame: int
    sight: Sight

    def __str__(self) -> str:
        """As a comment of an inputs file."""
        scene, place, rows = self.sight
        spot = "{},{}".format(*place) if place else "-"
        return f"Waypoint {self.frame} {scene or '-'} {spot} {rows.hex() or '-'}"


def read_waypoints(comments: Iterable[str], frames: int) -> tuple[Waypoint, ...]:
    """None at all, unless they are in order and the last is at the end of so many frames."""
    found = []
    for match in filter(None, map(_COMMENT.fullmatch, comments)):
        frame, scene, x, y, rows = match.groups()
        place = (int(x), int(y)) if x else None
        sight = Sight(scene.strip("-"), place, bytes.fromhex(rows.strip("-")))
        found.append(Waypoint(int(frame), sight))
    times = [waypoint.frame for waypoint in found]
    return tuple(found) if times[-1:] == [frames] and times == sorted(set(times)) else ()


class Surveyor:
    """Takes sights of one machine. Only exact facts serve, since experiments differ by build."""

    def __init__(self, machine: Machine, studio: Studio | None, facts: Facts) -> None:
        self._machine, self._studio = machine, studio
        is_exact = all(fact and fact.source == "user" for fact in (facts.player_x, facts.player_y))
        self._senses = Senses(facts) if is_exact else None
        self._scenes: dict[int, str] = {}

    def look(self) -> Sight:
        machine, studio = self._machine, self._studio
        rows = bytes(
            zlib.crc32(row.tobytes()) % 255 + 1 if row.min() != row.max() else _PLAIN
            for row in read_view(machine).shown
        )
        if studio and (scene := studio.scene_at(machine)):
            return Sight(
                self._lasting_name(studio, scene), player_place(machine, studio.engine), rows
            )
        return Sight("", self._senses.places(machine)[0] if self._senses else None, rows)

    def chart(self, inputs: bytes) -> list[Waypoint]:
        """The machine must stand at power-on. There are none if the run ends on a blank screen."""
        waypoints, places = [Waypoint(0, Sight("", None, b""))], dict[str, set[Point | None]]()
        for frame in range(_SAMPLE_FRAMES, len(inputs), _SAMPLE_FRAMES):
            self._machine.run(inputs[frame - _SAMPLE_FRAMES : frame], rebuilding=True)
            sight, last = self.look(), waypoints[-1]
            places.setdefault(sight.scene, set()).add(sight.place)
            is_due = frame >= last.frame + _CLOSEST_FRAMES or sight.scene != last.sight.scene
            if is_due and not (last.frame and sight.is_like(last.sight)):
                waypoints.append(
                    Waypoint(frame, sight._replace(rows=b"") if sight.scene else sight)
                )
        self._machine.run(inputs[(len(inputs) - 1) // _SAMPLE_FRAMES * _SAMPLE_FRAMES :])
        scene, _, rows = self.look()
        # An ending may be some words in a scene of play, which only the screen tells apart.
        has_own_scene = scene and len(places.get(scene, ())) <= 2
        if not (has_own_scene or any(rows)):
            return []
        return [
            *waypoints[1:],
            Waypoint(len(inputs), Sight(scene, None, b"" if has_own_scene else rows)),
        ]

    def _lasting_name(self, studio: Studio, scene: int) -> str:
        """A name that is made from an address would change with each build."""
        if scene not in self._scenes:
            if studio.is_named(scene):
                self._scenes[scene] = studio.scenes[scene]
            else:
                pixels = draw_background(self._machine.rom.data, scene)
                self._scenes[scene] = "" if pixels is None else f"{zlib.crc32(pixels.data):08x}"
        return self._scenes[scene]
