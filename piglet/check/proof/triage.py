"""Turns what a check saw into findings: shrunk, explained, and with their files."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from piglet.check.detection.faults import (
    CRASH_HANDLER,
    DEAD_END,
    DEADLOCK,
    ENDING,
    RESET,
    SOFT_LOCK,
    UNREACHED,
    Fault,
)
from piglet.check.detection.hangs import as_hang
from piglet.check.detection.naming import function_of
from piglet.check.proof.causes import call_stack, diagnose
from piglet.check.proof.evidence import EvidenceFolder, evidence_of, film
from piglet.check.proof.replayer import Replayer
from piglet.check.proof.shrink import shrink
from piglet.check.regression.baseline import PLACE_COMMENT, RUN
from piglet.check.regression.waypoints import Waypoint
from piglet.check.report.results import Cause, Evidence, Finding, Result
from piglet.check.search.findings import MOST_OF_A_KIND, Sighting
from piglet.check.search.monitor import Diagnostic
from piglet.check.target import Target
from piglet.files.output import WriteError
from piglet.gameboy import power_on
from piglet.gameboy.bess import encode_bess
from piglet.gameboy.machine import Bytes
from piglet.gameboy.trace import Location, Traps

_LEAST_SHRINK_FRAMES = 200_000
_SHRINK_SHARE = 2  # Times the frames played, for each certain fault.
_SUSPICION_SHARE = 0.25  # Of what a certain fault gets.
# A crash handler draws its screen, and one turned on just before a halt shows nothing at first.
_FRAMES_TO_SHOW = {CRASH_HANDLER: 30, DEADLOCK: 3}
_FADE_FRAMES = 60  # A scene of GB Studio is reached as it loads, and shows only later.
_RAM_ADDRESS = re.compile(r"(?i)\$([89A-F][0-9A-F]{3})\b")


def minimise(
    target: Target, seen: Sighting, budget: float, progress: Callable[[float], None]
) -> Sighting | None:
    """The shortest run found in so many frames that shows the fault in a machine of its own."""
    if seen.fault.kind == DEAD_END:  # The search that found it has shortened and proved it.
        return seen
    with power_on(target.rom, target.start) as machine:
        replayer = Replayer(machine, seen.fault, target.never())
        short = shrink(seen.inputs, replayer.attempt, lambda: replayer.driver.spent >= budget)
    for inputs in dict.fromkeys((short, seen.inputs)):
        with power_on(target.rom, target.start) as machine:
            machine.trace(writers=True)  # For the fault's cause. They are too slow for a search.
            replayer = Replayer(machine, seen.fault, target.never())
            if verified := replayer.attempt(inputs, quick=False):
                fault = _as_hang(target, replayer.fault, verified)
                return Sighting(fault, verified, seen.found_after)
    return None


def _as_hang(target: Target, lock: Fault, inputs: bytes) -> Fault:
    if lock.kind != SOFT_LOCK:
        return lock
    with power_on(target.rom, target.start) as machine:
        if (trace := machine.trace()) is None:
            return lock
        Traps(trace).clear()  # So that it counts polls from the start.
        machine.run(inputs)
        return as_hang(machine, trace, lock, any(inputs))


class Triage:
    """Adds findings to a result, and writes their files."""

    def __init__(self, target: Target, folder: Path, result: Result) -> None:
        plan = target.plan
        self._rom, self._start = target.rom, target.start
        self._folder, self._result = EvidenceFolder(folder, target.rom, target.start), result
        self._names, self._never = target.names(), target.never()
        self._shrink_frames = plan.shrink_frames
        self._ignores, self._studio = target.ignores, target.studio

    def budget(self, certain: bool, sharers: int) -> float:
        """Frames for shrinking. One bug that wrecks memory is seen in many places, which share."""
        earned: float = max(_LEAST_SHRINK_FRAMES, _SHRINK_SHARE * self._result.frames)
        earned *= 1 if certain else _SUSPICION_SHARE
        return self._shrink_frames or earned / max(sharers / 2, 1)

    def report_fault(self, seen: Sighting, entered: str | None = None) -> None:
        """`entered` is the scene that the target's machine was changed to enter, if it was."""
        fault, inputs = seen.fault, seen.inputs
        if fault.kind == DEAD_END:
            return self._report_dead_end(seen)
        symbol = self._names.nearest(fault.bank, fault.address)
        if self._ignores(fault.kind, symbol):
            return
        after = bytes(_FRAMES_TO_SHOW.get(fault.kind, 0))
        shot = film(self._rom, self._start, inputs + after)
        if fault.kind == DEADLOCK and shot.shows_own_picture and not any(inputs):
            detail = f"{fault.detail}; a program that only shows a picture may end so on purpose"
            fault = replace(fault, certain=False, detail=detail)
        rules = " ".join(rule.text for name, rule in self._never.items() if name in fault.marks)
        values = [int(digits, 16) for digits in _RAM_ADDRESS.findall(rules)]
        with power_on(self._rom, self._start) as machine:
            cause, bess, registers = diagnose(
                machine, inputs, fault, self._names, values, self._studio
            )
        about = _about(fault.kind, fault.detail, symbol)
        if entered:
            about.append(f"Played from where the machine was changed to enter {entered}")
        finding = Finding(
            kind=fault.kind,
            certain=fault.certain and not entered,
            detail=fault.detail,
            found_after=seen.found_after,
            bank=fault.bank,
            address=fault.address,
            symbol=symbol,
            # By the frame's end, these two have run on into other code.
            registers=registers
            if registers and fault.kind in (CRASH_HANDLER, RESET)
            else fault.registers,
            evidence=self._evidence(fault.kind, about, inputs, shot.pictures, bess, bool(entered)),
            cause=cause,
            entered=entered,
        )
        self._result.findings.append(finding)

    def _report_dead_end(self, seen: Sighting) -> None:
        """It is a place in the game and not in the code, so it has no address or call stack."""
        detail, pictures = seen.fault.detail, film(self._rom, self._start, seen.inputs).pictures
        with power_on(self._rom, self._start) as machine:
            machine.run(seen.inputs)
            bess, setting = encode_bess(machine), self._studio and self._studio.setting(machine)
        about = _about(DEAD_END, detail, None)
        evidence = self._evidence(DEAD_END, about, seen.inputs, pictures, bess)
        cause = Cause(setting=replace(setting, script=None) if setting else None)
        self._result.findings.append(
            Finding(DEAD_END, False, detail, seen.found_after, evidence=evidence, cause=cause)
        )

    def keep_ending(self, inputs: bytes, waypoints: Iterable[Waypoint]) -> Evidence:
        """With its waypoints, by which the check of a later build follows it."""
        pictures = film(self._rom, self._start, inputs).pictures
        return self._evidence(ENDING, ["The ending", *map(str, waypoints)], inputs, pictures)

    def report_goal(self, rule: str, inputs: bytes | None, never: str) -> None:
        """`never` says in words that it was not reached."""
        result = self._result
        if inputs is not None:
            fade = bytes(_FADE_FRAMES if self._studio else 0)
            pictures = film(self._rom, self._start, inputs + fade).pictures
            result.reached[rule] = self._evidence("reached", [f"reached: {rule}"], inputs, pictures)
        elif not self._ignores(UNREACHED):
            detail = f"{rule} {never} in {result.frames:,} frames of play"
            result.findings.append(Finding(UNREACHED, True, detail, result.frames))

    def report_warnings(self, diagnostics: Iterable[Diagnostic]) -> None:
        """One for each kind and function, or with no symbols for each instruction."""
        groups: dict[tuple[str, object], list[tuple[Diagnostic, str]]] = {}
        for step in diagnostics:
            code = self._names.place(step.code)
            data = self._names.place(Location(0, step.address)) if step.address else None
            if not self._ignores(step.kind, code.symbol, data.symbol if data else None):
                key = step.kind, function_of(code.symbol) or step.code
                groups.setdefault(key, []).append((step, f"it {step.words.format(data)}"))
        counts = Counter[str]()
        for (step, detail), *others in groups.values():
            counts[step.kind] += 1
            if counts[step.kind] <= MOST_OF_A_KIND:
                more = f" (and {len(others):,} more in this function)" if others else ""
                self._result.warnings.append(self._warning(step, detail + more))
        for kind, count in counts.items():
            if count > MOST_OF_A_KIND:
                notice = f"only the first {MOST_OF_A_KIND} of {count} places with {kind} are shown"
                self._result.notices.append(notice)
        self._result.warnings.sort(key=lambda warning: warning.kind)

    def _warning(self, step: Diagnostic, detail: str) -> Finding:
        calls = call_stack(self._names, step.code, step.calls)
        bank, address, symbol = calls[0].bank, calls[0].address, calls[0].symbol
        path = self._inputs_file(step.kind, step.inputs, _about(step.kind, detail, symbol))
        evidence = evidence_of(step.inputs, [None, path])
        found = step.kind, False, detail, step.found_after, bank, address, symbol
        return Finding(*found, evidence=evidence, cause=Cause(calls))

    def keep_runs(self, runs: Iterable[bytes]) -> None:
        for inputs in filter(None, runs):
            self._inputs_file(RUN, inputs, ["A run that got far, for --baseline to go on from"])

    def _inputs_file(self, kind: str, inputs: bytes, about: Sequence[str]) -> Path | None:
        with self._noting_failure(kind):
            return self._folder.keep_inputs(kind, about, inputs)
        return None

    def _evidence(
        self,
        kind: str,
        about: Sequence[str],
        inputs: bytes,
        pictures: list[Bytes],
        bess: bytes | None = None,
        is_changed: bool = False,
    ) -> Evidence:
        files: Sequence[Path | None] = []
        with self._noting_failure(kind):
            if is_changed and bess:
                files = self._folder.keep_without_session(kind, about, inputs, pictures, bess)
            else:
                files = self._folder.keep_files(kind, about, inputs, pictures, bess)
        return evidence_of(inputs, files)

    @contextmanager
    def _noting_failure(self, kind: str) -> Iterator[None]:
        """A finding matters more than its files, so it is reported even if they are not written."""
        try:
            yield
        except WriteError as error:
            self._result.notices.append(f"one {kind} has no files: {error}")


def _about(kind: str, detail: str, symbol: str | None) -> list[str]:
    return [f"{kind}: {detail}", *([f"{PLACE_COMMENT}{function_of(symbol)}"] if symbol else [])]
