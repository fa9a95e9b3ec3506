"""Lets the agent play under the rules, with taps and probes between stretches of its play."""

import math
import time
from array import array
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice

from piglet.agent import Agent, Pilot, Play
from piglet.agent.gallery import Gallery
from piglet.check.casebook import Casebook
from piglet.check.driver import Bookmark, Driver, cost_in_frames
from piglet.check.faults import Fault
from piglet.check.lookout import Lookout
from piglet.check.plan import Plan
from piglet.check.probes import PROBED_KINDS, probe, whereabouts
from piglet.check.rules import Rules
from piglet.check.suspects import Spot, Suspects
from piglet.check.taps import Taps
from piglet.gameboy import Crash, Machine

_SCREENS = 12
_STRETCH_FRAMES = 1024
_TAPPING_FRAMES = 100  # The most that trying every button at one spot takes.
_HEAD_START = 16_000  # Frames, as if played, so that a short check has some probes too.
_LOOK_FRAMES = (8, 64)  # The fewest before a jump, and the most, between suspects.
_CRASHES_ALLOWED = (40_000, 1)  # Their cost: so many frames, and so many for each frame played.


class Hunt(Pilot):
    def __init__(
        self,
        machine: Machine,
        prober: Driver,
        plan: Plan,
        casebook: Casebook,
        lookout: Lookout,
        lead_in: bytes = b"",
    ) -> None:
        """The machine must stand at power-on. The prober's is another, which nobody watches."""
        self.discoveries: list[tuple[int, float]] = [(0, 0.0)]
        self.gallery = Gallery(_SCREENS)
        self._plan, self._casebook, self._machine = plan, casebook, machine
        self._lookout = lookout
        self._rules = Rules(machine, casebook.unbroken)
        self._play = Play(machine, Agent(plan.settings, plan.brain), [self, self.gallery])
        self._taps = Taps(Driver(machine, casebook.unbroken), self._witness)
        lead, trail = self._taps.follow_lead, self._taps.follow_trail
        self._rota = (self._begin_tapping, lead, trail, lead, trail, lead, trail)
        self._turns = cycle(self._rota)
        self._prober, prober.spent = prober, 0
        self._play.keeps_dead_ends = True  # A fault may be traced back from any moment.
        self._play.lead_in(lead_in)
        self._rules.restored(self._rules.stack.state)
        self._suspects = Suspects(machine)
        self._stack_tops = array("H", [0] * (1 + len(lead_in)))  # By moment.
        self._depth = len(lead_in)
        self._crashed = False
        self._since_look = self._news = self._cost_of_crashes = 0
        self._interest = 0.0

    @property
    def frames(self) -> int:
        return self._play.frames + self._taps.frames

    @property
    def best_run(self) -> bytes:
        return self._play.timeline.inputs(self._play.best)

    @property
    def crashes_too_often(self) -> bool:
        allowed, for_each_frame = _CRASHES_ALLOWED
        return self._cost_of_crashes > allowed + for_each_frame * self.frames

    def run(self, progress: Callable[[float], None]) -> None:
        frames, seconds = self._plan.frames or math.inf, self._plan.seconds or math.inf
        started = time.perf_counter()
        while self.frames < frames and not self.crashes_too_often:
            spent = time.perf_counter() - started
            if spent >= seconds:
                break
            progress(max(self.frames / frames, spent / seconds))
            self._play.run(int(min(_STRETCH_FRAMES, frames - self.frames)), seconds - spent)
            # The play stands still meanwhile, and finds its machine as it left it.
            present = self._machine.snapshot()
            self._tap_until(frames)
            self._probe()
            self._machine.restore(present)
            self._rules.restored(self._rules.stack.state)
            self.discoveries.append((self.frames, self._interest))

    def on_frame(self, play: Play, buttons: int, interest: float) -> None:
        self._depth += 1
        booted = self._depth > self._rules.boot_frames
        fault = self._rules.after_frame(buttons) if booted else None
        self._stack_tops.append(self._rules.stack.top)
        if not booted:
            return
        self._judge(fault)
        if self._crashed:
            return
        if interest > 0:
            self._interest += interest
            self._news = len(play.timeline)
        self._since_look += 1
        if self._since_look >= _LOOK_FRAMES[1]:
            self._look()

    def rejects(self, play: Play) -> bool:
        """A crashed game scribbles over its RAM, which would fascinate the explorer."""
        return self._crashed

    def on_crash(self, play: Play, crash: Crash) -> None:
        self._stack_tops.append(0)
        self._judge(self._rules.after_crash(crash))

    def on_jump(self, play: Play, moment: int) -> None:
        if not self._crashed and self._since_look >= _LOOK_FRAMES[0]:
            self._look()

    def on_landing(self, play: Play) -> None:
        moment = play.timeline.now
        self._crashed = False
        self._depth = play.timeline.depth(moment)
        self._since_look = self._news = 0
        self._rules.restored((self._stack_tops[moment], 0, 0, 0))
        self._suspects.rebase()

    def _judge(self, fault: Fault | None) -> None:
        self._witness(len(self._play.timeline), b"", fault)
        if fault and fault.fatal:
            self._crashed = True
            if self.crashes_too_often:
                self._play.stop()

    def _witness(self, moment: int, inputs: bytes, fault: Fault | None) -> None:
        self._lookout.witness(fault, partial(self._route, moment, inputs), self.frames)
        if fault and fault.fatal:
            self._cost_of_crashes += cost_in_frames(fault)

    def _route(self, moment: int, inputs: bytes) -> bytes:
        return self._play.timeline.inputs(moment) + inputs

    def _look(self) -> None:
        self._since_look = 0
        self._suspects.consider(self._here, self._news)

    def _here(self) -> Spot:
        bookmark = Bookmark(self._machine.snapshot(), self._depth, self._rules.stack.state)
        return Spot(len(self._play.timeline), b"", bookmark)

    def _tap_until(self, last_frame: float) -> None:
        taps, share = self._taps, self._plan.tap_share
        while taps.frames < share * self.frames and self.frames + _TAPPING_FRAMES <= last_frame:
            if not any(move() for move in islice(self._turns, len(self._rota))):
                return

    def _begin_tapping(self) -> bool:
        if spot := self._suspects.take():
            self._taps.begin_at(spot)
        return spot is not None

    def _probe(self) -> None:
        doubts = self._taps.doubts
        while self._prober.spent < self._plan.probe_share * (_HEAD_START + self.frames):
            if not doubts:
                if (spot := self._suspects.take()) is None:
                    return
                doubts += [(spot, kind) for kind in PROBED_KINDS]
            self._test(*doubts.pop())

    def _test(self, spot: Spot, kind: str) -> None:
        self._prober.go_to(spot.bookmark)
        if self._casebook.knows(kind, whereabouts(self._prober.machine)):
            return
        before = self._prober.spent
        if seen := probe(self._prober, kind):
            route = partial(self._route, spot.moment, spot.inputs + bytes(seen.wait))
            if self._casebook.note(seen.fault, route, self.frames):
                self._prober.spent = before  # Or one finding would use up the search for others.
