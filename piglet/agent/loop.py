"""A play, and the loop that runs it a frame at a time. Its uses differ only in who listens."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from piglet.agent.agents import Agent
from piglet.agent.backtracker import Verdict
from piglet.agent.executor import Pad, play_steps
from piglet.agent.explorer.search import Search
from piglet.agent.listener import Listener, Pilot, StepListener
from piglet.agent.relearning import relearn
from piglet.errors import PigletError
from piglet.gameboy import Crash, Machine
from piglet.learner import Learner, stored
from piglet.replay.history import History
from piglet.replay.timeline import Timeline

# Dead ends are dropped about once in this many frames. The recorder's pace follows from it.
LONG_PLAY = 4_000_000
RECENT_FRAMES = 1_000_000  # Dead ends among this many of the latest frames are kept.

_REST_FRAMES = 512


def never_counted(avoid: str, otherwise: str) -> PigletError:
    """The error for a play whose `avoid_has_counted` is still false at its end."""
    return PigletError(
        f"--avoid '{avoid}' held at the start and on every frame since, so it never counted; "
        f"check it, or {otherwise}"
    )


class Play(Learner):
    """One agent on one machine, which must stand at power-on."""

    learned = stored(
        agent="agent",
        history="history",
        origin="origin",
        backtracks="backtracks",
        crashes="crashes",
        begun="_begun",
        buttons="pad.buttons",
        held_for="pad.held_for",
        trial="_trial",
        before_trial="_before_trial",
        script="_script",
        inherited="_inherited",
    )

    def __init__(
        self,
        machine: Machine,
        agent: Agent,
        listeners: Iterable[Listener] = (),
        timeline: Timeline | None = None,
    ) -> None:
        self.machine = machine
        self.agent = agent
        self.listeners = list(listeners)
        self.timeline = Timeline() if timeline is None else timeline
        self.history = History(machine, self.timeline, 0)
        self.limit_memory(agent.settings.memory)
        self.history.wanted = agent.backtracker.holds
        agent.backtracker.attach(machine)
        self.keeps_dead_ends = False
        self.kept_moments: list[int] = []  # The runs to these are never dropped as dead ends.
        self.ending = 0  # The last moment of a run that is known to finish the game, or 0.
        self.avoid_has_counted = False  # Whether it has seen `avoid` not hold.
        self._avoid_counts = False  # Whether that is so on the present run.
        self.backtracks = 0
        self.crashes = 0
        self.seconds = 0.0
        self.rendered = False  # Whether `machine.picture()` shows the frame just played.
        self._sound_next = self._stopping = self._begun = False
        self.pad = Pad()
        self.run_frames: Callable[[bytes], None] = machine.run  # For steps. It may take samples.
        self.is_dead_end: Callable[[Machine], object] | None = None  # It is asked after each step.
        self._trial = self._before_trial = 0
        self._inherited = 0  # The end of a best run that the backtracker did not choose.
        self._steered = False  # Whether a pilot has the controls.
        self._steered_to = 0  # The last frame that one played without a crash.
        self._rested_at = 0
        self._started = 0.0  # By the clock, as if all its seconds were unbroken.

    def limit_memory(self, megabytes: int) -> None:
        """The history takes half. A quarter is the backtracker's, and the rest is to record it."""
        self.history.limit(megabytes // 2)

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        # A session need not hold these.
        super().recall({"script": np.zeros(0), "inherited": np.asarray(0), **arrays})

    @property
    def _script(self) -> list[int]:
        return list(self.pad.script)

    @_script.setter
    def _script(self, inputs: list[int]) -> None:
        self.pad.script = bytearray(inputs)

    def relearn(self, recorded: Timeline, best: int, origin: int) -> None:
        """Takes over a timeline that another agent played, and goes on from its best run.

        Call it before any other frame is played. The first `origin` frames were given.
        """
        if not self._takes_routes:
            self.lead_in(recorded.inputs(origin))
        self.inherit(best, relearn(self.agent, self.history, recorded, best))
        self.origin, self._begun = origin, True
        self.agent.backtracker.land(self.history)

    @property
    def _takes_routes(self) -> bool:
        return isinstance(self.agent.backtracker, Search) and self.agent.settings.route

    def inherit(self, moment: int, interest: float) -> None:
        """Makes this the best run, until the backtracker surpasses it."""
        self._inherited = moment
        self.agent.backtracker.inherit(moment, interest)

    @property
    def origin(self) -> int:
        return self.history.origin

    @origin.setter
    def origin(self, moment: int) -> None:
        self.history.origin = moment

    @property
    def frames(self) -> int:
        """Frames that the agent has played, undone ones included."""
        return len(self.timeline) - self.history.origin

    @property
    def experiment_frames(self) -> int:
        """Frames that the explorer has played aside, to learn the facts that she searches by."""
        search = self.agent.backtracker
        return search.lessons.frames if isinstance(search, Search) else 0

    @property
    def best(self) -> int:
        """The last moment of the run that the agent thinks got furthest."""
        backtracker = self.agent.backtracker
        if self.ending:
            return self.ending
        if self._steered:
            return max(self._steered_to, self._inherited, key=self.timeline.depth)
        if self._inherited and not backtracker.surpasses(self.history, self._inherited):
            return self._inherited
        return max(backtracker.best(), self.history.origin)

    def request_picture(self, sound: bool = False) -> None:
        """Renders the next frame, and samples its sound if asked."""
        self.history.wants_picture = True
        self._sound_next |= sound

    def stop(self) -> None:
        """Ends `run` after the present frame. Safe from a signal handler or another thread."""
        self._stopping = True

    def unstop(self) -> None:
        """Takes back a `stop` that came between two runs."""
        self._stopping = False

    @property
    def is_stopping(self) -> bool:
        return self._stopping

    @property
    def is_piloted(self) -> bool:
        """Whether someone else may take the controls."""
        return bool(self._overriding(Pilot, "take_controls"))

    def drop_script(self) -> None:
        """Gives the buttons back to the brain, if a verdict's inputs are being played."""
        self.pad.script.clear()

    def lead_in(self, inputs: bytes) -> None:
        """Plays these inputs before the agent begins. Only the explorer may back up into them."""
        try:
            self.machine.run(inputs, rebuilding=True)
        except Crash as crash:
            frame = len(self.timeline) + crash.frames + 1
            raise PigletError(f"the inputs crash the game on frame {frame}: {crash}") from crash
        self.timeline.buttons.extend(inputs)
        self.origin = len(self.timeline)

    def run(self, frames: int | None = None, seconds: float | None = None) -> None:
        """Plays until either limit, or `stop`. It may be called again to go on."""
        with self.running():
            self.advance(frames, math.inf if seconds is None else time.perf_counter() + seconds)

    @contextmanager
    def running(self) -> Iterator[None]:
        """One `run`, for a caller that has work to do between calls of `advance`."""
        if not self._begun and self.origin and self._takes_routes:
            self._learn_lead_in()
        elif not self._begun:
            self.agent.interest.rebase(self.machine)
            self.agent.backtracker.begin(self.history)
            self.agent.backtracker.land(self.history)
            self._begun = True
        for listener in self.listeners:
            listener.on_start(self)
        self._started, self._rested_at = time.perf_counter() - self.seconds, len(self.timeline)
        yield
        if self._steered and isinstance(search := self.agent.backtracker, Search):
            # A pilot's run is the best while it lasts, and so stays that if the play ends on it.
            last, gathered = self.best, search.stepper.gathered
            self._hand_back()
            self.inherit(last, gathered)
        self.seconds = time.perf_counter() - self._started
        self._stopping = False
        for listener in self.listeners:
            listener.on_finish(self)

    def _learn_lead_in(self) -> None:
        """Shows it to the explorer from power-on, as if she had played it."""
        given, self.origin = self.timeline.until(self.origin), 0
        self.timeline.kept.clear()
        self.machine.restore(self.history.power_on)
        self.relearn(given, len(given), len(given))
        self._hand_back()

    def advance(self, frames: int | None, deadline: float = math.inf) -> bool:
        """False if it was stopped, or `time.perf_counter` reached the deadline."""
        last = math.inf if frames is None else len(self.timeline) + frames
        play = self._play_steps if self._may_skip_frames() else self._play
        if self.is_piloted:
            play = self._play_steered
        if isinstance(search := self.agent.backtracker, Search):
            # A lesson takes a second or two, for which a window must not freeze.
            search.lessons.is_paused = self.is_piloted
        while len(self.timeline) < last and not self._stopping:
            play(int(min(_REST_FRAMES, last - len(self.timeline))), deadline)
            self._rest()
        return not self._stopping

    def _rest(self) -> None:
        self.seconds = time.perf_counter() - self._started
        for listener in self.listeners:
            listener.on_rest(self)
        before, self._rested_at = self._rested_at, len(self.timeline)
        # Less often as more is kept, so that the cost for each frame stays flat.
        every = LONG_PLAY << (len(self.timeline.kept) // (2 * LONG_PLAY)).bit_length()
        if self._rested_at // every > before // every and not self.keeps_dead_ends:
            self._drop_dead_ends()

    def _drop_dead_ends(self) -> None:
        backtracker = self.agent.backtracker
        if (held := backtracker.held_moments()) is None:
            return
        own = self.origin, backtracker.best(), self._inherited, self._before_trial, self._steered_to
        wanted = np.append([*own, self.ending, *self.kept_moments], np.asarray(held, np.int64))
        self.timeline.drop_dead_ends(wanted, RECENT_FRAMES)

    def _overriding(self, base: type[Listener], method: str) -> list[Callable[..., Any]]:
        """That method of each listener that has its own."""
        return [
            getattr(listener, method)
            for listener in self.listeners
            if isinstance(listener, base)
            and getattr(type(listener), method) is not getattr(base, method)
        ]

    def _may_skip_frames(self) -> bool:
        """Whether no part and no listener needs to see every frame."""
        return self.agent.goes_by_steps and all(
            isinstance(listener, StepListener)
            or (type(listener).on_frame is Listener.on_frame and not isinstance(listener, Pilot))
            for listener in self.listeners
        )

    def _play_steps(self, frames: int, deadline: float) -> None:
        last, watchers = len(self.timeline) + frames, self._overriding(StepListener, "on_frames")
        self.is_dead_end = self._test_for_dead_ends()
        while len(self.timeline) < last and not self._stopping:
            if self.history.wants_picture:
                self._play(1, deadline)
            self.rendered = False
            play_steps(self, self.agent.backtracker, last, deadline, watchers)

    def _play_steered(self, frames: int, deadline: float) -> None:
        """A frame at a time, so that a pilot can cut into a press, and other plays pay nothing."""
        pilots = self._overriding(Pilot, "take_controls")
        for _ in range(frames):
            asked = (take_controls(self) for take_controls in pilots)
            buttons = next((buttons for buttons in asked if buttons is not None), None)
            if buttons is not None:
                if not self._steered:
                    self._take_over()
                self.pad.script, self.pad.held_for = bytearray([buttons]), 0
            elif self._steered:
                self._hand_back()
                if self._stopping:
                    return
            self._play(1, deadline)
            if self._stopping:
                return

    def _take_over(self) -> None:
        if self._trial:
            self._change_trial(0)
        self._steered, self._steered_to = True, self.timeline.now
        if isinstance(search := self.agent.backtracker, Search):
            search.begin_route(self.history)

    def _hand_back(self) -> None:
        self._steered = False
        if isinstance(search := self.agent.backtracker, Search):
            self.interrupt(search.end_route(self.history))
        else:
            self.obey(Verdict(self.timeline.now))

    def _review_steered(self, history: History, interest: float) -> Verdict | None:
        self._steered_to = self.timeline.now
        if isinstance(search := self.agent.backtracker, Search):
            search.watch(history, interest)
        return None

    def _meets_avoid(self, machine: Machine) -> bool:
        """A condition that holds at the start counts only from when it first does not."""
        if self.agent.avoid and self.agent.avoid(machine):
            return self._avoid_counts
        self._avoid_counts = self.avoid_has_counted = True
        return False

    def _rebase_avoid(self) -> None:
        """Play never goes on from an avoided frame, so a condition that holds is yet to count."""
        self._avoid_counts = False
        self._meets_avoid(self.machine)

    def _test_for_dead_ends(self) -> Callable[[Machine], object] | None:
        avoid = self._meets_avoid if self.agent.avoid else None
        pilots = self._overriding(Pilot, "rejects")

        def is_dead_end(machine: Machine) -> object:
            for rejects in pilots:
                if rejects(self):
                    return True
            return avoid is not None and avoid(machine)

        return is_dead_end if pilots else avoid

    def _play(self, frames: int, deadline: float) -> None:
        # Bound once, since this runs fifty thousand times a second.
        machine, agent, history, pad = self.machine, self.agent, self.history, self.pad
        tick, record = machine.tick, self.timeline.buttons.append
        score, learn, avoid = agent.interest.score, agent.brain.learn, self._test_for_dead_ends()
        review = self._review_steered if self._steered else agent.backtracker.review
        watchers = [
            listener.on_frame
            for listener in self.listeners
            if type(listener).on_frame is not Listener.on_frame
        ]
        self._rebase_avoid()
        first, every = len(self.timeline) + 1, agent.scoring_frames
        for frame in range(first, first + frames):
            if pad.held_for <= 0:
                if time.perf_counter() >= deadline:
                    self._stopping = True
                    return
                pad.buttons, pad.held_for, trial = (
                    (pad.script.pop(0), 1, 0) if pad.script else agent.brain.choose(machine)
                )
                if trial != self._trial:
                    self._change_trial(trial)
            buttons, sound = pad.buttons, self._sound_next
            self.rendered = history.wants_picture
            history.wants_picture = self._sound_next = False
            pad.held_for -= 1
            try:
                tick(buttons, self.rendered, sound)
            except Crash as crash:
                record(buttons)
                self.survive(crash)
            else:
                record(buttons)
                interest = 0 if frame % every else score(machine)
                learn(buttons, interest)
                for watch in watchers:
                    watch(self, buttons, interest)
                if avoid is not None and avoid(machine):
                    self._escape()
                elif not self._trial and (verdict := review(history, interest)) is not None:
                    self.obey(verdict)
            if self._stopping:
                return

    def survive(self, crash: Crash) -> None:
        """Backs away from the frame that has just crashed."""
        self.crashes += 1
        self.history.wants_picture |= self.rendered
        for listener in self.listeners:
            listener.on_crash(self, crash)
        self._escape()

    def _escape(self) -> None:
        if self._trial:
            self.obey(Verdict(self._before_trial))
        else:
            self.obey(self.agent.backtracker.escape(self.history))

    def _change_trial(self, trial: int) -> None:
        """The backtracker sees nothing of a brain's trials."""
        if not self._trial:
            self._before_trial = self.history.keep()
        elif self.timeline.now != self._before_trial:
            self.go_back(self._before_trial)
        if not trial and not self.agent.backtracker.holds(self._before_trial):
            self.history.drop(self._before_trial)
        self._trial = trial

    def obey(self, verdict: Verdict | bytes) -> None:
        """Bytes are inputs with which the present try goes on."""
        if isinstance(verdict, bytes):
            self.pad.script, self.pad.held_for = bytearray(verdict), 0
            return
        if verdict.moment != self.timeline.now:
            self.go_back(verdict.moment)
            self.drop_script()
        if verdict.inputs:
            self.pad.script, self._trial = bytearray(verdict.inputs), 0
        self.pad.held_for = 0
        self.agent.brain.game_is_waiting = verdict.waiting
        self.agent.brain.game_is_patient = verdict.patient
        self.agent.brain.begin_try(verdict.paid)
        if not self._trial:
            self.agent.backtracker.land(self.history)

    def interrupt(self, verdict: Verdict) -> None:
        """Obeys a verdict that the loop did not ask for, even in the midst of a brain's trial."""
        self._trial = 0
        self.drop_script()
        self.obey(verdict)

    def go_back(self, moment: int) -> None:
        for listener in self.listeners:
            listener.on_jump(self, moment)
        self.timeline.jump(moment)
        self.history.visit(moment)
        self.backtracks += 1
        self.agent.interest.rebase(self.machine)  # A restore is not a change.
        self._rebase_avoid()
        for listener in self.listeners:
            listener.on_landing(self)
