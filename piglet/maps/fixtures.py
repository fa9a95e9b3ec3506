"""Puts back the sprites that belong to a scene, such as people and crates, as she found them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import compress

import numpy as np

from piglet.game.screen import TILE
from piglet.game.senses import Point
from piglet.gameboy.machine import HEIGHT, WIDTH, Bytes
from piglet.maps.anchors import Anchor
from piglet.maps.photos import clear_photos
from piglet.maps.survey import Sighting, Stay
from piglet.replay.spans import Ints

_FIRST_LOOKS, _FEWEST_LOOKS = 5, 3  # A fixture is there in all but one of the first looks.
_FEWEST_VIEWS = 4
_VIEW_BITS = 4


def pinned_places(stays: Sequence[Stay]) -> set[Point]:
    """The places on the screen that have a sprite wherever the camera is, as hearts do."""
    views = {
        (stay.scene, each.fix.camera[0] >> _VIEW_BITS, each.fix.camera[1] >> _VIEW_BITS): each
        for stay in stays
        for each in stay.sightings
    }
    counts = Counter(place for each in views.values() for place in _places(each, (0, 0)))
    return {place for place, count in counts.items() if count >= max(len(views) / 3, _FEWEST_VIEWS)}


def add_fixtures(
    pixels: Bytes, shifts: Mapping[Stay, Point], anchor: Anchor | None, pinned: set[Point]
) -> None:
    """`shifts` takes each stay's cameras to places in `pixels`. Each figure is drawn whole."""
    looks = [
        (each, np.add(each.fix.camera, shifts[stay])) for stay in shifts for each in stay.sightings
    ]
    cameras = np.array([camera for _, camera in looks])
    shown = [_places(each, camera.tolist()) for each, camera in looks]
    counts = Counter(place for places in shown for place in places)

    @cache
    def is_fixed(place: Point) -> bool:
        if counts[place] < _FEWEST_LOOKS:
            return False
        on_screen = place - cameras
        in_view = ((on_screen >= 0) & (on_screen <= (WIDTH - TILE, HEIGHT - TILE))).all(axis=1)
        first = np.flatnonzero(in_view)[:_FIRST_LOOKS]
        return sum(place in shown[at] for at in first) >= max(len(first) - 1, _FEWEST_LOOKS)

    photos = [(stay, photo) for stay in shifts for photo in stay.photos]
    is_covered = np.zeros(pixels.shape[:2], np.bool_)
    for stay, photo in compress(photos, clear_photos([photo for _, photo in photos])):
        (left, top), sighting = photo.moved(shifts[stay]).camera, stay.sightings[photo.sighting]
        for figure in _figures(sighting):
            is_player = anchor is not None and anchor.is_seen(figure)
            if is_player or not all(map(is_fixed, _places(figure, (left, top)))):
                continue
            rows, columns, colours = photo.sprites.within(_box(figure))
            rows, columns = rows + top, columns + left
            is_whole = _is_on_screen(figure) and _fits(rows, columns, pixels)
            is_pinned = not pinned.isdisjoint(_places(figure, (0, 0)))
            if is_whole and not (is_pinned or is_covered[rows, columns].any()):
                pixels[rows, columns, :3], is_covered[rows, columns] = colours, True


def _places(sighting: Sighting, camera: Sequence[int]) -> set[Point]:
    return {(each.screen_x + camera[0], each.screen_y + camera[1]) for each in sighting.sprites}


def _figures(sighting: Sighting) -> Iterator[Sighting]:
    """The sighting once for each group of sprites that touch."""
    left = list(sighting.sprites)
    while left:
        group = [left.pop()]
        for x, y, *_ in group:  # It grows meanwhile.
            group += [
                each
                for each in left
                if abs(each.screen_x - x) <= TILE
                and abs(each.screen_y - y) <= sighting.sprite_height
            ]
            left = [each for each in left if each not in group]
        yield sighting._replace(sprites=group)


def _box(figure: Sighting) -> tuple[int, int, int, int]:
    xs, ys = zip(*_places(figure, (0, 0)), strict=True)
    return min(xs), min(ys), max(xs) + TILE, max(ys) + figure.sprite_height


def _is_on_screen(figure: Sighting) -> bool:
    """One that touches the edge may have more sprites beyond it."""
    left, top, right, bottom = _box(figure)
    return min(left, top) > 0 and right < WIDTH and bottom < HEIGHT


def _fits(rows: Ints, columns: Ints, pixels: Bytes) -> bool:
    """Whether all of these pixels are on scenery, and none on a status bar that was cut off."""
    height, width, _ = pixels.shape
    is_inside = ((rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)).all()
    return bool(is_inside and pixels[rows, columns, 3].all())
