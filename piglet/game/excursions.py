"""Random play that gets past menus and text, which shows the deaths that a good run avoids."""

from random import Random

from piglet.game.control import Response
from piglet.game.pad import TAP_A, TAP_START, wander
from piglet.game.tracker import SAMPLE_FRAMES, Tracker

_STRIDE_FRAMES = 3 * SAMPLE_FRAMES


def play_at_random(tracker: Tracker, rng: Random, until: int) -> None:
    """Adds to the tracker's run until it has so many frames, or crashes."""
    while tracker.frames < until and not tracker.crash:
        recent = [each.response == Response.PLAYER for each in tracker.samples[-6:]]
        if not recent or recent[-1]:
            stride = wander(rng, _STRIDE_FRAMES)
        else:  # Start would pause a game that came back just then, so it is a last resort.
            stride = TAP_A + (TAP_A if any(recent) or rng.random() < 0.5 else TAP_START)
        tracker.follow(tracker.inputs + stride)
        tracker.lab.frames += len(stride)
