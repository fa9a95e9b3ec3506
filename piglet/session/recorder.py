"""The listener that writes the play down as it goes."""

import time
from collections.abc import Iterator
from concurrent.futures import Future

from piglet.agent import Play, loop
from piglet.errors import PigletError
from piglet.files import MIB
from piglet.gameboy import Crash
from piglet.replay.timeline import Timeline
from piglet.session import chunks, payloads
from piglet.session.compaction import Compaction
from piglet.session.log import Log
from piglet.session.reader import MAX_KEPT_FRAMES, Session
from piglet.session.writer import Writer

_FLUSH_SECONDS = 0.5  # A kill loses this much, and the rounds that other workers have in hand.
_LONGEST_STRETCH = 1 << 18  # Frames. A chunk of more could be too large to read.
_KNOWLEDGE_SHARE = 0.02  # The most of the time that may go to writing what the agent knows.
_QUICK_KNOWLEDGE = 16 * MIB  # More is packed in a thread, which rewrites the file.
_STALE_KNOWLEDGE = 8 * MIB  # The file is also rewritten once earlier copies fill this much.


class Recorder(Log):
    def __init__(self, writer: Writer, session: Session | None = None) -> None:
        """The file holds this session, or else no play yet."""
        timeline = session.timeline if session else Timeline()
        super().__init__(len(timeline), timeline.jump_count)
        self._writer = writer
        self._longest_stretch = min(loop.LONG_PLAY // 16, _LONGEST_STRETCH)
        self._dropped = timeline.dropped  # Frames that the file is without.
        self._knowledge_size = session.knowledge_size if session else 0
        self._knowledge_at = len(timeline)
        self._knowledge_due = self._flushed_at = 0.0
        self._rewriting: Future[float] | None = None
        self._warned = False
        self.best_runs = list(session.best_runs) if session else []

    def on_start(self, play: Play) -> None:
        self._write_best_runs(play)
        self._flushed_at = time.monotonic()
        while self._frames < play.origin:
            frames = min(play.origin - self._frames, self._longest_stretch)
            self._interest.extend([0.0] * frames)
            if self._frames + frames == play.origin:
                self._check(play)
            self._flush(play)

    def on_frame(self, play: Play, buttons: int, interest: float) -> None:
        Log.on_frame(self, play, buttons, interest)  # `super` is slow for every frame.
        if time.monotonic() - self._flushed_at > _FLUSH_SECONDS:
            self._check(play)
            self._flush(play)

    def on_crash(self, play: Play, crash: Crash) -> None:
        super().on_crash(play, crash)
        if time.monotonic() - self._flushed_at > _FLUSH_SECONDS:
            self._flush(play)

    def on_rest(self, play: Play) -> None:
        late = time.monotonic() - self._flushed_at > _FLUSH_SECONDS
        if len(self._interest) >= (
            1 if late else self._longest_stretch
        ):  # Others may have added some.
            self._check(play)
            self._flush(play)
        if self._rewriting is not None and self._rewriting.done():
            self._end_rewriting(play)
        # What the agent knows is large, so it is written at growing intervals.
        interval = min(max(self._knowledge_at, loop.LONG_PLAY // 20), loop.LONG_PLAY // 8)
        due = len(play.timeline) - self._knowledge_at >= interval
        thins = play.timeline.dropped > self._dropped and not self._warned
        if due and self._rewriting is None and (thins or time.monotonic() >= self._knowledge_due):
            self._write_knowledge(play)
        if len(play.timeline.kept) > MAX_KEPT_FRAMES - 4 * self._longest_stretch:
            self.on_finish(play)
            raise PigletError(f"{self._writer.path} is full: a session keeps a billion frames")

    def on_finish(self, play: Play) -> None:
        self._end_rewriting(play)
        self._write_knowledge(play)
        self._end_rewriting(play)

    def _write_best_runs(self, play: Play) -> None:
        """Lists the best runs of earlier plays, before this one can replace or drop them."""
        play.kept_moments = [run.moment for run in self.best_runs]
        self._writer.append(payloads.BEST_RUNS, payloads.encode_best_runs(self.best_runs))

    def _write_knowledge(self, play: Play, may_rewrite: bool = True) -> None:
        began, timeline = time.thread_time(), play.timeline
        self._check(play)
        self._flush(play)
        self._knowledge_at = len(timeline)
        knowledge = [payloads.encode_knowledge(play.knowledge())]
        thins = timeline.dropped > self._dropped
        large = len(knowledge[0]) > _QUICK_KNOWLEDGE or self._knowledge_size > _STALE_KNOWLEDGE
        if may_rewrite and (thins or large):
            compaction, dropped = Compaction(timeline, play.best, thins), timeline.dropped

            def change(old: Iterator[chunks.Chunk]) -> Iterator[chunks.Packed]:
                packed = chunks.pack(payloads.KNOWLEDGE, knowledge.pop(), 1)  # Which frees it.
                yield from compaction(old)
                yield packed
                self._dropped, self._knowledge_size = dropped, len(packed.packed)

            self._rewriting = self._writer.rewrite(change)
        else:
            self._knowledge_size += self._writer.append(payloads.KNOWLEDGE, knowledge[0], 1)
        self._knowledge_due = time.monotonic() + (time.thread_time() - began) / _KNOWLEDGE_SHARE

    def _end_rewriting(self, play: Play) -> None:
        rewriting, self._rewriting = self._rewriting, None
        try:
            self._knowledge_due += rewriting.result() / _KNOWLEDGE_SHARE if rewriting else 0
        except PigletError as error:  # The old file is whole, and can still be added to.
            for listener in () if self._warned else play.listeners:
                listener.on_notice(f"the session could not be made smaller: {error}")
            self._dropped, self._warned = 0, True  # So the next try looks for dead ends again.
            self._write_knowledge(play, may_rewrite=False)

    def _flush(self, play: Play) -> None:
        now = time.monotonic()
        self._writer.append(payloads.PLAY, self.take(play, now - self._flushed_at).encode())
        self._flushed_at = now

    def salvage(self, play: Play) -> None:
        """Writes the frames that were played before an error."""
        if self._interest:
            self._flush(play)
