"""The verdict on a stored session, and its picture."""

from pathlib import Path

from piglet.gameboy import power_on
from piglet.gameboy.machine import Bytes
from piglet.media.achievements import chronicled, quick_frames
from piglet.milestones import Chronicle, Story
from piglet.replay.history import History
from piglet.session.reader import Session
from piglet.verdicts.judgement import Judgement
from piglet.verdicts.judging import judge_run
from piglet.verdicts.picture import screen_at


def judgement_of(session: Session, rom: str | Path | None = None) -> Judgement:
    """The one that its last play gave, or else one from its best run alone."""
    if session.present_judgement:
        return session.present_judgement
    with chronicled(session, rom, quick_frames()) as chronicle:
        return judgement_from(session, chronicle, chronicle.story())


def judgement_from(session: Session, chronicle: Chronicle, story: Story) -> Judgement:
    """The same, for a caller that has read the best run already."""
    stored = session.present_judgement
    return stored or judge_run(session.timeline, session.best, session.origin, chronicle, story)


def picture_of(session: Session, moment: int, rom: str | Path | None = None) -> Bytes:
    """The screen at a moment, such as a judgement's `moment` or one of its `stalls`."""
    with power_on(session.find_rom(rom), session.start) as machine:
        return screen_at(History(machine, session.timeline, 0), moment)
