"""Piglet plays Game Boy games that she knows nothing about.

The names here are public, with the few others that docs/internals/architecture.md lists.
The rest may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from piglet.agent import Backtracker, Interest, Listener, Play, Verdict
    from piglet.api import Summary, play, resume
    from piglet.brains import Brain, Press
    from piglet.errors import PigletError
    from piglet.gameboy import Machine
    from piglet.inspection import Inspection, inspect
    from piglet.jobs import benchmark, check_rom, evolve
    from piglet.media.export import export
    from piglet.session.playback import Divergence, verify
    from piglet.session.reader import Session, open_session
    from piglet.settings import Settings
    from piglet.shortening import shorten

__all__ = [
    "Backtracker",
    "Brain",
    "Divergence",
    "Inspection",
    "Interest",
    "Listener",
    "Machine",
    "PigletError",
    "Play",
    "Press",
    "Session",
    "Settings",
    "Summary",
    "Verdict",
    "benchmark",
    "check_rom",
    "evolve",
    "export",
    "inspect",
    "open_session",
    "play",
    "resume",
    "shorten",
    "verify",
]

# Importing these takes a second, in which the command could not yet answer Ctrl-C.
_HOMES = {
    "agent": ("Backtracker", "Interest", "Listener", "Play", "Verdict"),
    "api": ("Summary", "play", "resume"),
    "brains": ("Brain", "Press"),
    "errors": ("PigletError",),
    "gameboy": ("Machine",),
    "inspection": ("Inspection", "inspect"),
    "jobs": ("benchmark", "check_rom", "evolve"),
    "media.export": ("export",),
    "session.playback": ("Divergence", "verify"),
    "session.reader": ("Session", "open_session"),
    "settings": ("Settings",),
    "shortening": ("shorten",),
}

if not TYPE_CHECKING:  # Or a type checker would accept any name.

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"piglet.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
