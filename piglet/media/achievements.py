"""The milestones of a session's best run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from piglet.game import Facts, GameModel, facts_for
from piglet.game.model import allowance
from piglet.gameboy import Rom, has_fast_path, power_on
from piglet.milestones import Chronicle
from piglet.session.playback import Progress
from piglet.session.reader import Session

_GAME_HOUR, _GAME_MINUTE = 216_000, 3600
_FRAMES_A_REPORT = 6000
_STUDY_SHARE = 24  # Frames of experiments for each frame that is read, where no facts were stored.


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
    game = session.find_rom(rom)
    with Chronicle(game, session.start, facts_of(session, game, inputs)) as chronicle:
        if (judged := session.present_judgement) and judged.verdict == "finished":
            chronicle.ending = session.timeline.depth(judged.moment)
        while not chronicle.read(inputs, _FRAMES_A_REPORT):
            if progress:
                progress(chronicle.frames, len(inputs))
        yield chronicle


def facts_of(session: Session, rom: Rom, run: bytes) -> Facts:
    """A session from before there was a model has none, so they are found now."""
    given = facts_for(rom, session.facts_file)
    if session.facts is not None:
        return session.facts.corrected(given)
    with power_on(rom, session.start) as machine:
        model = GameModel(machine, given)
        model.study(run, allowance(min(len(session.timeline), _STUDY_SHARE * len(run), _GAME_HOUR)))
    return model.facts
