"""Keeps the story of a play's best run while it is played."""

import time
from collections.abc import Callable

from piglet.agent import Listener, Play
from piglet.game import Facts
from piglet.milestones.chronicle import Chronicle
from piglet.milestones.story import Story

_FRAMES_AT_A_TIME = 1800


class StoryListener(Listener):
    """A listener that is also told what the best run has achieved."""

    def on_story(self, story: Story) -> None:
        """Now and then. It may lag behind the best run."""


class Follower(Listener):
    """Reads the best run a little at a time, in about `share` of the play's time."""

    def __init__(
        self,
        chronicle: Chronicle,
        facts: Callable[[], Facts],
        tell: Callable[[Story, bytes], None],
        share: float,
    ) -> None:
        """`facts` gives what is known by now. `tell` is given each story with its run."""
        self._chronicle, self._facts, self._tell, self._share = chronicle, facts, tell, share
        self._run = b""
        self._finished = True
        self._told_frames = 0
        self._due = 0.0

    def on_rest(self, play: Play) -> None:
        if (began := time.perf_counter()) < self._due:
            return
        if (facts := self._facts()) != self._chronicle.facts:
            self._chronicle.use(facts)
            self._run, self._finished = b"", True
        # One run is read to its end, or a best run that keeps changing would never be.
        if self._finished:
            before, self._run = self._run, play.timeline.inputs(play.best)
            if self._run == before:
                return
        self._finished = self._chronicle.read(self._run, _FRAMES_AT_A_TIME)
        if self._finished or self._chronicle.frames > 2 * self._told_frames:
            self._told_frames = self._chronicle.frames
            self._tell(self._chronicle.story(), self._run)
        self._due = began + (time.perf_counter() - began) / self._share
