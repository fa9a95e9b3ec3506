"""The feedback that steers the search to the goals of `--reach`."""

from array import array

from piglet.agent import Interest, Listener, Play
from piglet.check.search.findings import Findings
from piglet.check.search.guards import FlowGraph, Guard
from piglet.check.search.monitor import Monitor
from piglet.gameboy import Crash, Machine
from piglet.settings import Settings


class Steering(Interest, Listener):
    """The interest gathered along a run is how near its end is to the goals that are left.

    That is the branch distance of search-based testing: for a condition, how far its numbers are
    from making it true, and for a function, the same of the test that keeps the play from it.
    """

    def __init__(
        self, settings: Settings, machine: Machine, findings: Findings, monitor: Monitor
    ) -> None:
        super().__init__(settings)
        self._findings, self._monitor = findings, monitor
        self._graphs = {
            name: FlowGraph(monitor.trace, machine.rom.data, offset)
            for name, offset in monitor.functions.items()
            if monitor.trace and not monitor.studio
        }
        self._guards: dict[str, Guard] = {}
        self._blocks = self._reached = 0
        self._floor = self._worth = 0.0
        self._worths = array("d")  # By moment.

    def score(self, machine: Machine) -> float:
        # A goal that has held since the start is worth nothing until it has been false.
        goals, held = self._findings.unreached, self._findings.goals.holding
        distances = [goal.distance(machine) for rule, goal in goals.items() if rule not in held]
        distances += [abs(machine.memory.item(at) - to) for at, to in self._guards.values()]
        before, self._worth = self._worth, self._floor + sum(1 / (1 + far) for far in distances)
        self._worths.append(self._worth)
        return self._worth - before

    def on_start(self, play: Play) -> None:
        self._worths.extend([0.0] * (len(play.timeline) + 1 - len(self._worths)))

    def on_crash(self, play: Play, crash: Crash) -> None:
        self._worths.append(0.0)

    def on_landing(self, play: Play) -> None:
        self._worth = self._worths[play.timeline.now]

    def on_rest(self, play: Play) -> None:
        monitor, before = self._monitor, (self._guards, self._reached)
        if len(monitor.blocks) > self._blocks:
            guards = {
                name: self._graphs[name].guard(monitor.blocks)
                for name in monitor.functions
                if name in self._graphs
            }
            self._guards = {name: guard for name, guard in guards.items() if guard}
        self._blocks, self._reached = len(monitor.blocks), len(self._findings.reached)
        if (self._guards, self._reached) != before:
            # The records of the old aim must not stand in the way of the new one.
            self._floor += len(self._graphs) + len(self._findings.unreached) + self._reached
