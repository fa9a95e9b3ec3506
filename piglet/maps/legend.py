"""The marks that are drawn over a scene, and their colours on the page and on the poster."""

from collections.abc import Container, Iterator
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from piglet.game.screen import TILE
from piglet.game.senses import Point
from piglet.maps.chart import Chart, Door, Scene

PATH, TRAIL, DEATH, DOOR, GOAL = "#ff4f9e", "#00b4ff", "#e3170a", "#1d1a24", "#ffc933"
# Each mark has a casing, so that it shows on scenery of any colour.
CASING, PATH_CASING = "#ffffff", "#3a0020"
TRAIL_OPACITY, TANGLE_OPACITY = 0.65, 0.4
STYLE = {  # The page's style sheet has these as variables.
    "path": PATH,
    "trail": TRAIL,
    "death": DEATH,
    "door": DOOR,
    "goal": GOAL,
    "casing": CASING,
    "path-casing": PATH_CASING,
    "trail-opacity": TRAIL_OPACITY,
    "tangle-opacity": TANGLE_OPACITY,
}
RADIUS = 7  # Of a round mark, in the game's pixels.
NAMES = {"path": "Best run", "trails": "Other attempts", "deaths": "Deaths", "doors": "Doors"}

_DEATHS_APART_BITS = 2
_TANGLED = 0.45  # A path is a tangle if it inks this share of the tiles that it crosses.


class Badge(NamedTuple):
    """A round mark with a few letters in it."""

    kind: Literal["door", "flag"]
    place: Point
    label: str


def layers(chart: Chart) -> list[str]:
    """The keys in `NAMES` of which the chart has something to draw."""
    drawn = {
        "path": any(scene.path for scene in chart.scenes),
        "trails": any(scene.trails for scene in chart.scenes),
        "deaths": any(map(crosses, chart.scenes)),
        "doors": any(door.exit for door in chart.doors),
    }
    return [layer for layer in NAMES if drawn[layer]]


def is_tangled(scene: Scene) -> bool:
    """Whether the best run's path must be drawn faintly, because it would hide the scenery."""
    ink = Image.new("L", scene.picture.size)
    for line in scene.path:
        ImageDraw.Draw(ink).line(line, 255)
    shares = np.asarray(ink.reduce(TILE)) / 255
    return bool(shares.sum() > _TANGLED * np.count_nonzero(shares))


def badges(scene: Scene, adjoining: Container[Door] = ()) -> Iterator[Badge]:
    """They are kept inside the picture, and are moved apart where they would hide each other.

    A door to a scene that is drawn `adjoining` it needs none.
    """
    (width, height), edge, taken = scene.picture.size, RADIUS + 1, list[Point]()
    doors = [
        Badge("door", door.exit, str(door.to_scene))
        for door in scene.doors
        if door.exit and door not in adjoining
    ]
    flags = [Badge("flag", place, label) for label, place in scene.flags.items() if place]
    for badge in (*flags, *doors):
        x, y = min(max(badge.place[0], edge), width - edge), badge.place[1] - RADIUS // 2
        y = min(max(y, edge), height - edge)
        step = 2 * edge if 2 * x < width else -2 * edge
        while any(
            max(abs(x - other_x), abs(y - other_y)) < 2 * RADIUS for other_x, other_y in taken
        ):
            x += step
        taken.append((x, y))
        yield badge._replace(place=(x, y))


def crosses(scene: Scene) -> list[tuple[Point, int]]:
    """The middle and the half-width of a cross for each death. Those of the best run are larger."""
    shown = {
        (place[0] >> _DEATHS_APART_BITS, place[1] >> _DEATHS_APART_BITS): (
            place,
            4 if is_best else 2,
        )
        for place, is_best in sorted(scene.deaths, key=lambda death: death.is_best)
        if place
    }
    bottom = scene.picture.height
    return [((x, min(y, bottom - size - 2)), size) for (x, y), size in shown.values()]
