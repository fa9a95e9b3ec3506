"""The milestones of a session's best run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from piglet.milestones import Chronicle
from piglet.session.playback import Progress
from piglet.session.reader import Session

QUICK_FRAMES = 216_000  # A game-hour: as much as is read where milestones were not asked for.

_FRAMES_A_REPORT = 6000


@contextmanager
def chronicled(
    session: Session,
    rom: str | Path | None = None,
    limit: int | None = None,
    progress: Progress | None = None,
) -> Iterator[Chronicle]:
    """Reads the best run, or its first `limit` frames."""
    inputs = session.timeline.inputs(session.best)[:limit]
    with Chronicle(session.find_rom(rom), session.start) as chronicle:
        while not chronicle.read(inputs, _FRAMES_A_REPORT):
            if progress:
                progress(chronicle.frames, len(inputs))
        yield chronicle
