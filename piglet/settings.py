"""Everything that decides how Piglet plays. With the ROM, these fix every button."""

import difflib
import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Annotated, Any, cast

from msgspec import Meta, inspect

from piglet.errors import PigletError, printable
from piglet.files.schema import convert, read_toml
from piglet.parameters import Parameters, checked, names_parameters

LEAST_MEMORY = 8  # Megabytes.

_Frames = Annotated[int, Meta(ge=1, le=10**6)]
_Count = Annotated[int, Meta(ge=1, le=10**5)]
_Share = Annotated[float, Meta(ge=0, le=1)]

# These tuned the search of earlier releases. Stored files may have them, and they mean nothing now.
RETIRED = (
    *("back_up_probability", "burst", "climb_share", "count_worth", "easy_gains", "easy_places"),
    *("layout_share", "leading_share", "mark_share", "patience", "patience_tail", "place_share"),
    *("progress_margin", "record_worth", "region_worth", "repeat_probability", "step_cost"),
    *("trim_share", "value_share"),
)


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    """The explorer's. Each switches one part of her search."""

    coverage: bool = True  # Take the code that ran and the data that was read as features.
    places: bool = True  # Take the player's place as a feature.
    values: bool = False  # Take the values of all RAM as features, even where she has coverage.
    lessons: bool = True  # Search by the facts that the model of the game finds.
    deaths: bool = True  # End a rollout at a death, and take back what a game over has lost.
    route: bool = True  # Go back into the inputs that she starts from, as into her own.
    frontier: bool = True  # These four are the stages that work beside plain exploring.
    walking: bool = True
    roaming: bool = True
    climbing: bool = True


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
            if name in RETIRED:
                raise PigletError(f"{key} was a setting of an earlier search; leave it out")
            if name not in known:
                raise unknown("setting", key, known)
            values[name] = megabytes(value) if name == "memory" and type(value) is str else value
        return replace(self, **values, parameters=checked(*layers))


def without_retired(stored: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in stored.items() if key.replace("-", "_") not in RETIRED}


def read_settings(path: Path) -> dict[str, object]:
    """The checked contents of a TOML file, for `Settings.updated`."""
    stored = read_toml(path, "a settings file")
    values = without_retired(stored)
    if gone := ", ".join(key for key in stored if key not in values):
        notice = f"{path}: the search no longer has these settings, so they are ignored: {gone}"
        logging.getLogger("piglet").warning("piglet: %s", printable(notice))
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
