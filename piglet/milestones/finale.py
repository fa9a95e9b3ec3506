"""Chooses the picture on which the highlights of a run end."""

from collections.abc import Iterator, Sequence

import numpy as np

from piglet.game import SAMPLE_FRAMES, Reading, frame_of
from piglet.gameboy.machine import Bytes
from piglet.milestones.chronicle import Chronicle
from piglet.milestones.dialogue import Page
from piglet.milestones.story import Story

_LAST_LOOK = 180  # Frames past the last milestone.
_DOOMED_FRAMES, _DYING_FRAMES = 120, 60  # Before a death, and after it.
_COMPARED = 24  # Pictures.
_NEARLY = 0.8  # Of the most detail that any of them has.


def finale(chronicle: Chronicle, story: Story, pages: Sequence[Page], is_finished: bool) -> int:
    """The frames played by then. They may be more than the run has, if it stops at a door."""
    last = story.milestones[-1] if story.milestones else None
    reading = chronicle.reading()
    if last and last.kind == "ending" and is_finished:
        first, stop = last.frame, max(story.furthest, last.frame)
        if first == story.frames:  # The run stops before its ending is drawn.
            first = max([first, *(each.frame for each in reading.events if each.kind == "ending")])
            stop = len(chronicle.reader.tracker.inputs)
        return _clear_frames(chronicle, range(first, stop + 1, SAMPLE_FRAMES))[0]
    latest = max(story.furthest, last.frame + _LAST_LOOK) if last else story.frames
    calm = [frame for frame in _calm_frames(reading, pages) if frame <= latest]
    scenes = reading.scenes
    newest = max((scenes[frame // SAMPLE_FRAMES - 1] or 0 for frame in calm), default=0)
    if last and last.kind != "score":
        calm = [frame for frame in calm if scenes[frame // SAMPLE_FRAMES - 1] == newest]
    lately = range(story.frames, 0, -SAMPLE_FRAMES)[::-1]
    return _clear_frames(chronicle, (calm or lately)[-_COMPARED:])[-1]


def _calm_frames(reading: Reading, pages: Sequence[Page]) -> Iterator[int]:
    """Those in the middle of play, with no death near and no words over the picture."""
    deaths = [event.frame for event in reading.events if event.kind in ("death", "game_over")]
    covered = {frame for page in pages if page.hold for frame in page.frames}
    scenes = [*reading.scenes, *reading.scenes[-1:]]
    for at in reading.play:
        frame = frame_of(at)
        is_deadly = any(-_DYING_FRAMES <= death - frame <= _DOOMED_FRAMES for death in deaths)
        if scenes[at + 1] == scenes[at] and not is_deadly and frame - 1 not in covered:
            yield frame


def _clear_frames(chronicle: Chronicle, frames: Sequence[int]) -> list[int]:
    """Those that show nearly as much as any."""
    details = {frame: _detail(chronicle.picture(frame)) for frame in frames}
    least = _NEARLY * max(details.values())
    return [frame for frame, detail in details.items() if detail >= least]


def _detail(picture: Bytes) -> int:
    """The sum of the steps in brightness from pixel to pixel, which a fade or a blank lacks."""
    return int(np.abs(np.diff(picture[..., 1].astype(np.int16))).sum())
