"""The games that she plays well. `tools/benchmarks/suggestions.py` writes the table."""

import json
from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).with_name("suggestions.json")

_WELL = 1.5


class Suggestion(NamedTuple):
    slug: str
    ratio: float  # Of her best run's progress to random play's.
    genre: str


def suggestions() -> list[Suggestion]:
    """Best first."""
    games = [Suggestion(**row) for row in json.loads(TABLE.read_bytes())]
    return sorted((game for game in games if game.ratio >= _WELL), key=lambda game: -game.ratio)
