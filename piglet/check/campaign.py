"""One worker's play of a game: the given inputs, an earlier check's, and then the hunts."""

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
from piglet.check.plan import Plan
from piglet.check.probes import PROBED_KINDS, probe
from piglet.check.rerun import GRACE_FRAMES, follow
from piglet.check.target import Target
from piglet.errors import PigletError
from piglet.gameboy import Machine, power_on
from piglet.settings import Settings

_IDLE_FRAMES, _IDLE_SHARE = 3600, 1 / 16  # At most, with no button pressed.
_STRAIGHT_SHARE = 0.2  # Of all the workers' frames, and at most half of the one that plays it.
_SHORTEST_STRAIGHT = 5000  # Frames. The search's own runs get about as long.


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
        self._idle_frames = 0 if number else int(min(_IDLE_FRAMES, self._budget * _IDLE_SHARE))
        straight = min(_STRAIGHT_SHARE * count, 0.5)
        wanted = number == count - 1 and self._budget * straight >= _SHORTEST_STRAIGHT
        self._straight_share = straight if wanted else 0.0
        retests = [run for run in target.old if run.kind != RUN and not target.lacks(run)]
        self._retests = retests[number::count]
        self._findings = Findings(target.never(), target.conditions(), target.hides)
        self._monitor = Monitor(machine, self._findings, functions, target.start.state is not None)
        if functions and not self._monitor.trace:
            raise PigletError("--reach with a function's name needs the compiled engine")
        self._driver, self._prober = Driver(machine, self._findings.unbroken), Driver(spare)
        self._power_on = self._driver.bookmark()
        self._screens: list[tuple[int, bytes]] = []
        self._discoveries: list[tuple[int, float]] = []
        self._ended_early = False

    def run(self, progress: Callable[[float], None]) -> Outcome:
        reproduced = set()
        for finding in self._retests:
            tries = islice(nearby(finding.inputs), 1 if finding.kind in WARNINGS else None)
            if any(self._shows(finding, inputs) for inputs in tries):
                reproduced.add(finding.name)
        runs, findings, trace = self._hunts(progress), self._findings, self._monitor.trace
        coverage = None
        if trace:
            coverage = np.packbits(np.reshape(trace.coverage(trace.all_marks()), (2, -1)), 1)
        return Outcome(
            frames=findings.earlier_frames,
            sightings=findings.sightings,
            overflowing=findings.overflowing,
            diagnostics=self._monitor.diagnostics,
            reached=findings.reached,
            always_true=set(findings.always_true),
            reproduced=reproduced,
            runs=runs,
            ended_early=self._ended_early,
            screens=self._screens,
            discoveries=self._discoveries,
            blocks=self._monitor.blocks,
            coverage=coverage,
        )

    def _hunts(self, progress: Callable[[float], None]) -> list[bytes]:
        """Gives the best run from the beginning, and the best from an old one."""
        runs = [run.inputs for run in self._target.old if run.kind == RUN]
        onward = [inputs for inputs in runs if self._survives(inputs)]
        if not self._survives(self._target.lead_in):
            self._ended_early = True
            return []
        self._leave_alone()
        shares = [0.5, *[0.5 / len(onward)] * len(onward)] if onward else [1.0]
        shares = [share * (1 - self._straight_share) for share in shares]
        gains = []
        for number, inputs in enumerate([self._target.lead_in, *onward]):
            blocks = len(self._monitor.blocks)
            hunt = self._hunt(self._plan, inputs, sum(shares[:number]), shares[number], progress)
            self._count_discoveries(hunt)
            gains.append((len(self._monitor.blocks) - blocks, hunt.best_run))
        if self._straight_share and not self._ended_early:
            self._play_straight_on(progress)
        return [gains[0][1], *(best for _, best in sorted(gains[1:])[-1:])]

    def _leave_alone(self) -> None:
        """The search seldom waits long enough for a title screen's demo."""
        inputs, driver = self._target.lead_in + bytes(self._idle_frames), self._driver
        self._follow(inputs)
        self._findings.earlier_frames += driver.frame - len(self._target.lead_in)

    def _play_straight_on(self, progress: Callable[[float], None]) -> None:
        """One unbroken run of random buttons, which outlasts long scenes and slow rounds.

        It comes last, since the code that it runs would be no news to the search.
        """
        settings = Settings(agent="random", seed=self._plan.settings.seed)
        plan = replace(self._plan, settings=settings, brain=None, tap_share=0)
        share = self._straight_share
        self._hunt(plan, self._target.lead_in, 1 - share, share, progress)
        self._discoveries.append((self._findings.earlier_frames, self._discoveries[-1][1]))

    def _hunt(
        self,
        plan: Plan,
        lead_in: bytes,
        done: float,
        share: float,
        progress: Callable[[float], None],
    ) -> Hunt:
        findings, played = self._findings, self._findings.earlier_frames
        self._driver.go_to(self._power_on)
        machine = self._driver.machine
        hunt = Hunt(machine, self._prober, plan, findings, self._monitor, lead_in)
        frames = max(float(np.floor(self._budget * (done + share))) - played, 1)
        hunt.run(
            frames, (plan.seconds or math.inf) * share, lambda part: progress(done + part * share)
        )
        self._screens += [(played + at, png(picture)) for at, picture in hunt.gallery.screens]
        self._ended_early |= hunt.crashes_too_often
        findings.earlier_frames += hunt.frames
        return hunt

    def _count_discoveries(self, hunt: Hunt) -> None:
        played = self._findings.earlier_frames - hunt.frames
        interest = self._discoveries[-1][1] if self._discoveries else 0.0
        self._discoveries += [(played + at, interest + more) for at, more in hunt.discoveries]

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
