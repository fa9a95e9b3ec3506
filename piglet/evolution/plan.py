"""Everything that decides what evolves, besides the ROM and the number of generations."""

from dataclasses import dataclass

from piglet.brains.policy import MAX_HOLD, whole
from piglet.errors import PigletError
from piglet.evolution.selection import Selection, lexicase, tournament
from piglet.goals import parse
from piglet.settings import unknown

KINDS = ("tree", "network")
SELECTIONS: dict[str, Selection] = {"tournament": tournament(3), "lexicase": lexicase}

_RANGES = {
    "seed": (0, 2**63 - 1),
    "population": (4, 10_000),
    "frames": (10, 216_000),
    "patience": (10, 216_000),
    "hold": (1, MAX_HOLD),
    "starts": (1, 256),
    "unseen": (1, 256),
}


@dataclass(frozen=True, kw_only=True)
class Plan:
    kind: str = "tree"
    goal: str | None = None  # Without one, fitness is the explorer's interest.
    seed: int = 0
    population: int = 60
    selection: str = "tournament"
    frames: int = 2400  # Of an episode.
    patience: int = 300  # Frames without progress that end an episode in training.
    hold: int = 4  # Frames between decisions.
    starts: int = 16  # To train on.
    unseen: int = 12  # Starts kept for the report.

    def __post_init__(self) -> None:
        for name, choices in (("kind", list(KINDS)), ("selection", list(SELECTIONS))):
            if getattr(self, name) not in choices:
                raise unknown(name, str(getattr(self, name)), choices)
        try:
            for name, (low, high) in _RANGES.items():
                whole(getattr(self, name), low, high, name)
        except ValueError as error:
            raise PigletError(str(error)) from error
        if self.goal is not None:
            parse(str(self.goal))
