"""One worker's play of a game: the given inputs, an earlier check's, and then the hunt."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from random import Random

import numpy as np

from piglet.check.baseline import RUN, OldRun, nearby
from piglet.check.driver import Driver
from piglet.check.evidence import png
from piglet.check.faults import HANG, NEVER, SOFT_LOCK, WARNINGS, Fault
from piglet.check.findings import Findings
from piglet.check.hangs import as_hang
from piglet.check.hunt import Hunt
from piglet.check.monitor import Monitor
from piglet.check.naming import function_of
from piglet.check.outcomes import Outcome
from piglet.check.probes import PROBED_KINDS, probe
from piglet.check.rerun import GRACE_FRAMES, follow
from piglet.check.target import Target
from piglet.errors import PigletError
from piglet.gameboy import Machine, power_on


def search(target: Target, number: int, count: int, progress: Callable[[float], None]) -> Outcome:
    """One of so many that share the plan's frames, each with a seed of its own."""
    with power_on(target.rom, target.start) as machine, power_on(target.rom, target.start) as spare:
        return _Campaign(target, number, count, machine, spare).run(progress)


class _Campaign:
    def __init__(
        self, target: Target, number: int, count: int, machine: Machine, spare: Machine
    ) -> None:
        """Both machines must stand at power-on. The spare is for probes."""
        plan, functions = target.plan, target.functions()
        self._target, self._names, self._plan = target, target.names(), plan
        if number:
            seed = Random(f"{plan.settings.seed} {number}").getrandbits(63)
            self._plan = replace(plan, settings=replace(plan.settings, seed=seed))
        self._budget = (plan.frames + number) // count if plan.frames else math.inf
        retests = [run for run in target.old if run.kind != RUN and not target.lacks(run)]
        self._retests = retests[number::count]
        self._findings = Findings(target.never(), target.conditions(), target.hides)
        self._monitor = Monitor(machine, self._findings, functions, target.start.state is not None)
        if functions and not self._monitor.trace:
            raise PigletError("--reach with a function's name needs the compiled engine")
        self._driver, self._prober = Driver(machine, self._findings.unbroken), Driver(spare)
        self._power_on = self._driver.bookmark()

    def run(self, progress: Callable[[float], None]) -> Outcome:
        reproduced = set()
        for finding in self._retests:
            tries = islice(nearby(finding.inputs), 1 if finding.kind in WARNINGS else None)
            if any(self._shows(finding, inputs) for inputs in tries):
                reproduced.add(finding.name)
        findings, trace = self._findings, self._monitor.trace
        hunt = self._hunt(progress) if self._survives(self._target.lead_in) else None
        coverage = None
        if trace:
            coverage = np.packbits(np.reshape(trace.coverage(trace.all_marks()), (2, -1)), 1)
        return Outcome(
            frames=hunt.frames if hunt else 0,
            sightings=findings.sightings,
            overflowing=findings.overflowing,
            diagnostics=self._monitor.diagnostics,
            reached=findings.reached,
            always_true=set(findings.always_true),
            reproduced=reproduced,
            runs=hunt.runs if hunt else [],
            ended_early=hunt is None or hunt.crashes_too_often,
            screens=[(at, png(picture)) for at, picture in hunt.gallery.screens] if hunt else [],
            discoveries=hunt.discoveries if hunt else [],
            blocks=self._monitor.blocks,
            coverage=coverage,
        )

    def _hunt(self, progress: Callable[[float], None]) -> Hunt:
        self._driver.go_to(self._power_on)
        machine, plan, lead_in = self._driver.machine, self._plan, self._target.lead_in
        hunt = Hunt(machine, self._prober, plan, self._findings, self._monitor, lead_in)
        for old in self._target.old:
            if old.kind == RUN:
                hunt.follow(old.inputs)
        hunt.run(self._budget, plan.seconds or math.inf, progress)
        return hunt

    def _follow(self, inputs: bytes) -> list[Fault]:
        """The faults on the way, which go into the findings too."""
        seen = []

        def witness(frame: int, fault: Fault | None) -> None:
            if fault:
                seen.append(fault)
            if fault or self._driver.booted:
                self._monitor.witness(fault, lambda: inputs[:frame], 0)

        self._driver.go_to(self._power_on)
        self._findings.rebase(self._driver.machine)
        follow(self._driver, inputs, witness)
        return seen

    def _survives(self, inputs: bytes) -> bool:
        return not any(fault.fatal for fault in self._follow(inputs))

    def _shows(self, old: OldRun, inputs: bytes) -> bool:
        inputs += bytes(GRACE_FRAMES)
        faults, prober = self._follow(inputs), self._prober
        kind = SOFT_LOCK if old.kind == HANG else old.kind
        if kind in PROBED_KINDS and not any(fault.fatal for fault in faults):
            prober.go_to(self._driver.bookmark())
            if seen := probe(prober, kind):
                self._findings.note(seen.fault, partial(bytes, inputs + bytes(seen.wait)), 0)
                if old.kind != HANG:
                    return True  # Where such a game waits says little.
                if trace := prober.machine.trace():
                    faults.append(as_hang(prober.machine, trace, seen.fault, any(inputs)))
        if old.kind == NEVER:  # It may be broken at any place in a frame's code.
            return any(old.is_of_rule(fault.detail) for fault in faults)
        return any(
            fault.kind == old.kind and (not fault.fatal or self._is_in(fault, old.function))
            for fault in faults
        )

    def _is_in(self, fault: Fault, function: str | None) -> bool:
        now = function_of(self._names.nearest(fault.bank, fault.address))
        return function is None or now is None or now == function
