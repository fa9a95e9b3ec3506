"""Reads a list of ROMs."""

import os
import re
from pathlib import Path

from piglet.errors import PigletError
from piglet.files import MIB, read_text

_MOST_GAMES = 5000
_SLUG = re.compile(r"[\w-]+")  # A bundled or fetched game.


def read_playlist(path: Path) -> list[str]:
    """One ROM a line, relative to the list. Blank lines and lines that begin with # are skipped."""
    lines = [line.strip() for line in read_text(path, MIB, "a playlist").split("\n")]
    names = [line.strip('"') for line in lines if line and not line.startswith("#")]
    if any("\0" in name for name in names):
        raise PigletError(f"{path} is not text; a playlist names one ROM a line")
    if not 1 <= len(names) <= _MOST_GAMES:
        raise PigletError(f"{path} names {len(names):,} ROMs; a playlist has 1 to {_MOST_GAMES:,}")
    return [_locate(name, path.parent) for name in names]


def _locate(name: str, folder: Path) -> str:
    # A list that was written on Windows has backslashes. Unlike `Path.expanduser`, the function
    # leaves alone a name such as ~game.gb, which is nobody's home.
    path = folder / os.path.expanduser(name.replace("\\", "/"))  # noqa: PTH111
    is_slug = _SLUG.fullmatch(name) and not os.path.exists(path)  # noqa: PTH110
    return name if is_slug else str(path)
