"""Checks one ROM, from power-on to the files that prove each finding."""

import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from piglet import goals
from piglet.check.detection.endings import unless_ending
from piglet.check.detection.faults import BLANK_SCREEN, ENDING, HANG, KINDS, NEVER, SOFT_LOCK
from piglet.check.detection.naming import function_of
from piglet.check.detection.testroms import FIRST_SIGN_FRAMES, run_test
from piglet.check.plan import Plan
from piglet.check.proof.evidence import png
from piglet.check.proof.presses import count_presses
from piglet.check.proof.triage import Triage, minimise
from piglet.check.regression.baseline import OldRun, read_baseline
from piglet.check.regression.mending import chart_ending, mend, retest_of
from piglet.check.report.coverage import measure
from piglet.check.report.results import Finding, Finish, Result, Retest
from piglet.check.search.campaign import search
from piglet.check.search.findings import MOST_OF_A_KIND, Sighting
from piglet.check.search.outcomes import Outcome, curve, merge
from piglet.check.target import Target
from piglet.check.tasks import Task
from piglet.errors import PigletError
from piglet.files import noting_inputs
from piglet.game.facts import NAMES
from piglet.game.facts_file import grounds
from piglet.gameboy import Model, Rom, Start, load_rom, power_on
from piglet.inspection import Names
from piglet.session.beginning import read_beginning
from piglet.workers.pool import Progress

# It yields tasks that may run anywhere and at once, and is sent their answers in the same order.
Stages = Generator[Sequence[Task], Sequence[Any], None]


@noting_inputs()
def check(
    source: str | Path,
    plan: Plan,
    folder: Path,
    progress: Callable[[float], None] = lambda share: None,
) -> Result:
    """Evidence goes into `folder`. A ROM that cannot be checked gets the verdict `error`."""
    started, result = time.perf_counter(), Result(str(source), "error")
    check = stages(plan, folder, result, 1)
    try:
        tasks = next(check)
        while True:
            tasks = check.send([task(progress) for task in tasks])
    except StopIteration:
        pass
    except PigletError as error:
        result.verdict, result.text = "error", str(error)
    result.seconds = time.perf_counter() - started
    return result


def stages(plan: Plan, folder: Path, result: Result, searches: int) -> Stages:
    """Fills in the result of the ROM at its path. Files are read and written here, by no task."""
    rom = load_rom(result.path)
    result.title, result.fail_on = rom.title, plan.fail_on
    if rom.mends:
        result.notices.append(f"{' and '.join(rom.mends)}, in memory only")
    (test,) = yield [partial(_as_test, rom, plan.model, FIRST_SIGN_FRAMES)]
    if test:
        return _take_verdict(result, test)
    target = _read_target(rom, plan, folder, result)
    target = yield from _follow_old_ending(target, result)
    triage = Triage(target, folder, result)
    outcome = merge((yield [partial(search, target, n, searches) for n in range(searches)]))
    result.frames = outcome.frames
    wanted = outcome.sightings
    short = yield [
        partial(minimise, target, s, triage.budget(s.fault.certain, len(wanted))) for s in wanted
    ]
    for seen, replayed in zip(wanted, short, strict=True):
        if seen.fault.certain and not replayed:
            result.notices.append(f"one {seen.fault.kind} was seen, but not in a replay")
    proven = _without_repeats([*filter(None, short)])
    # A slow test may keep silent until its verdict, and then looks like a hang.
    if unprompted := [len(seen.inputs) for seen in proven if not any(seen.inputs)]:
        (test,) = yield [
            partial(_as_test, rom, plan.model, max(unprompted) + 4 * FIRST_SIGN_FRAMES)
        ]
        if test:
            return _take_verdict(result, test)
    last_screens = []
    if locks := [seen for seen in proven if seen.fault.kind == SOFT_LOCK and any(seen.inputs)]:
        judged = yield [partial(unless_ending, target, seen) for seen in locks]
        proven = [seen for seen in proven if seen not in locks] + [*filter(None, judged)]
        last_screens = [seen.inputs for seen, lock in zip(locks, judged, strict=True) if not lock]
    yield from _report_finish(target, outcome, last_screens, triage, result)
    for seen in proven:
        triage.report_fault(seen)
    yield from _report_entries(target, outcome, triage, folder, result)
    _report(target, outcome, triage, result)


