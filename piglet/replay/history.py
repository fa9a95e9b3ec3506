"""Takes the machine to any moment of a timeline. Inputs are the truth; snapshots are a cache."""

from collections.abc import Callable

from piglet.errors import PigletError
from piglet.files import MIB
from piglet.gameboy import Crash, Machine
from piglet.gameboy.snapshots import Parcel, SnapshotCache
from piglet.learner import Learner, stored
from piglet.replay.timeline import Timeline

_WAYPOINT_FRAMES = 1200
_FEWEST_SNAPSHOTS = 4


class History(Learner):
    learned = stored(wants_picture="wants_picture")

    def __init__(self, machine: Machine, timeline: Timeline, megabytes: int) -> None:
        """The machine must stand at power-on. The timeline may take half of the megabytes."""
        self.machine = machine
        self.timeline = timeline
        self.origin = 0  # Where the agent's own play begins.
        self.rebuilt_frames = 0
        self.wants_picture = False  # Set it to have the next frame rendered.
        self.wanted: Callable[[int], bool] = lambda moment: False  # Worth keeping when passed?
        self.limit(megabytes)
        self.power_on = machine.snapshot()
        self._snapshots = SnapshotCache(self.power_on)

    def limit(self, megabytes: int) -> None:
        self._room = megabytes * MIB

    def keep(self) -> int:
        """Makes the present moment quick to return to, and names it."""
        moment = self.timeline.now
        self.keep_as(moment)
        return moment

    def keep_as(self, moment: int) -> None:
        """Caches the machine, which must stand at this moment."""
        snapshots = self._snapshots
        if moment in snapshots:
            return
        snapshots.put(moment, self.machine.snapshot())
        if snapshots.size > self._room // 2:
            room = max(self._room - self.timeline.size, self._room // 2)
            while self._snapshots.size > room and len(self._snapshots) > _FEWEST_SNAPSHOTS:
                self.drop(self._snapshots.stalest)

    def drop(self, moment: int) -> None:
        self._snapshots.drop(moment)

    def pack(self, moments: list[int]) -> tuple[list[int], Parcel]:
        """Those of these moments that it has cached, and their snapshots, for another process."""
        cached = [moment for moment in moments if moment in self._snapshots]
        return cached, self._snapshots.pack(cached)

    def unpack(self, moments: list[int], parcel: Parcel) -> None:
        self._snapshots.unpack(moments, parcel)

    def visit(self, moment: int) -> None:
        """Puts the machine at a moment, from the nearest snapshot before it."""
        if moment in self._snapshots:
            self.machine.restore(self._snapshots.get(moment))
            return
        snapshot, missing = self.power_on, []
        for stretch in self.timeline.stretches(moment):
            # A look costs a hundredth of the frame that it may save, so there is no index.
            moments = range(stretch.stop, stretch.start, -1)
            if nearest := next(filter(self._snapshots.__contains__, moments), 0):
                snapshot = self._snapshots.get(nearest)
                missing.append(range(nearest, stretch.stop))
                break
            missing.append(stretch)
        self.machine.restore(snapshot)
        to_come = sum(map(len, missing))
        for stretch in reversed(missing):
            to_come -= len(stretch)
            self._rebuild(stretch, to_come)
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
        if self.rebuilt_frames % _WAYPOINT_FRAMES == 0 or self.wanted(len(self.timeline)):
            self.keep_as(len(self.timeline))

    def _rebuild(self, stretch: range, to_come: int) -> None:
        """Keeps waypoints, and what is wanted near the goal. The rest waits for its own visit."""
        done, moments = stretch.start, range(stretch.start + 1, stretch.stop + 1)
        waypoints = moments[-(self.rebuilt_frames + 1) % _WAYPOINT_FRAMES :: _WAYPOINT_FRAMES]
        near = moments[max(len(moments) + to_come - _WAYPOINT_FRAMES, 0) :]
        keeping = {*waypoints, *filter(self.wanted, near)}
        for moment in sorted({*keeping, *moments[-1:]}):
            try:
                self.machine.run(self.timeline.buttons[done:moment], rebuilding=True)
            except Crash as crash:
                raise _unplayable(done + crash.frames + 1, crash) from crash
            self.rebuilt_frames += moment - done
            done = moment
            if moment in keeping:
                self.keep_as(moment)


def _unplayable(frame: int, crash: Crash) -> PigletError:
    return PigletError(f"frame {frame} no longer replays: {crash}")
