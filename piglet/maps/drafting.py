"""Turns a survey into a chart: stitches each scene, and puts what happened there in its place."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from piglet.gameboy.machine import HEIGHT, WIDTH
from piglet.maps.bars import shared_bars
from piglet.maps.chart import Chart, Death, Door, Line, Spot
from piglet.maps.doors import heading, is_at_door, merged, respawns
from piglet.maps.placing import Placed, place_stays
from piglet.maps.survey import FIX_FRAMES, Fix, Passage, Stay, Survey, Walk

_LAST_MOMENTS = 7  # Fixes after control is lost, in which she may still fall to her death.
_ROOMS_FOR_EACH_STACKED = 4


def draft(survey: Survey, whereabouts: Mapping[int, tuple[Stay, Fix]]) -> Chart:
    """`whereabouts` gives the chart its spots."""
    placed = place_stays(survey)
    _crop_shared_bars(survey.passages, placed)
    scenes = {stay.scene: each.scene for stay, each in placed.items()}
    chart = Chart(list(scenes.values()), frames=survey.frames)
    _add_lines(chart, survey, placed)
    _add_doors(chart, survey, placed)
    _add_deaths(survey, placed)
    for key, words in survey.text():
        (scenes[key].text if key is not None and key in scenes else chart.other_text).append(words)
    for moment, (stay, last) in whereabouts.items():
        if here := placed.get(stay):
            chart.spots[moment] = Spot(here.scene.number, here.place(last))
    return chart


def _add_lines(chart: Chart, survey: Survey, placed: Mapping[Stay, Placed]) -> None:
    # After a death the figure may tumble off the screen, and that is no part of her way.
    fatal = {id(each.walk) for each in survey.deaths if each.fix >= each.walk.play.stop - 1}
    for walk in survey.walks:
        if id(walk) in fatal:
            walk = walk._replace(fixes=walk.fixes[: walk.play.stop - 1 + _LAST_MOMENTS])
        if here := placed.get(walk.stay):
            lines = here.scene.path if walk.is_best else here.scene.trails
            lines += map(_without_repeats, here.lines(walk))
            if walk.is_best:
                here.scene.reached = here.scene.reached or walk.frames.start
                fixes = walk.fixes[walk.play.start : walk.play.stop]
                for frame, fix in zip(walk.frames[::FIX_FRAMES], fixes, strict=False):
                    chart.track[frame] = Spot(here.scene.number, here.place(fix))


def _add_doors(chart: Chart, survey: Survey, placed: Mapping[Stay, Placed]) -> None:
    passages = list(_doors(survey.passages, placed))
    knows_deaths = survey.facts.lives is not None or survey.facts.death_code is not None
    deaths = set() if knows_deaths else respawns(passages)
    for door in merged([each for each in passages if each not in deaths]):
        chart.scene(door.scene).doors.append(door)
    for door in filter(deaths.__contains__, passages):
        chart.scene(door.scene).deaths.append(Death(door.exit, door.is_best))


def _add_deaths(survey: Survey, placed: Mapping[Stay, Placed]) -> None:
    for walk, fix, is_doubtful in survey.deaths:
        if here := placed.get(walk.stay):
            fall = next(here.pieces(walk.fixes[fix : fix + _LAST_MOMENTS]), None)
            place = fall[1][-1] if fall else None
            # A dash through a room that no sample caught also seems to put her back.
            if not (is_doubtful and is_at_door(here.scene, place)):
                here.scene.deaths.append(Death(place, walk.is_best))


def _doors(passages: Sequence[Passage], placed: Mapping[Stay, Placed]) -> Iterator[Door]:
    """One for each passage. One through a blank screen leads on to the scene after that."""
    origins: dict[Stay, Walk] = {}
    for last, entered in passages:
        left = origins.get(last.stay, last)
        here, there = placed.get(left.stay), placed.get(entered.stay)
        if not there:
            origins[entered.stay] = left
        elif here and here.scene is not there.scene:
            before, after = here.lines(left), there.lines(entered)
            exit_, entry = before[-1][-1] if before else None, after[0][0] if after else None
            yield Door(here.scene.number, exit_, there.scene.number, entry, entered.is_best)


def _crop_shared_bars(passages: Sequence[Passage], placed: dict[Stay, Placed]) -> None:
    """Where rooms lie above each other, rows that all of them share cannot be scenery."""
    scenes = {each.scene.number: each.scene for each in placed.values()}
    rooms = {at: each for at, each in scenes.items() if each.picture.size == (WIDTH, HEIGHT)}
    top, bottom = shared_bars([room.picture for room in rooms.values()])
    stacked = {
        frozenset((door.scene, door.to_scene))
        for door in _doors(passages, placed)
        if {door.scene, door.to_scene} <= rooms.keys()
        and heading(door, rooms[door.scene], rooms[door.to_scene], top + bottom)
        in ((0, 1), (0, -1))
    }
    if _ROOMS_FOR_EACH_STACKED * len(stacked) < len(rooms):
        return
    for room in rooms.values():
        room.picture = room.picture.crop((0, top, WIDTH, HEIGHT - bottom))
    for stay, here in placed.items():
        if here.scene.number in rooms:
            placed[stay] = here._replace(shift=(here.shift[0], here.shift[1] - top))


def _without_repeats(line: Line) -> Line:
    return line[:1] + [now for before, now in pairwise(line) if now != before]
