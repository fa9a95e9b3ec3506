"""Tells menus from scenes, in games that use the player's own figure as a menu's cursor."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from piglet.game.scenery import Atlas
from piglet.game.senses import distance
from piglet.game.tracker import Sample
from piglet.game.visits import Visit, find_visits

_GLIDING_GAME = 0.2  # The least share of a scene's play in which the position glides.
_FEWEST_GLIDES, _FEWEST_MOVES = 4, 2
_SAME_PLACE = 16  # Pixels.
_LONGEST_MENU = 90  # Samples of play in a menu that the run never leaves.


def scene_visits(samples: Sequence[Sample], atlas: Atlas) -> list[Visit]:
    """The visits to scenes of the game itself."""
    visits = find_visits(samples, atlas)
    menus = {*_with_cursors(samples, visits), *_opened(samples, visits)}
    return [visit for visit in visits if visit.scene not in menus]


def _with_cursors(samples: Sequence[Sample], visits: list[Visit]) -> Iterator[int]:
    """Scenes in which the figure only hops, or only goes up and down, though elsewhere it walks."""
    glides: dict[int, list[bool]] = {}
    moves: dict[int, list[bool]] = {}  # For each move, whether it was sideways.
    for visit in visits:
        glides.setdefault(visit.scene, []).extend(samples[at].glided for at in visit.play)
        steps = pairwise(samples[at].place for at in visit.play)
        moves.setdefault(visit.scene, []).extend(
            old[0] != new[0] for old, new in steps if old and new and old != new
        )
    walks = (
        sum(flags) >= max(_GLIDING_GAME * len(flags), _FEWEST_GLIDES) and any(moves[scene])
        for scene, flags in glides.items()
    )
    if any(walks):
        for scene, sideways in moves.items():
            is_upright = len(sideways) >= 2 * _FEWEST_MOVES and not any(sideways)
            if is_upright or (len(sideways) >= _FEWEST_MOVES and not any(glides[scene])):
                yield scene


def _opened(samples: Sequence[Sample], visits: list[Visit]) -> Iterator[int]:
    """New scenes that Start or Select led to, and from which she came back to the very spot."""
    played: set[int] = set()
    for number, visit in enumerate(visits[:-1]):
        played.add(visit.scene)
        left = samples[visit.play[-1]].place
        if not (left and samples[visit.play[-1] + 1].opened_menu):
            continue
        later = visits[number + 1 :]
        back = next((at for at, each in enumerate(later) if each.scene == visit.scene), len(later))
        if back < len(later):
            is_menu = distance(later[back].entry or left, left) <= _SAME_PLACE
        else:  # Start also leaves a title for good, but a title is the first scene.
            is_menu = len(played) > 1 and sum(len(each.play) for each in later) <= _LONGEST_MENU
        if is_menu:
            yield from {each.scene for each in later[:back]} - played
