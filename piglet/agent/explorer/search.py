"""The explorer's backtracker. It runs one rollout after another, a step at a time:

scheduler or climber ──a start──▶ brain ──buttons──▶ machine ──▶ observer ──▶ feedback
          ▲─────────────────────── the archive, and what was new ────────────────┘
"""

from collections.abc import Iterator, Mapping
from random import Random
from typing import Any

from numpy.typing import NDArray

from piglet.agent.backtracker import Backtracker, Status, Verdict
from piglet.agent.explorer.budget import Budget
from piglet.agent.explorer.feedback import Feedback
from piglet.agent.explorer.observers import Observer
from piglet.agent.explorer.rollout import (
    CLIMBING,
    EXPLORING,
    FIRST_OF_TWO,
    KINDS,
    SECOND_OF_TWO,
    TAKING_LAYOUTS,
    TRIMMING,
    Rollout,
)
from piglet.agent.explorer.scheduler import Scheduler
from piglet.agent.explorer.table import Ints, check_rows
from piglet.agent.explorer.tree import ROOT
from piglet.agent.explorer.trimming import Trimmer
from piglet.agent.explorer.variables import COMPARED_STEPS, Variables
from piglet.agent.history import History
from piglet.gameboy import Machine
from piglet.learner import stored
from piglet.settings import Settings

STEP = 8  # Frames.

_UPDATE_ROLLOUTS, _UPDATE_NODES = 25, 30_000  # An update takes time by the node.
_EARLY_ROLLOUTS, _EARLY_REPEATS = 60, 0.8  # Clocks must be known soon.
SMALLEST_PRUNED = 20_000  # Nodes.
_LEAST_PRIORITY = 0.02
_FRUITLESS_TRIM = 50  # Steps that it costs to find no detour.
_RST_38, _RST_38_OPCODE = 0x38, 0xFF
_DOING = {CLIMBING: "chasing a high score", TRIMMING: "looking for a short cut"}


