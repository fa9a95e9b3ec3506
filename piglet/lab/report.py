"""What an experiment returns, and how it tells of its progress."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from PIL import Image

Progress = Callable[[str, int, int], None]  # A stage, and how much of it is done.


def quiet(stage: str, done: int, total: int) -> None:
    """The progress that nobody watches."""


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Report:
    title: str
    parts: Sequence[Table | str]  # Tables and paragraphs, in the order of printing.
    figures: Mapping[str, Any]  # The same results, unrounded, for `--json`.
    picture: Image.Image
