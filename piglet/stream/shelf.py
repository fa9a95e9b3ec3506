"""Where a stream's sessions go, within a limit of disk."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from piglet.agent import Agent
from piglet.files import MIB, explained, kinds
from piglet.files.output import Output, WriteError
from piglet.gameboy import Rom, Start
from piglet.session.recording import Recording
from piglet.settings import Settings
from piglet.stream.scene import Tell

_OURS = re.compile(r"stream-\d{8}-\d{6}-\d{6}-[a-z0-9-]*\.piglet")
MOST_KEPT = 10_000_000  # Frames. This bounds the timeline, which is in memory.
_SHARES = 8  # A session is full at one share. Two are kept free, as closing it adds what she knows.


@dataclass(frozen=True)
class Shelf:
    """Only files that a stream named are counted or deleted: rename one to keep it."""

    folder: Path = Path("savestates/stream")
    megabytes: int = 2048
    session_frames: int | None = None

    def begin(
        self, rom: Rom, settings: Settings, start: Start, lead_in: bytes, tell: Tell
    ) -> Recording:
        agent = Agent(settings)
        self.make_room(tell)
        path = self.folder / f"stream-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{file_title(rom)}.piglet"
        return Recording.begin(rom, agent, path, start=start, lead_in=lead_in)

    def is_full(self, recording: Recording) -> bool:
        too_large = recording.size >= self.megabytes * MIB // _SHARES
        return too_large or is_too_long(recording, self.session_frames)

    def make_room(self, tell: Tell) -> None:
        """Deletes and names the oldest sessions, except any that is read-only or being written."""
        room = self.megabytes * MIB * (_SHARES - 2) // _SHARES
        with explained(self.folder, "write"):
            self.folder.mkdir(parents=True, exist_ok=True)
            for path in sorted(self.folder.iterdir(), reverse=True):
                if _OURS.fullmatch(path.name):
                    # Another stream may share the folder.
                    with suppress(FileNotFoundError):
                        room -= path.stat().st_size
                        if room < 0:
                            _delete(path, tell)


def is_too_long(recording: Recording, frames: int | None) -> bool:
    """With no limit, dropped dead ends do not count, so a search can keep its archive for days."""
    play = recording.play
    return play.frames >= (MOST_KEPT + play.timeline.dropped if frames is None else frames)


def file_title(rom: Rom) -> str:
    return re.sub(r"[^a-z0-9]+", "-", rom.title.lower()).strip("-")[:40]


def _delete(path: Path, tell: Tell) -> None:
    with suppress(WriteError), Output(path, kinds.SESSION, overwrite=True):
        path.unlink()
        tell(f"deleted {path} to stay within --disk")


def next_seed(settings: Settings) -> Settings:
    return settings.updated({"seed": (settings.seed + 1) % 2**63})
