"""Finds the ROM in a plain, gzip or zip file, by content and within a size limit."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from piglet.errors import PigletError
from piglet.files import MIB, explained, read_bytes

MAX_ROM = 8 * MIB
MAX_CANDIDATES = 32
_SUFFIXES = {".gb", ".gbc", ".cgb", ".sgb", ".dmg"}
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
GZIP = b"\x1f\x8b\x08"
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, lzma.LZMAError,
    EOFError, OSError, RuntimeError, ValueError, OverflowError,
)  # fmt: skip


def unpack(path: Path) -> bytes:
    with explained(path, "read"):
        archive = next((parent for parent in path.parents if parent.is_file()), None)
    member = path.relative_to(archive).as_posix() if archive else None
    path = archive or path
    data = read_bytes(path, MAX_ROM, "a Game Boy ROM")
    if data.startswith(_ZIP):
        with unpacking(path), zipfile.ZipFile(io.BytesIO(data)) as opened:
            return _choose(opened, path, member)
    if member:
        raise PigletError(f"{path} is not a zip archive, so it cannot hold {member}")
    if data.startswith(GZIP):
        with unpacking(path):
            return _bounded(gzip.GzipFile(fileobj=io.BytesIO(data)), path)
    return data


@contextmanager
def unpacking(path: Path) -> Iterator[None]:
    """Turns the many errors of damaged or encrypted archives into one."""
    try:
        yield
    except _DAMAGE as error:
        raise PigletError(f"cannot unpack {path}: {error}") from error


def _bounded(file: IO[bytes] | gzip.GzipFile, path: Path) -> bytes:
    data = file.read(MAX_ROM + 1)
    if len(data) > MAX_ROM:
        raise PigletError(f"{path} unpacks to over 8 MiB, too large for a Game Boy ROM")
    if not data:
        raise PigletError(f"{path} unpacks to an empty file, not a Game Boy ROM")
    return data


def _looks_like_rom(name: str) -> bool:
    path = PurePosixPath(name)
    hidden = "__MACOSX" in path.parts or path.name.startswith("._")
    return path.suffix.lower() in _SUFFIXES and not hidden and not name.endswith("/")


def _choose(archive: zipfile.ZipFile, path: Path, member: str | None) -> bytes:
    names = archive.namelist()
    candidates = [name for name in names if (name == member if member else _looks_like_rom(name))]
    if not candidates:
        if any(name.lower().endswith(".gba") for name in names):
            raise PigletError(f"{path} holds a Game Boy Advance ROM, which Piglet cannot play")
        raise PigletError(f"{path} is a zip archive with no {member or 'ROM'} inside")
    distinct: dict[bytes, str] = {}
    for name in candidates[:MAX_CANDIDATES]:
        with archive.open(name) as file:
            distinct.setdefault(_bounded(file, path), name)
        if len(distinct) > 4:
            break
    if len(distinct) > 1 or len(candidates) > MAX_CANDIDATES:
        found = list(distinct.values())
        raise PigletError(
            f"{path} holds several ROMs ({', '.join(found)}); choose one as {path / found[0]}"
        )
    return next(iter(distinct))
