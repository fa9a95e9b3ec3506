"""Everything that decides how Piglet plays. With the ROM, these fix every button."""

import difflib
import math
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from piglet.errors import PigletError
from piglet.files import MIB, explained, read_text


def _name(default: str | None, about: str) -> Any:
    return field(default=default, metadata={"kind": str, "about": about})


def _flag(default: bool, about: str) -> Any:
    return field(default=default, metadata={"kind": bool, "about": about})


def _whole(default: int, low: int, high: int, about: str) -> Any:
    return field(default=default, metadata={"kind": int, "range": (low, high), "about": about})


def _real(default: float | None, low: float, high: float, about: str) -> Any:
    return field(default=default, metadata={"kind": float, "range": (low, high), "about": about})


@dataclass(frozen=True, kw_only=True)
class Settings:
    agent: str = _name("explorer", "a named choice of the three parts")
    brain: str | None = _name(None, "replaces the agent's brain")
    interest: str | None = _name(None, "replaces the agent's interest")
    backtrack: str | None = _name(None, "replaces the agent's backtracker")
    seed: int = _whole(0, 0, 2**63 - 1, "the source of every random choice")
    goal: str | None = _name(None, "a number to raise")
    avoid: str | None = _name(None, "a condition to back away from")
    memory: int = _whole(1024, 8, 1 << 20, "megabytes for snapshots and the archive")

    literal_memory: bool = _flag(False, "count changes in ROM banks and echo RAM too")
    push_every: int = _whole(60, 1, 10**6, "frames between savestates on the stack")
    stack_size: int = _whole(500, 1, 10**5, "savestates on the stack; the oldest is dropped")
    boredom_every: int = _whole(30, 1, 10**6, "frames between tests for boredom")
    threshold: float | None = _real(None, 0, 1e12, "interest to pass; unset, it calibrates itself")
    remember: int = _whole(200, 1, 10**5, "frames of buttons and interest that the vote remembers")
    voters: int = _whole(9, 1, 10**5, "remembered frames that vote")
    entropy: float = _real(0.1, 0, 1, "chance that the selection overlooks a better frame")
    hold: int = _whole(3, 1, 10**4, "frames for which a vote is held")

    def __post_init__(self) -> None:
        for spec in fields(self):
            value = getattr(self, spec.name)
            if value is not None or spec.default is not None:
                _check(spec.name, value, spec.metadata)

    def updated(self, changes: Mapping[str, object]) -> "Settings":
        """A copy with these values. A wrong key or value is named."""
        known = [spec.name for spec in fields(self)]
        values: dict[str, Any] = {}
        for key, value in changes.items():
            name = key.replace("-", "_")
            if name not in known:
                raise unknown("setting", key, known)
            values[name] = megabytes(value) if name == "memory" and type(value) is str else value
        return replace(self, **values)


def read_settings(path: Path) -> dict[str, object]:
    """The checked contents of a TOML file, for `Settings.updated`."""
    with explained(path, "read"):
        if path.is_file() and not path.stat().st_size:
            return {}
    text = read_text(path, MIB, "a settings file")
    try:
        values = tomllib.loads(text)
        Settings().updated(values)
    except (ValueError, PigletError) as error:
        raise PigletError(f"{path}: {error}") from error
    except RecursionError as error:
        raise PigletError(f"{path}: nested too deeply for a settings file") from error
    return values


def megabytes(size: str) -> int:
    """Reads `512`, `512MB` or `1.5 GB`."""
    match = re.fullmatch(r"(?ia)\s*(\d{1,9}(?:\.\d+)?)\s*(?:([mg])i?b?)?\s*", size)
    if not match:
        raise PigletError(f"memory must be a size such as 512MB or 2GB, not {size!r}")
    return round(float(match[1]) * (1024 if match[2] in ("g", "G") else 1))


def unknown(kind: str, name: str, known: list[str]) -> PigletError:
    close = difflib.get_close_matches(name, known, n=1)
    hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"
    return PigletError(f"unknown {kind} {name[:80]!r}; {hint}")


_KINDS = {str: "text", bool: "true or false", int: "a whole number", float: "a number"}


def _check(name: str, value: Any, rule: Mapping[str, Any]) -> None:
    kind = rule["kind"]
    low, high = rule.get("range", (-math.inf, math.inf))
    right_kind = type(value) is kind or (kind is float and type(value) is int)
    if not right_kind or ("range" in rule and not low <= value <= high):
        bounds = f" from {low:,} to {high:,}" if "range" in rule else ""
        raise PigletError(f"{name} must be {_KINDS[kind]}{bounds}, not {value!r:.80}")
