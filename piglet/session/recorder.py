"""The listener that writes the play down as it goes."""

import time

from piglet.agent import Play
from piglet.errors import PigletError
from piglet.gameboy import Crash
from piglet.session import payloads
from piglet.session.log import Log
from piglet.session.reader import MAX_FRAMES
from piglet.session.writer import Writer

_FLUSH_SECONDS = 0.9
_LONGEST_STRETCH = 1 << 20
# What the agent knows is large, so it is written at growing intervals. Resuming after a kill
# plays the frames since then again.
_KNOWLEDGE_FRAMES = (200_000, 2_000_000)


class Recorder(Log):
    def __init__(self, writer: Writer, frames: int = 0, jumps: int = 0) -> None:
        """The file already holds this many frames and jumps."""
        super().__init__(frames, jumps)
        self._writer = writer
        self._knowledge_at = frames
        self._flushed_at = 0.0

    def on_start(self, play: Play) -> None:
        self._flushed_at = time.monotonic()
        while self._frames < play.origin:
            frames = min(play.origin - self._frames, _LONGEST_STRETCH)
            self._interest = [0.0] * frames
            if self._frames + frames == play.origin:
                self._check(play)
            self._flush(play)

    def on_frame(self, play: Play, buttons: int, interest: float) -> None:
        super().on_frame(play, buttons, interest)
        if time.monotonic() - self._flushed_at > _FLUSH_SECONDS:
            self._check(play)
            self._flush(play)

    def on_crash(self, play: Play, crash: Crash) -> None:
        super().on_crash(play, crash)
        if time.monotonic() - self._flushed_at > _FLUSH_SECONDS:
            self._flush(play)

    def on_rest(self, play: Play) -> None:
        shortest, longest = _KNOWLEDGE_FRAMES
        if len(play.timeline) - self._knowledge_at >= min(
            max(self._knowledge_at, shortest), longest
        ):
            self.on_finish(play)
        if len(play.timeline) > MAX_FRAMES - _LONGEST_STRETCH:
            self.on_finish(play)
            raise PigletError(f"{self._writer.path} is full: a session holds a billion frames")

    def on_finish(self, play: Play) -> None:
        self._check(play)
        self._flush(play)
        self._writer.append(payloads.KNOWLEDGE, payloads.encode_knowledge(play.knowledge()), 1)
        self._knowledge_at = len(play.timeline)

    def _flush(self, play: Play) -> None:
        now = time.monotonic()
        self._writer.append(payloads.PLAY, self.take(play, now - self._flushed_at).encode())
        self._flushed_at = now

    def salvage(self, play: Play) -> None:
        """Writes the frames that were played before an error."""
        if self._interest:
            self._flush(play)
