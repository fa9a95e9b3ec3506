"""A folder with one session for each game, which goes on from turn to turn."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from piglet.agent import Agent
from piglet.errors import PigletError
from piglet.files import MIB, explained
from piglet.gameboy import Rom, Start, load_rom
from piglet.session.reader import open_session
from piglet.session.recording import Recording
from piglet.settings import Settings
from piglet.stream.scene import Tell
from piglet.stream.shelf import file_title, is_too_long

SMALLEST_SHARE = 4  # Megabytes for a game.

_PARTS = 3  # Of a share: the session, what she knows as it closes, and the session before it.


@dataclass(frozen=True)
class Campaign:
    """A full session is replaced by one that begins with its best run and its facts."""

    folder: Path
    share: int  # Megabytes for each game.
    session_frames: int | None

    def path(self, rom: Rom, suffix: str = ".piglet") -> Path:
        return self.folder / f"{file_title(rom) or 'game'}-{rom.sha256[:8]}{suffix}"

    def next_turn(self, sources: Sequence[str]) -> int:
        """The place of the game that follows the one whose session was written last."""
        written = []
        for place, source in enumerate(sources, 1):
            with suppress(OSError, PigletError):
                written.append((self.path(load_rom(source)).stat().st_mtime_ns, place))
        return max(written, default=(0, 0))[1]

    def begin(
        self, rom: Rom, settings: Settings, start: Start, lead_in: bytes, tell: Tell
    ) -> Recording:
        path, previous = self.path(rom), self.path(rom, ".previous.piglet")
        facts = None
        with explained(self.folder, "write"):
            self.folder.mkdir(parents=True, exist_ok=True)
            if previous.exists() and not _has_its_lead_in(path):  # It was killed between the two.
                previous.replace(path)
        if path.exists():
            parts = settings.brain, settings.interest, settings.backtrack
            recording = Recording.resume(path, rom.source, *parts)
            fits = _begins_alike(recording, rom, start)
            if fits and not self.is_full(recording):
                return recording
            with recording:
                if not fits:
                    raise PigletError(f"{path} began with another model or start; move it away")
                lead_in = recording.play.timeline.inputs(recording.play.best)
                facts = recording.facts
            with explained(path, "write"):
                replaces = previous.exists()
                path.replace(previous)
            if replaces:
                tell(f"deleted the old {previous} to stay within --disk")
            tell(f"{path} is full, so it is now {previous}; a new session begins with its best run")
        with ExitStack() as undo:
            recording = Recording.begin(rom, Agent(settings), path, start=start, lead_in=lead_in)
            undo.enter_context(recording)
            if facts:
                recording.keep_facts(facts)
            undo.pop_all()
        return recording

    def is_full(self, recording: Recording) -> bool:
        too_large = recording.size >= self.share * MIB // _PARTS
        return too_large or is_too_long(recording, self.session_frames)


def _has_its_lead_in(path: Path) -> bool:
    if not path.exists():
        return False
    session = open_session(path)
    return len(session.timeline) >= session.header.origin


def _begins_alike(recording: Recording, rom: Rom, start: Start) -> bool:
    """Viewers have a machine of their own, on which its inputs must do the same."""
    machine, own = recording.play.machine, recording.start
    model = start.model or ("cgb" if rom.colour else "dmg")
    same_rom = (machine.rom.data, machine.rom.mends) == (rom.data, rom.mends)
    return same_rom and (machine.model, own.state, own.save) == (model, None, None)
