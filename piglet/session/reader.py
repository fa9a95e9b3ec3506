"""Opens a session file: all of it, or the part before any damage."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from piglet.agent.timeline import Timeline
from piglet.errors import PigletError
from piglet.files import MIB, explained
from piglet.gameboy import Rom, Start, bundled, load_rom
from piglet.session import chunks, payloads
from piglet.session.payloads import Header, Stretch

MAX_FRAMES = 1_000_000_000
MAX_STRETCH = 16 * MIB


@dataclass
class Session:
    path: Path
    header: Header
    start: Start
    timeline: Timeline = field(default_factory=Timeline)
    best: int = 0  # The last moment of the best run.
    seconds: float = 0.0
    crashes: dict[int, tuple[int, int]] = field(default_factory=dict)  # Opcode and address.
    notices: list[str] = field(default_factory=list)
    knowledge: chunks.Chunk | None = None  # The latest, and the frames and jumps before it.
    knowledge_frames: int = 0
    knowledge_jumps: int = field(default=0, kw_only=True)
    end: chunks.End = field(default_factory=chunks.End)
    _interest: bytearray = field(default_factory=bytearray)
    _checksums: bytearray = field(default_factory=bytearray)

    @property
    def interest(self) -> NDArray[np.float16]:
        """One value for each frame played."""
        return np.frombuffer(self._interest, "<f2")

    @property
    def checksums(self) -> NDArray[np.void]:
        """Rows of `moment` and `value`, in order."""
        return np.frombuffer(self._checksums, payloads.CHECKSUM)

    @property
    def origin(self) -> int:
        return min(self.header.origin, len(self.timeline))

    def find_rom(self, source: str | Path | None = None) -> Rom:
        """The ROM that was played, mended as it was then.

        It is at `source`, or else at its last path, beside the session, or among the bundled.
        """
        title, digest, mends = self.header.rom_title, self.header.rom_sha256, self.header.rom_mends
        rom = self._search_for_rom() if source is None else load_rom(source, mends=mends)
        if rom.sha256 != digest:
            raise PigletError(
                f"{self.path} was played on {title} (SHA-256 {digest}), but {rom.source} is "
                f"{rom.title} (SHA-256 {rom.sha256}); give the right one with --rom"
            )
        if list(rom.mends) != mends:
            raise PigletError(f"{self.path} needs a mend to its ROM that is new; upgrade Piglet")
        return rom

    def _search_for_rom(self) -> Rom:
        last, digest = self.header.rom_source, self.header.rom_sha256
        beside = str(self.path.parent / Path(last.replace("\\", "/")).name)
        found = []
        for place in filter(None, (last, beside, bundled.name_of(digest))):
            try:
                # A shared session chooses this path, and a pipe or device would never end.
                if os.path.isfile(place) or not os.path.exists(place):  # noqa: PTH110, PTH113
                    found.append(load_rom(place, mends=self.header.rom_mends))
            except (PigletError, ValueError):
                continue
        if not found:
            raise PigletError(
                f"the ROM {self.header.rom_title} is no longer at {last}; give it with --rom"
            )
        return next((rom for rom in found if rom.sha256 == digest), found[0])

    def describe(self) -> dict[str, Any]:
        header = self.header
        return {
            "format_version": chunks.VERSION,
            "created": header.created,
            "title": header.rom_title,
            "rom": header.rom_source,
            "sha256": header.rom_sha256,
            "model": header.model,
            "pyboy": header.pyboy,
            "agent": header.settings.get("agent"),
            "parts": dict(zip(("interest", "brain", "backtrack"), header.parts, strict=True)),
            "seed": header.settings.get("seed"),
            "frames": len(self.timeline) - self.origin,
            "lead_in_frames": self.origin,
            "best_run_frames": self.timeline.depth(self.best),
            "backtracks": self.timeline.jump_count,
            "crashes": len(self.crashes),
            "checksums": len(self.checksums),
            "seconds": round(self.seconds, 3),
            "from_state": header.has_state,
            "from_save": header.has_save,
            "settings": header.settings,
            "notices": self.notices,
        }

    def _add(self, stretch: Stretch) -> None:
        timeline = self.timeline
        first = len(timeline)
        last = first + len(stretch.buttons)
        if last > MAX_FRAMES:
            raise ValueError(f"it has over {MAX_FRAMES:,} frames")
        marks = np.concatenate([stretch.checksums["moment"], stretch.crashes["moment"]])
        if ((marks < first) | (marks > last)).any() or not _rises(stretch.checksums["moment"]):
            raise ValueError("a checksum or crash is out of place")
        self.crashes |= {moment: (code, at) for moment, code, at in stretch.crashes.tolist()}
        if not self.crashes.keys().isdisjoint(stretch.jumps["to"].tolist()):
            raise ValueError("a jump is out of place")
        timeline.extend(stretch.buttons, stretch.jumps.tolist())
        if stretch.best > last or stretch.best in self.crashes:
            raise ValueError("the best run is out of place")
        self.best = stretch.best
        self.seconds += stretch.seconds
        self._interest += stretch.interest.tobytes()
        self._checksums += stretch.checksums.tobytes()


def _rises(values: NDArray[Any]) -> bool:
    return bool((values[1:] > values[:-1]).all())


def open_session(path: str | Path) -> Session:
    """Reads data only: nothing that a session names is ever run."""
    path = Path(path)
    with explained(path, "read"):
        if path.is_dir():
            raise PigletError(f"{path} is a folder, not a session")
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            try:
                session = _assemble(path, chunks.read(file, path, size))
            except ValueError as error:
                raise PigletError(f"{path} is damaged: {error}") from error
    if session.end.offset < size:
        session.notices.append(
            f"{path} is cut short or damaged; its first {len(session.timeline):,} frames are whole"
        )
    return session


def _assemble(path: Path, stream: Iterator[chunks.Chunk]) -> Session:
    end = chunks.End()

    def required(kind: bytes, name: str) -> bytes:
        nonlocal end
        chunk = next(stream, None)
        if chunk is None or chunk.kind != kind:
            raise ValueError(f"its {name} cannot be read")
        end = chunk.end
        return chunk.unpack(8 * MIB)

    header = Header.decode(required(payloads.HEADER, "header"))
    state = required(payloads.STATE, "starting state") if header.has_state else None
    save = required(payloads.SAVE, "battery save") if header.has_save else None
    session = Session(path, header, Start(header.model, save, state), end=end)
    for chunk in stream:
        if chunk.kind == payloads.PLAY:
            session._add(Stretch.decode(chunk.unpack(MAX_STRETCH)))
        elif chunk.kind == payloads.KNOWLEDGE:
            session.knowledge, session.knowledge_frames = chunk, len(session.timeline)
            session.knowledge_jumps = session.timeline.jump_count
        session.end = chunk.end
    return session
