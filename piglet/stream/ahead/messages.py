"""What passes between the show and the process of its search."""

from ctypes import Structure, c_bool, c_int64
from typing import NamedTuple

from piglet.agent.backtracker import Status
from piglet.game import Facts
from piglet.gameboy import Rom, Start
from piglet.settings import Settings
from piglet.stream.ahead.campaign import Campaign
from piglet.stream.ahead.edition import Edition
from piglet.stream.opinions import Opinions
from piglet.stream.shelf import Shelf

LOST_A_WORKER = 75  # The process's exit status. It is EX_TEMPFAIL, which asks for another try.


class Task(NamedTuple):
    rom: Rom
    settings: Settings
    start: Start
    shelf: Shelf | Campaign
    workers: int = 1
    lead_in: bytes = b""
    frames: int = 0  # Tried in this turn, in earlier sessions and by processes that have died.
    # The run that set the record in a campaign's earlier turns, or empty if that is unknown.
    # It is None if viewers need no recap.
    recap: bytes | None = None
    given: Facts = Facts()  # The user's, which no lesson overrules.
    learned: Facts | None = None  # In earlier sessions, for one that has none of its own.


class Report(NamedTuple):
    best: bytes = b""  # The inputs of the search's best run, before any cleaning.
    status: Status = Status()
    opinions: Opinions = Opinions()
    frames: int = 0  # Tried so far.
    has_news: bool = True  # Whether there is more to show than the editions so far.
    takes_help: bool = False
    routes: int = 0  # Of those that chat has played, how many this process has taken.
    avoid_has_counted: bool | None = None  # None if there is nothing to avoid, or no play yet.
    facts: Facts | None = None  # The latest that the session holds.
    # The search sends these by themselves, since they are large and seldom change.
    edition: Edition | None = None
    recap: Edition | None = None


class Wishes(Structure):
    """The show's, in shared memory, so that it never waits for the search."""

    _fields_ = (
        ("editions", c_int64),  # How many it has had from this process.
        ("lead", c_int64),  # The frames of the latest that viewers have yet to see.
        ("routes", c_int64),  # How many it has begun to send to this process.
        ("is_over", c_bool),
    )
