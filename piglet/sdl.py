"""Keeps PyBoy from loading SDL, which is a third of the time that a command takes to start.

PyBoy needs SDL only for its own window, which Piglet never opens. A user's program may open one, so
SDL is withheld only in Piglet's own processes, and only until PyBoy has been imported.
"""

import sys


def withhold_sdl() -> None:
    if "pyboy" not in sys.modules:
        sys.modules.setdefault("sdl2", None)  # type: ignore[arg-type]


def release_sdl() -> None:
    if sys.modules.get("sdl2") is None:
        sys.modules.pop("sdl2", None)
