"""Chooses the milestones of a run from what the model of the game says happened on it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from piglet.game import SAMPLE_FRAMES, Facts, Reading, frame_of
from piglet.game.scenery import is_cut
from piglet.game.senses import Point, distance
from piglet.game.visits import Visit
from piglet.gameboy.machine import WIDTH
from piglet.milestones.story import Milestone, Story, ordinal

_SHORTEST_PLAY = 2  # Samples, in all the visits to a scene, for it to count as an area.
_FADE_SAMPLES = 2, 9  # The least and the most. Control often comes before the picture does.
_LONGEST_LOOK = 9  # Samples of an ending.
_FEWEST_SCREENS = 2
_LATE_AREAS = 2  # So many of the newest are at the frontier.
_TALLY_SAMPLES = 12  # A game may go on adding up points for so long after play has stopped.
_ROUND_SCORES = [10**power for power in range(2, 10)]

Areas = list[list[Visit]]  # The visits to each, in the order of their first.


class Furthest(NamedTuple):
    sample: int
    pixels: int
    entrance: Point


def tell(
    reading: Reading,
    facts: Facts,
    frames: int,
    last_score: int | None,
    contrast: Callable[[int], int],
    known_ending: int | None = None,
) -> Story:
    """The reading may go on past the run's `frames`. `contrast` gives a frame's, for fades."""
    areas = _areas(reading)
    play = [frame for frame in map(frame_of, reading.play) if frame <= frames]
    if not (play and areas):
        ended = (Milestone(known_ending, "ending", None, "the ending"),) if known_ending else ()
        return Story(ended, frames, furthest=frames * bool(ended))
    guesses = (event.frame for event in reading.events if event.kind == "ending")
    ending = known_ending or next(guesses, None)
    found = [*_area_milestones(areas, contrast), *_score_milestones(reading, frames, last_score)]
    if ending is None:
        found += _distance_milestone(reading, areas)
    else:
        words = "the ending" if known_ending else "perhaps the ending"
        found = [each for each in found if each.frame <= ending or not known_ending]
        found.append(Milestone(ending, "ending", None, words))
    found.sort(key=lambda milestone: milestone.frame)
    # Nothing measures her way through an area of one screen, so all of it may count.
    entered = found[-1].kind in ("play", "area")
    furthest = frame_of(areas[-1][-1].play[-1]) if entered else found[-1].frame
    if ending is not None:
        furthest = max(furthest, _last_look(reading, ending))
    # The model may have taken the last loss of control for a death, when it led to the ending.
    last_play = max((frame for frame in play if frame <= (known_ending or 0)), default=frames)
    kinds = [event.kind for event in reading.events if event.frame <= last_play]
    return Story(
        milestones=tuple(replace(each, frame=min(each.frame, frames)) for each in found),
        frames=frames,
        play=_stretches(play),
        score_goal=facts.score.expression if facts.score else None,
        furthest=min(furthest, frames),
        setbacks=tuple(_setbacks(areas)),
        deaths=kinds.count("death"),
        game_overs=kinds.count("game_over"),
    )


def _areas(reading: Reading) -> Areas:
    by_scene: dict[int, list[Visit]] = {}
    for visit in reading.visits:
        by_scene.setdefault(visit.scene, []).append(visit)
    return [each for each in by_scene.values() if sum(len(v.play) for v in each) >= _SHORTEST_PLAY]


def _area_milestones(areas: Areas, contrast: Callable[[int], int]) -> Iterator[Milestone]:
    least, most = _FADE_SAMPLES
    for number, (first, *_) in enumerate(areas, 1):
        frames = [frame_of(at) for at in first.play[:most]]
        clearest = max(map(contrast, frames))
        clear = [frame for frame in frames if contrast(frame) >= 0.8 * clearest]
        frame = next((at for at in clear if at >= frames[0] + least * SAMPLE_FRAMES), clear[-1])
        if number == 1:
            yield Milestone(frame, "play", None, "play began")
        else:
            yield Milestone(frame, "area", number, f"{ordinal(number)} area")


def furthest_sample(reading: Reading) -> Furthest | None:
    """How far the player got from where she first entered the newest area, if that was far."""
    areas = _areas(reading)
    if not areas or (entrance := areas[-1][0].entry) is None:
        return None
    pixels, furthest = 0, 0
    for visit in areas[-1]:
        # A warp to far beyond where she has walked is a second door, or a coordinate that wrapped.
        if visit.entry and distance(entrance, visit.entry) <= pixels + WIDTH:
            for at in visit.play:
                place = reading.samples[at].place
                if place and pixels < (away := distance(entrance, place)) <= pixels + 2 * WIDTH:
                    pixels, furthest = away, at
    return Furthest(furthest, pixels, entrance) if pixels >= _FEWEST_SCREENS * WIDTH else None


def _distance_milestone(reading: Reading, areas: Areas) -> Iterator[Milestone]:
    if furthest := furthest_sample(reading):
        sample, pixels, _ = furthest
        words = f"{pixels:,} pixels into the {ordinal(len(areas))} area"
        yield Milestone(frame_of(sample), "distance", pixels // WIDTH, words, pixels)


def is_modest_rise(before: int, score: int) -> bool:
    return before <= score <= 2 * before + 1000


def _score_milestones(reading: Reading, frames: int, last: int | None) -> Iterator[Milestone]:
    """Where it was highest, and where it passed each power of ten that is well below that."""
    scores = [(frame_of(at), sample.score or 0) for at, sample in enumerate(reading.samples)]
    scores = [*scores[: frames // SAMPLE_FRAMES], (frames, last or 0)]
    values, before, since_play = {}, 0, _TALLY_SAMPLES
    for (frame, score), mode in zip(scores, [*reading.modes, None], strict=False):
        # Out of play the memory may be put to other uses, so only a modest rise is believed.
        is_tally = since_play < _TALLY_SAMPLES and is_modest_rise(before, score)
        since_play = 0 if mode == "play" else since_play + 1 if is_tally else _TALLY_SAMPLES
        if mode == "play" or is_tally:
            values[frame] = before = score
    if (highest := max(values.values(), default=0)) > 0:
        marks = [*(mark for mark in _ROUND_SCORES if 2 * mark <= highest), highest]
        for frame in {next(at for at, value in values.items() if value >= mark) for mark in marks}:
            yield Milestone(frame, "score", values[frame], f"score {values[frame]:,}")


def _last_look(reading: Reading, ending: int) -> int:
    """The frame on which to leave an ending: soon, and before the run does."""
    first = last = ending // SAMPLE_FRAMES - 1
    soon = reading.samples[first + 1 : first + 1 + _LONGEST_LOOK]
    for sample in soon:
        if is_cut(reading.samples[first].view, sample.view):
            break
        last += 1
    return frame_of(last)


def _setbacks(areas: Areas) -> Iterator[range]:
    """The frames from each return to an early area, as after a game over, to the next late one."""
    newest, left = 0, None
    entries = ((frame_of(visit.play[0]), n) for n, visits in enumerate(areas) for visit in visits)
    for entry, area in sorted(entries):
        newest = max(newest, area)
        if area <= newest - _LATE_AREAS:
            left = entry if left is None else left
        elif left is not None:
            yield range(left, entry)
            left = None


def _stretches(frames: list[int]) -> tuple[range, ...]:
    """Each sample stands for the frames that led to it."""
    groups = groupby(enumerate(frames), lambda pair: pair[1] - pair[0] * SAMPLE_FRAMES)
    unbroken = ([frame for _, frame in group] for _, group in groups)
    return tuple(range(part[0] - SAMPLE_FRAMES, part[-1]) for part in unbroken)
