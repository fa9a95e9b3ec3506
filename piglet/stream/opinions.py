"""What a brain thinks of its choices, in plain numbers. A plug-in may give NumPy's, or NaN."""

import math
from typing import NamedTuple

from piglet.brains import Brain
from piglet.errors import printable
from piglet.gameboy.buttons import NAMES

MOVES_SHOWN = 10


class Move(NamedTuple):
    name: str
    value: str
    share: float  # From 0 for the worst that is shown to 1 for the best.


class Opinions(NamedTuple):
    values: list[float] | None = None  # For each button, from -1 to 1.
    moves: tuple[Move, ...] = ()  # Best first.


def opinions_of(brain: Brain) -> Opinions:
    return Opinions(_values(brain.button_values()), _moves(brain.move_values()))


def _values(values: list[float] | None) -> list[float] | None:
    if values is None or len(values) != len(NAMES):
        return None
    return [0.0 if math.isnan(v) else round(min(max(float(v), -1.0), 1.0), 2) for v in values]


def _moves(table: dict[str, float]) -> tuple[Move, ...]:
    rows = [(float(value), name) for name, value in table.items() if math.isfinite(value)]
    rows = sorted(rows, key=lambda row: -row[0])[:MOVES_SHOWN]
    if not rows:
        return ()
    low, span = rows[-1][0], rows[0][0] - rows[-1][0]
    return tuple(
        Move(printable(name)[:40], f"{value:.4g}", round((value - low) / (span or 1), 2))
        for value, name in rows
    )
