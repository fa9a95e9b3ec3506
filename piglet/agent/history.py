"""Takes the machine to any moment of a timeline. Inputs are the truth; snapshots are a cache."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable

from piglet.agent.timeline import Timeline
from piglet.errors import PigletError
from piglet.files import MIB
from piglet.gameboy import Crash, Machine
from piglet.gameboy.snapshots import SnapshotCache
from piglet.learner import Learner, stored

_WAYPOINT_FRAMES = 1200
_FEWEST_SNAPSHOTS = 4


class History(Learner):
    learned = stored(wants_picture="wants_picture")

    def __init__(self, machine: Machine, timeline: Timeline, megabytes: int) -> None:
        """The machine must stand at power-on."""
        self.machine = machine
        self.timeline = timeline
        self.origin = 0  # Where the agent's own play begins.
        self.rebuilt_frames = 0
        self.wants_picture = False  # Set it to have the next frame rendered.
        self.wanted: Callable[[int], bool] = lambda moment: False  # Worth keeping when passed?
        self._room = megabytes * MIB
        self._power_on = machine.snapshot()
        self._snapshots = SnapshotCache()
        self._moments: list[int] = []  # Its keys, sorted.

    def keep(self) -> int:
        """Makes the present moment quick to return to, and names it."""
        moment = self.timeline.now
        self.keep_as(moment)
        return moment

    def keep_as(self, moment: int) -> None:
        """Caches the machine, which must stand at this moment."""
        if moment in self._snapshots:
            return
        self._snapshots.put(moment, self.machine.snapshot())
        insort(self._moments, moment)
        while self._snapshots.size > self._room and len(self._snapshots) > _FEWEST_SNAPSHOTS:
            self.drop(self._snapshots.stalest)

    def drop(self, moment: int) -> None:
        if moment in self._snapshots:
            self._snapshots.drop(moment)
            del self._moments[bisect_left(self._moments, moment)]

    def visit(self, moment: int) -> None:
        """Puts the machine at a moment, from the nearest snapshot before it."""
        if moment in self._snapshots:
            self.machine.restore(self._snapshots.get(moment))
            return
        snapshot, missing = self._power_on, []
        for stretch in self.timeline.stretches(moment):
            index = bisect_right(self._moments, stretch.stop) - 1
            if index >= 0 and self._moments[index] > stretch.start:
                snapshot = self._snapshots.get(self._moments[index])
                missing.append(range(self._moments[index], stretch.stop))
                break
            missing.append(stretch)
        self.machine.restore(snapshot)
        for stretch in reversed(missing):
            self._rebuild(stretch)
        self.keep_as(moment)

    def replay(self, buttons: int) -> None:
        """Adds a frame that was played before to the timeline, and runs it."""
        render, self.wants_picture = self.wants_picture, False
        self.timeline.buttons.append(buttons)
        try:
            self.machine.tick(buttons, render)
        except Crash as crash:
            raise _unplayable(len(self.timeline), crash) from crash
        self.rebuilt_frames += 1
        if self._is_worth_keeping(len(self.timeline), self.rebuilt_frames):
            self.keep_as(len(self.timeline))

    def _rebuild(self, stretch: range) -> None:
        done, before = stretch.start, self.rebuilt_frames - stretch.start
        for moment in range(stretch.start + 1, stretch.stop + 1):
            keeping = self._is_worth_keeping(moment, before + moment)
            if keeping or moment == stretch.stop:
                try:
                    self.machine.run(self.timeline.buttons[done:moment], rebuilding=True)
                except Crash as crash:
                    raise _unplayable(done + crash.frames + 1, crash) from crash
                done, self.rebuilt_frames = moment, before + moment
            if keeping:
                self.keep_as(moment)

    def _is_worth_keeping(self, moment: int, rebuilt_frames: int) -> bool:
        return rebuilt_frames % _WAYPOINT_FRAMES == 0 or self.wanted(moment)


def _unplayable(frame: int, crash: Crash) -> PigletError:
    return PigletError(f"frame {frame} no longer replays: {crash}")
