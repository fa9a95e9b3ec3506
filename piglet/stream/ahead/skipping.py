"""Chooses the parts of an edition that viewers are spared."""

from bisect import bisect_right

from piglet.gameboy import FRAME_RATE
from piglet.milestones import Story
from piglet.stream.ahead.edition import Edition

_SECOND = round(FRAME_RATE)
_GLIMPSE = 3 * _SECOND  # Of a title or a cutscene, before the rest is skipped.
_LONGEST_REPEAT = 20 * _SECOND  # Of a way back to where viewers were.
_RUN_UP = 8 * _SECOND


def next_worth_showing(story: Story, depth: int) -> int:
    for way in story.setbacks:
        if len(way) > _LONGEST_REPEAT and way.start + _GLIMPSE <= depth < way.stop:
            return way.stop
    after = bisect_right(story.play, depth, key=lambda stretch: stretch.stop)
    if after < len(story.play):
        left, resumes = story.play[after - 1].stop if after else 0, story.play[after].start
        if depth - left >= _GLIMPSE and resumes - left >= 2 * _GLIMPSE:
            return max(depth, resumes)
    return depth


def catch_up(old: Edition, depth: int, new: Edition) -> int:
    """The frame of a new edition that comes a little before where viewers were on the old one.

    The two may share no frame, so they are matched by their areas.
    """
    old_areas, new_areas = old.areas(), new.areas()
    if not (area := bisect_right(old_areas, depth)):
        return 0 if new_areas else min(depth, len(new.run)) - _LONGEST_REPEAT
    if area > len(new_areas):
        return len(new.run) - _LONGEST_REPEAT
    there = new_areas[area - 1] + min(depth, len(old.run)) - old_areas[area - 1]
    return min(there, *new_areas[area : area + 1], len(new.run) - _RUN_UP) - _RUN_UP
