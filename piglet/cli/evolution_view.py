"""Shows an evolution: a live table on a terminal, and plain lines in a pipe."""

import time
from collections.abc import Sequence
from typing import Self, TextIO

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from piglet.errors import printable
from piglet.evolution.checkpoint import Checkpoint, Generation
from piglet.pictures.style import SERIES

_COLUMNS = ("generation", "leader", "median", "size", "frames")
_ROWS = 12
_QUIET_SECONDS = 10  # In a pipe, the longest wait for a line.


class EvolutionView:
    def __init__(self, stream: TextIO, title: str, state: Checkpoint) -> None:
        self._stream, self._state = stream, state
        self._heading = printable(
            f"Evolving a {state.plan.kind} for {title}, seed {state.plan.seed}"
        )
        self._stage = ("starting", 0, 1)
        self._said_at = time.monotonic()
        self._live = None
        if stream.isatty():
            self._live = Live(console=Console(file=stream), get_renderable=self._screen)

    def __enter__(self) -> Self:
        if self._live:
            self._live.start()
        else:
            self._say(self._heading)
            self._say(_line(_COLUMNS))
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._stage = ("", 1, 1)
            self._live.stop()

    def progress(self, stage: str, done: int, total: int) -> None:
        self._stage = stage, done, total
        if not self._live and time.monotonic() - self._said_at >= _QUIET_SECONDS:
            self._say(f"({stage}: {done / total:.0%})")

    def generation(self, history: Sequence[Generation]) -> None:
        if not self._live:
            self._say(_line(_cells(len(history), history[-1])))

    def _say(self, line: str) -> None:
        self._said_at = time.monotonic()
        print(line, file=self._stream, flush=True)

    def _screen(self) -> RenderableType:
        table = Table(box=None, header_style="dim")
        for column in _COLUMNS:
            table.add_column(column, justify="right", min_width=9)
        for number, row in list(enumerate(self._state.history, 1))[-_ROWS:]:
            table.add_row(*_cells(number, row))
        stage, done, total = self._stage
        bar = ProgressBar(total, done, width=56, complete_style=SERIES[0])
        footer: list[RenderableType] = [Text(stage, "italic"), bar] if stage else []
        return Group(Text(self._heading, f"bold {SERIES[0]}"), table, *footer)


def _cells(number: int, row: Generation) -> list[str]:
    return [
        f"{number:,}",
        f"{row.best:,.1f}",
        f"{row.typical:,.1f}",
        f"{row.size}",
        f"{row.frames:,}",
    ]


def _line(cells: Sequence[str]) -> str:
    return " ".join(f"{cell:>11}" for cell in cells)
