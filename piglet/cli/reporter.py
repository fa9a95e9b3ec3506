"""Reports a play in plain lines, and ends it cleanly on Ctrl-C."""

import time
from contextlib import ExitStack
from typing import Self, TextIO

from piglet.agent import Play
from piglet.api.finishing import Budget, ShorteningListener
from piglet.cli.options import warn_if_slow
from piglet.cli.terminal import stopping_on_signals, tell
from piglet.errors import printable
from piglet.gameboy import Crash

_LINE_SECONDS = 5
_CRASHES_TOLD = 5


class Reporter(ShorteningListener):
    def __init__(self, stream: TextIO, budget: Budget) -> None:
        self.stream = stream
        self._frames, self._seconds, self._is_given = budget
        self._shortening_due = 0.0
        self._first_frame = 0
        self._told_at = 0.0
        self._crashes: set[str] = set()
        self._exits = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def on_notice(self, notice: str) -> None:
        tell(notice)

    def on_start(self, play: Play) -> None:
        warn_if_slow()
        self._first_frame = play.frames
        self._exits.enter_context(stopping_on_signals(play.stop))
        self._begin(play)

    def on_crash(self, play: Play, crash: Crash) -> None:
        if str(crash) not in self._crashes and len(self._crashes) < _CRASHES_TOLD:
            self._crashes.add(str(crash))
            tell(f"the game crashed on frame {len(play.timeline)}: {crash}; backing up")

    def on_rest(self, play: Play) -> None:
        if play.seconds - self._told_at >= _LINE_SECONDS:
            self._told_at = play.seconds
            status = play.agent.backtracker.status()
            done = self._share_done(play)
            self._say(
                f"{'' if done is None else f'{done:.0%}: '}{play.frames:,} frames, "
                f"{self._speed(play):,.0f} a second, "
                f"{play.backtracks:,} backtracks, {status.store} {status.saved:,}"
            )

    def on_shortening(self, play: Play, frames: int, done: float) -> None:
        if time.monotonic() >= self._shortening_due:
            self._shortening_due = time.monotonic() + _LINE_SECONDS
            self._say(f"The game is finished. Shortening the run, {done:.0%}: {frames:,} frames")

    def _begin(self, play: Play) -> None:
        limits = [f"{self._frames:,} frames"] if self._frames else []
        limits += [f"{self._seconds:g} seconds"] if self._seconds else []
        limit = f"for {' or '.join(limits)}" if limits else "until Ctrl-C"
        if not self._is_given:
            limit = f"until the game is finished, or {limit}"
        self._say(f"Playing {play.machine.rom.title} with {play.agent.settings.agent} {limit}")

    def _say(self, line: str) -> None:
        print(printable(line), file=self.stream, flush=True)

    def _speed(self, play: Play) -> float:
        return (play.frames - self._first_frame) / play.seconds if play.seconds else 0

    def _share_done(self, play: Play) -> float | None:
        shares = [(play.frames - self._first_frame) / self._frames] if self._frames else []
        shares += [play.seconds / self._seconds] if self._seconds else []
        return max(shares, default=None)
