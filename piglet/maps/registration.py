"""Fits the stays in a scene to each other.

The camera is followed only within a stay. When she comes back by another door the game sets its
scroll afresh, so the new photos must be matched with the scenery that is already known.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from piglet.game.screen import MAP_SIDE, TILE
from piglet.game.senses import Point
from piglet.maps.anchors import Anchor
from piglet.maps.photos import Photo, is_still
from piglet.maps.survey import Sighting, Stay

_PHOTOS_COMPARED, _SIGHTINGS_COMPARED = 4, 16
_RARE = 16  # A block that the scene has more often than this says little of where a photo lies.
_CANDIDATES = 5
_LEAST_OVERLAP = 150  # Tiles.
_CLOSE_MATCH = 0.04  # The share of the tiles that may differ.
_WRAP = MAP_SIDE * TILE

_Patterns = dict[Point, int]  # By column and row.


def register(stays: Sequence[Stay], anchor: Anchor | None, is_exact: bool) -> dict[Stay, Point]:
    """For each stay, what to add to its cameras. An exact position is believed without a look."""
    first = next(_camera(stay) for stay in stays if stay.photos)
    if all(is_still(stay.photos) for stay in stays) and not (is_exact and anchor):
        # A game may draw a room anywhere on its tile map, and a board changes too much to match.
        return {stay: _rounded(first, _camera(stay), TILE) for stay in stays}
    shifts: dict[Stay, Point] = {}
    known: _Patterns = {}
    origin: Point | None = None  # That of the player's position, in the scene.
    for stay in stays:
        # A position of one byte wraps, so then only the start of the stay says where that was.
        step = len(stay.sightings) // _SIGHTINGS_COMPARED + 1 if is_exact else 1
        own = _origin(stay.sightings[::step][:_SIGHTINGS_COMPARED], anchor)
        if origin is None or own is None:
            shift = _best_shift(known, stay, _rounded(first, _camera(stay), _WRAP))
        elif is_exact:
            shift = _rounded(origin, own, _WRAP)
        else:
            shift = _best_shift(known, stay, _rounded(origin, own, TILE))
        shifts[stay] = shift
        if origin is None and own is not None:
            origin = own[0] + shift[0], own[1] + shift[1]
        if not is_exact:
            known = _patterns([photo.moved(shift) for photo in stay.photos]) | known
    return shifts


def _origin(sightings: Sequence[Sighting], anchor: Anchor | None) -> Point | None:
    """Where the player would stand if her position were 0, in the coordinates of the cameras."""
    fixes = [each.fix for each in sightings if anchor and anchor.is_seen(each)]
    if not (anchor and fixes):
        return None
    origins = [np.subtract(anchor.locate(fix), fix.places[anchor.figure]) for fix in fixes]
    x, y = np.sort(origins, axis=0)[len(origins) // 2].tolist()
    return x, y


def _camera(stay: Stay) -> Point:
    return stay.sightings[len(stay.sightings) > 1].fix.camera  # The first may be from the load.


def _rounded(goal: Point, place: Point, unit: int) -> Point:
    """The shift of so many whole units that brings a place nearest to the goal."""
    return round((goal[0] - place[0]) / unit) * unit, round((goal[1] - place[1]) / unit) * unit


def _best_shift(known: _Patterns, stay: Stay, expected: Point) -> Point:
    seen = _patterns(stay.photos[:_PHOTOS_COMPARED][::-1])

    def mismatch(shift: Point) -> float | None:
        across, down = shift[0] // TILE, shift[1] // TILE
        pairs = ((known.get((x + across, y + down)), pattern) for (x, y), pattern in seen.items())
        differs = [old != new for old, new in pairs if old is not None]
        return sum(differs) / len(differs) if len(differs) >= _LEAST_OVERLAP else None

    error = mismatch(expected)
    if error is not None and error <= _CLOSE_MATCH:
        return expected
    # A place that lies beyond all that is known gives way only to a close match.
    least, best = _CLOSE_MATCH if error is None else error - _CLOSE_MATCH, expected
    for shift in _likely_shifts(known, seen):
        if (error := mismatch(shift)) is not None and error < least:
            least, best = error, shift
    return best


def _likely_shifts(known: _Patterns, seen: _Patterns) -> Iterator[Point]:
    """Each rare block of tiles votes for the shifts that would lay it on one of its kind."""
    places = defaultdict(list)
    for place, block in _blocks(known):
        places[block].append(place)
    votes: Counter[Point] = Counter()
    for (x, y), block in _blocks(seen):
        if len(places[block]) <= _RARE:
            votes.update((column - x, row - y) for column, row in places[block])
    return ((x * TILE, y * TILE) for (x, y), _ in votes.most_common(_CANDIDATES))


def _blocks(patterns: _Patterns) -> Iterator[tuple[Point, object]]:
    """Each tile together with its neighbours to the right and below."""
    for (x, y), pattern in patterns.items():
        yield (x, y), (pattern, patterns.get((x + 1, y)), patterns.get((x, y + 1)))


def _patterns(photos: Sequence[Photo]) -> _Patterns:
    """One photo from each neighbourhood is enough."""
    found: _Patterns = {}
    for photo in {(each.corner[0] >> 2, each.corner[1] >> 2): each for each in photos}.values():
        (left, top), (rows, columns) = photo.corner, np.nonzero(photo.tiles >= 0)
        places = zip((columns + left).tolist(), (rows + top).tolist(), strict=True)
        found.update(zip(places, photo.patterns[rows, columns].tolist(), strict=True))
    return found
