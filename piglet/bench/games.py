"""The games file: which ROMs, and how progress is read from each one's RAM."""

import hashlib
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from piglet.errors import PigletError
from piglet.files import MIB, read_bytes, read_text, replacing
from piglet.gameboy import Rom, addresses, load_rom
from piglet.gameboy.rom import rom_from_bytes
from piglet.gameboy.unpack import MAX_ROM

STANDARD_GAMES = Path(__file__).with_name("games.json")
BUNDLED_GAMES = Path(__file__).with_name("bundled.json")


@dataclass(frozen=True)
class Game:
    slug: str
    file: str | None  # None for a bundled game, which the slug names.
    sha256: str | None
    distinct: bool  # Whether to count the values seen, and not take the largest.
    terms: tuple[tuple[int, int], ...]
    guard: tuple[tuple[int, int, int], ...]
    bcd: bool
    digit0: int | None
    unit: float
    random: float

    def value(self, memory: memoryview) -> int | None:
        """The measure now, or None outside gameplay."""
        for address, low, high in self.guard:
            if not low <= memory[address] <= high:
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
        return (max(score, 0) + self.unit) / (self.random + self.unit)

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
        if self.file is None:
            return load_rom(self.slug)
        if database is None:
            raise PigletError(f"{self.slug} needs a clone of gbdev/database")
        data = _read_entry(database, f"entries/{self.slug}/{self.file}")
        if hashlib.sha256(data).hexdigest() != self.sha256:
            raise PigletError(f"{self.slug} is not the build that the games file describes")
        path = database / "entries" / self.slug / self.file
        if sessions is not None and not path.is_file():
            path = sessions / "roms" / self.sha256[:12] / path.name
            with replacing(path) as scratch:
                scratch.write_bytes(data)
        return rom_from_bytes(data, str(path.absolute()))


def _read_entry(database: Path, name: str) -> bytes:
    if (database / name).is_file():
        return read_bytes(database / name, MAX_ROM, "a Game Boy ROM")
    command = ["git", "-C", str(database), "cat-file", "blob", f"HEAD:{name}"]
    try:
        return subprocess.run(command, check=True, capture_output=True).stdout
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        raise PigletError(f"{database} has no {name}; is it a clone of gbdev/database?") from error


def read_games(path: Path = STANDARD_GAMES) -> list[Game]:
    try:
        entries = json.loads(read_text(path, MIB, "a games file"))
    except (ValueError, RecursionError) as error:
        raise PigletError(f"{path} is not JSON: {error}") from error
    if not isinstance(entries, list) or not entries:
        raise PigletError(f"{path} must hold a list of games")
    games = []
    for number, entry in enumerate(entries, 1):
        try:
            games.append(_game(entry))
        except KeyError as error:
            raise PigletError(f"{path}: game {number} has no {error}") from error
        except (TypeError, ValueError, AttributeError, OverflowError) as error:
            raise PigletError(f"{path}: game {number} is malformed: {error}") from error
    return games


def _game(entry: dict[str, Any]) -> Game:
    game = Game(
        slug=str(entry["slug"]),
        file=None if entry.get("bundled") else str(entry["file"]),
        sha256=None if entry.get("bundled") else str(entry["sha256"]),
        distinct=entry["kind"] == "distinct",
        terms=tuple((int(address), int(weight)) for address, weight in entry["terms"]),
        guard=tuple((int(at), int(low), int(high)) for at, low, high in entry.get("guard", ())),
        bcd=bool(entry.get("bcd")),
        digit0=None if entry.get("digit0") is None else int(entry["digit0"]),
        unit=float(entry["unit"]),
        random=float(entry["random"]),
    )
    if entry["kind"] not in ("max", "distinct"):
        raise ValueError("kind must be max or distinct")
    if not all(0 <= row[0] < addresses.SIZE for row in (*game.terms, *game.guard)):
        raise ValueError("an address lies outside 0 to 65535")
    if not (game.terms and 0 < game.unit < 1e15 and 0 <= game.random < 1e15):
        raise ValueError("it needs terms, a positive unit and a random score of 0 or more")
    return game