def _follow_old_ending(
    target: Target, result: Result
) -> Generator[Sequence[Task], Sequence[Any], Target]:
    """Gives the target with the baseline's way to the ending as it is in this build."""
    others = [old for old in target.old if old.kind != ENDING]
    if (old := next((old for old in target.old if old.kind == ENDING), None)) is None:
        return target
    if lacking := target.lacks(old):
        result.baseline.append(Retest(old.name, ENDING, None, "not tested", f"it needs {lacking}"))
        return replace(target, old=others)
    (mended,) = yield [partial(mend, target, old)]
    result.baseline.append(retest_of(old, mended))
    if mended.finishes:
        return replace(target, old=others, ending=mended.inputs)
    return replace(target, old=[*others, old._replace(inputs=mended.inputs)])


def _report_finish(
    target: Target, outcome: Outcome, last_screens: Sequence[bytes], triage: Triage, result: Result
) -> Stages:
    """`last_screens` are the runs to soft locks at which the game says that it has been won."""
    end = outcome.conclusion
    if ending := target.ending or next(iter(last_screens), None) or outcome.ending:
        ((waypoints, scene),) = yield [partial(chart_ending, target, ending)]
        run = triage.keep_ending(ending, waypoints)
        result.finish = Finish("finished", len(ending), scene, run, None, end.map if end else None)
    elif end:
        verdict: Literal["going", "stuck"] = "going" if end.is_going else "stuck"
        result.finish = Finish(verdict, end.frame, end.scene, None, end.picture, end.map)


def _report_entries(
    target: Target, outcome: Outcome, triage: Triage, folder: Path, result: Result
) -> Stages:
    """Each fault on a changed machine once, unless play has met it too."""
    known, entries = [seen.fault for seen in outcome.sightings], []
    for entry in outcome.visits.entries:
        if not any(map(entry.sighting.fault.same_as, known)):
            known.append(entry.sighting.fault)
            entries.append((entry, target.changed_to(entry.state)))
    short = yield [
        partial(minimise, changed, entry.sighting, triage.budget(False, len(entries)))
        for entry, changed in entries
    ]
    for (entry, changed), seen in zip(entries, short, strict=True):
        if seen:
            seen = seen._replace(found_after=outcome.frames)
            Triage(changed, folder, result).report_fault(seen, entry.scene)


def _as_test(rom: Rom, model: Model | None, patience: int, progress: Progress) -> Result | None:
    with power_on(rom, Start(model)) as machine:
        if (outcome := run_test(machine, patience)) is None:
            return None
        verdict = Result("", "passed" if outcome.passed else "failed")
        verdict.text, verdict.frames = outcome.text, outcome.frames
        if outcome.notice:
            verdict.notices.append(outcome.notice)
        else:
            verdict.screens = [(outcome.frames, png(machine.picture()))]
        return verdict


def _take_verdict(result: Result, test: Result) -> None:
    result.verdict, result.text, result.frames = test.verdict, test.text, test.frames
    result.screens = test.screens
    result.notices += test.notices


