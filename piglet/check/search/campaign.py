"""One worker's play of a game: the given inputs, an earlier check's, and then the hunt."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from random import Random

import numpy as np

from piglet.agent.explorer.search import Search
from piglet.check.detection.driver import Driver
from piglet.check.detection.faults import DEAD_END, ENDING, HANG, NEVER, SOFT_LOCK, WARNINGS, Fault
from piglet.check.detection.hangs import as_hang
from piglet.check.detection.naming import function_of
from piglet.check.detection.probes import PROBED_KINDS, probe
from piglet.check.plan import FEWEST_TO_CONCLUDE
from piglet.check.proof.evidence import png
from piglet.check.regression.baseline import OldRun, nearby
from piglet.check.rerun import GRACE_FRAMES, follow
from piglet.check.search.dead_ends import DeadEnds
from piglet.check.search.entering import Visitor
from piglet.check.search.findings import Findings
from piglet.check.search.finishing import conclude, without_last_scene
from piglet.check.search.hunt import Hunt
from piglet.check.search.monitor import Monitor
from piglet.check.search.outcomes import Outcome
from piglet.check.studio import Studio
from piglet.check.target import Target
from piglet.errors import PigletError
from piglet.gameboy import Machine, power_on
from piglet.verdicts.judging import LINGER_FRAMES
from piglet.verdicts.lookout import Lookout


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
        retests = [run for run in target.old if run.is_finding and not target.lacks(run)]
        self._retests = retests[number::count]
        self._findings = Findings(target.never(), target.conditions(), target.hides)
        self._number, self._count = number, count
        from_state = target.start.state is not None
        self._monitor = Monitor(machine, self._findings, functions, from_state, target.studio)
        if functions and not self._monitor.trace:
            raise PigletError(
                "--reach with the name of a function or a scene needs the compiled engine"
            )
        self._driver, self._prober = Driver(machine, self._findings.unbroken), Driver(spare)
        self._power_on = self._driver.bookmark()

    def run(self, progress: Callable[[float], None]) -> Outcome:
        reproduced = set()
        for finding in (old for old in self._retests if old.kind != DEAD_END):
            tries = islice(nearby(finding.inputs), 1 if finding.kind in WARNINGS else None)
            if any(self._shows(finding, inputs) for inputs in tries):
                reproduced.add(finding.name)
        findings, monitor, target = self._findings, self._monitor, self._target
        outcome = Outcome(
            frames=0,
            sightings=findings.sightings,
            overflowing=findings.overflowing,
            diagnostics=monitor.diagnostics,
            reached=findings.reached,
            always_true=set(),
            reproduced=reproduced,
            runs=[],
            ended_early=True,
            screens=[],
            discoveries=[],
            blocks=monitor.blocks,
            coverage=None,
            scenes=monitor.scenes,
        )
        if self._survives(target.lead_in):
            self._driver.go_to(self._power_on)
            machine = self._driver.machine
            hunt = Hunt(machine, self._prober, self._plan, findings, monitor, target.lead_in)
            with Lookout(hunt.play, target.start, always=True) as lookout:
                self._hunt(hunt, lookout, outcome, progress)
                self._seek_dead_ends(hunt, outcome)
                self._conclude(hunt, lookout, outcome)
        outcome.always_true, outcome.coverage = set(findings.always_true), monitor.coverage()
        return outcome

    def _hunt(
        self, hunt: Hunt, lookout: Lookout, outcome: Outcome, progress: Callable[[float], None]
    ) -> None:
        """Spends the budget, and fills in what came of that."""
        target, plan, frames = self._target, self._plan, self._budget
        if isinstance(search := hunt.play.agent.backtracker, Search):
            search.correct(target.facts)
        # The search goes on from the last of these, and nothing follows an ending.
        runs = [old.inputs for old in target.old if not old.is_finding]
        for route in filter(None, [target.ending, *runs]):
            hunt.follow(route)
        if target.seeks_ending and not target.ending:
            hunt.play.listeners.append(lookout)
        started, seconds, visited = time.perf_counter(), plan.seconds or math.inf, 0
        if target.studio and plan.entry_share and self._monitor.trace:
            first = 1 - plan.entry_share
            hunt.run(np.floor(frames * first), seconds * first, lambda part: progress(first * part))
            visited = self._enter_scenes(hunt, target.studio, outcome)
        hunt.run(frames - visited, seconds - (time.perf_counter() - started), progress)
        outcome.frames, outcome.runs = hunt.frames + visited, hunt.runs
        outcome.ended_early, outcome.discoveries = hunt.crashes_too_often, hunt.discoveries
        outcome.screens = [(at, png(picture)) for at, picture in hunt.gallery.screens]

    def _enter_scenes(self, hunt: Hunt, studio: Studio, outcome: Outcome) -> int:
        """Gives the frames that this took."""
        target, plan = self._target, self._plan
        if not isinstance(hunt.play.agent.backtracker, Search):
            return 0
        with power_on(target.rom, target.start) as machine:
            visitor = Visitor(replace(target, plan=plan), studio, hunt.play, machine, self._prober)
            outcome.visits = visitor.visit_all(
                self._monitor.scenes,
                lambda number: number % self._count == self._number,
                self._budget * plan.entry_share,
                (plan.seconds or math.inf) * plan.entry_share,
            )
        return visitor.frames

    def _seek_dead_ends(self, hunt: Hunt, outcome: Outcome) -> None:
        target, findings = self._target, self._findings
        if hunt.frames < FEWEST_TO_CONCLUDE or target.ignores(DEAD_END):
            return
        if not (self._plan.dead_end_share and DeadEnds.can_be_sought(hunt.play)):
            return
        with power_on(target.rom, target.start) as machine:
            dead_ends = DeadEnds(hunt.play, machine, target.start)
            for old in (old for old in self._retests if old.kind == DEAD_END):
                if found := dead_ends.retest(old):
                    outcome.reproduced.add(old.name)
                    findings.note(found.fault, found.inputs.__bytes__, 0)
            for found in dead_ends.find(self._plan.dead_end_share * hunt.frames):
                findings.note(found.fault, found.inputs.__bytes__, hunt.frames)

    def _conclude(self, hunt: Hunt, lookout: Lookout, outcome: Outcome) -> None:
        target, studio, ending = self._target, self._target.studio, self._target.ending
        if not ending and (named := outcome.reached.get(ENDING)):  # The author's own symbol.
            ending = named + bytes(LINGER_FRAMES)
        if hunt.frames < FEWEST_TO_CONCLUDE and not (target.seeks_ending or ending):
            return
        if not ending and isinstance(search := hunt.play.agent.backtracker, Search):
            search.update()  # Or what it found last would not be looked at.
            lookout.look(is_last=True)
        outcome.ending = ending = ending or lookout.route
        if self._plan.draws_map:
            outcome.conclusion = conclude(target, hunt, ending)
        if ending and studio and studio.doors.keys() <= self._monitor.scenes:
            outcome.sightings = without_last_scene(target, studio, ending, outcome.sightings)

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
            return any(old.says(fault.detail) for fault in faults)
        return any(
            fault.kind == old.kind and (not fault.fatal or self._is_in(fault, old.function))
            for fault in faults
        )

    def _is_in(self, fault: Fault, function: str | None) -> bool:
        now = function_of(self._names.nearest(fault.bank, fault.address))
        return function is None or now is None or now == function
