"""The milestones of a session's best run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from piglet.agent import Play
from piglet.agent.explorer.search import Search
from piglet.gameboy import has_fast_path
from piglet.milestones import Chronicle
from piglet.session.playback import Progress
from piglet.session.reader import Session

_GAME_HOUR, _GAME_MINUTE = 216_000, 3600
_FRAMES_A_REPORT = 6000
_FEWEST_RECORDS = 12  # A number that set fewer is more often a position than a score.


def quick_frames() -> int:
    """As much as is read where milestones were not asked for. State files make reading slow."""
    return _GAME_HOUR if has_fast_path() else _GAME_MINUTE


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


def climbed_goal(play: Play) -> str | None:
    """The goal for a number that the search has raised again and again, though it is not drawn."""
    search = play.agent.backtracker
    if not isinstance(search, Search) or search.feedback.guided:
        return None
    climb = search.feedback.climber.likeliest_score
    if climb is None or climb.hard_records < _FEWEST_RECORDS:
        return None
    places = [(bank, address) for bank, part in play.machine.ram_layout for address in part]
    bank, address = places[min(climb.digits)]
    where = f"{f'{bank}:' if bank else ''}${address:04X}"
    if climb.width == 1:
        return f"byte({where})"
    # Whatever the base of its digits, more is more when they are read as bytes.
    reader = "word" if climb.side > 0 else "word_be"
    return f"{reader}({where})" if climb.width == 2 else f"{reader}({where}, {climb.width})"
