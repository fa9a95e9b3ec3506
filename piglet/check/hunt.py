"""Lets the agent play under the rules, and probes between stretches of its play."""

import math
import time
from array import array
from collections.abc import Callable, Mapping
from typing import NamedTuple

from piglet.agent import Agent, Listener, Play
from piglet.agent.gallery import Gallery
from piglet.check.driver import Bookmark, Driver, crash_cost
from piglet.check.faults import NEVER, Fault
from piglet.check.probes import PROBED_KINDS, probe
from piglet.check.rules import Rules
from piglet.check.suspects import Suspect, Suspects
from piglet.gameboy import Crash, Machine
from piglet.gameboy.machine import BOOT_FRAMES
from piglet.goals import Expression

MOST_OF_A_KIND = 5  # One wild pointer can crash a game in a hundred places.

_SCREENS = 12
_STRETCH_FRAMES = 1024
_PROBE_SHARE = 0.04  # Of the frames played.
_FIRST_PROBES = 500  # Frames, so that a short check has some too.
_LOOK_FRAMES = (8, 64)  # The fewest before a jump, and the most, between suspects.
_DEATH_COST = 200  # In frames.
_DEATHS_ALLOWED = (40_000, 2)  # Their cost: so many frames, and so many for each frame played.


class Sighting(NamedTuple):
    fault: Fault
    inputs: bytes  # From power-on.
    found_after: int


class Hunt(Listener):
    def __init__(
        self,
        machine: Machine,
        agent: Agent,
        never: Mapping[str, Expression],
        reach: Mapping[str, Expression],
    ) -> None:
        """The machine must stand at power-on."""
        self.sightings: list[Sighting] = []
        self.reached: dict[str, bytes] = {}
        self.discoveries: list[tuple[int, float]] = [(0, 0.0)]
        self.notices: list[str] = []
        self.gallery = Gallery(_SCREENS)
        self.play = Play(machine, agent, [self, self.gallery])
        # A crashed game scribbles over its RAM, which would fascinate the explorer.
        agent.avoid = Expression("a crash", lambda memory: self._dead)
        self._rules, self._unreached = Rules(machine, never), dict(reach)
        self._suspects, self._prober = Suspects(machine), Driver(machine)
        self._stack_tops = array("H", [0])  # By moment.
        self._dead = False
        self._depth = self._since_look = self._news = self._cost_of_deaths = 0
        self._interest = 0.0

    def run(
        self, frames: int | None, seconds: float | None, progress: Callable[[float], None]
    ) -> None:
        play, started = self.play, time.perf_counter()
        most_frames, most_seconds = frames or math.inf, seconds or math.inf
        while play.frames < most_frames and (spent := time.perf_counter() - started) < most_seconds:
            progress(max(play.frames / most_frames, spent / most_seconds))
            play.run(int(min(_STRETCH_FRAMES, most_frames - play.frames)), most_seconds - spent)
            self.discoveries.append((play.frames, self._interest))
            if self._dies_too_often():
                self.notices.append(f"it crashes so often that play ended at frame {play.frames:,}")
                return
            self._probe_suspects()

    def on_frame(self, play: Play, buttons: int, interest: float) -> None:
        self._depth += 1
        if self._depth <= BOOT_FRAMES:
            self._stack_tops.append(0)
            return
        fault = self._rules.after_frame()
        self._stack_tops.append(self._rules.stack.top)
        if fault is not None:
            self._note(fault, len(play.timeline))
            if fault.fatal:
                self._dead = True
                self._add_death(_DEATH_COST)
                return
        if interest > 0:
            self._interest += interest
            self._news = len(play.timeline)
        if self._unreached:
            self._look_for_goals()
        self._since_look += 1
        if self._since_look >= _LOOK_FRAMES[1]:
            self._look()

    def on_crash(self, play: Play, crash: Crash) -> None:
        self._stack_tops.append(0)
        self._note(self._rules.after_crash(crash), len(play.timeline))
        self._dead = True
        self._add_death(crash_cost(crash))

    def on_jump(self, play: Play, moment: int) -> None:
        if not self._dead and self._since_look >= _LOOK_FRAMES[0]:
            self._look()

    def on_landing(self, play: Play) -> None:
        moment = play.timeline.now
        self._dead = False
        self._depth = play.timeline.depth(moment)
        self._since_look = self._news = 0
        self._rules.stack.state = self._stack_tops[moment], 0, 0, 0
        self._suspects.rebase()

    def _look(self) -> None:
        self._since_look = 0
        self._suspects.consider(len(self.play.timeline), self._news)

    def _look_for_goals(self) -> None:
        memory, timeline = self.play.machine.memory, self.play.timeline
        for rule in [rule for rule, met in self._unreached.items() if met(memory)]:
            self.reached[rule] = timeline.inputs(len(timeline))
            del self._unreached[rule]

    def _add_death(self, cost: int) -> None:
        self._cost_of_deaths += cost
        if self._dies_too_often():
            self.play.stop()

    def _dies_too_often(self) -> bool:
        allowed, for_each_frame = _DEATHS_ALLOWED
        return self._cost_of_deaths > allowed + for_each_frame * self.play.frames

    def _note(self, fault: Fault, moment: int, wait: int = 0) -> None:
        alike = [seen.fault for seen in self.sightings if seen.fault.kind == fault.kind]
        if any(map(fault.same_as, alike)):
            return
        if fault.kind == NEVER:
            never = self._rules.never
            self._rules.never = {rule: never[rule] for rule in never if rule not in fault.marks}
        elif len(alike) >= MOST_OF_A_KIND:
            notice = f"only the first {MOST_OF_A_KIND} faults of the kind {fault.kind} are shown"
            if notice not in self.notices:
                self.notices.append(notice)
            return
        inputs = self.play.timeline.inputs(moment) + bytes(wait)
        self.sightings.append(Sighting(fault, inputs, self.play.frames))

    def _probe_suspects(self) -> None:
        """The play stands still meanwhile, and finds its machine as it left it."""
        allowed = _FIRST_PROBES + _PROBE_SHARE * self.play.frames
        present = self.play.machine.snapshot()
        while self._prober.spent < allowed and (suspect := self._suspects.take()):
            for kind in PROBED_KINDS:
                self._probe(suspect, kind)
        self.play.machine.restore(present)

    def _probe(self, suspect: Suspect, kind: str) -> None:
        known = (seen.fault for seen in self.sightings if seen.fault.kind == kind)
        if any(suspect.whereabouts in fault.marks for fault in known):
            return
        depth, top = self.play.timeline.depth(suspect.moment), self._stack_tops[suspect.moment]
        self._prober.go_to(Bookmark(suspect.snapshot, depth, (top, 0, 0, 0)))
        if seen := probe(self._prober, kind):
            self._note(seen.fault, suspect.moment, seen.wait)
