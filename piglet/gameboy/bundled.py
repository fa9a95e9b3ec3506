"""The cartridges that come with Piglet, and every build of them that ever did.

Sessions, policies and checkpoints name a cartridge by its hash, so a build that is replaced moves
to `carts/earlier/`. `NAME` is today's build, and `NAME@HASH` any, by eight digits or more.
"""

import hashlib
from pathlib import Path

FOLDER = Path(__file__).parent.parent / "carts"

_DIGITS = 8


def path_of(name: str) -> Path | None:
    game, at, digits = name.partition("@")
    if not at:
        return next((path for path in FOLDER.glob("*.gb") if path.stem == game), None)
    if len(digits) >= _DIGITS:
        for path in FOLDER.rglob("*.gb"):
            if _game(path) == game and _sha256(path).startswith(digits.lower()):
                return path
    return None


def name_of(sha256: str) -> str | None:
    """The name of the build that has this hash."""
    for path in FOLDER.rglob("*.gb"):
        if _sha256(path) == sha256:
            return path.stem if path.parent == FOLDER else f"{_game(path)}@{sha256[:_DIGITS]}"
    return None


def earlier_build(name: str, sha256: str) -> str | None:
    """The name of the earlier build with this hash, if it is of the game that `name` names."""
    build = name_of(sha256)
    return build if build and build.startswith(f"{name}@") else None


def _game(path: Path) -> str:
    return path.stem.partition("@")[0]


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
