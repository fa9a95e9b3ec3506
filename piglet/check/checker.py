"""Checks one ROM, from power-on to the files that prove each finding."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from piglet import goals
from piglet.check.casebook import MOST_OF_A_KIND, Casebook, Sighting
from piglet.check.evidence import evidence_of, film, png, write_files
from piglet.check.faults import BLANK_SCREEN, DEADLOCK, SOFT_LOCK, UNREACHED
from piglet.check.hunt import Hunt
from piglet.check.naming import nearest_symbol
from piglet.check.plan import Plan
from piglet.check.presses import count_presses
from piglet.check.replayer import Replayer
from piglet.check.results import Evidence, Finding, Result
from piglet.check.shrink import shrink
from piglet.check.testroms import FIRST_SIGN_FRAMES, run_test
from piglet.errors import PigletError
from piglet.files import noting_inputs
from piglet.files.output import WriteError
from piglet.gameboy import Rom, Start, load_rom, power_on
from piglet.gameboy.machine import BOOT_FRAMES, Bytes

_LEAST_SHRINK_FRAMES = 200_000
_SHRINK_SHARE = 4  # Times the frames played, for each certain fault.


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
        self._start = Start(plan.model)
        self._names: Counter[str] = Counter()
        self._symbols: dict[str, goals.Symbol] = {}
        self._never: dict[str, goals.Expression] = {}
        result.title = rom.title
        if rom.mends:
            result.notices.append(f"{' and '.join(rom.mends)}, in memory only")

    def run(self, progress: Callable[[float], None]) -> None:
        if self._is_test(FIRST_SIGN_FRAMES):
            return
        plan, result = self._plan, self._result
        self._symbols = goals.symbols_for(self._rom.path, plan.symbols)
        self._never = {rule: goals.parse(rule, self._symbols) for rule in plan.never}
        reach = {rule: goals.parse(rule, self._symbols) for rule in plan.reach}
        casebook = Casebook(self._never, reach)
        with power_on(self._rom, self._start) as machine:
            hunt = Hunt(machine, plan, casebook)
            hunt.run(progress)
        result.frames = hunt.frames
        # One bug that wrecks memory is seen in many places, so the sightings share a budget.
        shrunk = [self._shrunk(seen, len(casebook.sightings)) for seen in casebook.sightings]
        proven = _without_repeats([seen for seen in shrunk if seen])
        # A slow test may keep silent until its verdict, and then looks like a hang.
        unprompted = [len(seen.inputs) for seen in proven if not any(seen.inputs)]
        if unprompted and self._is_test(max(unprompted) + 4 * FIRST_SIGN_FRAMES):
            return
        if hunt.crashes_too_often:
            result.notices.append(f"it stops so often that play ended at frame {hunt.frames:,}")
        for kind in sorted(casebook.overflowing):
            result.notices.append(f"only the first {MOST_OF_A_KIND} of the kind {kind} are shown")
        result.screens = [(at, png(seen)) for at, seen in hunt.gallery.screens if at > BOOT_FRAMES]
        result.discoveries = hunt.discoveries
        result.findings = [self._finding(seen) for seen in proven]
        for rule in reach:
            self._report_goal(rule, casebook.reached.get(rule))
        result.findings.sort(key=lambda finding: not finding.certain)
        result.verdict = "faulty" if any(found.certain for found in result.findings) else "clean"

    def _is_test(self, patience: int) -> bool:
        with power_on(self._rom, self._start) as machine:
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

    def _shrunk(self, seen: Sighting, sharers: int) -> Sighting | None:
        """The shortest run found that shows the fault in a machine of its own."""
        earned = self._result.frames * (_SHRINK_SHARE if seen.fault.certain else 1)
        budget = self._plan.shrink_frames or max(_LEAST_SHRINK_FRAMES, earned) / max(sharers / 2, 1)
        with power_on(self._rom, self._start) as machine:
            replayer = Replayer(machine, seen.fault, self._never)
            short = shrink(seen.inputs, replayer.attempt, lambda: replayer.driver.spent >= budget)
        for inputs in dict.fromkeys((short, seen.inputs)):
            with power_on(self._rom, self._start) as machine:
                replayer = Replayer(machine, seen.fault, self._never)
                if verified := replayer.attempt(inputs, quick=False):
                    return Sighting(replayer.fault, verified, seen.found_after)
        if seen.fault.certain:
            self._result.notices.append(f"one {seen.fault.kind} was seen, but not in a replay")
        return None

    def _finding(self, seen: Sighting) -> Finding:
        fault, shot = seen.fault, film(self._rom, self._start, seen.inputs)
        if fault.kind == DEADLOCK and shot.shows_own_picture and not any(seen.inputs):
            detail = f"{fault.detail}; a program that only shows a picture may end so on purpose"
            fault = replace(fault, certain=False, detail=detail)
        return Finding(
            kind=fault.kind,
            certain=fault.certain,
            detail=fault.detail,
            found_after=seen.found_after,
            bank=fault.bank,
            address=fault.address,
            symbol=nearest_symbol(self._symbols, fault.bank, fault.address),
            registers=fault.registers,
            evidence=self._evidence(fault.kind, fault.detail, seen.inputs, shot.pictures),
        )

    def _report_goal(self, rule: str, inputs: bytes | None) -> None:
        result = self._result
        if inputs is None:
            detail = f"{rule} never became true in {result.frames:,} frames of play"
            result.findings.append(Finding(UNREACHED, True, detail, result.frames))
        else:
            pictures = film(self._rom, self._start, inputs).pictures
            result.reached[rule] = self._evidence("reached", rule, inputs, pictures)

    def _evidence(self, kind: str, detail: str, inputs: bytes, pictures: list[Bytes]) -> Evidence:
        self._names[kind] += 1
        stem = self._folder / f"{kind}-{self._names[kind]}"
        files: list[Path] = []
        try:
            files = write_files(self._rom, self._start, inputs, pictures, stem, f"{kind}: {detail}")
        except WriteError as error:  # The finding matters more than its files.
            self._result.notices.append(f"{stem.name} has no files: {error}")
        return evidence_of(inputs, files)


def _without_repeats(sightings: list[Sighting]) -> list[Sighting]:
    """Leaves out each suspicion that a stronger finding explains."""
    kept: list[Sighting] = []
    for seen in sorted(sightings, key=lambda s: (not s.fault.certain, s.fault.kind == SOFT_LOCK)):
        if seen.fault.certain or not any(_explains(cause, seen) for cause in kept):
            kept.append(seen)
    return kept


def _explains(cause: Sighting, seen: Sighting) -> bool:
    same_code = not cause.fault.marks.isdisjoint(seen.fault.marks)
    same_presses = cause.inputs.rstrip(b"\0") == seen.inputs.rstrip(b"\0")
    if (cause.fault.kind, seen.fault.kind) == (BLANK_SCREEN, SOFT_LOCK):
        as_many_presses = count_presses(cause.inputs) == count_presses(seen.inputs)
        return same_presses or (same_code and as_many_presses)
    return cause.fault.kind == seen.fault.kind and (same_code or same_presses)
