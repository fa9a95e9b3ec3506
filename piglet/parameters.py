"""A part's own parameters, such as `brain.epsilon`, as the settings hold them."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from piglet.errors import PigletError

PARTS = ("interest", "brain", "backtrack")

Value = bool | int | float | str
Parameters = Mapping[str, Value] | tuple[tuple[str, Value], ...]


def names_parameters(key: str, value: object) -> bool:
    """Whether this is `brain.epsilon`, or the table that TOML makes of that."""
    part, dot, _ = key.partition(".")
    return part in PARTS and (bool(dot) or isinstance(value, dict))


def checked(*layers: object) -> tuple[tuple[str, Value], ...]:
    """Sorted pairs, so that settings can be hashed and compared. A later layer wins."""
    found: dict[str, Value] = {}
    for key, value in (pair for layer in layers for pair in _pairs(layer)):
        part, _, name = key.replace("-", "_").partition(".")
        if part not in PARTS or not name.isidentifier():
            raise PigletError(
                f"a parameter is interest.NAME, brain.NAME or backtrack.NAME, not {key!r:.80}"
            )
        value = value.item() if isinstance(value, np.generic) else value
        if not isinstance(value, Value) or not _is_storable(value):
            raise PigletError(f"{key:.80} must be text, true, false or a finite number of 64 bits")
        found[f"{part}.{name}"] = value
    return tuple(sorted(found.items()))


def _pairs(layer: object) -> Iterator[tuple[str, object]]:
    try:
        table = dict(layer)  # type: ignore[call-overload]
    except (TypeError, ValueError) as error:
        raise PigletError("parameters must be a table, with keys such as brain.epsilon") from error
    for key, value in table.items():
        if key in PARTS and isinstance(value, dict):
            yield from ((f"{key}.{name}", inner) for name, inner in value.items())
        else:
            yield str(key), value


def _is_storable(value: Value) -> bool:
    if isinstance(value, int):
        return value.bit_length() < 64
    return isinstance(value, str) or math.isfinite(value)
