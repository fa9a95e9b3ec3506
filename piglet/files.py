"""Reading and writing users' files: bounded, in any usual encoding, and never half-written."""

import codecs
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from piglet.errors import PigletError

MIB = 1 << 20


@contextmanager
def explained(path: Path, verb: str) -> Iterator[None]:
    """Turns an operating system's error into a line that names the file."""
    try:
        yield
    except OSError as error:
        raise PigletError(f"cannot {verb} {path}: {error.strerror or error}") from error


def read_bytes(path: Path, limit: int, kind: str) -> bytes:
    """The whole file, or an error if it is empty or longer than `limit`."""
    with explained(path, "read"):
        if path.is_dir():
            raise PigletError(f"{path} is a folder, not {kind}")
        with path.open("rb") as file:
            data = file.read(limit + 1)
    if len(data) > limit:
        raise PigletError(f"{path} is over {limit // MIB} MiB, too large for {kind}")
    if not data:
        raise PigletError(f"{path} is an empty file, not {kind}")
    return data


def decode_text(data: bytes) -> str:
    """Text as editors save it: UTF-8, UTF-16 or Windows-1252, with any line ending."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, limit: int, kind: str) -> str:
    return decode_text(read_bytes(path, limit, kind))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch name beside `path` that takes its place only if the block succeeds."""
    scratch = path.with_name(f".{os.getpid()}-{secrets.token_hex(4)}{path.suffix}")
    with explained(path, "write"):
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch()
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Refuses now a place that would fail only after a long run."""
    with explained(path, "write"):
        if path.is_dir():
            raise PigletError(f"{path} is a folder; name a file")
        path.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=path.parent).close()
