"""Chooses the parts of a run that are worth watching."""

import numpy as np
from numpy.typing import NDArray

from piglet.gameboy import FRAME_RATE
from piglet.milestones.chronicle import CODA_FRAMES
from piglet.milestones.story import Story

_SECOND = round(FRAME_RATE)
_SHORTEST_CLIP = 2 * _SECOND
_SHORTEST_CUT = _SECOND  # A shorter break in play is a door or a fall, and is left in.
_LAST_LOOK = 3 * _SECOND
_FRAMES_A_MILESTONE = 5 * _SECOND  # With less for each, some milestones are left out.


def highlights(story: Story, budget: int) -> list[range]:
    """At most `budget` frames: the play nearest to the milestones, up to the furthest."""
    if not story.play:
        return [range(max(story.frames - budget, 0), story.frames)]
    last = story.milestones[-1]
    look = 0 if last.kind == "ending" else _LAST_LOOK  # The game may start again at once.
    end = min(max(story.furthest, last.frame + look), story.frames)
    wanted = np.zeros(end, np.bool_)
    for stretch in story.play:
        wanted[stretch.start : stretch.stop] = True
    for gap in _stretches(~wanted):
        wanted[gap.start : gap.stop] = len(gap) < _SHORTEST_CUT and gap.start > 0 and gap.stop < end
    chosen = story.selection(max(budget // _FRAMES_A_MILESTONE - 1, 2))
    marks = [*(milestone.frame - 1 for milestone in chosen), story.furthest - 1]
    for mark in marks:  # Play or not, each is shown for long enough to read its caption.
        start = max(min(mark, end - _SHORTEST_CLIP), 0)
        wanted[start : start + _SHORTEST_CLIP] = True
    for clip in _stretches(wanted):
        wanted[clip.start : clip.stop] = len(clip) >= min(_SHORTEST_CLIP, end)
    # Nearness is counted in frames of play, so a clip reaches across a cutscene.
    frames = np.flatnonzero(wanted)
    order, distance = np.arange(len(frames)), np.full(len(frames), np.inf)
    for place in frames.searchsorted(marks):
        distance = np.minimum(distance, abs(order - place))
    wanted[frames[np.argsort(distance, kind="stable")[budget:]]] = False
    return [
        clip for clip in _stretches(wanted) if len(clip) >= _SECOND or any(m in clip for m in marks)
    ]


def with_coda(story: Story, budget: int) -> list[range]:
    """Highlights that go on past the run's end, if it stops just as a new place comes up."""
    places = [each.frame for each in story.milestones if each.kind in ("area", "ending")]
    if not places or story.frames - places[-1] >= _SHORTEST_CLIP:
        return highlights(story, budget)
    coda = min(CODA_FRAMES, budget // 4)
    return [*highlights(story, budget - coda), range(story.frames, story.frames + coda)]


def _stretches(flags: NDArray[np.bool_]) -> list[range]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(map(range, edges[::2], edges[1::2]))