def _read_target(rom: Rom, plan: Plan, folder: Path, result: Result) -> Target:
    start, lead_in = read_beginning(rom, plan.model, plan.start_from, plan.save)
    result.notices += start.notices
    old = read_baseline(plan.baseline, folder.name) if plan.baseline else []
    if old is None:
        result.notices.append(f"{plan.baseline} holds no earlier check of this ROM")
    symbols = goals.symbols_for(rom.path, plan.symbols)
    names = Names(
        rom,
        symbols=plan.symbols,
        facts=plan.facts,
        start=start,
        lead_in=lead_in,
        engine_readers=plan.settings.engine_readers,
    )
    plan = replace(plan, settings=names.in_settings(plan.settings))
    named = set()
    for rule in (*plan.never, *plan.reach):
        if facts := goals.names_in(rule).intersection(NAMES).difference(symbols):
            names.parse(rule)  # It finds them now, so that no worker has to.
            named |= facts
    result.notices += [
        f"{name} stands for {fact.expression} ({grounds(fact)})"
        for name, fact in names.facts.named().items()
        if fact and name in named
    ]
    return Target(rom, plan, start, lead_in, symbols, old or [], names.facts)


def _report(target: Target, outcome: Outcome, triage: Triage, result: Result) -> None:
    if (bits := outcome.coverage) is not None:
        data, entered = target.rom.data, outcome.visits.coverage
        labels = target.names().labels(len(data))
        result.coverage = measure(bits, data, labels, curve(outcome), entered)
        if target.studio:
            result.content = target.studio.content(bits, outcome.scenes, outcome.visits.scenes)
    result.notices += _notices(target, outcome)
    result.screens, result.discoveries = outcome.screens, outcome.discoveries
    for rule in dict.fromkeys(target.plan.reach):
        if rule == ENDING and target.seeks_ending:
            if result.finish and result.finish.run:
                result.reached[rule] = result.finish.run
            else:
                triage.report_goal("the ending", None, "was never reached")
        elif rule not in outcome.always_true:
            never = "was never reached" if target.studio else "never ran"
            never = never if rule in target.functions() else "never became true"
            triage.report_goal(rule, outcome.reached.get(rule), never)
    triage.report_warnings(outcome.diagnostics)
    triage.keep_runs(outcome.runs)
    old = [run for run in target.old if run.is_finding]
    result.baseline += [_retest(target, run, outcome, result) for run in old]
    result.findings.sort(key=lambda finding: not finding.certain)
    result.verdict = "faulty" if any(found.certain for found in result.findings) else "clean"
    if untested := sorted(outcome.always_true):
        result.verdict = "error"
        result.text = (
            f"the rule {untested[0]} was true from the start and never false in "
            f"{outcome.frames:,} frames, so it tested nothing; correct it, or play for longer"
        )


def _retest(target: Target, old: OldRun, outcome: Outcome, result: Result) -> Retest:
    """It is still there if its own inputs showed it, or if the play found its like."""
    found = (_is_like(old, new) for new in result.findings + result.warnings)
    if old.name in outcome.reproduced or any(found):
        return Retest(old.name, old.kind, old.function, "still there")
    if lacking := target.lacks(old):
        result.notices.append(f"{old.name} cannot be retested without {lacking}")
    return Retest(old.name, old.kind, old.function, "not tested" if lacking else "not reproduced")


def _is_like(old: OldRun, new: Finding) -> bool:
    if new.kind != old.kind:
        return False
    if old.kind == NEVER:
        return old.says(new.detail)
    return function_of(new.symbol) == old.function if old.function else new.warning


def _notices(target: Target, outcome: Outcome) -> list[str]:
    notices = []
    if outcome.coverage is None:
        notices.append(
            "without the compiled engine there is no coverage, call stack or warning, "
            "and no hang, reset or crash handler is found but GBDK's"
        )
    if outcome.ended_early:
        notices.append(f"it stops so often that play ended at frame {outcome.frames:,}")
    for kind in sorted(outcome.overflowing):
        notices.append(f"only the first {MOST_OF_A_KIND} of the kind {kind} are shown")
    for name in target.plan.ignore:
        if name not in KINDS and name not in target.symbols:
            notices.append(f"--ignore {name} names no kind of finding and no symbol")
    return notices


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
