"""What a hunt has found so far: each distinct fault once, and the goals that were reached."""

from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from piglet.check.faults import NEVER, Fault
from piglet.gameboy import Machine
from piglet.goals import Expression

MOST_OF_A_KIND = 5  # One wild pointer can crash a game in a hundred places.

Route = Callable[[], bytes]  # The inputs from power-on, which are slow to gather.


class Sighting(NamedTuple):
    fault: Fault
    inputs: bytes
    found_after: int


class Findings:
    """A rule that has been broken, or a goal that has been reached, is tested no more."""

    def __init__(self, never: Mapping[str, Expression], reach: Mapping[str, Expression]) -> None:
        self.unbroken, self.unreached = dict(never), dict(reach)
        self.sightings: list[Sighting] = []
        self.reached: dict[str, bytes] = {}
        self.overflowing: set[str] = set()  # Kinds of which some faults were left out.
        self.earlier_frames = 0  # Played by the hunts before this one.

    def note(self, fault: Fault, route: Route, frames_played: int) -> bool:
        """Whether the fault was kept."""
        alike = [seen.fault for seen in self.sightings if seen.fault.kind == fault.kind]
        if any(map(fault.same_as, alike)):
            return False
        if fault.kind == NEVER:
            for rule in fault.marks:
                self.unbroken.pop(str(rule), None)
        elif len(alike) >= MOST_OF_A_KIND:
            self.overflowing.add(fault.kind)
            return False
        self.sightings.append(Sighting(fault, route(), self.earlier_frames + frames_played))
        return True

    def knows(self, kind: str, mark: Hashable) -> bool:
        return any(seen.fault.kind == kind and mark in seen.fault.marks for seen in self.sightings)

    def look_for_goals(self, machine: Machine, route: Route) -> None:
        for rule in [rule for rule, met in self.unreached.items() if met(machine)]:
            self.reached[rule] = route()
            del self.unreached[rule]
