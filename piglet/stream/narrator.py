"""Makes a story of the run on screen: what to skip, and what to announce."""

from bisect import bisect_right
from typing import NamedTuple

from piglet.game.tracker import shared_frames
from piglet.gameboy import FRAME_RATE
from piglet.milestones import Milestone, Story
from piglet.milestones.highlights import highlights
from piglet.stream.records import RecordBook, amount
from piglet.stream.route import Route
from piglet.stream.scene import Board
from piglet.stream.stage import Stage

_SECOND = round(FRAME_RATE)
_GLIMPSE = 3 * _SECOND  # Of a title or a cutscene, before the rest is skipped.
_RECAP = 25 * _SECOND
_LONGEST_REPEAT = 20 * _SECOND  # Of the way back to where viewers were.
_RECENT = 3 * _SECOND  # A milestone that is found later than this is no longer on the screen.


class Told(NamedTuple):
    """A story, and the run that it is of."""

    story: Story = Story()
    run: bytes = b""


class Narrator:
    def __init__(self, stage: Stage, route: Route, records: RecordBook, next_game: str) -> None:
        self._stage, self._route, self._records, self._next = stage, route, records, next_game
        self._told = Told()
        self._valid = 0  # Frames for which the story is of the run on screen.
        self._compared: tuple[bytes, Told | None] = b"", None
        self._announced: set[tuple[int, str, int | None]] = set()
        self._recap: list[range] = []
        self._recapped = self._hurried = False
        self._catch_up = 0

    @property
    def recapping(self) -> bool:
        return bool(self._recap) and len(self._route.shown) < self._recap[-1].stop

    @property
    def board(self) -> Board:
        record = self._records.words or "none yet"
        return Board(record[:1].upper() + record[1:], self._records.age, self._next)

    def hear(self, best: bytes, told: Told, recap: Told | None) -> None:
        """Takes the search's news, and offers its best run to the route."""
        route = self._route
        if recap and not self._recapped:
            self._recapped = True
            if recap.story.play:
                self._recap, self._told = highlights(recap.story, _RECAP), recap
                route.offer(recap.run)
                route.hurry()
        if not self.recapping:
            self._recap = []
            route.offer(best)
        if self._compared[0] is not route.inputs or self._compared[1] is not told:
            self._compared = route.inputs, told
            self._choose_story(told)
            if not (self._announced or self._hurried) and _leads_to_play(told, best):
                self._hurried = route.hurry()  # Once: the search may change its mind again.

    def _choose_story(self, latest: Told) -> None:
        """The search may have left the run on screen, which an older story then tells better."""
        old, new = (
            min(shared_frames(self._route.inputs, run), story.frames)
            for story, run in (self._told, latest)
        )
        self._valid = old
        if new >= old and not self.recapping:
            self._told, self._valid = latest, new

    def rewound(self, depth: int) -> None:
        """Viewers went back from this depth."""
        self._catch_up = min(depth, len(self._route.inputs)) - _LONGEST_REPEAT

    def skip_to(self) -> int:
        """The next frame that is worth showing."""
        depth, story = len(self._route.shown), self._told.story
        if self.recapping:
            return max(depth, next(clip.start for clip in self._recap if clip.stop > depth))
        if depth < self._catch_up:
            return max(depth, min(self._catch_up, len(self._route.inputs)))
        for way in story.setbacks:
            tedious = len(way) > _LONGEST_REPEAT
            if tedious and way.start + _GLIMPSE <= depth < way.stop <= self._valid:
                return way.stop
        after = bisect_right(story.play, depth, key=lambda stretch: stretch.stop)
        if after < len(story.play) and story.play[after].start <= self._valid:
            left, resumes = story.play[after - 1].stop if after else 0, story.play[after].start
            if depth - left >= _GLIMPSE and resumes - left >= 2 * _GLIMPSE:
                return max(depth, resumes)
        return depth

    def announce(self) -> None:
        """Marks the milestones that viewers have come to."""
        depth, area = len(self._route.shown), 1
        for milestone in self._told.story.milestones:
            if milestone.frame > min(depth, self._valid):
                break
            area = milestone.value or 1 if milestone.kind == "area" else area
            # A distance is measured afresh in each area.
            key = area if milestone.kind == "distance" else 0, milestone.kind, milestone.value
            if key not in self._announced:
                self._announced.add(key)
                if milestone.kind in ("play", "area"):
                    self._stage.discover(milestone.frame)
                if self._records.enter(milestone, area):
                    self._stage.celebrate(milestone.words)
                if depth - milestone.frame < _RECENT:
                    self._stage.pin(_label(milestone))


def _leads_to_play(told: Told, run: bytes) -> bool:
    return bool(told.story.play) and shared_frames(told.run, run) > told.story.play[0].start


def _label(milestone: Milestone) -> str:
    """Short enough for a thumbnail."""
    if milestone.kind == "distance":
        return f"{amount(milestone):,} px in"
    return "the ending?" if milestone.kind == "ending" else milestone.words
