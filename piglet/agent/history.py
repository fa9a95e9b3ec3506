"""Takes the machine to any moment of a timeline. Inputs are the truth; snapshots are a cache."""

from bisect import bisect_left, bisect_right, insort
from collections import OrderedDict
from collections.abc import Callable

from piglet.agent.timeline import Timeline
from piglet.errors import PigletError
from piglet.files import MIB
from piglet.gameboy import Crash, Machine
from piglet.learner import Learner, stored

_WAYPOINT_FRAMES = 1200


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
        power_on = machine.snapshot()
        self._room = max(megabytes * MIB // len(power_on), 4)
        self._power_on = power_on
        self._snapshots: OrderedDict[int, bytes] = OrderedDict()  # Least recently used first.
        self._moments: list[int] = []  # The same keys, sorted.

    def keep(self) -> int:
        """Makes the present moment quick to return to, and names it."""
        moment = self.timeline.now
        self.keep_as(moment)
        return moment

    def keep_as(self, moment: int) -> None:
        """Caches the machine, which must stand at this moment."""
        if moment in self._snapshots:
            return
        if len(self._snapshots) >= self._room:
            self.drop(next(iter(self._snapshots)))
        self._snapshots[moment] = self.machine.snapshot()
        insort(self._moments, moment)

    def drop(self, moment: int) -> None:
        if self._snapshots.pop(moment, None) is not None:
            del self._moments[bisect_left(self._moments, moment)]

    def visit(self, moment: int) -> None:
        """Puts the machine at a moment, from the nearest snapshot before it."""
        if moment in self._snapshots:
            self._snapshots.move_to_end(moment)
            self.machine.restore(self._snapshots[moment])
            return
        snapshot, missing = self._power_on, []
        for stretch in self.timeline.stretches(moment):
            index = bisect_right(self._moments, stretch.stop) - 1
            if index >= 0 and self._moments[index] > stretch.start:
                snapshot = self._snapshots[self._moments[index]]
                missing.append(range(self._moments[index], stretch.stop))
                break
            missing.append(stretch)
        self.machine.restore(snapshot)
        self._rebuild(missing[::-1])
        self.keep_as(moment)

    def replay(self, buttons: int) -> None:
        """Adds a frame that was played before to the timeline, and runs it."""
        render, self.wants_picture = self.wants_picture, False
        self.timeline.buttons.append(buttons)
        self._rebuild_frame(len(self.timeline) - 1, render)

    def _rebuild(self, stretches: list[range]) -> None:
        for stretch in stretches:
            for index in stretch:
                self._rebuild_frame(index)

    def _rebuild_frame(self, index: int, render: bool = False) -> None:
        try:
            self.machine.tick(self.timeline.buttons[index], render)
        except Crash as crash:
            raise PigletError(f"frame {index + 1} no longer replays: {crash}") from crash
        self.rebuilt_frames += 1
        if self.rebuilt_frames % _WAYPOINT_FRAMES == 0 or self.wanted(index + 1):
            self.keep_as(index + 1)
