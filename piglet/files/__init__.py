"""Reading users' files: bounded, and in any usual encoding. `output` writes them."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from piglet.errors import PigletError

MIB = 1 << 20

_inputs: ContextVar[set[Path] | None] = ContextVar("inputs", default=None)


@contextmanager
def explained(path: Path, verb: str, failure: type[PigletError] = PigletError) -> Iterator[None]:
    """Turns an operating system's error into a line that names the file."""
    try:
        yield
    except OSError as error:
        raise failure(f"cannot {verb} {path}: {error.strerror or error}") from error


@contextmanager
def noting_inputs() -> Iterator[None]:
    """One command. No output in the block may replace a file that `read_bytes` read in it."""
    token = _inputs.set(noted_inputs())
    try:
        yield
    finally:
        _inputs.reset(token)


def noted_inputs() -> set[Path]:
    return set(_inputs.get() or ())


def read_bytes(path: Path, limit: int, kind: str) -> bytes:
    """The whole file, or an error if it is empty or longer than `limit`."""
    with explained(path, "read"):
        if path.is_dir():
            raise PigletError(f"{path} is a folder, not {kind}")
        with path.open("rb") as file:
            data = file.read(limit + 1)
    if (inputs := _inputs.get()) is not None:
        inputs.add(path.absolute())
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
