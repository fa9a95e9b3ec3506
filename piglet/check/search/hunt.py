"""One search of a game under the rules, with probes between stretches of its play."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from piglet.agent import Agent, Play
from piglet.agent.explorer.search import Search
from piglet.agent.gallery import Gallery
from piglet.agent.guide import Guide
from piglet.agent.interests import Novelty
from piglet.agent.listener import StepListener
from piglet.check.detection.driver import Driver
from piglet.check.detection.faults import ENDING
from piglet.check.plan import Plan
from piglet.check.search.findings import Findings
from piglet.check.search.lasting import Lasting
from piglet.check.search.monitor import Monitor
from piglet.check.search.prober import Prober
from piglet.check.search.referee import Referee, StepReferee
from piglet.check.search.steering import Steering
from piglet.check.search.taps import Tapping
from piglet.game.model import has_known_engine
from piglet.gameboy import Machine

_SCREENS, _GLANCE_FRAMES = 12, 4000
_STRETCH_FRAMES = 1024
_IDLE_FRAMES, _IDLE_SHARE = 3600, 1 / 16  # At most, with no button pressed.
# In a shorter search, the model's experiments on an unknown engine would take a fifth of the time.
_LESSONS_PAY = 500_000
_LASTING_SHARE = 0.2


class Hunt(StepListener):
    """`play` holds the search, which may be read, or led along a route, between calls of `run`."""

    def __init__(
        self,
        machine: Machine,
        spare: Driver,
        plan: Plan,
        findings: Findings,
        monitor: Monitor,
        lead_in: bytes = b"",
        glances: bool = True,
    ) -> None:
        """The machine must stand at power-on. The spare's is another, for trials and probes."""
        self.discoveries: list[tuple[int, float]] = [(0, 0.0)]
        self.gallery, self._glances = Gallery(_SCREENS, _GLANCE_FRAMES), glances
        self._plan, self._route, self._given_frames = plan, b"", 0
        self._interest = self._latest_interest = 0.0
        # The lead-in says where to look, so the search does not go back into it.
        settings = replace(plan.settings, route=False)
        is_short = (plan.frames or math.inf) < _LESSONS_PAY and ENDING not in plan.reach
        if is_short and not has_known_engine(machine.rom):
            settings = replace(settings, lessons=False)
        self._novelty: Novelty | None = None  # Unless that is the agent's own interest.
        has_code_to_reach = monitor.functions and not monitor.studio
        if (findings.unreached or has_code_to_reach) and not settings.goal:
            steering = Steering(settings, machine, findings, monitor)
            agent = Agent(replace(settings, goal=" and ".join(plan.reach)), plan.brain, Novelty)
            agent.interest, self._novelty = steering, Novelty(settings)
            self.play = Play(machine, agent, [self, steering])
        else:
            self.play = Play(machine, Agent(settings, plan.brain), [self])
        play, has_rules = self.play, bool(findings.unbroken or findings.unreached)
        self._referee = referee = (Referee if has_rules else StepReferee)(
            machine, findings, monitor, lambda: self.frames, self._watch
        )
        self._prober = Prober(play, referee, spare, findings, monitor)
        play.listeners += [referee, self._prober]
        play.keeps_dead_ends = True  # A fault may be traced back from any moment.
        self._tapping: Tapping | None = None
        if isinstance(search := play.agent.backtracker, Search):
            deaf = partial(self._prober.note_symptom, "no tap matters")
            self._tapping = Tapping(search, plan.tap_share, spare, referee.bookmark, deaf)
            idle = int(min(_IDLE_FRAMES, (plan.frames or math.inf) * _IDLE_SHARE))
            search.add_stages(self._tapping, Lasting(search, _LASTING_SHARE, idle))
        play.lead_in(lead_in)
        referee.begin(play)

    @property
    def frames(self) -> int:
        """Those that it chose the buttons for, the trials of taps included."""
        return self.play.frames - self._given_frames + self._trial_frames

    @property
    def runs(self) -> list[bytes]:
        """The best run, and the last route that it followed unless the best begins with that."""
        best = self.play.timeline.inputs(self.play.best)
        return [best] if best.startswith(self._route) else [self._route, best]

    @property
    def crashes_too_often(self) -> bool:
        return self._referee.crashes_too_often

    def search_as(self, other: Play) -> None:
        """Takes over the facts that another play of the game searches by."""
        ours, theirs = self.play.agent.backtracker, other.agent.backtracker
        if isinstance(ours, Search) and isinstance(theirs, Search):
            ours.see_as(theirs)

    def follow(self, route: bytes) -> int | None:
        """Plays a run from power-on, from whose end the search then goes on.

        It gives that moment, or None if the run crashes or does not begin with the lead-in.
        """
        play, before = self.play, self.play.frames
        is_explorer = isinstance(play.agent.backtracker, Search)
        if not (is_explorer and route.startswith(play.timeline.inputs(play.origin))):
            return None
        play.listeners.append(guide := Guide(route))
        play.run()
        play.listeners.remove(guide)
        self._given_frames += play.frames - before
        self._route = self._route if guide.last is None else route
        return guide.last

    def run(self, frames: float, seconds: float, progress: Callable[[float], None]) -> None:
        started = time.perf_counter()
        while (left := frames - self.frames) > 0 and not self.crashes_too_often:
            spent = time.perf_counter() - started
            if spent >= seconds:
                break
            progress(max(self.frames / frames, spent / seconds))
            stretch = math.ceil(min(_STRETCH_FRAMES, left / 2))
            if self._tapping:
                self._tapping.most_frames = self._trial_frames + left - stretch
            self.play.run(stretch, seconds - spent)
            self._prober.probe(self._plan.probe_share, self.frames)
            self.discoveries.append((self.frames, self._interest))

    def on_frame(self, play: Play, buttons: int, interest: float) -> None:
        self.on_frames(play, 1, self._novelty.score(play.machine) if self._novelty else interest)

    def on_frames(self, play: Play, frames: int, interest: float) -> None:
        self._latest_interest = interest

    @property
    def _trial_frames(self) -> int:
        return self._tapping.frames if self._tapping else 0

    def _watch(self, play: Play, frames: int) -> None:
        """It is not called for the boot logo, nor for a game that has crashed."""
        if self._latest_interest > 0:
            self._interest += self._latest_interest
            self._prober.news = len(play.timeline)
        if self._glances:
            self.gallery.on_frames(play, frames, 0.0)
        self._prober.watch(play, frames)
