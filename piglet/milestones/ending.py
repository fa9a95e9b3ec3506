"""Guesses whether a run finished its game."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from random import Random

from piglet.gameboy import Crash, Machine
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, START, UP, A, B
from piglet.milestones.areas import Areas
from piglet.milestones.control import Control, probe
from piglet.milestones.glances import GLANCE_FRAMES, Glance, frame_of
from piglet.milestones.scenery import Scenery, read_scenery

_FEWEST_AREAS = 2
_ALIKE = 0.5
_SHORTEST_SCREEN = 3  # Glances.
_LONGEST_LOOK = 9
_TRIAL_GLANCES = 360  # Two minutes.
_CONFIRM = bytes([A] * 5 + [NONE] * 55 + [START] * 5 + [NONE] * 55)


def last_screens(glances: Sequence[Glance], areas: Areas) -> Iterator[int]:
    """The glances at screens that the run had never shown, straight after its newest area.

    The latest comes first. The run may have gone on from there, and played the game again.
    """
    if len(areas.visits) < _FEWEST_AREAS:
        return
    play, visits = set(areas.play), areas.visits[-1]
    for visit in reversed(visits):
        screen = _new_screen_after(visit[-1], glances, play)
        if screen is not None and (visit is visits[-1] or _starts_again(screen, glances, areas)):
            yield screen


def _starts_again(screen: int, glances: Sequence[Glance], areas: Areas) -> bool:
    """Whether play goes on in scenery from before the second area, however briefly."""
    play = (glance for glance in glances[screen:] if glance.control >= areas.control)
    resumed = next(play, None)
    return resumed is not None and resumed.first_seen < glances[areas.visits[1][0][0]].scene


def _new_screen_after(left: int, glances: Sequence[Glance], play: set[int]) -> int | None:
    in_menus = 0
    for number in range(left + 1, len(glances)):
        glance = glances[number]
        in_menus += glance.control > Control.NONE
        if number in play or in_menus >= _SHORTEST_SCREEN:
            break
        settled = number - glance.scene == _SHORTEST_SCREEN
        if settled and glance.scene not in play and not glance.control and glance.unseen >= _ALIKE:
            return number
    return None


def last_look(screen: int, glances: Sequence[Glance]) -> int:
    """The glance on which to leave an ending: soon, and before the run does."""
    soon = range(screen, min(screen + _LONGEST_LOOK + 1, len(glances)))
    return max(number for number in soon if glances[number].scene == glances[screen].scene)


def is_ending(screen: int, areas: Areas, visit: Callable[[int], Machine]) -> bool:
    """It is no cutscene, for no new play follows. Nor is it a game over, which anyone can reach."""
    entries = [frame_of(area[0][0]) for area in areas.visits]
    first_area = read_scenery(visit(entries[0]))
    machine = visit(frame_of(screen))
    scenery = read_scenery(machine)
    with suppress(Crash):
        for _ in range(_TRIAL_GLANCES * GLANCE_FRAMES // len(_CONFIRM)):
            machine.run(_CONFIRM)
            if probe(machine) >= areas.control:
                if read_scenery(machine).share_in(first_area) < _ALIKE:
                    return False
                break
    return not any(
        scenery.share_in(seen) >= _ALIKE
        for entry in entries[-2:]
        for seen in _random_play(visit(entry))
    )


def _random_play(machine: Machine) -> Iterator[Scenery]:
    rng = Random(0)
    with suppress(Crash):
        for _ in range(_TRIAL_GLANCES):
            buttons = rng.choice((UP, DOWN, LEFT, RIGHT)) | rng.choice((NONE, A, B))
            machine.run(bytes([buttons]) * GLANCE_FRAMES)
            yield read_scenery(machine)
