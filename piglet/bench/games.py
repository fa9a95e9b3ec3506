"""The games file: which ROMs, and how progress is read from each one's RAM."""

import difflib
import hashlib
import logging
import subprocess
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from piglet.brains.policy import Address
from piglet.errors import PigletError, printable
from piglet.files import MIB, kinds, read_bytes
from piglet.files.output import Output
from piglet.files.schema import convert, read_json
from piglet.gameboy import Rom, load_rom
from piglet.gameboy.rom import rom_from_bytes
from piglet.gameboy.unpack import MAX_ROM
from piglet.settings import unknown

STANDARD_GAMES = Path(__file__).with_name("games.json")
BUNDLED_GAMES = Path(__file__).with_name("bundled.json")
SETS = {
    "standard": ("games",),
    "tuning": ("games", "games-more", "games-held-out", "games-tuning"),
    "validation": ("games-validation",),
    "short": ("games-short",),
    "studio": ("games-studio-tuning",),
    "studio-validation": ("games-studio-validation",),
    "finishing": ("games-finishing",),
}
YARDSTICK = {"frames": 432_000, "seeds": [0, 1, 2]}  # How each game's `random` was measured.

_DESCRIPTIVE_KEYS = ("source", "genre", "measure")
_Weight = Annotated[int, Meta(gt=-(10**15), lt=10**15)]
Guard = tuple[tuple[Address, int, int], ...]
Memory = memoryview | dict[int, int]  # Bytes by address.


class Game(Struct, frozen=True, kw_only=True):
    """One entry of a games file: a ROM, and the measure of progress in it."""

    slug: str
    bundled: bool = False  # Then the slug names the ROM, and it needs no file or hash.
    file: str | None = None
    sha256: str | None = None
    kind: Literal["max", "distinct"]  # The largest value seen, or the number of values.
    terms: Annotated[tuple[tuple[Address, _Weight], ...], Meta(min_length=1)]
    guard: Guard = ()
    in_play: Guard | None = None  # When the game is being played, if `guard` does not tell.
    bcd: bool = False
    digit0: int | None = None
    unit: Annotated[float, Meta(gt=0, lt=1e15)]
    random: Annotated[float, Meta(ge=0, lt=1e15)] | None = None  # Without it, it is in no index.
    group: Literal["level", "score"] | None = None  # Whether it counts levels or points.
    ending: int | None = None  # The measure at the game's end.
    ends_when: Annotated[Guard, Meta(min_length=1)] | None = None  # If the measure cannot tell.
    scenes: Annotated[int, Meta(ge=1)] | None = None  # How many there are, if it counts them.

    def __post_init__(self) -> None:
        if not self.bundled and (self.file is None or self.sha256 is None):
            raise ValueError("it needs file and sha256, unless it is bundled")

    @property
    def distinct(self) -> bool:
        return self.kind == "distinct"

    @property
    def judged_by(self) -> Literal["anywhere", "best_run"]:
        """A direct way to the end need not tour every room, so rooms count on any run."""
        return "anywhere" if self.distinct else "best_run"

    def value(self, memory: Memory) -> int | None:
        """The measure now, or None outside gameplay."""
        if not holds(self.guard, memory):
            return None
        total = 0
        for address, weight in self.terms:
            byte = memory[address]
            if self.bcd:
                byte = (byte >> 4) * 10 + (byte & 15)
            if self.digit0 is not None:
                byte = byte - self.digit0 if 0 <= byte - self.digit0 <= 9 else 0
            total += byte * weight
        return total

    def ratio(self, score: float) -> float:
        """With no yardstick it serves only to compare two scores."""
        return (max(score, 0) + self.unit) / ((self.random or 0) + self.unit)

    def as_goal(self) -> str:
        """The measure in the goal language, for runs that are meant to know the game."""
        terms = []
        for address, weight in self.terms:
            byte = f"bcd({address})" if self.bcd else f"[{address}]"
            if self.digit0 is not None:
                digit = f"{byte} - {self.digit0}"
                byte = f"({digit}) * ({digit} >= 0 and {digit} <= 9)"
            terms.append(f"{byte} * {weight}")
        guards = [f" * ([{at}] >= {low} and [{at}] <= {high})" for at, low, high in self.guard]
        return f"({' + '.join(terms)}){''.join(guards)}"

    def load_rom(self, database: Path | None, sessions: Path | None = None) -> Rom:
        """A bare clone has no file for a session to name, so a copy goes into `sessions`."""
        if self.bundled:
            return load_rom(self.slug)
        if database is None:
            raise PigletError(f"{self.slug} needs a clone of gbdev/database")
        name = f"entries/{self.slug}/{self.file}"
        data, path = read_entry(database, name), database / name
        if (digest := hashlib.sha256(data).hexdigest()) != self.sha256:
            raise PigletError(f"{self.slug} is not the build that the games file describes")
        if sessions is not None and not path.is_file():
            path = sessions / "roms" / digest[:12] / path.name
            if not path.exists():  # Its folder is named for its content.
                with Output(path, kinds.ROM) as copy:
                    copy.write(data)
        return rom_from_bytes(data, str(path.absolute()))


def holds(guard: Guard, memory: Memory) -> bool:
    return all(low <= memory[address] <= high for address, low, high in guard)


def read_entry(database: Path, name: str) -> bytes:
    if (database / name).is_file():
        return read_bytes(database / name, MAX_ROM, "a Game Boy ROM")
    command = ["git", "-C", str(database), "cat-file", "blob", f"HEAD:{name}"]
    try:
        return subprocess.run(command, check=True, capture_output=True).stdout
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        raise PigletError(f"{database} has no {name}; is it a clone of gbdev/database?") from error


def find_games(source: str) -> list[Game]:
    """A packaged set by its name, or else a games file."""
    if source in SETS:
        return [
            game for stem in SETS[source] for game in read_games(STANDARD_GAMES.with_stem(stem))
        ]
    if source.isalpha() and not Path(source).exists():
        raise unknown("set of games", source, list(SETS))
    return read_games(Path(source))


def read_games(path: Path = STANDARD_GAMES) -> list[Game]:
    entries = read_json(path, MIB, "a games file")
    if not isinstance(entries, list) or not entries:
        raise PigletError(f"{path} must hold a list of games")
    return [_game(entry, f"{path}, game {number}") for number, entry in enumerate(entries, 1)]


def _game(entry: Any, place: str) -> Game:
    try:
        _check_keys(convert(entry, dict[str, Any]), place)
        for key in ("bcd", "bundled"):
            if isinstance(entry.get(key), str):
                raise ValueError(f"{key} must be true or false, with no quotes")
        # People write these files by hand, and null, 1 for true or 10.0 for 10 leave no doubt.
        given = {key: value for key, value in entry.items() if value is not None}
        return convert(given, Game, strict=False)
    except ValueError as error:
        raise PigletError(f"{place}: {error}") from error


def _check_keys(entry: dict[str, Any], place: str) -> None:
    """A misspelt key would change the scores. Any other is taken for its author's note."""
    absent = [name for name in Game.__struct_fields__ if name not in entry]
    for key in entry:
        if key not in (*Game.__struct_fields__, *_DESCRIPTIVE_KEYS):
            if meant := difflib.get_close_matches(key[:80].lower(), absent, n=1, cutoff=0.7):
                raise ValueError(f"unknown key {key[:80]!r}; did you mean {meant[0]}?")
            logging.getLogger("piglet").warning(
                "piglet: %s", printable(f"{place}: the unknown key {key[:80]!r} is ignored")
            )
