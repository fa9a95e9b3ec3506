"""Keeps the user's folders out of sessions, which get shared, and on the user's own machine.

A session names a file without its folder. Piglet notes the whole path in her data folder, so that
she finds the file again from anywhere.
"""

import hashlib
import json
import os
import re
import secrets
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from piglet.errors import PigletError
from piglet.files import kinds
from piglet.files.output import Output
from piglet.gameboy import Rom, fetched

_HIDDEN = re.compile(r"(?s)\[folder (?P<key>[0-9a-f]{16})\]/(?P<name>.*)")


def file_name(path: str) -> str:
    """The last part of a path from any system. Windows' rules split at both kinds of slash."""
    return PureWindowsPath(path).name


def is_absolute(path: str) -> bool:
    return bool(PureWindowsPath(path).root)


def rom_name(rom: Rom) -> str:
    """Its file's name, or `ARCHIVE/NAME` if it was chosen from a zip."""
    path = Path(rom.source)
    archive = next((parent for parent in path.parents if parent.is_file()), path)
    return path.relative_to(archive.parent).as_posix()


def remember_rom(rom: Rom) -> None:
    if Path(rom.source).is_absolute():
        _remember(rom.sha256, rom.source)


def without_folder(value: object) -> object:
    """A part's parameter as a session stores it. If it is a path, a key stands for its folder."""
    if not isinstance(value, str) or _HIDDEN.fullmatch(value):
        return value
    folder, name = os.path.split(value)
    if not (folder.strip("./\\") and os.path.isdir(os.path.expanduser(folder))):  # noqa: PTH111, PTH112
        return value
    _remember(key := secrets.token_hex(8), value)
    return f"[folder {key}]/{name}"


def with_folder(value: object) -> object:
    """The reverse of `without_folder`. On another machine it gives the file's name alone."""
    if isinstance(value, str) and (hidden := _HIDDEN.fullmatch(value)):
        return next(iter(remembered(hidden["key"])), hidden["name"])
    return value


def remembered(key: str) -> list[str]:
    """The paths that were noted for a ROM's SHA-256, or for the key of a parameter."""
    paths = []
    with suppress(OSError, RuntimeError):  # There may be no home folder.
        for note in sorted(_notes(key).glob("*.json")):
            with suppress(OSError, ValueError):
                paths.append(str(json.loads(note.read_bytes())))
    return paths


def _remember(key: str, path: str) -> None:
    """Each path has a file of its own, so that plays side by side never contend for one."""
    with suppress(PigletError, OSError, RuntimeError):  # The user can still give --rom.
        note = _notes(key) / f"{_digest(path)}.json"
        if not note.exists():
            with Output(note, kinds.MANIFEST) as output:
                output.write(json.dumps(path).encode())


def _notes(key: str) -> Path:
    # The key comes from a session, so it is never used as a name itself.
    return fetched.shelf_folder().with_name("places") / _digest(key)


def _digest(text: str) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:32]
