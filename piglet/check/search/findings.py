"""What a hunt has found so far: each distinct fault once, and the goals that were reached."""

from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from piglet.check.detection.conditions import Conditions
from piglet.check.detection.faults import NEVER, Fault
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

    def __init__(
        self,
        never: Mapping[str, Expression],
        reach: Mapping[str, Expression],
        is_ignored: Callable[[Fault], bool] = lambda fault: False,
    ) -> None:
        self.unbroken, self.unreached = dict(never), dict(reach)
        self.goals = Conditions(self.unreached)
        self.always_true = {**never, **reach}  # The rules that have not yet been seen false.
        self._is_ignored = is_ignored
        self._known: list[Fault] = []  # Those that were kept, and those that the user ignores.
        self.sightings: list[Sighting] = []
        self.reached: dict[str, bytes] = {}
        self.overflowing: set[str] = set()  # Kinds of which some faults were left out.

    def note(self, fault: Fault, route: Route, frames_played: int) -> bool:
        """Whether the fault is new, and there was room for it."""
        if any(map(fault.same_as, self._known)):
            return False
        ignored = self._is_ignored(fault)
        # Neither suspicions nor ignored faults may take the room of one that fails the check.
        alike = sum(
            (seen.fault.kind, seen.fault.certain) == (fault.kind, fault.certain)
            for seen in self.sightings
        )
        if fault.kind == NEVER:
            for rule in fault.marks:
                self.unbroken.pop(str(rule), None)
        elif alike >= MOST_OF_A_KIND and not ignored:
            self.overflowing.add(fault.kind)
            return False
        self._known.append(fault)
        if not ignored:
            self.sightings.append(Sighting(fault, route(), frames_played))
        return True

    def knows(self, kind: str, mark: Hashable) -> bool:
        return any(fault.kind == kind and mark in fault.marks for fault in self._known)

    def rebase(self, machine: Machine) -> None:
        """Call this at the start, and whenever the machine has been restored."""
        self.goals.rebase(machine)
        self._drop_false_rules(machine)

    def test_rules(self, machine: Machine, route: Route) -> None:
        """Call this after each frame in which the game has not crashed."""
        self._drop_false_rules(machine)
        for rule in list(self.goals.newly_met(machine)):
            self.reached[rule] = route()
            del self.unreached[rule]

    def _drop_false_rules(self, machine: Machine) -> None:
        self.always_true = {rule: test for rule, test in self.always_true.items() if test(machine)}
