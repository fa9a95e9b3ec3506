"""What `piglet play` does, as functions."""

from piglet.api.finishing import DEFAULT_FRAMES, UNTIL_FINISHED
from piglet.api.playing import play, resume
from piglet.api.summary import Summary

__all__ = ["DEFAULT_FRAMES", "UNTIL_FINISHED", "Summary", "play", "resume"]
