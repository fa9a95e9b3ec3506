"""A run that is ready for viewers, with all that is to be said and shown about it."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from piglet.gameboy.machine import Bytes
from piglet.milestones import Milestone, Story
from piglet.stream.ahead.minimap import Sheets
from piglet.stream.scene import Remark

_Item = TypeVar("_Item")


@dataclass(frozen=True, eq=False)
class Edition:
    """The story is of this very run and is complete, so nothing is announced late."""

    run: bytes = b""
    story: Story = field(default_factory=Story)
    pictures: Mapping[Milestone, Bytes] = field(default_factory=dict)
    # These two are in order of the frame from which each holds.
    remarks: Sequence[tuple[int, Remark]] = ()
    dialogue: Sequence[tuple[int, str]] = ()
    sheets: Sheets | None = None  # Of the map.
    foothold: int = 0  # A late frame at which the player is safe and has control.
    ending: int | None = None  # Its frame, if the run finishes the game.
    kind: Literal["own", "helped", "recap"] = "own"  # A helped run goes through chat's play.

    def areas(self) -> list[int]:
        """The frame on which the run comes to each of its areas."""
        return [each.frame for each in self.story.milestones if each.kind in ("play", "area")]


def latest(dated: Sequence[tuple[int, _Item]], frame: int) -> _Item | None:
    at = bisect_right(dated, frame, key=lambda pair: pair[0])
    return dated[at - 1][1] if at else None
