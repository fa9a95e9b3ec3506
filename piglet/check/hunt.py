"""Lets the agent play under the rules, with probes between stretches of its play."""

import time
from array import array
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from piglet.agent import Agent, Listener, Pilot, Play
from piglet.agent.gallery import Gallery
from piglet.agent.interests import Novelty
from piglet.check.driver import Bookmark, Driver, cost_in_frames
from piglet.check.faults import Fault
from piglet.check.findings import Findings
from piglet.check.monitor import Monitor
from piglet.check.plan import Plan
from piglet.check.probes import PROBED_KINDS, is_blank, probe, whereabouts
from piglet.check.rules import Rules
from piglet.check.steering import Steering
from piglet.check.suspects import Spot, Suspects
from piglet.check.taps import TapBrain
from piglet.gameboy import Crash, Machine

_SCREENS = 12
_STRETCH_FRAMES = 1024
_HEAD_START = 16_000  # Frames, as if played, so that a short check has some probes too.
_LOOK_FRAMES = (8, 64)  # The fewest before a jump, and the most, between suspects.
_CRASHES_ALLOWED = (40_000, 1)  # Their cost: so many frames, and so many for each frame played.


class Hunt(Pilot):
    """One search. Each fault is kept, and is a dead end to the search."""

    def __init__(
        self,
        machine: Machine,
        prober: Driver,
        plan: Plan,
        findings: Findings,
        monitor: Monitor,
        lead_in: bytes = b"",
    ) -> None:
        """The machine must stand at power-on. The prober's is another, which nobody watches."""
        self.discoveries: list[tuple[int, float]] = [(0, 0.0)]
        self.gallery = Gallery(_SCREENS)
        self._plan, self._findings, self._machine = plan, findings, machine
        self._monitor, settings = monitor, plan.settings
        self._rules = Rules(machine, findings.unbroken)
        listeners: list[Listener] = [self]
        # A fault may hang on a value that no code shows, and the lead-in says where to look.
        settings = replace(settings, values=True, route=False)
        self._novelty: Novelty | None = None  # Unless that is the agent's own interest.
        if (findings.unreached or monitor.functions) and not settings.goal:
            steering = Steering(settings, machine, findings, monitor)
            agent = Agent(replace(settings, goal=" and ".join(plan.reach)), plan.brain, Novelty)
            agent.interest, self._novelty = steering, Novelty(settings)
            listeners.append(steering)
        else:
            agent = Agent(settings, plan.brain)
        agent.brain = TapBrain(agent.brain, plan.tap_share, self._on_taps)
        self._play = Play(machine, agent, listeners)
        self._prober = prober
        self._play.keeps_dead_ends = True  # A fault may be traced back from any moment.
        self._play.lead_in(lead_in)
        self._rules.restored(self._rules.stack.state)
        findings.rebase(machine)
        # Those that show a symptom have their own frames, so that the rest cannot use them up.
        self._suspects, self._symptomatic = Suspects(machine), Suspects(machine)
        self._polls = -1  # Of the joypad, at the last look in this rollout.
        self._stack_tops = array("H", [0] * (1 + len(lead_in)))  # By moment.
        self._depth = len(lead_in)
        self._crashed = False
        self._since_look = self._news = self._cost_of_crashes = 0
        self._interest = 0.0

    @property
    def frames(self) -> int:
        return self._play.frames

    @property
    def best_run(self) -> bytes:
        return self._play.timeline.inputs(self._play.best)

    @property
    def crashes_too_often(self) -> bool:
        allowed, for_each_frame = _CRASHES_ALLOWED
        return self._cost_of_crashes > allowed + for_each_frame * self.frames

    def run(self, frames: float, seconds: float, progress: Callable[[float], None]) -> None:
        started = time.perf_counter()
        while self.frames < frames and not self.crashes_too_often:
            spent = time.perf_counter() - started
            if spent >= seconds:
                break
            progress(max(self.frames / frames, spent / seconds))
            self._play.run(int(min(_STRETCH_FRAMES, frames - self.frames)), seconds - spent)
            self._probe()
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
        self.gallery.on_frame(play, buttons, interest)  # Here, to leave out PyBoy's boot logo.
        if self._novelty:
            interest = self._novelty.score(self._machine)
        if interest > 0:
            self._interest += interest
            self._news = len(play.timeline)
        if play.rendered and is_blank(self._machine.picture()):
            self._note_symptom("blank")
        self._since_look += 1
        if self._since_look >= _LOOK_FRAMES[1]:
            self._look()
            before, self._polls = self._polls, self._monitor.polls()
            if before == self._polls > 0:
                self._note_symptom("no poll")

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
        self._polls = -1
        self._rules.restored((self._stack_tops[moment], 0, 0, 0))
        self._findings.rebase(self._machine)
        self._suspects.rebase()

    def _on_taps(self, mattered: bool) -> None:
        self._play.request_picture()  # To see whether it is blank.
        if not mattered:
            self._note_symptom("no tap matters")

    def _note_symptom(self, symptom: str) -> None:
        self._symptomatic.add(self._here, (symptom, whereabouts(self._machine)))

    def _judge(self, fault: Fault | None) -> None:
        self._monitor.witness(fault, self._route_here, self.frames)
        if fault and fault.fatal:
            self._crashed = True
            self._cost_of_crashes += cost_in_frames(fault)
            if self.crashes_too_often:
                self._play.stop()

    def _route_here(self) -> bytes:
        return self._route(len(self._play.timeline), 0)

    def _route(self, moment: int, wait: int) -> bytes:
        return self._play.timeline.inputs(moment) + bytes(wait)

    def _look(self) -> None:
        self._since_look = 0
        self._suspects.consider(self._here, self._news)

    def _here(self) -> Spot:
        bookmark = Bookmark(self._machine.snapshot(), self._depth, self._rules.stack.state)
        return Spot(len(self._play.timeline), bookmark)

    def _probe(self) -> None:
        allowed = self._plan.probe_share * (_HEAD_START + self.frames)
        for suspects in (self._symptomatic, self._suspects):
            while suspects.spent < allowed and (spot := suspects.take()):
                suspects.spent += sum(self._test(spot, kind) for kind in PROBED_KINDS)

    def _test(self, spot: Spot, kind: str) -> int:
        """Gives the frames that it wasted."""
        self._prober.go_to(spot.bookmark)
        if self._findings.knows(kind, whereabouts(self._prober.machine)):
            return 0
        before = self._prober.spent
        if seen := probe(self._prober, kind):
            route = partial(self._route, spot.moment, seen.wait)
            if self._findings.note(seen.fault, route, self.frames):
                return 0
        return self._prober.spent - before
