"""The model of a game: what is known of its memory, and what that says happened on a run.

`GameModel` finds `Facts` by experiment, or reads them from an engine that it knows. `Reader` uses
them to give a `Reading` of any run: control, scenes, doors, deaths, text and the ending.
docs/internals/model.md describes both. Nothing here is ever recorded, so it may change a machine
freely.
"""

from piglet.game.control import Response, is_in_control
from piglet.game.events import Door, Event
from piglet.game.facts import Fact, Facts
from piglet.game.facts_file import facts_for
from piglet.game.model import GameModel
from piglet.game.reading import Mode, Reader, Reading
from piglet.game.senses import Senses
from piglet.game.tracker import SAMPLE_FRAMES, frame_of

__all__ = [
    "SAMPLE_FRAMES",
    "Door",
    "Event",
    "Fact",
    "Facts",
    "GameModel",
    "Mode",
    "Reader",
    "Reading",
    "Response",
    "Senses",
    "facts_for",
    "frame_of",
    "is_in_control",
]
