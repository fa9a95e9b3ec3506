"""All the play of one check: the given inputs, an earlier check's, and then the hunts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from piglet.check.baseline import RUN, OldRun, nearby
from piglet.check.casebook import Casebook
from piglet.check.driver import Driver
from piglet.check.faults import HANG, SOFT_LOCK, WARNINGS, Fault
from piglet.check.hangs import as_hang
from piglet.check.hunt import Hunt
from piglet.check.lookout import Lookout
from piglet.check.naming import Names, function_of
from piglet.check.plan import Plan
from piglet.check.probes import PROBED_KINDS, probe
from piglet.check.rerun import GRACE_FRAMES, follow
from piglet.gameboy import Machine
from piglet.gameboy.machine import Bytes

_OLD_RUNS = 2


class Campaign:
    def __init__(
        self,
        machine: Machine,
        spare: Machine,
        plan: Plan,
        casebook: Casebook,
        lookout: Lookout,
        names: Names,
    ) -> None:
        """Both machines must stand at power-on. The spare is for probes."""
        self.screens: list[tuple[int, Bytes]] = []
        self.discoveries: list[tuple[int, float]] = []
        self.runs: list[bytes] = []  # The best from the beginning, and the best from an old one.
        self.reproduced: set[str] = set()  # Names of old findings.
        self.ended_early = False
        self._plan, self._casebook, self._lookout, self._names = plan, casebook, lookout, names
        self._driver, self._prober = Driver(machine, casebook.unbroken), Driver(spare)
        self._power_on = self._driver.bookmark()

    @property
    def frames(self) -> int:
        return self._casebook.earlier_frames

    def run(self, lead_in: bytes, old: Sequence[OldRun], progress: Callable[[float], None]) -> None:
        for finding in (run for run in old if run.kind != RUN):
            tries = islice(nearby(finding.inputs), 1 if finding.kind in WARNINGS else None)
            if any(self._shows(finding, inputs) for inputs in tries):
                self.reproduced.add(finding.name)
        runs = [run.inputs for run in old if run.kind == RUN][:_OLD_RUNS]
        onward = [inputs for inputs in runs if self._survives(inputs)]
        if not self._survives(lead_in):
            self.ended_early = True
            return
        shares = [0.5, *[0.5 / len(onward)] * len(onward)] if onward else [1.0]
        gains = []
        for number, inputs in enumerate([lead_in, *onward]):
            done, share, blocks = sum(shares[:number]), shares[number], self._lookout.curve[-1][1]
            best = self._hunt(inputs, done, share, progress)
            gains.append((self._lookout.curve[-1][1] - blocks, best))
        self.runs = [gains[0][1], *(best for _, best in sorted(gains[1:])[-1:])]

    def _hunt(
        self, lead_in: bytes, done: float, share: float, progress: Callable[[float], None]
    ) -> bytes:
        frames, seconds = self._plan.frames, self._plan.seconds
        plan = replace(
            self._plan,
            frames=frames and max(round(frames * (done + share)) - self.frames, 1),
            seconds=seconds and seconds * share,
        )
        self._driver.go_to(self._power_on)
        machine, casebook = self._driver.machine, self._casebook
        hunt = Hunt(machine, self._prober, plan, casebook, self._lookout, lead_in)
        hunt.run(lambda part: progress(done + part * share))
        earlier, interest = self.discoveries[-1] if self.discoveries else (0, 0.0)
        self.discoveries += [(earlier + at, interest + more) for at, more in hunt.discoveries]
        self.screens += [(self.frames + at, picture) for at, picture in hunt.gallery.screens]
        self.ended_early |= hunt.crashes_too_often
        casebook.earlier_frames += hunt.frames
        return hunt.best_run

    def _follow(self, inputs: bytes) -> list[Fault]:
        """The faults on the way, which go into the casebook too."""
        seen = []

        def witness(frame: int, fault: Fault | None) -> None:
            if fault:
                seen.append(fault)
            if fault or self._driver.booted:
                self._lookout.witness(fault, lambda: inputs[:frame], 0)

        self._driver.go_to(self._power_on)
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
                self._casebook.note(seen.fault, partial(bytes, inputs + bytes(seen.wait)), 0)
                if old.kind != HANG:
                    return True  # Where such a game waits says little.
                if trace := prober.machine.trace():
                    faults.append(as_hang(prober.machine, trace, seen.fault, any(inputs)))
        # A rule may be broken at any place in a frame's code.
        return any(
            fault.kind == old.kind and (not fault.fatal or self._is_in(fault, old.function))
            for fault in faults
        )

    def _is_in(self, fault: Fault, function: str | None) -> bool:
        now = function_of(self._names.nearest(fault.bank, fault.address))
        return function is None or now is None or now == function
