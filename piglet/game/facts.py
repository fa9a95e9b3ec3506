"""What is known of a game's memory, as expressions of the goal language."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from piglet import goals
from piglet.errors import PigletError

NAMES = ("player_x", "player_y", "scene", "score", "lives", "health")
CONDITIONS = ("locked", "game_over")
MOST_OTHER_POSITIONS = 4

Source = Literal["experiment", "engine", "user"]


class Fact(Struct, frozen=True):
    """How to read one number from the game's memory."""

    expression: str
    confidence: Annotated[float, Meta(ge=0, le=1)] = 1.0
    source: Source = "user"

    def __post_init__(self) -> None:
        try:
            goals.parse(self.expression)
        except PigletError as error:  # A schema reports only a `ValueError` as the file's fault.
            raise ValueError(error) from error


class Position(Struct, frozen=True):
    """A figure's place in the scene, in pixels. A paddle has no `y`, and a runner has no `x`."""

    x: Fact | None = None
    y: Fact | None = None


class Facts(Struct, frozen=True, kw_only=True):
    """All that is known of one game. None means unknown, or that the game has no such thing."""

    player_x: Fact | None = None
    player_y: Fact | None = None
    scene: Fact | None = None  # A number that is the same whenever the scene is.
    score: Fact | None = None
    lives: Fact | None = None
    health: Fact | None = None
    locked: Fact | None = None  # A condition that holds only while the player has no control.
    game_over: Fact | None = None  # A condition that first holds when a game has been lost.
    opening: bytes | None = None  # The buttons of each frame from the start to the first play.
    # Some games keep the player elsewhere in some levels, as when she boards a vehicle.
    other_positions: Annotated[tuple[Position, ...], Meta(max_length=MOST_OTHER_POSITIONS)] = ()
    death_code: int | None = None  # The offset in ROM of code that runs at each death.
    engine: str | None = None
    absent: tuple[str, ...] = ()  # The names of what a user says that the game does not have.

    def named(self) -> dict[str, Fact | None]:
        """The facts that goals and rules may name."""
        return {name: getattr(self, name) for name in NAMES}

    @property
    def positions(self) -> tuple[Position, ...]:
        known = self.player_x or self.player_y
        return (Position(self.player_x, self.player_y), *self.other_positions) if known else ()

    def is_open(self, name: str) -> bool:
        """Whether an experiment may still answer this, or give a better answer than it did."""
        known: Fact | None = getattr(self, name)
        return name not in self.absent and (known is None or known.source == "experiment")

    def corrected(self, given: "Facts") -> "Facts":
        """With a user's facts in place of these, where the user gave any."""
        stated = {name: fact for name in (*NAMES, *CONDITIONS) if (fact := getattr(given, name))}
        absent = tuple(sorted({*self.absent, *given.absent} - stated.keys()))
        return replace(
            self,
            **dict.fromkeys(absent),
            **stated,
            absent=absent,
            other_positions=given.other_positions or self.other_positions,
            opening=self.opening if given.opening is None else given.opening,
        )
