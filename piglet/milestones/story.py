"""Milestones, in plain words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from piglet.gameboy.machine import HEIGHT, WIDTH
from piglet.milestones.areas import Areas
from piglet.milestones.glances import Glance, frame_of
from piglet.milestones.score import Score

Kind = Literal["play", "area", "distance", "score", "ending"]

_FADE_GLANCES = 2, 9  # The least and the most. Control often comes before the picture does.
_FEWEST_SCREENS = 2
_ROUND_SCORES = [10**power for power in range(2, 10)]


@dataclass(frozen=True)
class Milestone:
    """A moment that mattered on a run."""

    frame: int  # Frames played from power-on, as `export` counts them.
    kind: Kind
    value: int | None  # The area's number, the screens travelled, or the score.
    words: str


@dataclass(frozen=True)
class Story:
    """What a run achieved, as far as it was read."""

    milestones: tuple[Milestone, ...] = ()
    frames: int = 0
    play: tuple[range, ...] = ()  # The frames in which the player had control.
    score_goal: str | None = None  # For `--goal`.
    furthest: int = 0  # The frame that a telling of the run should end on.
    setbacks: tuple[range, ...] = ()  # The frames of each way back from an early area.

    def reached(self, kind: Kind) -> int:
        """The highest value of a kind, or 0."""
        return max((each.value or 0 for each in self.milestones if each.kind == kind), default=0)

    def selection(self, count: int) -> list[Milestone]:
        """At most this many, evenly spread from the first to the last. Lesser scores go first."""
        kept, best = list(self.milestones), self.reached("score")
        lesser = [each for each in kept if each.kind == "score" and each.value != best]
        for milestone in lesser[: max(len(kept) - count, 0)]:
            kept.remove(milestone)
        last = len(kept) - 1
        places = {round(last * step / (count - 1)) for step in range(count)}
        return [milestone for at, milestone in enumerate(kept) if at in places]

    @property
    def records(self) -> tuple[Milestone, ...]:
        """The last milestone of each kind, weightiest first. The start counts only by itself."""
        last = {milestone.kind: milestone for milestone in self.milestones}
        if "distance" in last:  # Its words name the area too.
            last.pop("area", None)
        kinds: tuple[Kind, ...] = ("ending", "distance", "area", "score")
        return tuple(last[kind] for kind in kinds if kind in last) or self.milestones

    @property
    def headline(self) -> str:
        return "; ".join(record.words for record in self.records) or "no play found"


def area_milestones(glances: Sequence[Glance], areas: Areas) -> Iterator[Milestone]:
    for number, visits in enumerate(areas.visits, 1):
        frame = frame_of(_after_fade(glances, visits[0]))
        if number == 1:
            yield Milestone(frame, "play", None, "play began")
        else:
            yield Milestone(frame, "area", number, f"{ordinal(number)} area")
    if not areas.visits:
        return
    screens, furthest = max(
        (
            (_screens(glances[visit[0]], glances[at]), at)
            for visit in areas.visits[-1]
            for at in visit
            if glances[at].fresh  # A background that only goes round leads nowhere.
        ),
        key=lambda pair: pair[0],
        default=(0.0, 0),
    )
    if screens >= _FEWEST_SCREENS:
        words = f"{int(screens):,} screens into the {ordinal(len(areas.visits))} area"
        yield Milestone(frame_of(furthest), "distance", int(screens), words)


def score_milestones(score: Score) -> Iterator[Milestone]:
    """Where it was highest, and where it passed each power of ten that is well below that."""
    highest = max(score.values.values())
    marks = [*(mark for mark in _ROUND_SCORES if 2 * mark <= highest), highest]
    frames = {next(at for at, value in score.values.items() if value >= mark) for mark in marks}
    for frame in frames:
        value = score.values[frame]
        yield Milestone(frame, "score", value, f"score {value:,}")


def ordinal(number: int) -> str:
    endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number:,}{endings.get(number % 10, 'th')}"


def _after_fade(glances: Sequence[Glance], play: list[int]) -> int:
    least, most = _FADE_GLANCES
    clearest = max(glances[at].contrast for at in play[:most])
    clear = [at for at in play[:most] if glances[at].contrast >= 0.8 * clearest]
    return next((at for at in clear if at >= play[0] + least), clear[-1])


def _screens(start: Glance, end: Glance) -> float:
    return max(
        abs(end.shift[0] - start.shift[0]) / HEIGHT, abs(end.shift[1] - start.shift[1]) / WIDTH
    )
