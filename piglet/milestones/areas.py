"""Tells play from menus and cutscenes, and divides it into areas."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from piglet.milestones.control import Control
from piglet.milestones.glances import Glance

Visits = list[list[int]]  # The glances of play in each scene of an area.

_SHORTEST_PLAY = 2  # Glances of a scene. One may be a menu that answered oddly.
_SHORTEST_BLANK_PLAY = 9
_BRIEF = 30
_NEW_SHARE = 0.3


@dataclass
class Areas:
    """Every number here counts glances."""

    control: Control  # What play is like in this game.
    visits: list[Visits] = field(default_factory=list)  # By area.

    @property
    def play(self) -> list[int]:
        return sorted(number for area in self.visits for visit in area for number in visit)


def find_areas(glances: Sequence[Glance]) -> Areas:
    """An area begins with a cut to scenery that was not played in before, and with control."""
    # The usual degree of control is the game's. A screen that never offers it is a menu.
    degrees = sorted(glance.control for glance in glances if glance.control >= Control.ACTION)
    areas = Areas(degrees[len(degrees) // 3] if degrees else Control.STEERING)
    area_of: dict[int, int] = {}  # By scene.
    last_play = 0
    for scene, numbers in groupby(range(len(glances)), lambda number: glances[number].scene):
        play = [number for number in numbers if glances[number].control]
        sure = [number for number in play if glances[number].control >= areas.control]
        # A blank screen is a fade, if it is brief. Otherwise the game is made of sprites.
        if len(sure) < (_SHORTEST_BLANK_PLAY if glances[scene].blank else _SHORTEST_PLAY):
            continue
        if areas.control == Control.STEERING and 2 * len(sure) <= len(play) < _BRIEF:
            continue  # A menu whose keys repeat seems to steer now and then.
        entry = glances[sure[_SHORTEST_PLAY - 1]]
        # In a game of moves, a cut that never took control away is the board itself changing.
        unbroken = all(glance.control for glance in glances[last_play : play[0]])
        is_move, last_play = unbroken and areas.control < Control.STEERING, play[-1]
        origin = glances[entry.first_seen].scene if entry.unseen < _NEW_SHARE else scene
        if origin not in area_of:
            if not areas.visits or not (is_move or entry.blank):
                areas.visits.append([])
            area_of[origin] = len(areas.visits) - 1
        area_of[scene] = area_of[origin]
        areas.visits[area_of[scene]].append([number for number in play if number >= sure[0]])
    areas.visits = _without_titles(glances, areas.visits)
    return areas


def _without_titles(glances: Sequence[Glance], areas: list[Visits]) -> list[Visits]:
    """Some title screens let the player move about, until Start is pressed."""
    staying = [[each for each in area if not glances[each[-1]].start_leaves] for area in areas]
    pairs = zip(staying, areas, strict=True)
    kept = [visits for visits, area in pairs if 2 * _length(visits) > _length(area)]
    # A game has one title. If Start leaves several areas, it opens a menu that it does not close.
    return kept if kept and len(kept) >= len(areas) - 1 else areas


def _length(area: Visits) -> int:
    return sum(map(len, area))
