"""Where fetched games are kept, so that a slug can stand for a ROM."""

import os
import re
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

_SLUG = re.compile(r"[A-Za-z0-9_-][A-Za-z0-9._-]{0,199}")


def is_slug(text: str) -> bool:
    """Whether the text is safe both as a folder's name and in an address."""
    return _SLUG.fullmatch(text) is not None


def shelf_folder() -> Path:
    return Path(os.environ.get("PIGLET_DATA") or user_data_path("piglet", appauthor=False), "roms")


def rom_path(slug: str) -> Path:
    # Named by the slug alone: no name that a manifest gives ever reaches the disk.
    return shelf_folder() / f"{slug}.gb"


def path_of(name: str) -> Path | None:
    """The game of this slug, if it was fetched."""
    with suppress(OSError, RuntimeError):  # There may be no home folder.
        if is_slug(name) and rom_path(name).is_file():
            return rom_path(name)
    return None
