"""Checks one ROM, from power-on to the files that prove each finding."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path

from piglet import goals
from piglet.check.baseline import RUN, OldRun, read_baseline
from piglet.check.campaign import Campaign
from piglet.check.casebook import MOST_OF_A_KIND, Casebook, Sighting
from piglet.check.coverage import measure
from piglet.check.evidence import png
from piglet.check.faults import BLANK_SCREEN, HANG, KINDS, SOFT_LOCK
from piglet.check.lookout import Lookout
from piglet.check.naming import Names, function_of, offset_of
from piglet.check.plan import Plan
from piglet.check.presses import count_presses
from piglet.check.proofs import Prover
from piglet.check.results import Result, Retest
from piglet.check.testroms import FIRST_SIGN_FRAMES, run_test
from piglet.errors import PigletError
from piglet.files import noting_inputs
from piglet.gameboy import Rom, Start, load_rom, power_on
from piglet.gameboy.machine import BOOT_FRAMES
from piglet.session.beginning import read_beginning


@noting_inputs()
def check(
    source: str | Path,
    plan: Plan,
    folder: Path,
    progress: Callable[[float], None] = lambda share: None,
) -> Result:
    """Evidence goes into `folder`. A ROM that cannot be checked gets the verdict `error`."""
    started, result = time.perf_counter(), Result(str(source), "error")
    try:
        _Check(load_rom(source), plan, folder, result).run(progress)
    except PigletError as error:
        result.verdict, result.text = "error", str(error)
    result.seconds = time.perf_counter() - started
    return result


class _Check:
    def __init__(self, rom: Rom, plan: Plan, folder: Path, result: Result) -> None:
        self._rom, self._plan, self._folder, self._result = rom, plan, folder, result
        result.title, result.fail_on = rom.title, plan.fail_on
        if rom.mends:
            result.notices.append(f"{' and '.join(rom.mends)}, in memory only")

    def run(self, progress: Callable[[float], None]) -> None:
        if self._is_test(FIRST_SIGN_FRAMES):
            return
        rom, plan, result = self._rom, self._plan, self._result
        start, lead_in = read_beginning(rom, plan.model, plan.start_from, plan.save)
        result.notices += start.notices
        symbols = goals.symbols_for(rom.path, plan.symbols)
        names, functions, old = Names(symbols), self._functions(symbols), self._old_runs()
        never = {rule: goals.parse(rule, symbols) for rule in plan.never}
        reach = {rule: goals.parse(rule, symbols) for rule in plan.reach if rule not in functions}
        casebook = Casebook(never, reach)
        with power_on(rom, start) as machine, power_on(rom, start) as spare:
            lookout = Lookout(machine, casebook, functions, start.state is not None)
            if functions and not lookout.trace:
                raise PigletError("--reach with a function's name needs the compiled engine")
            campaign = Campaign(machine, spare, plan, casebook, lookout, names)
            campaign.run(lead_in, old, progress)
            result.frames = campaign.frames
            if lookout.trace:
                curve = [*lookout.curve, (result.frames, lookout.curve[-1][1])]
                coverage = measure(lookout.trace, rom.data, names.labels(len(rom.data)), curve)
        prover = Prover(rom, start, plan, self._folder, names, never, result)
        wanted = [seen for seen in casebook.sightings if prover.may_report(seen.fault)]
        # One bug that wrecks memory is seen in many places, so the sightings share a budget.
        proven = _without_repeats([*filter(None, (prover.shrunk(s, len(wanted)) for s in wanted))])
        # A slow test may keep silent until its verdict, and then looks like a hang.
        unprompted = [len(seen.inputs) for seen in proven if not any(seen.inputs)]
        if unprompted and self._is_test(max(unprompted) + 4 * FIRST_SIGN_FRAMES):
            return
        result.coverage = coverage if lookout.trace else None
        self._add_notices(campaign, casebook, symbols)
        result.screens = [(at, png(seen)) for at, seen in campaign.screens if at > BOOT_FRAMES]
        result.discoveries = campaign.discoveries
        for seen in proven:
            prover.report_fault(seen)
        for rule in dict.fromkeys(plan.reach):
            prover.report_goal(rule, casebook.reached.get(rule), rule in functions)
        prover.report_warnings(lookout.missteps)
        prover.keep_runs(campaign.runs)
        result.baseline = [self._retest(run, campaign) for run in old if run.kind != RUN]
        result.findings.sort(key=lambda finding: not finding.certain)
        result.verdict = "faulty" if any(found.certain for found in result.findings) else "clean"

    def _functions(self, symbols: Mapping[str, goals.Symbol]) -> dict[str, int]:
        """The goals that are a bare name in ROM, with their offsets."""
        named = ((rule, symbols.get(rule.strip())) for rule in self._plan.reach)
        offsets = {rule: offset_of(to, len(self._rom.data)) for rule, to in named if to}
        return {rule: offset for rule, offset in offsets.items() if offset is not None}

    def _old_runs(self) -> list[OldRun]:
        if (baseline := self._plan.baseline) is None:
            return []
        if (old := read_baseline(baseline, self._folder.name)) is None:
            self._result.notices.append(f"{baseline} holds no earlier check of this ROM")
        return old or []

    def _retest(self, old: OldRun, campaign: Campaign) -> Retest:
        """It is still there if its own inputs showed it, or the play did in the same function."""
        found = any(
            new.kind == old.kind
            and (function_of(new.symbol) == old.function if old.function else new.warning)
            for new in self._result.findings + self._result.warnings
        )
        there = found or old.name in campaign.reproduced
        return Retest(
            old.name, old.kind, old.function, "still there" if there else "not reproduced"
        )

    def _add_notices(
        self, campaign: Campaign, casebook: Casebook, symbols: Mapping[str, goals.Symbol]
    ) -> None:
        notices = self._result.notices
        if self._result.coverage is None:
            notices.append(
                "without the compiled engine there is no coverage, call stack or warning, "
                "and no hang, reset or crash handler is found but GBDK's"
            )
        if campaign.ended_early:
            notices.append(f"it stops so often that play ended at frame {campaign.frames:,}")
        for kind in sorted(casebook.overflowing):
            notices.append(f"only the first {MOST_OF_A_KIND} of the kind {kind} are shown")
        for name in self._plan.ignore:
            if name not in KINDS and name not in symbols:
                notices.append(f"--ignore {name} names no kind of finding and no symbol")

    def _is_test(self, patience: int) -> bool:
        with power_on(self._rom, Start(self._plan.model)) as machine:
            outcome = run_test(machine, patience)
            if outcome is None:
                return False
            result = self._result
            result.verdict = "passed" if outcome.passed else "failed"
            result.text, result.frames = outcome.text, outcome.frames
            if outcome.notice:
                result.notices.append(outcome.notice)
            else:
                result.screens = [(outcome.frames, png(machine.picture()))]
        return True


def _without_repeats(sightings: list[Sighting]) -> list[Sighting]:
    """Leaves out each suspicion that a stronger finding explains."""
    kept: list[Sighting] = []
    for seen in sorted(sightings, key=lambda s: (not s.fault.certain, s.fault.kind == SOFT_LOCK)):
        # Several soft locks may prove to be one hang.
        distinct = seen.fault.certain and seen.fault.kind != HANG
        if distinct or not any(_explains(cause, seen) for cause in kept):
            kept.append(seen)
    return kept


def _explains(cause: Sighting, seen: Sighting) -> bool:
    same_code = not cause.fault.marks.isdisjoint(seen.fault.marks)
    same_presses = cause.inputs.rstrip(b"\0") == seen.inputs.rstrip(b"\0")
    if cause.fault.kind == HANG:
        return same_presses or (same_code and seen.fault.kind == HANG)
    if (cause.fault.kind, seen.fault.kind) == (BLANK_SCREEN, SOFT_LOCK):
        as_many_presses = count_presses(cause.inputs) == count_presses(seen.inputs)
        return same_presses or (same_code and as_many_presses)
    return cause.fault.kind == seen.fault.kind and (same_code or same_presses)
