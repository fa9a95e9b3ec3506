"""Tells play from menus and cutscenes, and divides it into areas."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from math import dist

from piglet.milestones.control import Control
from piglet.milestones.glances import Glance

Visits = list[list[int]]  # The glances of play in each scene of an area.

_SHORTEST_PLAY = 2  # Glances of a scene. One may be a menu that answered oddly.
_SHORTEST_BLANK_PLAY = 9
_BRIEF = 30
_MENU_SHARE, _BRIEF_MENU_SHARE = 1 / 4, 2 / 3  # Of its glances, at most, seem to steer.
_NEW_SHARE = 0.3
_LATE_AREAS = 2  # So many of the newest are at the frontier.
_RUSH = 16  # Pixels scrolled between two glances.


@dataclass
class Areas:
    """Every number here counts glances."""

    control: Control  # What play is like in this game.
    visits: list[Visits] = field(default_factory=list)  # By area.

    @property
    def play(self) -> list[int]:
        return sorted(number for area in self.visits for visit in area for number in visit)

    @property
    def setbacks(self) -> list[range]:
        """From each return to an early area, as after a game over, to the next late one."""
        found, newest, left = [], 0, None
        entries = ((visit[0], area) for area, visits in enumerate(self.visits) for visit in visits)
        for entry, area in sorted(entries):
            newest = max(newest, area)
            if area <= newest - _LATE_AREAS:
                left = entry if left is None else left
            elif left is not None:
                found.append(range(left, entry))
                left = None
        return found


def find_areas(glances: Sequence[Glance]) -> Areas:
    """An area begins with a cut to scenery that was not played in before, and with control."""
    # The usual degree of control is the game's. A screen that never offers it is a menu.
    degrees = sorted(glance.control for glance in glances if glance.control >= Control.ACTION)
    areas = Areas(degrees[len(degrees) // 3] if degrees else Control.STEERING)
    area_of: dict[int, int] = {}  # By scene.
    titles: set[int] = set()  # Scenes.
    last_play = 0
    shortest = _SHORTEST_PLAY + (areas.control < Control.STEERING)  # Menus are more like such play.
    for scene, numbers in groupby(range(len(glances)), lambda number: glances[number].scene):
        play = [number for number in numbers if glances[number].control]
        sure = [number for number in play if glances[number].control >= areas.control]
        if walked := bool(areas.visits) and _walks_in(glances, last_play, scene):
            sure = play  # She may fall or swim through a room, and not steer.
        # A blank screen is a fade, if it is brief. Otherwise the game is made of sprites.
        if len(sure) < (_SHORTEST_BLANK_PLAY if glances[scene].blank else shortest):
            continue
        doubt = _BRIEF_MENU_SHARE if len(play) < _BRIEF else _MENU_SHARE
        if areas.control == Control.STEERING and len(sure) <= doubt * len(play):
            continue  # A menu whose keys repeat seems to steer now and then.
        entry = glances[sure[_SHORTEST_PLAY - 1]]
        # In a game of moves, a cut that never took control away is the board itself changing.
        unbroken = all(glance.control for glance in glances[last_play : play[0]])
        is_move = unbroken and (areas.control < Control.STEERING or _rushes_through(glances, scene))
        last_play = play[-1]
        origin = glances[entry.first_seen].scene if entry.unseen < _NEW_SHARE else scene
        if origin not in area_of:
            if not areas.visits or not (is_move or entry.blank):
                areas.visits.append([])
            area_of[origin] = len(areas.visits) - 1
        area_of[scene] = area_of[origin]
        if glances[play[-1]].start_leaves and not (walked and origin == scene):
            titles.add(scene)
        areas.visits[area_of[scene]].append([number for number in play if number >= sure[0]])
    areas.visits = _without_titles(glances, areas.visits, titles)
    return areas


def _walks_in(glances: Sequence[Glance], last_play: int, scene: int) -> bool:
    """Whether play runs straight on into the scene, with nothing that would open a menu."""
    return scene - last_play <= 1 and bool(glances[scene].control) and not glances[scene].may_pause


def _rushes_through(glances: Sequence[Glance], scene: int) -> bool:
    """Whether it scrolls fast on both sides of the cut, as a road that is drawn as it comes."""
    shifts = [glance.shift for glance in glances[max(scene - 2, 0) : scene + 2]]
    return len(shifts) == 4 and all(dist(*shifts[at : at + 2]) >= _RUSH for at in (0, 2))


def _without_titles(
    glances: Sequence[Glance], areas: list[Visits], titles: set[int]
) -> list[Visits]:
    """Some title screens let the player move about, until Start is pressed."""
    staying = [[each for each in area if glances[each[0]].scene not in titles] for area in areas]
    pairs = zip(staying, areas, strict=True)
    # A title that is one picture can have the same tile numbers as a level that is another.
    kept = [visits for visits, area in pairs if _length(visits) > min(_length(area) / 2, _BRIEF)]
    # A game has one title. If Start leaves several areas, it opens a menu that it does not close.
    return kept if kept and len(kept) >= len(areas) - 1 else areas


def _length(area: Visits) -> int:
    return sum(map(len, area))
