"""The panel's map: the scene that she is in, her way through it, and her other attempts."""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from piglet.game.senses import Point, distance
from piglet.maps.chart import Chart, Line
from piglet.pictures.style import INK, PAPER, SERIES, WELL

SIZE = (428, 144)

_OWN, _OTHERS = SERIES[:2]
_SHADE = 0.45  # Of the dark ground that is mixed into the scenery, so that lines stand out.
_SMALLEST_SCALE = 0.5
_FRAMES_A_PICTURE = 6
# Attempts are drawn in pieces, nearest to her first, so that they spread out from her place.
_PIECE_POINTS, _MOST_BEGUN, _POINTS_A_PICTURE = 16, 3, 4
_NEAR = 240  # Pixels of the map. Pieces that are further from her wait.
_WARP = 24  # Her own line breaks at a longer step.
_MARKER = 5


class _Sheet(NamedTuple):
    picture: Image.Image
    attempts: list[Line]


class Sheets:
    """A chart at the panel's scale. Making it is slow, so the search's process does that."""

    def __init__(self, chart: Chart) -> None:
        self.scenes: dict[int, _Sheet] = {}
        scales = {}
        for scene in chart.scenes:
            scale = scales[scene.number] = max(
                min(SIZE[1] / scene.picture.height, 1), _SMALLEST_SCALE
            )
            size = _scaled(scene.picture.size, scale)
            scenery = scene.picture.resize((max(size[0], 1), max(size[1], 1)), Image.Resampling.BOX)
            picture = Image.new("RGB", scenery.size, WELL)
            picture.paste(scenery, mask=scenery.getchannel("A").point(lambda a: a * (1 - _SHADE)))
            lines = [
                [_scaled(at, scale) for at in line[first : first + _PIECE_POINTS + 1]]
                for line in scene.trails
                for first in range(0, len(line) - 1, _PIECE_POINTS)
            ]
            self.scenes[scene.number] = _Sheet(picture, lines)
        # Her scene and her place at each of these frames.
        self.frames = list(chart.track)
        self.track = [
            (scene, place and _scaled(place, scales[scene]))
            for scene, place in chart.track.values()
        ]


def _scaled(place: Point, scale: float) -> Point:
    return round(place[0] * scale), round(place[1] * scale)


class _Canvas:
    """One scene, with the lines that have been drawn on it so far."""

    def __init__(self, sheet: _Sheet) -> None:
        self.picture, self._attempts = sheet.picture.copy(), sheet.attempts
        self.path: list[Line] = []
        self._starts = np.array([line[0] for line in sheet.attempts], float).reshape(-1, 2)
        self._growing: list[Line] = []

    def walk_to(self, place: Point) -> None:
        if not self.path or distance(self.path[-1][-1], place) > _WARP:
            self.path.append([])
        if self.path[-1][-1:] != [place]:
            self.path[-1].append(place)

    def spread(self, place: Point, reach: float) -> None:
        away = np.abs(self._starts - place).max(axis=1, initial=0)
        for at in away.argsort()[:_MOST_BEGUN]:
            if away[at] < reach:
                self._starts[at] = np.inf
                self._growing.append(self._attempts[at])
        pen = ImageDraw.Draw(self.picture)
        for line in self._growing:
            pen.line(line[: _POINTS_A_PICTURE + 1], _OTHERS)
        rests = (line[_POINTS_A_PICTURE:] for line in self._growing)
        self._growing = [line for line in rests if len(line) > 1]


class Minimap:
    """Follows one run. Each picture that it gives is a new object only if it was drawn anew."""

    def __init__(self, sheets: Sheets) -> None:
        self._sheets, self._canvases = sheets, dict[int, _Canvas]()
        self._passed = self._calls = 0  # Entries of the track, and calls of `picture`.
        self._picture = Image.new("RGB", SIZE, WELL)

    def picture(self, depth: int, is_on_run: bool) -> Image.Image:
        """Past the run's end her place is unknown, and every attempt in its last scene shows."""
        self._calls += 1
        if self._calls % _FRAMES_A_PICTURE != 1:
            return self._picture
        sheets, reached = self._sheets, bisect_right(self._sheets.frames, depth)
        if reached < self._passed:
            self._canvases, self._passed = {}, 0
        for scene, place in sheets.track[self._passed : reached]:
            if scene not in self._canvases:
                self._canvases[scene] = _Canvas(sheets.scenes[scene])
            if place:
                self._canvases[scene].walk_to(place)
        self._passed = reached
        if reached:
            self._picture = _view(self._canvases[sheets.track[reached - 1][0]], is_on_run)
        return self._picture


def _view(canvas: _Canvas, is_on_run: bool) -> Image.Image:
    """The part around her last known place. A scene that is smaller lies in the middle."""
    size = canvas.picture.size
    place = canvas.path[-1][-1] if canvas.path else (size[0] // 2, size[1] // 2)
    canvas.spread(place, _NEAR if is_on_run else np.inf)
    left, top = (
        (whole - shown) // 2 if whole <= shown else min(max(at - shown // 2, 0), whole - shown)
        for at, whole, shown in zip(place, size, SIZE, strict=True)
    )
    view = Image.new("RGB", SIZE, WELL)
    view.paste(canvas.picture, (-left, -top))
    pen = ImageDraw.Draw(view)
    for line in canvas.path:
        pen.line([(x - left, y - top) for x, y in line], _OWN, 2)
    if canvas.path and is_on_run:
        x, y = place[0] - left, place[1] - top
        pen.ellipse((x - _MARKER, y - _MARKER, x + _MARKER, y + _MARKER), INK, PAPER, 2)
    return view
