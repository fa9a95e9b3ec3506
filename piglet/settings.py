"""Everything that decides how Piglet plays. With the ROM, these fix every button."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Annotated, Any, cast

from msgspec import Meta, inspect

from piglet.errors import PigletError
from piglet.files.schema import convert, read_toml
from piglet.parameters import Parameters, checked, names_parameters

LEAST_MEMORY = 8  # Megabytes.

_Frames = Annotated[int, Meta(ge=1, le=10**6)]
_Count = Annotated[int, Meta(ge=1, le=10**5)]
_Share = Annotated[float, Meta(ge=0, le=1)]
_Worth = Annotated[float, Meta(ge=0, le=1000)]


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    """The explorer's. A step is 8 frames, and a large discovery is worth 1 in progress."""

    coverage: bool = True  # Take the code that ran and the data that was read as features.
    places: bool = True  # Take the player's place, and the screen's layout, as features.
    place_share: _Share = 0.5  # Of the starts, that are chosen for a rare place,
    mark_share: _Share = 0.15  # for rare coverage,
    value_share: _Share = 0.35  # and for a rare value of RAM.
    leading_share: _Share = 0.45  # Of the starts, on the runs that lead and not the shortest.
    trim_share: _Share = 0.03  # Of the steps, that go to cutting detours out of the leading run.
    layout_share: _Share = 0.4  # The most of the steps that go to new layouts of the screen.
    back_up_probability: _Share = 0.5  # Of starting a few steps before the chosen moment.
    repeat_probability: _Share = 0.18  # Of using one start twice, to learn which bytes obey.
    patience: _Count = 6  # The fewest steps with nothing new, after which a rollout ends.
    patience_tail: _Share = 0.24  # More makes long waits commoner.
    burst: _Count = 8  # New marks in one step that make a landmark.
    region_worth: _Worth = 0.2  # Of scrolling into a new stretch of background.
    count_worth: _Worth = 0.7  # Of a rare counter's rise.
    easy_gains: _Count = 100  # Rollouts that gain a landmark, by which its worth has halved.
    easy_places: _Count = 6  # Places where a landmark is gained, by which its worth has halved.
    step_cost: _Worth = 0.002  # Progress that a longer run must make for each step more.
    progress_margin: _Worth = 0.3  # Progress by which a run is clearly better.
    climb_share: _Share = 0.7  # The most of the steps that go to raising a score.
    record_worth: _Worth = 2.0  # Progress that hard records make up for, by their root.


@dataclass(frozen=True, kw_only=True)
class Settings(SearchSettings):
    """Sessions and users' files store these keys, so each must be accepted for good."""

    agent: str = "explorer"  # A named choice of the three parts.
    brain: str | None = None  # Each of these three replaces that part of the agent.
    interest: str | None = None
    backtrack: str | None = None
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)] = 0  # The source of every random choice.
    goal: str | None = None  # A number to raise.
    avoid: str | None = None  # A condition to back away from.
    memory: Annotated[int, Meta(ge=LEAST_MEMORY, le=1 << 20)] = 1024  # Megabytes, for all workers.
    engine_readers: bool = True  # Take the game's facts from its engine, if that is a known one.
    parameters: Parameters = ()  # The parts' own, such as {"brain.epsilon": 0.1}.

    literal_memory: bool = False  # Count changes in ROM banks and echo RAM too.
    push_every: _Frames = 60  # Between savestates on the stack.
    stack_size: _Count = 500  # Savestates on the stack; the oldest is dropped.
    boredom_every: _Frames = 30  # Between tests for boredom.
    threshold: Annotated[float, Meta(ge=0, le=1e12)] | None = None  # Unset, it calibrates itself.
    remember: _Count = 200  # Frames of buttons and interest that the vote remembers.
    voters: _Count = 9  # Remembered frames that vote.
    entropy: _Share = 0.1  # The chance of overlooking a better voter.
    hold: Annotated[int, Meta(ge=1, le=10**4)] = 3  # Frames for which a vote is held.

    def __post_init__(self) -> None:
        object.__setattr__(self, "parameters", checked(self.parameters))
        for spec in fields(self):
            if spec.name == "parameters":
                continue
            value = getattr(self, spec.name)
            try:
                object.__setattr__(self, spec.name, convert(value, cast(Any, spec.type)))
            except ValueError as error:
                wanted = _in_words(inspect.type_info(spec.type))
                raise PigletError(f"{spec.name} must be {wanted}, not {_shown(value)}") from error

    def updated(self, changes: Mapping[str, object]) -> "Settings":
        """A copy with these values. A wrong key or value is named."""
        known = [spec.name for spec in fields(self)]
        values: dict[str, Any] = {}
        layers: list[object] = [self.parameters]
        for key, value in changes.items():
            name = key.replace("-", "_")
            if name == "parameters" or names_parameters(key, value):
                layers.append(value if name == "parameters" else {key: value})
                continue
            if name not in known:
                raise unknown("setting", key, known)
            values[name] = megabytes(value) if name == "memory" and type(value) is str else value
        return replace(self, **values, parameters=checked(*layers))


def read_settings(path: Path) -> dict[str, object]:
    """The checked contents of a TOML file, for `Settings.updated`."""
    values = read_toml(path, "a settings file")
    try:
        Settings().updated(values)
    except PigletError as error:
        raise PigletError(f"{path}: {error}") from error
    return values


def megabytes(size: str) -> int:
    """Reads `512`, `512MB` or `1.5 GB`."""
    match = re.fullmatch(r"(?ia)\s*(\d{1,9}(?:\.\d+)?)\s*(?:([mg])i?b?)?\s*", size)
    if not match:
        raise PigletError(f"memory must be a size such as 512MB or 2GB, not {size!r:.80}")
    return round(float(match[1]) * (1024 if match[2] in ("g", "G") else 1))


def unknown(kind: str, name: str, known: list[str]) -> PigletError:
    close = difflib.get_close_matches(name, known, n=1)
    hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"
    return PigletError(f"unknown {kind} {name[:80]!r}; {hint}")


def _in_words(kind: inspect.Type) -> str:
    match kind:
        case inspect.UnionType(types=(given, _)):
            return _in_words(given)
        case inspect.IntType():
            return f"a whole number from {kind.ge:,} to {kind.le:,}"
        case inspect.FloatType():
            return f"a number from {kind.ge:,.0f} to {kind.le:,.0f}"
        case inspect.BoolType():
            return "true or false"
    return "text"


def _shown(value: object) -> str:
    try:
        return f"{value!r:.80}"
    except ValueError:  # Python refuses to print it.
        return "a number of thousands of digits"
