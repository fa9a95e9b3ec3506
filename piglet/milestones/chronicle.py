"""Reads a run for its milestones, and keeps up as the run grows or changes."""

from typing import Self

from piglet.errors import PigletError
from piglet.game import Facts, Reader, Reading
from piglet.game.scenery import contrast_of
from piglet.gameboy import Machine, Rom, Start, power_on
from piglet.gameboy.machine import Bytes
from piglet.milestones.story import Milestone, Story
from piglet.milestones.telling import tell
from piglet.replay.keyframes import shared_frames

# A best run often stops as it leaves an area, so it is played on a little with no button held.
CODA_FRAMES = 240


class Chronicle:
    """Replays runs on a machine of its own. Use it in a `with` block.

    Only the part of a run that differs from the last one is read, and the story is the same as if
    all of it had been.
    """

    def __init__(self, rom: Rom, start: Start | None = None, facts: Facts | None = None) -> None:
        self.rom = rom
        self.frames = 0  # Of the run, that were read.
        self.ending: int | None = None  # Its frame, if the run is known to finish the game.
        self._machine = power_on(rom, start)
        self._power_on = self._machine.snapshot()
        self.reader = Reader(self._machine, facts or Facts())  # A map reads on with it.
        self._pictured = 0  # The frame of the last picture, while the machine still stands there.
        self._contrasts: dict[int, int] = {}  # Of the picture, by frame.

    @property
    def facts(self) -> Facts:
        return self.reader.tracker.senses.facts

    @property
    def experiment_frames(self) -> int:
        """The frames that were played aside from the runs, to test for control and for endings."""
        return self.reader.tracker.lab.frames

    def use(self, facts: Facts) -> None:
        """If these are new, the next run is read from its beginning."""
        if facts != self.facts:
            spent = self.experiment_frames
            self._machine.restore(self._power_on)
            self.reader, self.frames = Reader(self._machine, facts), 0
            self.reader.tracker.lab.frames = spent

    def read(self, inputs: bytes, limit: int | None = None) -> bool:
        """Reads a run from power-on, or `limit` more frames of it. True once it is all read."""
        tracker, whole = self.reader.tracker, inputs + bytes(CODA_FRAMES)
        known = min(shared_frames(whole, tracker.inputs), tracker.frames)
        self._contrasts = {at: value for at, value in self._contrasts.items() if at <= known}
        self._pictured = 0
        finishing = limit is None or known + limit >= len(inputs)
        tracker.follow(whole if limit is None or finishing else inputs[: known + limit])
        self.frames = min(len(tracker.inputs), len(inputs))
        if tracker.crash and len(tracker.inputs) < len(inputs):
            raise PigletError(f"frame {self.frames + 1} no longer replays: {tracker.crash}")
        return finishing

    def reading(self) -> Reading:
        self._pictured = 0
        return self.reader.reading()

    def story(self) -> Story:
        reading, senses = self.reading(), self.reader.tracker.senses
        # A best run often ends on the very frame that scored, which lies between two samples.
        last_score = senses.score(self.visit(self.frames))
        ending = self.ending if self.ending and self.ending <= self.frames else None
        return tell(reading, self.facts, self.frames, last_score, self._contrast, ending)

    def visit(self, frame: int) -> Machine:
        """The machine after so many frames of what was read."""
        self._pictured = 0
        return self.reader.tracker.visit(frame)

    def thumbnail(self, milestone: Milestone) -> Bytes:
        """One at the very end of the run shows what the run was leading to."""
        is_last = milestone.frame == self.frames
        return self.picture(len(self.reader.tracker.inputs) if is_last else milestone.frame)

    def picture(self, frame: int) -> Bytes:
        """The screen after so many frames of what was read."""
        tracker = self.reader.tracker
        if tracker.keyframes.before(frame) < self._pictured < frame:
            self._machine.run(tracker.inputs[self._pictured : frame - 1], rebuilding=True)
        else:
            tracker.visit(frame - 1)
        self._machine.tick(tracker.inputs[frame - 1], render=True)
        self._pictured = frame
        return self._machine.picture()

    def close(self) -> None:
        self._machine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _contrast(self, frame: int) -> int:
        if frame not in self._contrasts:
            self._contrasts[frame] = contrast_of(self.picture(frame))
        return self._contrasts[frame]