class Search(Backtracker):
    """Goes back to rare moments and explores from there, as Go-Explore and fuzzers do."""

    learned_version = 2
    learned = stored(
        observer="_observer",
        feedback="feedback",
        scheduler="_scheduler",
        trimmer="_trimmer",
        budget="_budget",
        rollout="_rollout",
        rollouts="_rollouts",
        frames="_frames",
        step_began="_step_began",
        gathered="_gathered",
        prune_at="_prune_at",
        record="_record",
    )

    def __init__(self, settings: Settings, rng: Random) -> None:
        super().__init__(settings, rng)
        self._observer, self.feedback = Observer(settings), Feedback(settings, rng)
        self._scheduler, self._trimmer = Scheduler(settings, rng), Trimmer(rng, settings.step_cost)
        self._budget, self._rollout = Budget(settings), Rollout()
        self._rollouts = 0
        self._frames = self._step_began = 0  # Of the present step.
        self._prune_at = SMALLEST_PRUNED
        self._relearned = ROOT  # The end of the run that `relearn` has just watched.
        self.prunes_itself = True  # Workers must agree on what to drop.

    def attach(self, machine: Machine) -> None:
        self._machine = machine
        self._observer.attach(machine)
        if not self._budget.steps:
            self.feedback.variables = Variables(len(self._observer.ram))

    def begin(self, history: History) -> None:
        self.feedback.tree.add(ROOT, history.keep(), 0.0)

    def relearn(self, history: History, run: Iterator[float]) -> None:
        self.begin(history)
        self.land(history)
        for interest in run:
            self._gathered += interest * self.feedback.guided
            self._frames += 1
            if self._frames == STEP:
                self._step_began = len(history.timeline) - STEP  # It skips dead ends.
                self._end_step(history)
        self.feedback.update()
        self._relearned = self._rollout.node

    def land(self, history: History) -> None:
        rollout, tree = self._rollout, self.feedback.tree
        if history.timeline.now != tree.moment[rollout.node]:  # Someone else played on from it.
            rollout.node = tree.add(rollout.node, history.keep(), self._gathered)
        rollout.needed, self._gathered = tree.count, float(tree.reward[rollout.node])
        self._rollouts += 1
        self._frames, self._step_began = 0, len(history.timeline)
        self._observer.restored()
        self.feedback.restored(rollout.node)
        if rollout.pairing == FIRST_OF_TWO:
            self.feedback.variables.controllability.watch_first(0, self._observer.ram)

    def review(self, history: History, interest: float) -> Verdict | None:
        if self.feedback.guided:
            self._gathered += interest
        self._frames += 1
        if self._frames < STEP:
            return None
        if _is_in_ff_loop(history.machine):
            return self.escape(history)
        self._end_step(history)
        return self._next_rollout(history) if self._is_spent() else None

    def _is_spent(self) -> bool:
        if self._rollout.kind == CLIMBING:
            return self.feedback.climber.is_spent
        return (self._trimmer if self._rollout.kind == TRIMMING else self._rollout).is_spent

    def escape(self, history: History) -> Verdict:
        return self._next_rollout(history)

    def _end_step(self, history: History) -> None:
        feedback, rollout, buttons = self.feedback, self._rollout, history.timeline.buttons
        if len(buttons) - self._step_began > STEP:  # The marks include undone frames of a trial.
            self._observer.forget_marks()
        self._frames, self._step_began = 0, len(buttons)
        held = buttons[-1] & buttons[-1 - STEP // 2]
        step = self._observer.observe(held, rollout.kind == TAKING_LAYOUTS)
        outcome = feedback.add(step, rollout.node, history.keep(), self._gathered, self._rollouts)
        rollout.advance(outcome)
        self._budget.watch(rollout.kind, outcome)
        if rollout.kind == TRIMMING:
            self._trimmer.watch(int(feedback.tree.cell[outcome.node]))
        if rollout.pairing == FIRST_OF_TWO:
            feedback.variables.controllability.watch_first(rollout.steps, self._observer.ram)
        elif rollout.pairing == SECOND_OF_TWO:
            feedback.variables.controllability.watch_second(rollout.steps, self._observer.ram)

    def _next_rollout(self, history: History) -> Verdict:
        last = self._rollout
        paid = self.end_rollout(history)
        return self.begin_rollout(history, paid, last if last.pairing == FIRST_OF_TWO else None)

    def begin_rollout(self, history: History, paid: float, twin: Rollout | None = None) -> Verdict:
        """From the scheduler's choice, or from where its twin began."""
        settings, rng, feedback = self.settings, self.rng, self.feedback
        if twin:
            self._rollout = Rollout(EXPLORING if twin.kind == CLIMBING else twin.kind, twin.start)
        else:
            if self.prunes_itself and self.is_overgrown:
                self.prune(history, self.wanted())
            if verdict := self._begin_trimming(history, paid):
                return verdict
            self._rollout = self._choose_rollout()
        start = self._rollout.start
        # With no player in sight, the game may be in a cut-scene or a menu.
        unseen = not feedback.tree.has_player[start]
        tail = settings.patience_tail * (2 if unseen else 1)
        self._rollout.patience = settings.patience / max(rng.random(), 0.005) ** tail
        odds = _EARLY_REPEATS if self._rollouts < _EARLY_ROLLOUTS else settings.repeat_probability
        if twin:
            self._rollout.pairing = SECOND_OF_TWO
            self._rollout.least_steps = min(twin.steps, COMPARED_STEPS)
        elif rng.random() < odds:
            self._rollout.pairing = FIRST_OF_TWO
        waiting = unseen and self._rollout.kind != CLIMBING and rng.random() < 0.5
        return Verdict(int(feedback.tree.moment[start]), paid, waiting, patient=unseen)

    def _begin_trimming(self, history: History, paid: float) -> Verdict | None:
        if not self._budget.is_due(TRIMMING):
            return None
        tree = self.feedback.tree
        if (cut := self._trimmer.begin(tree, history.timeline, self.feedback.leader)) is None:
            self._budget.pay(TRIMMING, _FRUITLESS_TRIM)
            return None
        self._rollout = Rollout(TRIMMING, cut.start)
        return Verdict(int(tree.moment[cut.start]), paid, inputs=cut.inputs)

    def _choose_rollout(self) -> Rollout:
        feedback, budget = self.feedback, self._budget
        known = feedback.archive, feedback.tree, feedback.variables.obeys
        if budget.is_due(TAKING_LAYOUTS):
            return Rollout(TAKING_LAYOUTS, self._scheduler.choose_layout(*known))
        if budget.is_due(CLIMBING) and feedback.climber.priority > _LEAST_PRIORITY:
            return Rollout(CLIMBING, feedback.climber.begin(feedback.tree))
        return Rollout(EXPLORING, self._scheduler.choose(*known))

    def end_rollout(self, history: History) -> float:
        """Gives what it was worth, from 0 to 1."""
        feedback, rollout = self.feedback, self._rollout
        if not rollout.needed:  # It has not begun.
            return 0.0
        for moment in feedback.tree.truncate(rollout.needed):
            history.drop(moment)
        self._budget.earn(rollout.steps, feedback.climber.priority)
        self._budget.pay(rollout.kind, rollout.steps)
        paid = rollout.paid * (rollout.kind != TRIMMING)  # Those were not the brain's buttons.
        paid += 0.5 * (feedback.climber.is_climbing and feedback.climber.end())
        every = _UPDATE_ROLLOUTS * (1 + feedback.tree.count // _UPDATE_NODES)
        if self._rollouts < _UPDATE_ROLLOUTS or self._rollouts % every == 0:
            feedback.update()
        self._rollout = Rollout()
        return min(paid, 1.0)

    @property
    def is_overgrown(self) -> bool:
        return self.feedback.tree.count > self._prune_at

    def wanted(self) -> Ints:
        """The nodes that later rollouts may start from, besides their ancestors and new ones."""
        self._scheduler.clear()
        return self.feedback.wanted()

    def prune(self, history: History, wanted: Ints) -> list[int]:
        """Call it between rollouts. Gives the moments that it lets go."""
        lost = self.feedback.prune(wanted)
        for moment in lost:
            history.drop(moment)
        self._prune_at = max(2 * self.feedback.tree.count, SMALLEST_PRUNED)
        return lost

    def best(self) -> int:
        tree = self.feedback.tree
        return int(tree.moment[self.feedback.best()]) if tree.count else 0

    def inherit(self, moment: int, interest: float) -> None:
        self._record = interest
        self.feedback.inherit(self._relearned)  # Only of that run does she know the progress.

    def surpasses(self, history: History, inherited: int) -> bool:
        if self.feedback.has_inherited:
            return self.feedback.surpasses_inherited()
        if self.feedback.guided:
            return bool(self.feedback.tree.reward[self.feedback.best()] > self._record)
        return history.timeline.depth(self.best()) >= history.timeline.depth(inherited)

    def holds(self, moment: int) -> bool:
        return moment in self.feedback.tree.node_at

    def held_moments(self) -> NDArray[Any]:
        return self.feedback.tree.moment[: self.feedback.tree.count]

    def status(self) -> Status:
        doing = _DOING.get(self._rollout.kind, "back at a place she seldom tried")
        return Status("archive", self.feedback.tree.count, None, doing)

    def findings(self) -> list[str]:
        lines = []
        if self._observer.lacks_coverage:
            lines.append("with no compiled engine she saw no coverage, and searched by RAM alone")
        climb = self.feedback.climber.likeliest_score
        if climb and not self.feedback.guided and climb.hard_records > 2:
            places = [address for _, part in self._machine.ram_layout for address in part]
            where = ", ".join(f"${places[byte]:04X}" for byte in sorted(climb.digits))
            lines.append(f"she tried to raise the number at {where}")
        return lines

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        rollout, nodes = self._rollout, max(self.feedback.tree.count, 1)
        queued = self._scheduler.queue + self._scheduler.layout_queue
        check_rows([rollout.start, rollout.node, *queued], nodes, "the rollout")
        check_rows([rollout.kind], len(KINDS), "the rollout")
        check_rows([rollout.needed], nodes + 1, "the rollout")


def _is_in_ff_loop(machine: Machine) -> bool:
    """A crashed game that runs `rst $38` for ever fills its RAM, which would all look new."""
    return machine.pointers()[0] == _RST_38 and machine.rom.data[_RST_38] == _RST_38_OPCODE
