"""Piglet plays Game Boy games that she knows nothing about.

The names here are public, with the few others that docs/architecture.md lists. The rest may change.
"""

from piglet.agent import Listener, Play
from piglet.api import Summary, play, resume
from piglet.brains import Brain, Press
from piglet.errors import PigletError
from piglet.gameboy import Machine
from piglet.session.export import export
from piglet.session.playback import Divergence, verify
from piglet.session.reader import Session, open_session
from piglet.settings import Settings

__all__ = [
    "Brain",
    "Divergence",
    "Listener",
    "Machine",
    "PigletError",
    "Play",
    "Press",
    "Session",
    "Settings",
    "Summary",
    "export",
    "open_session",
    "play",
    "resume",
    "verify",
]
