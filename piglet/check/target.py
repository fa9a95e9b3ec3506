"""A game under check, with all that was read from files, so that a worker needs none."""

from dataclasses import dataclass

from piglet import goals
from piglet.check.baseline import OldRun
from piglet.check.naming import Names, offset_of
from piglet.check.plan import Plan
from piglet.gameboy import Rom, Start


@dataclass(frozen=True)
class Target:
    rom: Rom
    plan: Plan
    start: Start
    lead_in: bytes  # Inputs to play first.
    symbols: dict[str, goals.Symbol]
    old: list[OldRun]

    def names(self) -> Names:
        return Names(self.symbols)

    def never(self) -> dict[str, goals.Expression]:
        return {rule: goals.parse(rule, self.symbols) for rule in self.plan.never}

    def conditions(self) -> dict[str, goals.Expression]:
        """The goals that are not functions."""
        functions = self.functions()
        rules = (rule for rule in self.plan.reach if rule not in functions)
        return {rule: goals.parse(rule, self.symbols) for rule in rules}

    def functions(self) -> dict[str, int]:
        """The goals that are a bare name in ROM, with their offsets."""
        named = ((rule, self.symbols.get(rule.strip())) for rule in self.plan.reach)
        offsets = {rule: offset_of(to, len(self.rom.data)) for rule, to in named if to}
        return {rule: offset for rule, offset in offsets.items() if offset is not None}
