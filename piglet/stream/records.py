"""The most that viewers have seen her achieve in a game, and when."""

import time
from itertools import count
from pathlib import Path

import msgspec

from piglet.errors import PigletError
from piglet.files import MIB, kinds, noting_inputs
from piglet.files.output import Output
from piglet.files.schema import convert, read_json
from piglet.gameboy.machine import WIDTH
from piglet.milestones import Milestone, Story
from piglet.stream.scene import Tell


class _Stored(msgspec.Struct):
    records: list[Milestone]
    fell_at: float  # In seconds since 1970.


def amount(milestone: Milestone) -> int:
    """The number that viewers read. An older file of records has its distances in screens alone."""
    value = milestone.value or 0
    return milestone.pixels or value * WIDTH if milestone.kind == "distance" else value


class RecordBook:
    def __init__(self, tell: Tell, path: Path | None = None) -> None:
        """With a `path` it outlasts the stream. Trouble with that file never stops the show."""
        self._tell, self._path = tell, path
        self._records: dict[str, Milestone] = {}
        self._fell_at = 0.0
        self.words = ""
        try:
            if path and path.exists():
                with noting_inputs():  # A scope of its own, or it could not be written again.
                    stored = convert(read_json(path, MIB, "a file of records"), _Stored)
                self._keep({record.kind: record for record in stored.records}, stored.fell_at)
        except (PigletError, OSError, ValueError) as error:
            tell(f"the records in {path} begin afresh: {error}; {self._set_aside()}")

    @property
    def age(self) -> str:
        seconds = time.time() - self._fell_at if self.words else 0
        for unit, name in ((86400, "day"), (3600, "hour"), (60, "minute")):
            if (whole := int(seconds // unit)) > 0:
                return f"set {whole:,} {name}{'s' * (whole > 1)} ago"
        return "set just now" if self.words else ""

    def enter(self, milestone: Milestone, area: int) -> bool:
        """Whether this milestone, reached in the area of that number, is a new record."""
        records, old = dict(self._records), self._records.get(milestone.kind)
        newest = records["area"].value if "area" in records else 1
        if milestone.kind == "play" or (milestone.kind == "distance" and area != newest):
            return False
        if old and amount(milestone) <= amount(old):
            return False
        if milestone.kind == "area":
            records.pop("distance", None)
        self._keep(records | {milestone.kind: milestone}, time.time())
        try:
            if self._path:
                with Output(self._path, kinds.MANIFEST) as file:
                    file.write(
                        msgspec.json.encode(_Stored([*self._records.values()], self._fell_at))
                    )
        except PigletError as error:
            self._tell(f"the record was not kept: {error}")
        return True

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

    def _keep(self, records: dict[str, Milestone], fell_at: float) -> None:
        self._records, self._fell_at = records, fell_at
        self.words = Story(tuple(records.values())).headline if records else ""
