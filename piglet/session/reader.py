"""Opens a session file: all of it, or the part before any damage."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from piglet.errors import PigletError
from piglet.files import MIB, explained
from piglet.files.schema import checked
from piglet.game import Facts
from piglet.gameboy import Rom, Start, bundled, fetched, load_rom
from piglet.replay.spans import Spans
from piglet.replay.timeline import Timeline
from piglet.session import chunks, payloads, places
from piglet.session.payloads import BestRun, Dropped, Header, Stretch
from piglet.verdicts.judgement import Judgement

MAX_KEPT_FRAMES = 1_000_000_000  # They are all in memory. Dropped ones have no limit.


@dataclass
class Session:
    path: Path
    header: Header
    start: Start
    timeline: Timeline = field(default_factory=Timeline)
    best: int = 0  # The last moment of the best run.
    best_runs: list[BestRun] = field(default_factory=list)  # Oldest first, with the present one.
    seconds: float = 0.0
    crashes: dict[int, tuple[int, int]] = field(default_factory=dict)  # Opcode and address.
    notices: list[str] = field(default_factory=list)
    knowledge: chunks.Chunk | None = None  # The latest, and the frames and jumps before it.
    knowledge_frames: int = 0
    knowledge_jumps: int = 0
    end: chunks.End = field(default_factory=chunks.End)
    version: int = chunks.VERSION
    keeps_dead_ends: bool = False
    facts: Facts | None = None  # The latest of the model of the game, if any were stored.
    facts_file: Path | None = None  # A file of facts that overrule those, for this reading alone.
    judgement: Judgement | None = None  # The latest that was stored. It may be of an earlier run.
    dropped_crashes: int = 0
    knowledge_size: int = 0  # In the file, with all earlier copies.
    _interest: bytearray = field(default_factory=bytearray)
    _checksums: bytearray = field(default_factory=bytearray)

    @property
    def interest(self) -> NDArray[np.float16]:
        """One value for each frame that is kept, which is every one unless the play was long."""
        return np.frombuffer(self._interest, "<f2")

    def interest_to(self, moment: int) -> NDArray[np.float16]:
        """One value for each frame of the run to a moment."""
        interest, place = self.interest, self.timeline.spans.place
        parts = (interest[place(part.start) :][: len(part)] for part in self.timeline.run(moment))
        return np.concatenate([interest[:0], *parts])

    @property
    def checksums(self) -> NDArray[np.void]:
        """Rows of `moment` and `value`, in order."""
        return np.frombuffer(self._checksums, payloads.CHECKSUM)

    @property
    def origin(self) -> int:
        return min(self.header.origin, len(self.timeline))

    @property
    def present_judgement(self) -> Judgement | None:
        """The stored one, if it is of this run and nothing played since could have changed it."""
        judged = self.judgement
        if judged is None or judged.best != self.best:
            return None
        return (
            judged if judged.verdict == "finished" or judged.played == len(self.timeline) else None
        )

    def with_run(self, number: int | None) -> "Session":
        """The session with another of its `best_runs`, counted from 1, in place of the best."""
        if number is None:
            return self
        number = int(checked("run", number, int))
        if not 1 <= number <= len(self.best_runs):
            count = len(self.best_runs)
            raise PigletError(f"{self.path} has no run {number}; piglet info lists its {count}")
        return replace(self, best=self.best_runs[number - 1].moment)

    def with_facts(self, path: str | Path | None) -> "Session":
        """The session with a user's facts in place of its own, where the file gives any."""
        return self if path is None else replace(self, facts_file=Path(path))

    def find_rom(self, source: str | Path | None = None) -> Rom:
        """The ROM that was played, mended as it was then.

        Without `source` it is looked for in the places that docs/reference/sessions.md lists.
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
        name = places.file_name(last)
        beside = (str(self.path.parent / each) for each in (last, name))
        slug = name.removesuffix(".gb")
        others = (bundled.name_of(digest), fetched.path_of(slug) and slug)
        found = []
        for place in dict.fromkeys([last, *beside, *others, *places.remembered(digest)]):
            if not place:
                continue
            try:
                # A shared session chooses this path, and a pipe or device would never end.
                if os.path.isfile(place) or not os.path.exists(place):  # noqa: PTH110, PTH113
                    found.append(load_rom(place, mends=self.header.rom_mends))
            except (PigletError, ValueError):
                continue
            if found and found[-1].sha256 == digest:
                return found[-1]
        if not found:
            raise PigletError(
                f"the ROM {self.header.rom_title} ({last}) cannot be found; give it with --rom"
            )
        return found[0]

    def describe(self) -> dict[str, Any]:
        header = self.header
        return {
            "format_version": self.version,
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
            "dropped_frames": self.timeline.dropped,
            "keeps_dead_ends": self.keeps_dead_ends,
            "lead_in_frames": self.origin,
            "best_run_frames": self.timeline.depth(self.best),
            "best_runs": [
                {
                    "run": number,
                    "frames": self.timeline.depth(run.moment),
                    "after_frames": run.played - self.origin,
                    "is_best": run.moment == self.best,
                }
                for number, run in enumerate(self.best_runs, 1)
            ],
            "backtracks": self.timeline.jump_count,
            "crashes": len(self.crashes) + self.dropped_crashes,
            "checksums": len(self.checksums),
            "seconds": round(self.seconds, 3),
            "from_state": header.has_state,
            "from_save": header.has_save,
            "settings": header.settings,
            "notices": self.notices,
        }


class _Assembly:
    """Gathers the chunks of play, and builds their timeline in one go."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._dropped = Dropped(Spans(), 0)
        self._buttons, self._jumps = bytearray(), bytearray()
        self._played = 0
        self._listed: list[BestRun] | None = None
        # Earlier releases kept no list, but they wrote their knowledge at the end of each play.
        self._at_knowledge: list[BestRun] = []

    def take(self, chunk: chunks.Chunk) -> None:
        session = self._session
        if chunk.kind in payloads.PLAY_KINDS:
            self._add(Stretch.decode(chunk.unpack(payloads.MAX_STRETCH), chunk.kind))
        elif chunk.kind == payloads.KNOWLEDGE:
            session.knowledge, session.knowledge_frames = chunk, self._played
            jumps = len(self._jumps) // payloads.JUMP.itemsize
            session.knowledge_jumps = jumps + self._dropped.jumps
            session.knowledge_size += len(chunk.packed)
            self._at_knowledge.append(BestRun(session.best, self._played))
        elif chunk.kind == payloads.BEST_RUNS:
            self._listed = payloads.decode_best_runs(chunk.unpack(8 * MIB))
        elif chunk.kind == payloads.DROPPED:
            if self._buttons:
                raise ValueError("its list of dead ends is out of place")
            self._dropped = Dropped.decode(chunk.unpack())
        elif chunk.kind == payloads.FACTS:
            session.facts = payloads.decode_facts(chunk.unpack(MIB))
        elif chunk.kind == payloads.JUDGEMENT:
            session.judgement = payloads.decode_judgement(chunk.unpack(MIB))
        elif chunk.kind == payloads.KEEP_ALL:
            session.keeps_dead_ends = True
        session.end = chunk.end

    def _add(self, stretch: Stretch) -> None:
        session, first = self._session, self._played
        self._buttons += stretch.buttons
        if len(self._buttons) > MAX_KEPT_FRAMES:
            raise ValueError(f"it keeps over {MAX_KEPT_FRAMES:,} frames")
        last = self._played = self._dropped.spans.played(len(self._buttons))
        checked, crashed = stretch.checksums["moment"], stretch.crashes["moment"]
        marks = np.concatenate([checked, crashed, stretch.jumps["after"]])
        if ((marks < first) | (marks > last)).any() or (checked[1:] <= checked[:-1]).any():
            raise ValueError("a jump, checksum or crash is out of place")
        session.crashes |= {moment: (code, at) for moment, code, at in stretch.crashes.tolist()}
        session.best = stretch.best
        session.seconds += stretch.seconds
        session.dropped_crashes += stretch.dropped_crashes
        session._interest += stretch.interest.tobytes()
        session._checksums += stretch.checksums.tobytes()
        self._jumps += stretch.jumps.tobytes()

    def finish(self) -> None:
        session, jumps = self._session, np.frombuffer(self._jumps, payloads.JUMP)
        spans = self._dropped.spans.until(self._played)
        session.timeline = Timeline.of(self._buttons, spans, jumps["after"], jumps["to"])
        session.timeline.dropped_jumps = self._dropped.jumps
        if np.isin(jumps["to"], list(session.crashes)).any():
            raise ValueError("a jump is out of place")
        if session.best in session.crashes or not session.timeline.has(session.best).all():
            raise ValueError("the best run is out of place")
        earlier = self._at_knowledge if self._listed is None else self._listed
        runs: dict[int, BestRun] = {}
        for run in (*earlier, BestRun(session.best, self._played)):
            # A file that was cut short may list a run that it has lost.
            if (
                run.moment
                and run.moment not in session.crashes
                and session.timeline.has(run.moment)
            ):
                runs.setdefault(run.moment, run)
        session.best_runs = list(runs.values())
        if judged := session.judgement:
            # A later play may have dropped its moments as dead ends.
            moments = judged.best, judged.moment, *judged.stalls
            if not session.timeline.has(moments).all() or session.crashes.keys() & moments:
                session.judgement = None


def open_session(path: str | Path) -> Session:
    """Reads data only: nothing that a session names is ever run."""
    path = Path(path)
    with explained(path, "read"):
        if path.is_dir():
            raise PigletError(f"{path} is a folder, not a session")
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            try:
                version = chunks.read_version(file, path)
                session = _assemble(path, version, chunks.read_from(file, chunks.End(), size))
            except ValueError as error:
                raise PigletError(f"{path} is damaged: {error}") from error
    if session.end.offset < size:
        session.notices.append(
            f"{path} is cut short or damaged; its first {len(session.timeline):,} frames are whole"
        )
    return session


def _assemble(path: Path, version: int, stream: Iterator[chunks.Chunk]) -> Session:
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
    session = Session(path, header, Start(header.model, save, state), end=end, version=version)
    assembly = _Assembly(session)
    for chunk in stream:
        assembly.take(chunk)
    assembly.finish()
    return session
