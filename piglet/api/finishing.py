"""What a play does once it has found the ending: it keeps that run, and makes it shorter."""

import time
from collections.abc import Sequence
from typing import Final, Literal, NamedTuple

from piglet.agent import Listener, Play
from piglet.game import Facts
from piglet.session.recording import Recording
from piglet.shortening import Shortened, shorten_run
from piglet.verdicts.judging import LINGER_FRAMES
from piglet.verdicts.lookout import Lookout

DEFAULT_FRAMES = 2_160_000  # Ten game-hours.
UNTIL_FINISHED: Final = "until finished"

Frames = int | Literal["until finished"] | None

# The shortening that even a spent budget gets: some frames, and more for each frame of the run.
_BRIEF_FRAMES, _BRIEF_SHARE, _MOST_BRIEF = 100_000, 12, 1_000_000
_BRIEF_SECONDS = 2.0


class ShorteningListener(Listener):
    """A listener that is also told how the shortening of a finished run is going."""

    def on_shortening(self, play: Play, frames: int, done: float) -> None:
        """The run has so many frames by now, and this share of the budget is spent."""


class Budget(NamedTuple):
    """None is no limit."""

    frames: int | None
    seconds: float | None
    is_given: bool  # If not, what is left after the ending is not spent.

    @classmethod
    def of(cls, frames: Frames, seconds: float | None) -> "Budget":
        if frames == UNTIL_FINISHED:
            return cls(DEFAULT_FRAMES, seconds, False)
        return cls(frames, seconds, True)

    @property
    def is_endless(self) -> bool:
        return self.frames is None and self.seconds is None

    def after(self, frames: int, seconds: float) -> "Budget":
        return Budget(
            None if self.frames is None else self.frames - frames,
            None if self.seconds is None else self.seconds - seconds,
            self.is_given,
        )

    @property
    def is_spent(self) -> bool:
        return any(left is not None and left <= 0 for left in (self.frames, self.seconds))


def end_with(recording: Recording, route: bytes) -> None:
    """Makes this run to the ending the best, unless it runs into a frame that is to be avoided."""
    play = recording.play
    play.ending = recording.follow(route + bytes(LINGER_FRAMES)) or play.ending
    recording.run(0)  # The file learns which run is the best only as a run ends.


def take_last_look(recording: Recording, lookout: Lookout) -> None:
    """Settles which run is the best, now that the search is over."""
    best = recording.play.best
    lookout.look(is_last=True)
    if lookout.route:
        end_with(recording, lookout.route)
    elif recording.play.best != best:
        recording.run(0)  # So that the session names the new one.


def shorten_ending(
    recording: Recording, facts: Facts, left: Budget, workers: int, listeners: Sequence[Listener]
) -> int:
    """Replaces the finished run with a shorter one, if it finds any. Gives the frames spent."""
    play, settings = recording.play, recording.play.agent.settings
    run = play.timeline.inputs(play.ending)[:-LINGER_FRAMES]
    brief = min(_BRIEF_FRAMES + _BRIEF_SHARE * len(run), _MOST_BRIEF)
    frames = None if left.frames is None else max(left.frames * left.is_given, brief)
    seconds = None if left.seconds is None else max(left.seconds, _BRIEF_SECONDS)
    began = time.perf_counter()

    def report(best: Shortened) -> None:
        done = best.spent / frames if frames else 0.0
        done = max(done, (time.perf_counter() - began) / seconds if seconds else 0.0)
        for listener in listeners:
            if isinstance(listener, ShorteningListener):
                listener.on_shortening(play, len(best.inputs), min(done, 1.0))

    shorter = shorten_run(
        play.machine.rom,
        recording.start,
        facts,
        run,
        frames=frames,
        seconds=seconds,
        workers=workers,
        seed=settings.seed + play.frames,  # So that a resumed play tries something else.
        avoid=settings.avoid,
        is_finished=True,
        is_stopping=lambda: play.is_stopping,
        progress=report,
    )
    play.unstop()  # Ctrl-C ends the shortening, and what it has found is still kept.
    keeps_lead_in = settings.route or shorter.inputs.startswith(run[: play.origin])
    if shorter.inputs != run and keeps_lead_in:
        end_with(recording, shorter.inputs)
    return shorter.spent
