"""A game under check, with all that was read from files, so that a worker needs none."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from piglet import goals
from piglet.check.detection.faults import DEAD_END, ENDING, NEVER, SOFT_LOCK, Fault, broken_detail
from piglet.check.detection.naming import Names, function_of, offset_of
from piglet.check.plan import FEWEST_TO_CONCLUDE, Plan
from piglet.check.regression.baseline import OldRun
from piglet.check.studio import Studio
from piglet.game import Facts
from piglet.game.studio import far_offset, find_variables
from piglet.gameboy import Rom, Start


@dataclass(frozen=True)
class Target:
    rom: Rom
    plan: Plan
    start: Start
    lead_in: bytes  # Inputs to play first.
    symbols: dict[str, goals.Symbol]
    old: list[OldRun]
    facts: Facts = field(default_factory=Facts)  # The user's, and any that a rule needed.
    ending: bytes | None = None  # The baseline's way to the ending, if it finishes this build.

    @property
    def definitions(self) -> dict[str, str]:
        return {name: fact.expression for name, fact in self.facts.named().items() if fact}

    @cached_property
    def studio(self) -> Studio | None:
        """None unless the game was made with GB Studio 3 or 4."""
        engine = find_variables(self.rom.data) if self.plan.settings.engine_readers else None
        return Studio(self.rom.data, engine, self.symbols) if engine else None

    @property
    def seeks_ending(self) -> bool:
        """Whether `--reach ending` means the game's ending, since no symbol has that name."""
        return ENDING in self.plan.reach and ENDING not in self.symbols

    def changed_to(self, state: bytes) -> "Target":
        """The same game from a state of a changed machine, with none of the user's rules."""
        plan = replace(self.plan, never=(), reach=())
        return replace(self, plan=plan, start=Start(self.start.model, state=state), lead_in=b"")

    def names(self) -> Names:
        return Names(self.symbols)

    def ignores(self, kind: str, *symbols: str | None) -> bool:
        """Whether `--ignore` names this kind of finding, or one of these places."""
        ignored = {*self.plan.ignore, *(name.removeprefix("_") for name in self.plan.ignore)}
        labels = [symbol.partition("+")[0] for symbol in symbols if symbol]
        return not ignored.isdisjoint([kind, *labels, *map(function_of, labels)])

    def hides(self, fault: Fault) -> bool:
        """Whether it is sure to be ignored. A soft lock may yet prove to be a hang."""
        if not self.plan.ignore or fault.kind == SOFT_LOCK:
            return False
        return self.ignores(fault.kind, self.names().nearest(fault.bank, fault.address))

    def lacks(self, old: OldRun) -> str | None:
        """What an old finding needs for a retest and this check was not given, if anything."""
        if old.kind == NEVER and not any(map(old.says, map(broken_detail, self.plan.never))):
            return "its --never rule"
        if old.kind == DEAD_END and (self.plan.frames or FEWEST_TO_CONCLUDE) < FEWEST_TO_CONCLUDE:
            return f"a check of {FEWEST_TO_CONCLUDE:,} frames or more"
        if old.needs_state and not self.start.state:
            return "the state that it began from"
        if old.needs_save and not self.start.save:
            return "the battery save that it began with"
        return None

    def never(self) -> dict[str, goals.Expression]:
        return {rule: goals.parse(rule, self.symbols, self.definitions) for rule in self.plan.never}

    def conditions(self) -> dict[str, goals.Expression]:
        """The goals that are neither a bare name in ROM nor the ending."""
        others = [*self.functions(), *[ENDING] * self.seeks_ending]
        rules = (rule for rule in self.plan.reach if rule not in others)
        return {rule: goals.parse(rule, self.symbols, self.definitions) for rule in rules}

    def functions(self) -> dict[str, int]:
        """The goals that are a bare name in ROM, as a scene's is too, with their offsets."""
        scenes = self.studio.scenes if self.studio else {}
        offsets = {name: far_offset(scene) for scene, name in scenes.items()}
        for name in map(str.strip, self.plan.reach):
            symbol = self.symbols.get(name)
            if symbol and (offset := offset_of(symbol, len(self.rom.data))) is not None:
                offsets[name] = offset
        return {rule: offsets[rule.strip()] for rule in self.plan.reach if rule.strip() in offsets}
