"""Reads a run for its milestones, and keeps up as the run grows or changes."""

from dataclasses import replace
from itertools import groupby
from typing import Self

import numpy as np

from piglet.errors import PigletError
from piglet.gameboy import Crash, Machine, Rom, Start, power_on
from piglet.gameboy.machine import Bytes
from piglet.gameboy.snapshots import SnapshotCache
from piglet.milestones.areas import Areas, find_areas
from piglet.milestones.ending import is_ending, last_look, last_screens
from piglet.milestones.glances import GLANCE_FRAMES, Observer, frame_of
from piglet.milestones.score import find_score, sample
from piglet.milestones.story import Milestone, Story, area_milestones, score_milestones

_SAMPLE_FRAMES = 6 * GLANCE_FRAMES
SNAPSHOT_FRAMES = 5 * _SAMPLE_FRAMES
# A best run often stops as it leaves an area, so it is played on a little with no button held.
CODA_FRAMES = 240


class Chronicle:
    """Replays runs on a machine of its own. Use it in a `with` block.

    Only the part of a run that differs from the last one is read, and the story is the same as if
    all of it had been.
    """

    def __init__(self, rom: Rom, start: Start | None = None) -> None:
        self.frames = 0  # Of the run, that were read.
        self._machine = power_on(rom, start)
        self._observer = Observer()
        self._inputs = b""  # As far as they were read, and then perhaps the coda.
        self._latest = self._machine.snapshot()  # At the last glance.
        self._pictured = 0  # The frame of the last picture, while the machine still stands there.
        # These are by frame, in order.
        self._snapshots = SnapshotCache()
        self._snapshots.put(0, self._latest)
        self._samples: dict[int, bytes] = {}
        self._endings: dict[int, bool] = {}

    def read(self, inputs: bytes, limit: int | None = None) -> bool:
        """Reads a run from power-on, or `limit` more frames of it. True once it is all read."""
        whole, self._pictured = inputs + bytes(CODA_FRAMES), 0
        shared = shared_frames(whole, self._inputs)
        if shared < self._glanced:
            self._go_back(shared - shared % SNAPSHOT_FRAMES)
        finishing = limit is None or self._glanced + limit >= len(inputs)
        self._inputs = whole if limit is None or finishing else inputs[: self._glanced + limit]
        self.frames = min(len(self._inputs), len(inputs))
        for frame in range(self._glanced + GLANCE_FRAMES, len(self._inputs) + 1, GLANCE_FRAMES):
            try:
                self._glance(frame)
            except Crash as crash:
                self._inputs = self._inputs[: self._glanced + crash.frames]
                if len(self._inputs) < len(inputs):
                    self.frames = len(self._inputs)
                    raise PigletError(
                        f"frame {self.frames + 1} no longer replays: {crash}"
                    ) from crash
                break
        return finishing

    def story(self) -> Story:
        glances, frames = self._observer.glances, self.frames
        areas = find_areas(glances)
        play = [frame for frame in map(frame_of, areas.play) if frame <= frames]
        if not play:
            return Story(frames=frames)
        samples = {at: self._samples[at] for at in play if at in self._samples}
        if frames - play[-1] < GLANCE_FRAMES:  # A best run often ends on the frame that scored.
            samples[frames] = sample(self._visit(frames).memory)
        score = find_score(samples)
        found = [*area_milestones(glances, areas), *(score_milestones(score) if score else ())]
        if (ending := self._ending(areas)) is not None:
            found.append(Milestone(frame_of(ending), "ending", None, "perhaps the ending"))
        found.sort(key=lambda milestone: milestone.frame)
        # Nothing measures her way through an area that does not scroll, so all of it may count.
        entered = found[-1].kind in ("play", "area")
        furthest = frame_of(areas.visits[-1][-1][-1]) if entered else found[-1].frame
        if ending is not None:
            furthest = max(furthest, frame_of(last_look(ending, glances)))
        return Story(
            milestones=tuple(replace(each, frame=min(each.frame, frames)) for each in found),
            frames=frames,
            play=_stretches(play),
            score_goal=score.goal if score else None,
            furthest=min(furthest, frames),
            setbacks=tuple(
                range(frame_of(way.start), frame_of(way.stop)) for way in areas.setbacks
            ),
        )

    def thumbnail(self, milestone: Milestone) -> Bytes:
        """One at the very end of the run shows what the run was leading to."""
        return self.picture(
            len(self._inputs) if milestone.frame == self.frames else milestone.frame
        )

    def picture(self, frame: int) -> Bytes:
        """The screen after so many frames of what was read."""
        if self._kept_before(frame) < self._pictured < frame:
            self._machine.run(self._inputs[self._pictured : frame - 1])
        else:
            self._visit(frame - 1)
        self._machine.tick(self._inputs[frame - 1], render=True)
        self._pictured = frame
        return self._machine.picture()

    def close(self) -> None:
        self._machine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _glanced(self) -> int:
        return len(self._observer.glances) * GLANCE_FRAMES

    def _ending(self, areas: Areas) -> int | None:
        for screen in last_screens(self._observer.glances, areas):
            frame = frame_of(screen)
            if frame not in self._endings:
                self._endings[frame] = is_ending(screen, areas, self._visit)
            if self._endings[frame]:
                return screen
        return None

    def _go_back(self, frame: int) -> None:
        for later in range(frame + SNAPSHOT_FRAMES, self._glanced + 1, SNAPSHOT_FRAMES):
            self._snapshots.drop(later)
        self._samples = {at: data for at, data in self._samples.items() if at <= frame}
        self._endings = {at: guess for at, guess in self._endings.items() if at <= frame}
        self._observer.go_back(frame // GLANCE_FRAMES, self._visit(frame))
        self._latest = self._machine.snapshot()

    def _glance(self, frame: int) -> None:
        machine, before = self._machine, frame - GLANCE_FRAMES
        machine.restore(self._latest)
        _run_and_draw(machine, self._inputs[before:frame])
        self._latest = machine.snapshot()
        if self._observer.glance(machine, self._inputs[before:frame]).control:
            if before % _SAMPLE_FRAMES:  # Between the regular samples, only the last one is kept.
                self._samples.pop(before, None)
            self._samples[frame] = sample(machine.memory)
        if frame % SNAPSHOT_FRAMES == 0:
            self._snapshots.put(frame, self._latest)

    def _kept_before(self, frame: int) -> int:
        return min(frame, self._glanced) // SNAPSHOT_FRAMES * SNAPSHOT_FRAMES

    def _visit(self, frame: int) -> Machine:
        kept, self._pictured = self._kept_before(frame), 0
        self._machine.restore(self._snapshots.get(kept))
        self._machine.run(self._inputs[kept:frame])
        return self._machine


def _run_and_draw(machine: Machine, inputs: bytes) -> None:
    machine.run(inputs[:-1])
    try:
        machine.tick(inputs[-1], render=True)
    except Crash as crash:
        crash.frames = len(inputs) - 1
        raise


def shared_frames(one: bytes, other: bytes) -> int:
    """How long two runs are the same."""
    both = min(len(one), len(other))
    differ = np.frombuffer(one, np.uint8, both) != np.frombuffer(other, np.uint8, both)
    return int(differ.argmax()) if differ.any() else both


def _stretches(frames: list[int]) -> tuple[range, ...]:
    """Each glance stands for the frames that led to it."""
    groups = groupby(enumerate(frames), lambda pair: pair[1] - pair[0] * GLANCE_FRAMES)
    unbroken = ([frame for _, frame in group] for _, group in groups)
    return tuple(range(part[0] - GLANCE_FRAMES, part[-1]) for part in unbroken)
