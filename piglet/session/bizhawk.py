"""BizHawk's movies: a zip of a header, an input log and what the movie starts from."""

import io
import re
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from piglet.errors import PigletError
from piglet.files import MIB, decode_text
from piglet.gameboy import Model
from piglet.gameboy.buttons import NAMES
from piglet.gameboy.unpack import unpacking

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SIGNATURE = b"PK\x03\x04"
MAX_LOG = 128 * MIB
CONSOLE_MODES: dict[Model, int] = {"dmg": 1, "cgb": 2}  # As the Gambatte core numbers them.

_HEADER, _LOG, _SAVE = "Header.txt", "Input Log.txt", "MovieSaveRam.bin"
_SETTINGS, _STATES = "SyncSettings.json", ("Core.bin", "Core.bin.zst", "CoreText.txt")
_PLATFORMS = ("GB", "GBC", "SGB")
_SUBFRAME_COLUMNS = ("input length", "input cycle")
_ZSTANDARD = b"\x28\xb5\x2f\xfd"


@dataclass(frozen=True)
class Movie:
    """What Piglet can use of a `.bk2`."""

    log: bytes
    starts_from_save: bool
    save: bytes | None
    model: Model | None  # None if it leaves that to the cartridge.
    rom_sha1: str | None


def read_movie(data: bytes, path: Path) -> Movie:
    with unpacking(path), zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = set(archive.namelist())
        # A state that was saved during a movie has the log too, but not what the movie began from.
        if _HEADER not in names and names.intersection(_STATES):
            raise PigletError(f"{path} is a BizHawk savestate, which PyBoy cannot load")
        if _LOG not in names:
            raise PigletError(f"{path} is a zip archive, but not a BizHawk movie")
        lines = decode_text(_member(archive, _HEADER, MIB, path)).splitlines()
        header = {key: value for key, _, value in (line.strip().partition(" ") for line in lines)}
        flags = {key for key, value in header.items() if value.lower() in ("true", "1")}
        if header.get("MovieVersion") == "Retro":
            raise PigletError(
                f"{path} is a Gym Retro movie, which starts from a state that PyBoy cannot load"
            )
        platform = header.get("Platform", "GB")
        if platform not in _PLATFORMS:
            raise PigletError(f"{path} is a movie for {platform[:20]!r}, not for one Game Boy")
        if "StartsFromSavestate" in flags:
            raise PigletError(
                f"{path} starts from a BizHawk savestate, which PyBoy cannot load; "
                "record it from power-on or from SaveRAM"
            )
        colour = platform == "GBC" or "IsCGBMode" in flags
        # Some versions put an MD5 or a CRC under this key.
        sha1 = re.fullmatch("(?:sha1:)?([0-9a-f]{40})", header.get("SHA1", "").lower())
        return Movie(
            log=_member(archive, _LOG, MAX_LOG, path),
            starts_from_save="StartsFromSaveRam" in flags,
            save=_save(archive, path) or None,
            model="cgb" if colour else _forced_model(_member(archive, _SETTINGS, MIB, path)),
            rom_sha1=sha1[1] if sha1 else None,
        )


def _save(archive: zipfile.ZipFile, path: Path) -> bytes:
    """Later versions pack it with Zstandard, and only the latest of those say so in its name."""
    data = _member(archive, _SAVE, MIB, path) or _member(archive, f"{_SAVE}.zst", MIB, path)
    if not data.startswith(_ZSTANDARD):
        return data
    try:
        with zstd.ZstdFile(io.BytesIO(data)) as file:
            return _bounded(file, _SAVE, MIB, path)
    except zstd.ZstdError as error:
        raise PigletError(f"cannot unpack the save in {path}: {error}") from error


def _forced_model(settings: bytes) -> Model | None:
    """BizHawk's other cores number their modes differently."""
    mode = re.search(rb'GambatteSyncSettings.{0,999}?"ConsoleMode": ?(\d)', settings)
    return next((m for m, number in CONSOLE_MODES.items() if mode and int(mode[1]) == number), None)


def _member(archive: zipfile.ZipFile, name: str, limit: int, path: Path) -> bytes:
    if name not in archive.namelist():
        return b""
    with archive.open(name) as file:
        return _bounded(file, name, limit, path)


def _bounded(file: IO[bytes] | zstd.ZstdFile, name: str, limit: int, path: Path) -> bytes:
    data = file.read(limit + 1)
    if len(data) > limit:
        raise PigletError(f"{name} in {path} unpacks to over {limit // MIB} MiB")
    return data


class InputLog:
    """Reads rows such as `|...R...A.|`, by the columns that the log's key has named."""

    def __init__(self) -> None:
        self._columns = list(NAMES)

    def name_columns(self, key: str) -> None:
        self._columns = [name.removeprefix("p1 ") for name in re.split("[#|]", key.lower()) if name]
        if any(name in self._columns for name in _SUBFRAME_COLUMNS):
            raise PigletError("this is a subframe movie, and Piglet presses buttons once a frame")

    def buttons(self, row: str, is_first_frame: bool) -> int | None:
        """None if the row does not fit the columns."""
        marks, columns = row.replace("|", ""), self._columns
        if columns == list(NAMES) and len(marks) == len(NAMES) + 1:
            columns = [*columns, "power"]
        if len(marks) != len(columns):
            return None
        buttons = 0
        for name, mark in zip(columns, marks, strict=True):
            if mark in ". " or (name == "power" and is_first_frame):
                continue
            if name not in NAMES:
                raise PigletError(f"Piglet cannot press the {name[:20]!r} button")
            buttons |= 1 << NAMES.index(name)
        return buttons
