"""Arranges scenes as they lie in the game, as far as their doors tell."""

from collections.abc import Callable, Iterator, Mapping
from itertools import product
from math import ceil, hypot, sqrt

from piglet.game.screen import TILE
from piglet.game.senses import Point, distance
from piglet.maps.chart import Chart, Door
from piglet.maps.doors import heading, nearest_side

Region = dict[int, Point]  # The top left corner of each scene, by its number.

_SEAM = 2  # Pixels between two scenes that adjoin.
_IN_LINE = 64  # Rooms of one size whose doors are out of line by less than this are in a row.
_WIDEST_REGION = 2400  # Pixels. Levels that follow each other are not one long strip.
_FEWEST_COLUMNS = 4
_OVERFLOW_COST = 3  # In cells, of each column that the grid has too many.


def regions(chart: Chart) -> list[Region]:
    """The scenes at their true sizes, in groups that join at their edges."""
    sizes = {scene.number: scene.picture.size for scene in chart.scenes}

    def offset(door: Door, side: Point) -> Point:
        assert door.exit and door.entry
        axis, left, entered = abs(side[1]), sizes[door.scene], sizes[door.to_scene]
        along = left[axis] + _SEAM if side[axis] > 0 else -entered[axis] - _SEAM
        across = round((door.exit[1 - axis] - door.entry[1 - axis]) / TILE) * TILE
        if left[1 - axis] == entered[1 - axis] and abs(across) < _IN_LINE:
            across = 0
        return (across, along) if axis else (along, across)

    return _joined(chart, sizes, offset, _WIDEST_REGION)


def grid(chart: Chart) -> Region:
    """A column and a row for each scene, near the scene that first led to it."""
    cells = dict.fromkeys((scene.number for scene in chart.scenes), (1, 1))
    columns = max(ceil(sqrt(len(cells))), _FEWEST_COLUMNS)
    placed: Region = {}
    for region in _joined(chart, cells, lambda door, side: side, 2 * columns):
        x, y = _free_corner(chart, placed, region, columns) if placed else (0, 0)
        placed = _from_origin(placed | _moved(region, x, y))
    return placed


def adjoining(chart: Chart, region: Region) -> Iterator[Door]:
    """The doors whose two ends lie side by side in a region."""
    for door in chart.doors:
        if door.exit and door.entry and {door.scene, door.to_scene} <= region.keys():
            (x, y), (to_x, to_y) = region[door.scene], region[door.to_scene]
            ends = (
                (x + door.exit[0], y + door.exit[1]),
                (to_x + door.entry[0], to_y + door.entry[1]),
            )
            if distance(*ends) <= _IN_LINE:
                yield door


def extent(region: Region, sizes: Mapping[int, Point]) -> Point:
    """The width and the height of a region whose corner is the origin."""
    right = max(x + sizes[number][0] for number, (x, _) in region.items())
    return right, max(y + sizes[number][1] for number, (_, y) in region.items())


def _joined(
    chart: Chart, sizes: Mapping[int, Point], offset: Callable[[Door, Point], Point], widest: int
) -> list[Region]:
    """Joins scenes door by door, surest first, unless they would then overlap."""
    links = {(door.scene, door.to_scene) for door in chart.doors}
    region_of = {number: {number: (0, 0)} for number in sizes}
    for door in sorted(chart.doors, key=lambda door: (door.to_scene, door.scene) not in links):
        here, there = region_of[door.scene], region_of[door.to_scene]
        side = heading(door, chart.scene(door.scene), chart.scene(door.to_scene))
        if side is None or here is there:
            continue
        corners = zip(here[door.scene], offset(door, side), there[door.to_scene], strict=True)
        moved = _moved(there, *(old + step - new for old, step, new in corners))
        whole = _from_origin(here | moved)
        if extent(whole, sizes)[0] <= widest and not any(_overlaps(here, moved, sizes)):
            region_of |= dict.fromkeys(whole, whole)
    return [region for number, region in region_of.items() if number == min(region)]


def _overlaps(one: Region, other: Region, sizes: Mapping[int, Point]) -> Iterator[bool]:
    for first, second in product(one, other):
        axes = zip(one[first], sizes[first], other[second], sizes[second], strict=True)
        yield all(a < b + b_size and b < a + a_size for a, a_size, b, b_size in axes)


def _free_corner(chart: Chart, placed: Region, region: Region, columns: int) -> Point:
    """Where a region has room, with the shortest way to its door and no needless width."""
    door = next((d for d in chart.doors if d.scene in placed and d.to_scene in region), None)
    source, target = (door.scene, door.to_scene) if door else (max(placed), min(region))
    side = nearest_side(door.exit, chart.scene(source)) if door and door.exit else (1, 0)
    # Half a step towards that side makes it the nearest of the four cells next to the source.
    wanted_x, wanted_y = (placed[source][at] + side[at] / 2 - region[target][at] for at in (0, 1))
    cells = dict.fromkeys([*placed, *region], (1, 1))
    (width, height), (own_width, own_height) = extent(placed, cells), extent(region, cells)

    def cost(corner: Point) -> float:
        x, y = corner
        excess = max(width, x + own_width) - min(x, 0) - max(columns, width)
        return hypot(x - wanted_x, y - wanted_y) + _OVERFLOW_COST * max(excess, 0) + (y < 0)

    taken = set(placed.values())
    corners = product(range(-own_width, width + 1), range(-own_height, height + 1))
    return next(
        each
        for each in sorted(corners, key=cost)
        if taken.isdisjoint(_moved(region, *each).values())
    )


def _moved(region: Region, across: int, down: int) -> Region:
    return {number: (x + across, y + down) for number, (x, y) in region.items()}


def _from_origin(region: Region) -> Region:
    left, top = (min(axis) for axis in zip(*region.values(), strict=True))
    return _moved(region, -left, -top)
