"""Tests the conditions of `--never` and `--reach` along a run."""

from collections.abc import Iterator, Mapping

from piglet.gameboy import Machine
from piglet.goals import Expression


class Conditions:
    """A condition is met when it goes from false to true.

    RAM is all zeros at power-on, so a condition such as `wLives == 0` holds before the game has
    begun. It counts only from when it first does not.
    """

    def __init__(self, rules: Mapping[str, Expression]) -> None:
        """The owner of `rules` may remove those that it no longer needs."""
        self._rules = rules
        self.holding: set[str] = set()  # The rules that were true when they were last tested.

    def rebase(self, machine: Machine) -> None:
        """Call this at the start, and whenever the machine has been restored."""
        self.holding = {rule for rule, holds in self._rules.items() if holds(machine)}

    def newly_met(self, machine: Machine) -> Iterator[str]:
        """If the caller stops early, the other rules are tested again on the next frame."""
        for rule, holds in self._rules.items():
            if not holds(machine):
                self.holding.discard(rule)
            elif rule not in self.holding:
                self.holding.add(rule)
                yield rule
