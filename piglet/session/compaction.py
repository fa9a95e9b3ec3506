"""Copies a session's chunks without what is no longer needed: old knowledge, and dead ends."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from piglet.agent import loop
from piglet.replay.spans import Spans
from piglet.replay.timeline import Timeline
from piglet.session import chunks, payloads
from piglet.session.payloads import Dropped, Stretch


class Compaction:
    """Takes what it needs from the timeline at once, so that it can work while play goes on."""

    def __init__(self, timeline: Timeline, best: int, thins: bool) -> None:
        """The file must hold the timeline up to its end. `thins` if it has dead ends to lose."""
        self._thins = thins
        self._joined_frames = loop.LONG_PLAY // 8  # Longer chunks pack better, and open sooner.
        if thins:
            self._dropped = Dropped(timeline.spans, timeline.dropped_jumps)
            self._afters, self._targets = timeline.jump_columns()
            self._best_run, self._best_depth = timeline.run_spans(best), timeline.depth(best)

    def __call__(self, old: Iterable[chunks.Chunk]) -> Iterator[chunks.Packed]:
        written = Spans()
        waiting: list[Stretch] = []
        staying = None  # Of the frames in the old file.
        read = kept = frames = 0
        best_runs: list[chunks.Packed] = []  # Only the last list counts.
        for chunk in old:
            if chunk.kind == payloads.KNOWLEDGE:
                continue
            if chunk.kind == payloads.BEST_RUNS:
                best_runs = [chunks.Packed(chunk.kind, chunk.packed)]
            elif not self._thins or chunk.kind not in (*payloads.PLAY_KINDS, payloads.DROPPED):
                yield chunks.Packed(chunk.kind, chunk.packed)
            elif chunk.kind == payloads.DROPPED:
                written = Dropped.decode(chunk.unpack()).spans
            else:
                if staying is None:
                    staying = self._dropped.spans.within(written)
                    yield chunks.pack(payloads.DROPPED, self._dropped.encode())
                stretch = Stretch.decode(chunk.unpack(payloads.MAX_STRETCH), chunk.kind)
                if frames and frames + len(stretch.buttons) > self._joined_frames:
                    thinned = self._thinned(waiting, staying.mask(read, read + frames), kept, False)
                    yield chunks.pack(payloads.PLAY, thinned.encode())
                    read, kept, waiting, frames = read + frames, kept + len(thinned.buttons), [], 0
                waiting.append(stretch)
                frames += len(stretch.buttons)
        if staying is not None:
            thinned = self._thinned(waiting, staying.mask(read, read + frames), kept, True)
            yield chunks.pack(payloads.PLAY, thinned.encode())
        yield from best_runs

    def _thinned(
        self, parts: list[Stretch], stays: NDArray[np.bool_], before: int, is_last: bool
    ) -> Stretch:
        """It stands without the chunks that follow, in case the file is cut there."""
        whole, spans = Stretch.join(parts), self._dropped.spans
        buttons = np.frombuffer(whole.buttons, np.uint8)[stays].tobytes()
        first, last = spans.played(before), spans.played(before + len(buttons))
        own = slice(*self._afters.searchsorted([first, last + is_last]))
        jumps = np.empty(len(self._afters[own]), payloads.JUMP)
        jumps["after"], jumps["to"] = self._afters[own], self._targets[own]
        checksums, crashes = (
            table[spans.places_of(table["moment"] - 1) >= 0]
            for table in (whole.checksums, whole.crashes)
        )
        best = self._best_run.played(min(self._best_run.place(last), self._best_depth))
        lost = whole.dropped_crashes + len(whole.crashes) - len(crashes)
        interest = whole.interest[stays]
        return Stretch(buttons, interest, jumps, checksums, crashes, best, whole.seconds, lost)
