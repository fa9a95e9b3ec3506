"""The listener that writes the play down as it goes."""

import time

import numpy as np

from piglet.agent import Listener, Play
from piglet.errors import PigletError
from piglet.gameboy import Crash
from piglet.session import payloads
from piglet.session.reader import MAX_FRAMES
from piglet.session.writer import Writer

_CHECKSUM_FRAMES = 60
_FLUSH_SECONDS = 0.9
_LONGEST_STRETCH = 1 << 20
# What the agent knows is large, so it is written at growing intervals. Resuming after a kill
# plays the frames since then again.
_KNOWLEDGE_FRAMES = (200_000, 2_000_000)
_LARGEST_INTEREST = float(np.finfo(np.float16).max)


class Recorder(Listener):
    def __init__(self, writer: Writer, frames: int = 0, jumps: int = 0) -> None:
        """The file already holds this many frames and jumps."""
        self._writer = writer
        self._frames, self._jumps = frames, jumps
        self._interest: list[float] = []
        self._checksums: list[tuple[int, int]] = []
        self._crashes: list[tuple[int, int, int]] = []
        self._checked = frames  # The last moment that has a checksum, or can have none.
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
        self._interest.append(interest)
        if len(self._interest) % _CHECKSUM_FRAMES == 0:
            self._check(play)
        if time.monotonic() - self._flushed_at > _FLUSH_SECONDS:
            self._check(play)
            self._flush(play)

    def on_crash(self, play: Play, crash: Crash) -> None:
        self._checked = len(play.timeline)
        self._interest.append(0.0)
        self._crashes.append((self._checked, crash.opcode, crash.address))
        if time.monotonic() - self._flushed_at > _FLUSH_SECONDS:
            self._flush(play)

    def on_jump(self, play: Play, moment: int) -> None:
        self._check(play)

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

    def _check(self, play: Play) -> None:
        moment = play.timeline.now
        if moment > self._checked:
            self._checksums.append((moment, play.machine.checksum()))
            self._checked = moment

    def _flush(self, play: Play) -> None:
        now, frames = time.monotonic(), self._frames + len(self._interest)
        interest = np.nan_to_num(self._interest).clip(-_LARGEST_INTEREST, _LARGEST_INTEREST)
        stretch = payloads.Stretch(
            bytes(play.timeline.buttons[self._frames : frames]),
            interest.astype(np.float16),
            np.array(list(play.timeline.jumps(self._jumps)), payloads.JUMP),
            np.array(self._checksums, payloads.CHECKSUM),
            np.array(self._crashes, payloads.CRASH),
            min(play.best, frames),
            now - self._flushed_at,
        )
        self._writer.append(payloads.PLAY, stretch.encode())
        self._frames, self._jumps, self._flushed_at = frames, play.timeline.jump_count, now
        self._interest, self._checksums, self._crashes = [], [], []

    def salvage(self, play: Play) -> None:
        """Writes the frames that were played before an error."""
        if self._interest:
            self._flush(play)
