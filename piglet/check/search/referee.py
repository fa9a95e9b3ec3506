"""Holds a play to the rules. Each fatal fault is a dead end to the search."""

from array import array
from collections.abc import Callable

from piglet.agent import Pilot, Play
from piglet.agent.listener import StepListener
from piglet.check.detection.driver import Bookmark, Driver, cost_in_frames
from piglet.check.detection.faults import Fault
from piglet.check.search.findings import Findings
from piglet.check.search.monitor import Monitor
from piglet.gameboy import Crash, Machine

_CRASHES_ALLOWED = (40_000, 1)  # Their cost: so many frames, and so many for each frame played.


class Referee(Pilot):
    """This one sees every frame, as the user's own rules must."""

    def __init__(
        self,
        machine: Machine,
        findings: Findings,
        monitor: Monitor,
        frames_played: Callable[[], int],
        passed: Callable[[Play, int], None],
    ) -> None:
        """The machine must stand at power-on. `passed` is told of frames that were no crash."""
        self.has_crashed = False  # On the present rollout.
        self._driver = Driver(machine, findings.unbroken)
        self._findings, self._monitor = findings, monitor
        self._frames_played, self._passed = frames_played, passed
        self._stack_tops = array("H", [0])  # By moment.
        self._moment = 0  # The last that was judged.
        self._cost_of_crashes = 0

    @property
    def crashes_too_often(self) -> bool:
        allowed, for_each_frame = _CRASHES_ALLOWED
        return self._cost_of_crashes > allowed + for_each_frame * self._frames_played()

    def bookmark(self) -> Bookmark:
        return self._driver.bookmark()

    def begin(self, play: Play) -> None:
        """Call it after any lead-in."""
        self._stack_tops.extend([0] * len(play.timeline))
        self.on_landing(play)

    def on_landing(self, play: Play) -> None:
        self.has_crashed, self._moment = False, play.timeline.now
        self._driver.resume(play.timeline.depth(self._moment), self._stack_tops[self._moment])
        self._findings.rebase(self._driver.machine)

    def rejects(self, play: Play) -> bool:
        """A crashed game scribbles over its RAM, which would fascinate the explorer."""
        driver, inputs = self._driver, self._unjudged(play)
        if len(inputs) == 1:
            fault = driver.judge(inputs[0])
        else:
            fault = None if driver.passes(inputs) else self._replay(play, inputs)
        self._note(play, len(inputs), fault)
        if driver.booted and not self.has_crashed:
            self._passed(play, len(inputs))
        return self.has_crashed

    def on_crash(self, play: Play, crash: Crash) -> None:
        inputs = self._unjudged(play)
        fault = self._driver.explain(crash) if len(inputs) == 1 else self._replay(play, inputs)
        self._note(play, len(inputs), fault)

    def _unjudged(self, play: Play) -> bytearray:
        return play.timeline.kept[len(self._stack_tops) - 1 - len(play.timeline) :]

    def _replay(self, play: Play, inputs: bytearray) -> Fault | None:
        """Plays a step again frame by frame, so that a fault is just as a replay will see it."""
        play.history.visit(self._moment)
        return self._driver.replay(inputs)

    def _note(self, play: Play, frames: int, fault: Fault | None) -> None:
        driver, self._moment = self._driver, len(play.timeline)
        self._stack_tops.extend([driver.stack_top] * frames)
        if fault or driver.booted:
            self._monitor.witness(
                fault,
                lambda: play.timeline.inputs(self._moment)[: driver.frame],
                self._frames_played(),
            )
        if fault and fault.fatal:
            self.has_crashed = True
            self._cost_of_crashes += cost_in_frames(fault)
            if self.crashes_too_often:
                play.stop()


class StepReferee(Referee, StepListener):
    """It looks only at the end of each step, unless something is amiss there."""
