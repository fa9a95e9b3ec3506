"""Chooses the parts of a run that are worth watching."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.game import SAMPLE_FRAMES, Reading
from piglet.gameboy import FRAME_RATE
from piglet.milestones.dialogue import Page
from piglet.milestones.story import Story

_SECOND = round(FRAME_RATE)
_SHORTEST_CLIP = 2 * _SECOND
_SHORTEST_CUT = _SECOND  # A shorter break in play is a door or a fall, and is left in.
_LAST_LOOK = 3 * _SECOND
_FRAMES_A_MILESTONE = 5 * _SECOND  # With less for each, some milestones are left out.
_READING_SHARE = 0.35  # The most of the time that goes to dialogue.
_NEAR_FRAMES, _LAST_PAGES, _LONGEST_PAGE = 8 * _SECOND, 3, 5 * _SECOND


class Reel(NamedTuple):
    clips: list[range]
    holds: dict[int, int]  # The extra frames for which some frames stay on the screen.


def reel(
    story: Story, reading: Reading, pages: Sequence[Page], budget: int, end: int, last_hold: int
) -> Reel:
    """At most `budget` frames with the holds, up to the `end`, whose picture is held.

    Each page of dialogue is either given time to be read, or cut out as menus are.
    """
    read = _pages_to_read(story, pages, end, int(_READING_SHARE * budget))
    holds = {page.complete: page.hold for page in read if page.hold}
    holds[end - 1] = holds.get(end - 1, 0) + last_hold
    unread = [page.frames for page in pages if page.hold and page not in read]
    menus = [
        range(each.start, each.end)
        for each in reading.stretches()
        if each.mode in ("title", "menu", "pause") and story.play and each.end < story.play[-1].stop
    ]
    budget -= sum(holds.values())
    return Reel(highlights(story, budget, end, list(map(_typing, read)), unread + menus), holds)


def highlights(
    story: Story,
    budget: int,
    end: int | None = None,
    kept: Sequence[range] = (),
    cut: Sequence[range] = (),
) -> list[range]:
    """At most `budget` frames: the play nearest to the milestones, up to the end or the furthest.

    Whether or not they are play, the `kept` frames are shown and the `cut` ones are not.
    """
    if not story.play:
        end = end or story.frames
        return [range(max(end - budget, 0), end)]
    furthest = end or story.furthest
    if end is None:
        last = story.milestones[-1]
        look = 0 if last.kind == "ending" else _LAST_LOOK  # The game may start again at once.
        end = min(max(story.furthest, last.frame + look), story.frames)
    wanted, needed = np.zeros((2, end), np.bool_)
    for stretch in story.play:  # The frames before its first sample may be of a title or a fade.
        wanted[stretch.start + SAMPLE_FRAMES - 1 : stretch.stop] = True
    for gap in _stretches(~wanted):
        wanted[gap.start : gap.stop] = len(gap) < _SHORTEST_CUT and gap.start > 0 and gap.stop < end
    chosen = story.selection(max(budget // _FRAMES_A_MILESTONE - 1, 2))
    marks = [*(each.frame - 1 for each in chosen if each.frame <= end), furthest - 1]
    for mark in marks:  # Play or not, each is shown for long enough to read its caption.
        start = max(min(mark, end - _SHORTEST_CLIP), 0)
        wanted[start : start + _SHORTEST_CLIP] = True
    for clip in _stretches(wanted):
        wanted[clip.start : clip.stop] = len(clip) >= min(_SHORTEST_CLIP, end)
    for stretch in cut:
        wanted[stretch.start : stretch.stop] = False
    for stretch in (*kept, range(furthest - 1, furthest)):
        needed[stretch.start : stretch.stop] = True
    wanted |= needed
    # Nearness is counted in frames of play, so a clip reaches across a cutscene.
    frames = np.flatnonzero(wanted)
    order, distance = np.arange(len(frames)), np.full(len(frames), np.inf)
    for place in frames.searchsorted(marks):
        distance = np.minimum(distance, abs(order - place))
    distance[needed[frames]] = -1
    wanted[frames[np.argsort(distance, kind="stable")[budget:]]] = False
    needed[[mark for mark in marks if not cut]] = True
    return [clip for clip in _stretches(wanted) if len(clip) >= _SECOND or needed[clip].any()]


def _pages_to_read(story: Story, pages: Sequence[Page], end: int, budget: int) -> list[Page]:
    """The last words before an ending, and then the first after each milestone, latest first."""
    fresh = [page for page in pages if page.complete < end and not page.is_repeat]
    wanted = []
    for milestone in reversed(story.milestones):
        if milestone.kind == "ending" and milestone.frame <= end:
            near = [page for page in fresh if page.frames.stop > milestone.frame - _NEAR_FRAMES]
            wanted += near[::-1][:_LAST_PAGES]
        else:
            wanted += [p for p in fresh if 0 <= p.complete - milestone.frame < _NEAR_FRAMES][:1]
    unique = list(dict.fromkeys(wanted))
    costs = accumulate(len(_typing(page)) + page.hold for page in unique)
    return [page for page, cost in zip(unique, costs, strict=True) if cost <= budget]


def _typing(page: Page) -> range:
    """The frames of a page that are worth showing, since a run may dawdle on it."""
    return page.frames[: max(page.complete + 1 - page.frames.start, _LONGEST_PAGE)]


def _stretches(flags: NDArray[np.bool_]) -> list[range]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(map(range, edges[::2], edges[1::2]))
