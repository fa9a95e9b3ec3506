"""The live view of a play on a terminal."""

import time
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import TextIO

import numpy as np
from PIL import Image
from rich.color import Color
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.segment import Segment, Segments
from rich.style import Style
from rich.table import Table
from rich.text import Text

from piglet.agent import Play
from piglet.agent.listener import StepListener
from piglet.api.finishing import Budget
from piglet.cli.reporter import Reporter
from piglet.cli.terminal import game_time
from piglet.errors import printable
from piglet.gameboy import FRAME_RATE
from piglet.gameboy.machine import HEIGHT, WIDTH, Bytes
from piglet.milestones import Story
from piglet.milestones.follower import StoryListener
from piglet.pictures.style import SERIES
from piglet.verdicts.picture import screen_at

_REFRESH_SECONDS = 0.2
_PANEL_WIDTH = 32
_CHART_ROWS = 4
_MOVES_SHOWN = 6
_BARS = " ▁▂▃▄▅▆▇█"
_BUTTON_LABELS = ("↑", "↓", "←", "→", "Start", "Sel", "B", "A")
_PINK, _GOLD = SERIES[0], SERIES[2]


class Dashboard(Reporter, StoryListener, StepListener):
    def __init__(self, stream: TextIO, budget: Budget) -> None:
        super().__init__(stream, budget)
        self._console = Console(file=stream)
        self._live = Live(console=self._console, auto_refresh=False, vertical_overflow="crop")
        self._due = 0.0
        self._interest = 0.0
        self._counted = 0
        self._curve: deque[float] = deque(maxlen=_PANEL_WIDTH)
        self._picture = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
        self._buttons = 0
        self._records: list[str] = []
        self._shortened: tuple[int, float] | None = None  # The run's frames, and the share done.

    def _begin(self, play: Play) -> None:
        super()._begin(play)
        self._exits.enter_context(self._live)

    def on_frames(self, play: Play, frames: int, interest: float) -> None:
        self._interest += interest
        self._counted += frames
        if not play.rendered and time.monotonic() >= self._due:
            play.request_picture()

    def on_frame(self, play: Play, buttons: int, interest: float) -> None:
        self.on_frames(play, 1, interest)
        if not play.rendered or time.monotonic() < self._due:
            return
        self._picture, self._buttons = play.machine.picture(), buttons
        self._curve.append(self._interest / self._counted)
        self._interest, self._counted = 0.0, 0
        self._draw(play)
        self._due = time.monotonic() + _REFRESH_SECONDS

    def on_story(self, story: Story) -> None:
        self._records = [record.words for record in story.records]

    def on_shortening(self, play: Play, frames: int, done: float) -> None:
        if self._shortened is None:
            self._picture = screen_at(play.history, play.timeline.ancestor(play.ending, frames))
            play.history.visit(play.timeline.now)  # A listener must leave the machine as it was.
        self._shortened, self._records = (frames, done), ["the game is finished"]
        if time.monotonic() >= self._due:
            self._draw(play)
            self._due = time.monotonic() + _REFRESH_SECONDS

    def on_rest(self, play: Play) -> None:
        """The panel shows what a plain line would."""

    def on_finish(self, play: Play) -> None:
        self._draw(play)

    def _draw(self, play: Play) -> None:
        columns, rows = self._console.size
        width = min(columns - _PANEL_WIDTH - 3, (rows - 2) * 2 * WIDTH // HEIGHT, WIDTH)
        layout = Table.grid(padding=(0, 2))
        if width >= 16:
            layout.add_column(width=width)
            layout.add_column(width=_PANEL_WIDTH)
            layout.add_row(Segments(_half_blocks(self._picture, width)), self._panel(play))
        else:
            layout.add_row(self._panel(play))
        self._live.update(layout, refresh=True)

    def _panel(self, play: Play) -> RenderableType:
        status, speed = play.agent.backtracker.status(), self._speed(play)
        best, done = self._shortened or (play.timeline.depth(play.best), self._share_done(play))
        figures = Table.grid(expand=True)
        figures.add_column(style="dim")
        figures.add_column(justify="right")
        figures.add_row("frames", f"{play.frames:,}")
        figures.add_row("speed", f"{speed:,.0f}/s ({speed / FRAME_RATE:,.0f}x)")
        figures.add_row("backtracks", f"{play.backtracks:,}")
        figures.add_row(status.store, f"{status.saved:,}")
        figures.add_row("best run", game_time(best))
        moves = play.agent.brain.move_values()
        for move in sorted(moves, key=moves.__getitem__, reverse=True)[:_MOVES_SHOWN]:
            figures.add_row(Text(printable(move)), f"{moves[move]:,.1f}")
        buttons = [
            Text(f"{label}", f"bold reverse {_PINK}" if self._buttons >> bit & 1 else "dim")
            for bit, label in enumerate(_BUTTON_LABELS)
        ]
        return Group(
            Text(play.machine.rom.title, f"bold {_PINK}"),
            Text("\n".join(self._records) or "no play yet", f"bold {_GOLD}"),
            Text("shortening the run" if self._shortened else status.doing, "italic", no_wrap=True),
            Text(),
            Text("  ").join(buttons),
            Text(),
            Text(f"interest, up to {max(self._curve, default=0):,.1f} a frame", "dim"),
            Text(_chart(list(self._curve)), _PINK),
            figures,
            Text(),
            Text("Ctrl-C ends it") if done is None else ProgressBar(1, done, complete_style=_PINK),
        )


def _chart(values: list[float]) -> str:
    steps = len(_BARS) - 1
    top = max([*values, 1e-9])
    heights = [round(value / top * steps * _CHART_ROWS) for value in values]
    return "\n".join(
        "".join(_BARS[min(max(height - row * steps, 0), steps)] for height in heights)
        for row in reversed(range(_CHART_ROWS))
    )


def _half_blocks(picture: Bytes, width: int) -> Iterator[Segment]:
    """Each character shows two pixels, one above the other."""
    height = width * HEIGHT // WIDTH // 2 * 2
    small = np.asarray(Image.fromarray(picture).resize((width, height), Image.Resampling.BOX))
    colours = ((small & 0xF8).astype(np.int32) @ [1 << 16, 1 << 8, 1]).tolist()
    for upper, lower in zip(colours[::2], colours[1::2], strict=True):
        for pair, run in groupby(zip(upper, lower, strict=True)):
            yield Segment("▀" * len(list(run)), _style(*pair))
        yield Segment.line()


@lru_cache(maxsize=8192)
def _style(upper: int, lower: int) -> Style:
    return Style.from_color(*(Color.from_rgb(*c.to_bytes(3)) for c in (upper, lower)))
