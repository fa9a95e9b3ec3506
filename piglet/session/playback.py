"""Replays a session, checking every checksum that it passes."""

from collections.abc import Callable
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from piglet.agent.history import History
from piglet.errors import PigletError
from piglet.gameboy import Crash, power_on
from piglet.session.reader import Session

Progress = Callable[[int, int], None]  # Told how much is done, of how much.

_CACHE_MEGABYTES = 768
_KEYFRAME_FRAMES = 600
_MAX_KEYFRAMES = 3000


class Divergence(PigletError):
    """The replay is not what was recorded."""

    def __init__(self, frame: int, problem: str) -> None:
        super().__init__(f"the replay differs at frame {frame}: {problem}")
        self.frame = frame


class Playback:
    """The best run, or with `as_played` every attempt. Use it in a `with` block."""

    def __init__(
        self, session: Session, rom: str | Path | None = None, *, as_played: bool = False
    ) -> None:
        self.session = session
        self.machine = power_on(session.find_rom(rom), session.start)
        self.position = 0  # Frames shown so far.
        self.buttons = 0  # On the last frame.
        self.rewound = False  # Whether the last frame followed a backtrack.
        timeline = session.timeline
        self._history = History(self.machine, timeline, _CACHE_MEGABYTES)
        self._order: range | NDArray[np.int64] = range(len(timeline))
        self._jumps: dict[int, int] = {}
        if as_played:
            self._jumps = dict(timeline.jumps())
        else:
            self._order = timeline.indices(session.best)
        self._last_visits = {to: after for after, to in self._jumps.items()}
        self._history.wanted = self._last_visits.__contains__
        self._checksums = dict(session.checksums.tolist())
        self._seekable = False
        # The positions of the frames that need a `step`. All others are run in stretches.
        moments = np.array([*self._checksums, *session.crashes, *self._last_visits], np.int64)
        stops = np.union1d(moments - 1, np.array(list(self._jumps), np.int64))
        self._stops = stops if as_played else np.flatnonzero(np.isin(self._order, stops))
        self._inputs = timeline.buttons if as_played else timeline.inputs(session.best)

    def __len__(self) -> int:
        return len(self._order)

    @property
    def interest(self) -> NDArray[np.float16]:
        """One value for each frame."""
        order = self._order
        return self.session.interest if isinstance(order, range) else self.session.interest[order]

    def step(self, render: bool = False, sound: bool = False) -> bool:
        """Plays the next frame. False means that the game crashed there, as it did when played."""
        index = int(self._order[self.position])
        self.rewound = index in self._jumps
        if self.rewound:
            target = self._jumps[index]
            self._history.visit(target)
            if not self._seekable and self._last_visits[target] == index:
                self._history.drop(target)
        moment = index + 1
        self.position += 1
        self.buttons = self._inputs[self.position - 1]
        try:
            self.machine.tick(self.buttons, render, sound)
        except Crash as crash:
            if moment not in self.session.crashes:
                raise Divergence(moment, f"the game crashed ({crash})") from crash
            return False
        if moment in self.session.crashes:
            raise Divergence(moment, "the game did not crash as it had")
        if moment in self._checksums and self._checksums[moment] != self.machine.checksum():
            raise Divergence(moment, "its checksum of RAM is not the recorded one")
        if moment in self._last_visits:
            self._history.keep_as(moment)
        return True

    def advance(self, position: int, progress: Progress | None = None) -> None:
        """Plays forward to a position without rendering."""
        spacing = max(_KEYFRAME_FRAMES, len(self) // _MAX_KEYFRAMES)
        while self.position < position:
            self._run_quietly(min(position, (self.position // spacing + 1) * spacing) - 1)
            whole = self.step()
            if self._seekable and whole and self.position % spacing == 0:
                self._history.keep_as(int(self._order[self.position - 1]) + 1)
            if progress:
                progress(self.position, position)

    def _run_quietly(self, position: int) -> None:
        """Up to a position, or to the next frame that needs a `step`."""
        following = self._stops[self._stops.searchsorted(self.position) :]
        position = min([position, *following[:1].tolist()])
        try:
            self.machine.run(self._inputs[self.position : position])
        except Crash as crash:
            moment = int(self._order[self.position + crash.frames]) + 1
            raise Divergence(moment, f"the game crashed ({crash})") from crash
        self.position = position

    def prepare_seeking(self, progress: Progress | None = None) -> None:
        """Plays it all once and keeps snapshots, after which any `seek` is quick."""
        self._seekable = True
        self.advance(len(self), progress)
        self.seek(0)

    def seek(self, position: int) -> None:
        """Makes this the position, so that the next `step` plays the frame after it."""
        self.position = max(0, min(position, len(self)))
        if self.position < len(self):
            self._history.visit(self.session.timeline.parent(int(self._order[self.position]) + 1))

    def close(self) -> None:
        self.machine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def verify(
    session: Session, rom: str | Path | None = None, progress: Progress | None = None
) -> None:
    """Replays everything that was played. Raises `Divergence` at the first difference."""
    with Playback(session, rom, as_played=True) as playback:
        playback.advance(len(playback), progress)
