"""The most that viewers have seen her achieve in a game, and when."""

import time
import zlib
from itertools import count
from pathlib import Path

import msgspec

from piglet.errors import PigletError
from piglet.files import MIB, kinds, noting_inputs
from piglet.files.output import Output
from piglet.files.schema import convert, read_json
from piglet.gameboy import FRAME_RATE
from piglet.gameboy.machine import WIDTH
from piglet.milestones import Milestone, Story
from piglet.pictures.lettering import clock
from piglet.stream.scene import Tell

_LARGEST_FILE = _LONGEST_RUN = 8 * MIB  # A turn ends when its run has a third as many frames.


class _Stored(msgspec.Struct):
    records: list[Milestone]
    fell_at: float  # In seconds since 1970.
    run: bytes = b""  # That set the weightiest record, compressed.


def finish(frames: int) -> Milestone:
    """The record of a run that finishes the game in so many frames."""
    seconds = frames / FRAME_RATE
    return Milestone(
        frames, "ending", frames, f"finished in {clock(seconds)}.{int(seconds % 1 * 10)}"
    )


def _merit(milestone: Milestone) -> float:
    value = milestone.value or 0
    if milestone.kind == "ending":  # One with no time was only a guess.
        return -value or -float("inf")
    # An older file of records has its distances in screens alone.
    return milestone.pixels or value * WIDTH if milestone.kind == "distance" else value


class RecordBook:
    def __init__(self, tell: Tell, path: Path | None = None) -> None:
        """With a `path` it outlasts the stream. Trouble with that file never stops the show."""
        self._tell, self._path = tell, path
        self._records: dict[str, Milestone] = {}
        self._fell_at = 0.0
        self.run = b""  # The inputs that set the weightiest record.
        try:
            if path and path.exists():
                with noting_inputs():  # A scope of its own, or it could not be written again.
                    stored = convert(read_json(path, _LARGEST_FILE, "a file of records"), _Stored)
                self.run = zlib.decompressobj().decompress(stored.run, _LONGEST_RUN)
                self._records = {record.kind: record for record in stored.records}
                self._fell_at = stored.fell_at
        except (PigletError, OSError, ValueError, zlib.error) as error:
            tell(f"the records in {path} begin afresh: {error}; {self._set_aside()}")
        self._announced, self._saved = dict(self._records), dict(self._records)

    @property
    def is_finished(self) -> bool:
        return "ending" in self._records and self._records["ending"].value is not None

    @property
    def words(self) -> str:
        kept = ("ending", "score") if self.is_finished else self._records
        records = tuple(each for kind, each in self._records.items() if kind in kept)
        return Story(records).headline if records else ""

    @property
    def age(self) -> str:
        seconds = time.time() - self._fell_at if self._records else 0
        for unit, name in ((86400, "day"), (3600, "hour"), (60, "minute")):
            if (whole := int(seconds // unit)) > 0:
                return f"set {whole:,} {name}{'s' * (whole > 1)} ago"
        return "set just now" if self._records else ""

    def see_score(self, score: int, run: bytes | bytearray) -> None:
        """A score rises too often for a banner, but the record must never be below it."""
        if score > 0:
            self._raise(Milestone(len(run), "score", score, f"score {score:,}"), run)

    def enter(self, milestone: Milestone, area: int, run: bytes | bytearray) -> bool:
        """Whether this milestone, reached in the area of that number, is a new record."""
        newest = self._records["area"].value if "area" in self._records else 1
        if milestone.kind == "play" or (milestone.kind == "distance" and area != newest):
            return False
        old = self._announced.get(milestone.kind)
        if old and _merit(milestone) <= _merit(old):
            return False
        if milestone.kind == "area":
            self._records.pop("distance", None)
            self._announced.pop("distance", None)
        self._announced[milestone.kind] = milestone
        self._raise(milestone, run)
        self.save()
        return True

    def rebase(self) -> None:
        """Another run begins, which must beat all that was seen to earn a banner."""
        self._announced = dict(self._records)

    def save(self) -> None:
        if self._path and self._saved != self._records:
            self._saved = dict(self._records)
            stored = _Stored([*self._records.values()], self._fell_at, zlib.compress(self.run, 1))
            try:
                with Output(self._path, kinds.MANIFEST) as file:
                    file.write(msgspec.json.encode(stored))
            except PigletError as error:
                self._tell(f"the record was not kept: {error}")

    def _raise(self, milestone: Milestone, run: bytes | bytearray) -> None:
        old = self._records.get(milestone.kind)
        if not old or _merit(milestone) > _merit(old):
            self._records[milestone.kind], self._fell_at = milestone, time.time()
            if milestone.kind != "score" or len(self._records) == 1:
                self.run = bytes(run)

    def _set_aside(self) -> str:
        """Keeps a file that cannot be read from being replaced, and says how."""
        assert self._path is not None
        names = (Path(f"{self._path}.unread-{number}") for number in count(1))
        try:
            aside = self._path.rename(next(name for name in names if not name.exists()))
        except OSError:
            self._path = None
            return "the file is left as it is, and new records are not kept"
        return f"the file is now {aside}"
