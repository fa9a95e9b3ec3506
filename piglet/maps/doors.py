"""Makes the doors of a map from every passage that any run made between two scenes."""

from collections import defaultdict
from collections.abc import Sequence

from piglet.game.senses import Point, distance
from piglet.maps.chart import Door, Scene

_SAME_DOOR, _SAME_SPOT, _AT_EDGE = 40, 16, 28  # Pixels.
_FEWEST_RETURNS = 3  # Scenes.
_SIDES = (1, 0), (-1, 0), (0, 1), (0, -1)


def merged(passages: Sequence[Door]) -> list[Door]:
    """A wide doorway is one door, wherever she crosses it.

    Of several between the same scenes, one that was seldom taken is left out. It is usually a
    passage through the other, in which she was lost from sight.
    """
    groups: dict[tuple[int, int], list[list[Door]]] = defaultdict(list)
    for passage in passages:
        doors = groups[passage.scene, passage.to_scene]
        same = next(
            (each for each in doors if _is_near(each[0].exit, passage.exit, _SAME_DOOR)), []
        )
        doors += [] if same else [same]
        same.append(passage)
    return [
        same[0]._replace(is_best=any(each.is_best for group in doors for each in group))
        for doors in groups.values()
        for same in doors
        if 2 * len(same) > max(map(len, doors))
    ]


def respawns(passages: Sequence[Door]) -> set[Door]:
    """Those that are really deaths: they lead from all over to one spot, and never back.

    One run cannot show that, so the model takes them for doors in a game that counts no lives.
    """
    links = {(each.scene, each.to_scene) for each in passages}
    one_way = defaultdict(set)
    for each in passages:
        if each.entry and (each.to_scene, each.scene) not in links:
            one_way[each.to_scene].add(each)
    return {
        door
        for doors in one_way.values()
        for door in doors
        if len({each.scene for each in doors if _is_near(each.entry, door.entry, _SAME_SPOT)})
        >= _FEWEST_RETURNS
    }


def heading(door: Door, left: Scene, entered: Scene, slack: int = 0) -> Point | None:
    """The way that she goes, if she leaves by one edge and comes in by the opposite one."""
    if door.exit is None or door.entry is None:
        return None
    gaps = {
        (x, y): max(_from_edge(door.exit, left, (x, y)), _from_edge(door.entry, entered, (-x, -y)))
        for x, y in _SIDES
    }
    side = min(gaps, key=gaps.__getitem__)
    return side if gaps[side] <= _AT_EDGE + slack else None


def is_at_door(scene: Scene, place: Point | None) -> bool:
    return any(_is_near(door.exit, place, _SAME_DOOR) for door in scene.doors)


def nearest_side(place: Point, scene: Scene) -> Point:
    """Everything in a long, low level is near its floor, so only its ends count."""
    sides = _SIDES[:2] if scene.is_strip else _SIDES
    return min(sides, key=lambda side: _from_edge(place, scene, side))


def _from_edge(place: Point, scene: Scene, side: Point) -> int:
    axis = abs(side[1])
    return place[axis] if side[axis] < 0 else scene.picture.size[axis] - place[axis]


def _is_near(one: Point | None, other: Point | None, reach: int) -> bool:
    return one is None or other is None or distance(one, other) <= reach
