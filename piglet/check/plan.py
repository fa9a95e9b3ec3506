"""What to check for, and for how long."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from piglet import goals
from piglet.brains import Brain
from piglet.check.detection.faults import KINDS
from piglet.errors import PigletError
from piglet.files.schema import check_fields
from piglet.gameboy import Model
from piglet.settings import Settings, unknown

DEFAULT_FRAMES = 200_000
FEWEST_TO_CONCLUDE = 20_000  # Frames. Fewer say nothing of how far a game can be played.

_Share = Annotated[float, Meta(ge=0, le=1)]


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A game is played until either limit. A test ROM always gets the time that it needs."""

    frames: Annotated[int, Meta(ge=1)] | None = DEFAULT_FRAMES
    seconds: Annotated[float, Meta(gt=0)] | None = None
    settings: Settings = field(default_factory=Settings)
    never: tuple[str, ...] = ()
    reach: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()  # Kinds of finding, functions and variables.
    fail_on: tuple[str, ...] = ()  # Kinds that fail the run though they are not certain.
    start_from: Path | None = None
    save: Path | None = None
    baseline: Path | None = None
    symbols: Path | None = None
    facts: Path | None = None
    model: Model | None = None
    tap_share: _Share = 0.15  # Of the frames, for single presses.
    probe_share: _Share = 0.015  # On top of the frames, for each of two queues of suspects.
    entry_share: _Share = 0.3  # Of the frames at most, for the scenes that play has not reached.
    dead_end_share: Annotated[float, Meta(ge=0)] = 0.5  # On top of the frames, for suspects.
    draws_map: bool = True  # And says how far play got, which takes a few seconds too.
    brain: type[Brain] | None = None
    # For each fault. By default it follows the frames played.
    shrink_frames: Annotated[int, Meta(ge=0)] | None = None

    def __post_init__(self) -> None:
        paths = "symbols", "facts", "start_from", "save", "baseline"
        check_fields(self, skip=("settings", "brain", *paths))
        for kind in self.fail_on:
            if kind not in KINDS:
                raise unknown("kind of finding", kind, list(KINDS))
        if self.baseline and not self.baseline.is_dir():
            raise PigletError(f"{self.baseline} is not a folder; give an earlier check's --out")
        # Each ROM has its own names, but a slip of syntax should be told once, and at once.
        for rule in (*self.never, *self.reach):
            goals.check_syntax(rule)
