"""Replays a session, checking every checksum that it passes."""

from bisect import bisect_right
from collections.abc import Callable
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from piglet.errors import PigletError
from piglet.gameboy import Crash, power_on
from piglet.replay.history import History
from piglet.replay.spans import Ints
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


class _Lookup:
    """Values by sorted keys, the last of equals. A dict of millions would take seconds to make."""

    def __init__(self, keys: Ints, values: Ints) -> None:
        self._keys, self._values = keys.astype(np.int64).data, values.astype(np.int64).data

    def get(self, key: int) -> int | None:
        at = bisect_right(self._keys, key) - 1
        return self._values[at] if at >= 0 and self._keys[at] == key else None


class Playback:
    """The best run, or with `as_played` every attempt that is kept. Use it in a `with` block."""

    def __init__(
        self, session: Session, rom: str | Path | None = None, *, as_played: bool = False
    ) -> None:
        self.session = session
        self.machine = power_on(session.find_rom(rom), session.start)
        self.position = 0  # Frames shown so far.
        self.checked = 0  # Checksums that agreed.
        self.buttons = 0  # On the last frame.
        self.rewound = False  # Whether the last frame followed a backtrack.
        self.moment = 0  # That the last frame led to.
        timeline, self._as_played = session.timeline, as_played
        self._history = History(self.machine, timeline, _CACHE_MEGABYTES)
        self._order = timeline.spans if as_played else timeline.run_spans(session.best)
        self._inputs = timeline.kept if as_played else timeline.inputs(session.best)
        afters, targets = timeline.jump_columns() if as_played else np.zeros((2, 0), np.int64)
        self._jumps = _Lookup(afters, targets)
        by_target = targets.argsort(kind="stable")
        self._last_visits = _Lookup(targets[by_target], afters[by_target])
        self._history.wanted = lambda moment: self._last_visits.get(moment) is not None
        checked = session.checksums["moment"]
        self._checksums = _Lookup(checked, session.checksums["value"])
        self._seekable = False
        # The positions of the frames that need a `step`. All others are run in stretches.
        crashed = np.array(list(session.crashes), np.int64)
        frames = checked - 1, crashed - 1, targets[by_target] - 1, afters
        stops = np.concatenate([self._order.places_of(indices) for indices in frames])
        self._stops = np.sort(stops[(stops >= 0) & (stops < len(self))], kind="stable")

    def __len__(self) -> int:
        return len(self._inputs)

    @property
    def interest(self) -> NDArray[np.float16]:
        """One value for each frame."""
        session = self.session
        return session.interest if self._as_played else session.interest_to(session.best)

    def step(self, render: bool = False, sound: bool = False) -> bool:
        """Plays the next frame. False means that the game crashed there, as it did when played."""
        self.buttons = self._inputs[self.position]
        index = self._order.index(self.position)
        target = self._jumps.get(index)
        self.rewound = target is not None
        if target is not None:
            self._history.visit(target)
            if not self._seekable and self._last_visits.get(target) == index:
                self._history.drop(target)
        moment = self.moment = index + 1
        self.position += 1
        try:
            self.machine.tick(self.buttons, render, sound)
        except Crash as crash:
            if moment not in self.session.crashes:
                raise Divergence(moment, f"the game crashed ({crash})") from crash
            return False
        if moment in self.session.crashes:
            raise Divergence(moment, "the game did not crash as it had")
        if (checksum := self._checksums.get(moment)) is not None:
            if checksum != self.machine.checksum():
                raise Divergence(moment, "its checksum of RAM is not the recorded one")
            self.checked += 1
        if self._last_visits.get(moment) is not None:
            self._history.keep_as(moment)
        return True

    def advance(self, position: int, progress: Progress | None = None) -> None:
        """Plays forward to a position without rendering."""
        spacing = max(_KEYFRAME_FRAMES, len(self) // _MAX_KEYFRAMES)
        while self.position < position:
            self._run_quietly(min(position, (self.position // spacing + 1) * spacing) - 1)
            whole = self.step()
            if self._seekable and whole and self.position % spacing == 0:
                self._history.keep_as(self.moment)
            if progress:
                progress(self.position, position)

    def _run_quietly(self, position: int) -> None:
        """Up to a position, or to the next frame that needs a `step`."""
        following = self._stops[self._stops.searchsorted(self.position) :]
        position = min([position, *following[:1].tolist()])
        try:
            self.machine.run(self._inputs[self.position : position])
        except Crash as crash:
            moment = self._order.index(self.position + crash.frames) + 1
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
            self._history.visit(self.session.timeline.parent(self._order.index(self.position) + 1))

    def close(self) -> None:
        self.machine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def verify(
    session: Session,
    rom: str | Path | None = None,
    progress: Progress | None = None,
    *,
    best_run: bool = False,
) -> None:
    """Replays every kept frame, or the best run. Raises `Divergence` at the first difference."""
    with Playback(session, rom, as_played=not best_run) as playback:
        playback.advance(len(playback), progress)
