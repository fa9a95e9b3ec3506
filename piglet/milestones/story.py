"""Milestones, in plain words."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["play", "area", "distance", "score", "ending"]


@dataclass(frozen=True)
class Milestone:
    """A moment that mattered on a run."""

    frame: int  # Frames played from power-on, as `export` counts them.
    kind: Kind
    value: int | None  # The area's number, the whole screens travelled, or the score.
    words: str
    pixels: int | None = None  # Of a distance.


@dataclass(frozen=True)
class Story:
    """What a run achieved, as far as it was read."""

    milestones: tuple[Milestone, ...] = ()
    frames: int = 0
    play: tuple[range, ...] = ()  # The frames in which the player had control.
    score_goal: str | None = None  # For `--goal`.
    furthest: int = 0  # The frame that a telling of the run should end on.
    setbacks: tuple[range, ...] = ()  # The frames of each way back from an early area.
    deaths: int = 0
    game_overs: int = 0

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


def ordinal(number: int) -> str:
    endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number:,}{endings.get(number % 10, 'th')}"
