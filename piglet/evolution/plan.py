"""Everything that decides what evolves, besides the ROM and the number of generations."""

from dataclasses import dataclass, replace
from typing import Annotated

from msgspec import Meta

from piglet.brains.policy import Hold
from piglet.evolution.selection import Selection, lexicase, tournament
from piglet.files.schema import check_fields
from piglet.gameboy import has_fast_path
from piglet.goals import parse
from piglet.settings import unknown

KINDS = ("tree", "network")
SELECTIONS: dict[str, Selection] = {"tournament": tournament(3), "lexicase": lexicase}

_LEAST_SEARCH, _MOST_SEARCH = 20_000, 2_000_000  # Frames, unless they are given.
_SEARCH_RATE = 1500  # Frames for each second of a run, which takes about a fifteenth of it.

_Frames = Annotated[int, Meta(ge=10, le=216_000)]
_Starts = Annotated[int, Meta(ge=1, le=256)]


@dataclass(frozen=True, kw_only=True)
class Plan:
    kind: str = "tree"
    goal: str | None = None  # Without one, fitness comes from the model of the game.
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)] = 0
    population: Annotated[int, Meta(ge=4, le=10_000)] = 60
    selection: str = "tournament"
    frames: _Frames = 2400  # Of an episode.
    patience: _Frames = 300  # Frames without progress that end an episode in training.
    hold: Hold = 4  # Frames between decisions.
    starts: _Starts = 32  # To train on.
    unseen: _Starts = 12  # Starts kept for the report.
    search: Annotated[int, Meta(ge=100, le=10**8)] | None = None  # The explorer's frames.

    @property
    def search_frames(self) -> int:
        """Unless they are given, about as many as a generation takes."""
        return self.search or min(max(self.population * self.frames, _LEAST_SEARCH), _MOST_SEARCH)

    def for_time(self, seconds: float | None) -> "Plan":
        """A long run can afford a longer search, which is likelier to find the score."""
        if self.search or not seconds or not has_fast_path():  # The rate is the engine's.
            return self
        frames = int(min(_SEARCH_RATE * seconds, _MOST_SEARCH))
        return replace(self, search=frames) if frames > self.search_frames else self

    def __post_init__(self) -> None:
        check_fields(self)
        for name, choices in (("kind", list(KINDS)), ("selection", list(SELECTIONS))):
            if getattr(self, name) not in choices:
                raise unknown(name, getattr(self, name), choices)
        if self.goal is not None:
            parse(self.goal)
