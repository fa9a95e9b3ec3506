"""Stitches the scenes of a survey, and finds where each stay lies in its scene."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from math import inf
from typing import NamedTuple

from PIL import Image

from piglet.game import SAMPLE_FRAMES
from piglet.game.senses import Point, distance
from piglet.maps.anchors import Anchor, find_anchor
from piglet.maps.bars import find_bars
from piglet.maps.chart import Line, Scene
from piglet.maps.fixtures import add_fixtures, pinned_places
from piglet.maps.registration import register
from piglet.maps.stitching import stitch
from piglet.maps.survey import Fix, Stay, Survey, Walk

_LEAST_SHARE, _FEWEST_PLACES = 0.45, 4  # For an anchor to be believed.
_ANCHORED = 12  # Places that a scene needs for an anchor of its own.
_SIGHTINGS_TRIED, _LEAST_SEEN = 50, 0.25  # For an anchor to hold in a scene.
_HOP, _LEAP = 17, 32  # The longest walk from one fix to the next: from rest, and at speed.
_OVERHANG = 24  # Pixels beyond a scene's picture. A place further out is wrong.
_SHORTEST_AREA = 2  # Samples of play.


class Placed(NamedTuple):
    """How the fixes of one stay become places in a scene."""

    scene: Scene
    shift: Point
    anchor: Anchor | None

    def place(self, fix: Fix) -> Point | None:
        """None if it is unknown. One just outside the picture is brought to its edge."""
        if self.anchor is None:
            return None
        (x, y), (width, height) = self.anchor.locate(fix), self.scene.picture.size
        x, y = x + self.shift[0], y + self.shift[1]
        inside = min(max(x, 0), width - 1), min(max(y, 0), height - 1)
        is_seen = self.scene.picture.getpixel(inside) != (0, 0, 0, 0)
        return inside if is_seen and distance(inside, (x, y)) <= _OVERHANG else None

    def pieces(self, fixes: Sequence[Fix]) -> Iterator[tuple[range, Line]]:
        """Each unbroken line through some fixes, and which of them it goes through."""
        places = list(map(self.place, fixes))
        steps = [distance(old, new) if old and new else inf for old, new in pairwise(places)]
        beside = zip([0, *steps], steps, [*steps[1:], 0], strict=False)
        leaps = (at for at, three in enumerate(beside, 1) if _is_leap(*three))
        for start, stop in pairwise([0, *leaps, len(places)]):
            if line := [place for place in places[start:stop] if place]:
                yield range(start, stop), line

    def lines(self, walk: Walk) -> list[Line]:
        """From where she came in to where she left, though she had no control at either."""
        return [
            line
            for part, line in self.pieces(walk.fixes)
            if part.start < walk.play.stop and walk.play.start < part.stop
        ]


def place_stays(survey: Survey) -> dict[Stay, Placed]:
    """Stitches the scenes. One of which she saw nothing is left out."""
    scenes, x = _by_scene(survey.walks), survey.facts.player_x
    every_stay = [stay for stays in scenes for stay in stays]
    figures = range(len(survey.facts.positions))
    usual = {figure: _anchor(every_stay, figure, _FEWEST_PLACES) for figure in figures}
    placed: dict[Stay, Placed] = {}
    numbers, pinned = count(1), pinned_places(every_stay)
    for stays, bars in zip(scenes, find_bars(scenes, survey.tileset), strict=True):
        figure = stays[0].figure
        anchor = usual.get(figure)
        if figure in usual and not _shows_player(stays, anchor):
            if anchor and sum(len(stay.sightings) for stay in stays) < _ANCHORED:
                continue  # A glimpse of a title or a cutscene passed for play.
            anchor = _anchor(stays, figure, _ANCHORED)
        shifts = register(stays, anchor, is_exact=x is not None and x.source == "engine")
        photos = [photo.moved(shifts[stay]) for stay in stays for photo in stay.photos]
        if mosaic := stitch(photos, survey.tileset, bars):
            left, top = mosaic.corner
            shifts = {stay: (x - left, y - top) for stay, (x, y) in shifts.items()}
            add_fixtures(mosaic.pixels, shifts, anchor, pinned)
            scene = Scene(next(numbers), Image.fromarray(mosaic.pixels))
            placed |= {stay: Placed(scene, shift, anchor) for stay, shift in shifts.items()}
    return placed


def _by_scene(walks: Sequence[Walk]) -> list[list[Stay]]:
    """The stays in each scene that was photographed, in the order of the scenes' numbers."""
    stays: dict[int, list[Stay]] = defaultdict(list)
    for stay in dict.fromkeys(walk.stay for walk in walks):
        stays[stay.scene].append(stay)
    played: Counter[int] = Counter()
    for walk in walks:
        played[walk.stay.scene] += walk.is_best * len(walk.frames[::SAMPLE_FRAMES])
    # Milestones do not count a scene that the best run only glimpsed, and the numbers should agree.
    order = sorted(stays, key=lambda scene: played[scene] < _SHORTEST_AREA)
    return [stays[scene] for scene in order if any(stay.photos for stay in stays[scene])]


def _shows_player(stays: Sequence[Stay], anchor: Anchor | None) -> bool:
    sightings = [each for stay in stays for each in stay.sightings]
    some = sightings[:: len(sightings) // _SIGHTINGS_TRIED + 1]
    return anchor is not None and sum(map(anchor.is_seen, some)) >= _LEAST_SEEN * len(some)


def _anchor(stays: Sequence[Stay], figure: int, fewest_places: int) -> Anchor | None:
    sightings = [each for stay in stays if stay.figure == figure for each in stay.sightings]
    found = find_anchor(sightings, figure)
    return (
        found if found and found.share >= _LEAST_SHARE and found.places >= fewest_places else None
    )


def _is_leap(before: float, step: float, after: float) -> bool:
    """A fall may be as fast as a short warp, but it does not begin and end at once."""
    return step > _LEAP or step > max(_HOP, 3 * before, 3 * after)
