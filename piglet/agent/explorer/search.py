"""The explorer's backtracker. Its stages take turns to plan rollouts, which it sees through:

stage ──a start, buttons, a rule to stop──▶ executor ──steps──▶ feedback
  ▲──────────────────── the archive, and what was new ──────────────┘
"""

from collections.abc import Iterable, Iterator, Mapping
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from piglet.agent.backtracker import Backtracker, Status, Verdict
from piglet.agent.explorer.endings import likeliest_ending
from piglet.agent.explorer.feedback import Feedback
from piglet.agent.explorer.keys import CELLS, HASHES, SCENES
from piglet.agent.explorer.lessons import Known, Lessons
from piglet.agent.explorer.observer import Observer
from piglet.agent.explorer.shares import Shares
from piglet.agent.explorer.stages.climbing import Climbing
from piglet.agent.explorer.stages.exploring import Exploring
from piglet.agent.explorer.stages.following import HEAD_START, Following
from piglet.agent.explorer.stages.frontier import Frontier
from piglet.agent.explorer.stages.roaming import Roaming
from piglet.agent.explorer.stages.stage import Stage
from piglet.agent.explorer.stages.walking import SKIP_TEXT, Walking
from piglet.agent.explorer.stepper import (
    FIRST_OF_TWO,
    ROLLOUT_FIELDS,
    SECOND_OF_TWO,
    Rollout,
    Stepper,
)
from piglet.agent.explorer.table import Ints, check_rows
from piglet.agent.explorer.tree import ROOT
from piglet.agent.explorer.variables import COMPARED_STEPS
from piglet.game import Fact, Facts
from piglet.game.model import unchecked_scene
from piglet.game.studio import listed_scenes, script_variables
from piglet.gameboy import Machine
from piglet.goals import parse
from piglet.learner import Knowledge, stored
from piglet.replay.history import History
from piglet.settings import Settings

_STAGES = "exploring", "frontier", "walking", "roaming", "climbing", "following"
# Steps between two updates. Clocks must be known soon, and an update takes time by the node.
_FIRST_UPDATE, _UPDATE_STEPS, _UPDATE_NODES = 100, 1000, 20_000
_EARLY_ROLLOUTS, _EARLY_REPEATS, _REPEATS = 60, 0.8, 0.15  # The chance that a start is used twice.
SMALLEST_PRUNED = 20_000  # Nodes.
_SURE_SCORE = 4.0  # The evidence at which a number's hard records count in full, by their root.
_INHERITED_MARGIN = 1.0
_RST_38, _RST_38_OPCODE = 0x38, 0xFF


class Search(Backtracker):
    """Goes back to rare moments and explores from there, as Go-Explore and fuzzers do."""

    learned_version = 4
    learned = stored(
        feedback="feedback",
        shares="shares",
        lessons="lessons",
        **{name: name for name in _STAGES},
        restless="_observer.restless",
        ram="_observer.ram",
        marks="_observer.marks",
        tracks="_observer.screen.tracks",
        scroll_x="_observer.screen.scroll_x",
        scroll_y="_observer.screen.scroll_y",
        rollouts="stepper.rollouts",
        frames="stepper.frames",
        step_began="stepper.began",
        gathered="stepper.gathered",
        update_at="_update_at",
        ending="ending",
        sees_player="_sees_player",
        prune_at="_prune_at",
        record="_record",
        inherited="_inherited",
        **{f"rollout_{name}": f"stepper.rollout.{name}" for name in ROLLOUT_FIELDS},
    )

    def __init__(self, settings: Settings, rng: Random) -> None:
        super().__init__(settings, rng)
        self.feedback = feedback = Feedback(settings)
        self._observer = Observer(feedback.archive.views, settings.places)
        self.stepper = Stepper(self._observer, feedback.filer, feedback.guided)
        self.exploring, self.frontier = Exploring(feedback, rng), Frontier(feedback, rng)
        self.walking = Walking(feedback, rng, self._observer, (self.exploring, self.frontier))
        self.roaming, self.climbing = Roaming(feedback, rng), Climbing(feedback, rng)
        self.following = Following(feedback, rng)
        self._parts: list[Stage] = [getattr(self, name) for name in _STAGES]
        # Exploring and following have no switch: one is always ready, and the other is asked for.
        self._stages = [getattr(self, name) for name in _STAGES if getattr(settings, name, True)]
        self.shares, self.lessons = Shares(self._stages), Lessons(settings)
        self._update_at, self._prune_at = _FIRST_UPDATE, SMALLEST_PRUNED
        self._sees_player = True
        self.ending = ROOT  # The end of the run that most likely finishes the game.
        self.trusts_ending = True  # Whether that run is the best.
        self._relearned = ROOT  # The end of the run or the route that she has just watched.
        self._inherited = ROOT  # The end of a best run that an earlier agent chose.
        self._machine: Machine | None = None
        self._unchecked_scene: Fact | None = None
        self._listed_scenes = 0  # How many the game has, if its engine tells.
        self.prunes_itself = True  # Workers must agree on what to drop.

    def attach(self, machine: Machine) -> None:
        self._machine, self._observer.ram = machine, machine.ram()
        self._trace = machine.trace(coverage=True) if self.settings.coverage else None
        self._pointers = machine.pointers if machine.rom.data[_RST_38] == _RST_38_OPCODE else None
        if not self.shares.steps:
            self.feedback.watch_ram(len(self._observer.ram))
            self._observer.restless = np.zeros_like(self._observer.ram)
        self._attach_observer(machine)
        if self.settings.engine_readers and self.settings.lessons:
            self._unchecked_scene = unchecked_scene(machine.rom)
            self._listed_scenes = len(listed_scenes(machine.rom.data))
            self.use(self.lessons.known)

    def _attach_observer(self, machine: Machine) -> None:
        variables = script_variables(machine) if self.settings.engine_readers else None
        # Most of a game's RAM is noise, so its values serve only where nothing better does.
        self._takes_values = self.settings.values or variables is not None or self._trace is None
        self._observer.attach(machine, self._trace, variables)
        self._choose_features()

    def _choose_features(self) -> None:
        self._observer.step.takes_values = self._takes_values or not self._sees_player

    def add_stages(self, *stages: Stage) -> None:
        """Call it before the search begins. A session stores nothing that these stages learn."""
        self._parts += stages
        self._stages += stages
        self.shares = Shares(self._stages)

    def become_partner(self) -> None:
        """Call it on a copy of a search. The original then studies, and uses the queued starts."""
        self.lessons.is_taught = True
        self.exploring.queue, self.frontier.queue = [], []

    def correct(self, given: Facts) -> None:
        """Takes a user's facts in place of its own."""
        known = self.lessons.known
        self.use(Known(known.facts.corrected(given), known.title_data))

    def see_as(self, other: "Search") -> None:
        """Takes over another search's facts, and which sprite it takes for the player."""
        self.use(other.lessons.known)
        self._observer.screen.tracks[:] = other._observer.screen.tracks

    def use(self, known: Known) -> None:
        """Searches by these facts from now on."""
        self.lessons.known, facts = known, known.facts
        # A variable that experiments took for the scene knows no more than the tiles do.
        scene = facts.scene if facts.scene and facts.scene.source != "experiment" else None
        if not facts.engine:  # The opening's scenes come before her first lesson.
            scene = scene or self._unchecked_scene
        used = facts.player_x, facts.player_y, scene, facts.locked, facts.lives, facts.score
        self._observer.use([fact and parse(fact.expression) for fact in used], known.title_data)
        if facts.score:
            self.climbing.know_score()

    def begin(self, history: History) -> None:
        self.feedback.tree.add(ROOT, history.keep(), 0.0)

    def relearn(self, history: History, run: Iterator[float]) -> None:
        self.begin(history)
        self.land(history)
        stepper = self.stepper
        for interest in run:
            if stepper.count(1, interest):
                stepper.began = len(history.timeline) - stepper.frames  # It skips dead ends.
                stepper.end_step(history)
        self.update()
        self._relearned = stepper.rollout.node

    def leave_for(self, history: History, moments: Iterable[int]) -> Verdict | None:
        """Ends the rollout, to go back to the first of these moments that she holds, if any."""
        paid, node_at = self.end_rollout(history), self.feedback.tree.node_at
        moment = next(filter(node_at.__contains__, moments), None)
        if moment is None:
            return None
        self.stepper.rollout = Rollout(node_at[moment])
        return Verdict(moment, paid)

    def begin_route(self, history: History) -> None:
        """Someone else plays on from where the machine stands, and she watches.

        The route counts as a landmark, so that its runs take over the places that it passes.
        """
        self._break_off(history, Rollout(self.stepper.rollout.node))
        self.land(history)
        self.stepper.extra_key = SCENES + len(history.timeline) % HASHES

    def watch(self, history: History, interest: float) -> None:
        """Called in place of `review`, after each frame of a route."""
        if self.stepper.count(1, interest):
            self.stepper.end_step(history)

    def end_route(self, history: History) -> Verdict:
        """She takes over where the machine stands, and searches from there for a while."""
        self._break_off(history, Rollout(self.stepper.rollout.node))
        self.land(history)
        last = self._relearned = self.stepper.rollout.node
        self._break_off(history, Rollout())
        self.stepper.extra_key = 0
        self.update()
        self.following.go_on_from(last)
        self.shares.favour(self._stages.index(self.following), HEAD_START)
        return self.begin_rollout(history, 0.0)

    def _break_off(self, history: History, then: Rollout) -> None:
        """Ends the rollout, and keeps all of it."""
        rollout = self.stepper.rollout
        if rollout.needed:
            rollout.keep(rollout.node)
        self.end_rollout(history)
        self.stepper.rollout = then

    def land(self, history: History) -> None:
        stepper, rollout, tree = self.stepper, self.stepper.rollout, self.feedback.tree
        if history.timeline.now != tree.moment[rollout.node]:  # Someone else played on from it.
            rollout.node = tree.add(rollout.node, history.keep(), stepper.gathered)
        rollout.needed, stepper.gathered = tree.count, tree.reward.item(rollout.node)
        stepper.rollouts += 1
        stepper.frames, stepper.began = 0, len(history.timeline)
        self._observer.restored()
        self.feedback.restored(rollout.node)
        self.climbing.restored()
        if rollout.pairing == FIRST_OF_TWO:
            self.feedback.variables.controllability.watch_first(0, self._observer.ram)

    def review(self, history: History, interest: float) -> Verdict | bytes | None:
        return self.review_frames(history, 1, interest)

    def review_frames(
        self, history: History, frames: int, interest: float
    ) -> Verdict | bytes | None:
        """As `review`, for frames that do not pass the end of a step."""
        stepper = self.stepper
        if not stepper.count(frames, interest):
            return None
        # A crashed game that runs `rst $38` for ever fills its RAM, which would all look new.
        if self._pointers and self._pointers()[0] == _RST_38:
            return self.escape(history)
        stepper.end_step(history)
        rollout = stepper.rollout
        if rollout.pairing == FIRST_OF_TWO:
            self.feedback.variables.controllability.watch_first(rollout.steps, self._observer.ram)
        elif rollout.pairing == SECOND_OF_TWO:
            self.feedback.variables.controllability.watch_second(rollout.steps, self._observer.ram)
        stage = self._stages[rollout.stage]
        if not stage.steers:
            if rollout.is_spent():
                return self.escape(history)
            return SKIP_TEXT if rollout.skips_text and stepper.is_locked else None
        inputs = None if rollout.died else stage.follow(rollout)
        return self.escape(history) if inputs is None else inputs or None

    def escape(self, history: History) -> Verdict:
        last = self.stepper.rollout
        paid = self.end_rollout(history)
        return self.begin_rollout(history, paid, last if last.pairing == FIRST_OF_TWO else None)

    def begin_rollout(self, history: History, paid: float, twin: Rollout | None = None) -> Verdict:
        """As the next stage plans it, or from where its twin began."""
        rng, tree, inputs = self.rng, self.feedback.tree, b""
        if twin:
            rollout = self.exploring.rollout_from(twin.start)
            rollout.stage = 0 if self._stages[twin.stage].steers else twin.stage
            rollout.pairing, rollout.least_steps = SECOND_OF_TWO, min(twin.steps, COMPARED_STEPS)
        else:
            self._keep_house(history)
            stage = self.shares.next_stage()
            rollout, inputs = self._stages[stage].plan()
            rollout.stage, is_early = stage, self.stepper.rollouts < _EARLY_ROLLOUTS
            if not inputs and rng.random() < (_EARLY_REPEATS if is_early else _REPEATS):
                rollout.pairing = FIRST_OF_TWO
        self.stepper.rollout = rollout
        unseen = not tree.has_player[rollout.start]
        waiting = unseen and not self._stages[rollout.stage].steers and rng.random() < 0.5
        return Verdict(tree.moment.item(rollout.start), paid, waiting, unseen, inputs)

    def _keep_house(self, history: History) -> None:
        if self.prunes_itself and self.is_overgrown:
            self.prune(history, self.wanted())
        if self.lessons.is_due(self.shares.steps):
            self.use(self.lessons.study(history, self.best(), self.shares.steps))

    def end_rollout(self, history: History) -> float:
        """Gives what it was worth to the brain, from 0 to 1."""
        stepper, rollout, tree = self.stepper, self.stepper.rollout, self.feedback.tree
        if not rollout.needed:  # It has not begun.
            return 0.0
        paid = rollout.paid + self._stages[rollout.stage].end(rollout)
        for moment in tree.truncate(rollout.needed):
            history.drop(moment)
        self.shares.settle(rollout)
        if (steps := self.shares.steps) >= self._update_at:
            self._update_at = steps + min(steps, _UPDATE_STEPS * (1 + tree.count // _UPDATE_NODES))
            self.update()
        stepper.rollout = Rollout()
        return min(paid, 1.0)

    def update(self) -> None:
        """Judges every run again. It is slow, so it is done only now and then."""
        feedback = self.feedback
        feedback.update()
        self.climbing.update()
        if self._machine and self.shares.steps >= _UPDATE_STEPS // 2:
            self._sees_player = bool(feedback.tree.has_player[: feedback.tree.count].any())
            self._choose_features()
        self.ending = likeliest_ending(feedback, self._listed_scenes)

    @property
    def is_overgrown(self) -> bool:
        return self.feedback.tree.count > self._prune_at

    def wanted(self) -> Ints:
        """The nodes that later rollouts may start from, besides their ancestors and new ones."""
        return self.feedback.wanted(self._own_nodes())

    def _own_nodes(self) -> list[int]:
        return [self._inherited, self.ending, *(n for part in self._parts for n in part.nodes())]

    def prune(self, history: History, wanted: Ints) -> list[int]:
        """Call it between rollouts. Gives the moments that it lets go."""
        numbers, lost = self.feedback.prune(wanted)
        for part in self._parts:
            part.renumber(numbers)
        self._inherited, self.ending = numbers[[self._inherited, self.ending]].tolist()
        for moment in lost:
            history.drop(moment)
        self._prune_at = max(2 * self.feedback.tree.count, SMALLEST_PRUNED)
        return lost

    def best_node(self) -> int:
        """A likely ending or the leader, unless a hard-won score makes up for what it lacks."""
        feedback, tree, climb = self.feedback, self.feedback.tree, self.climbing.likeliest_score
        if feedback.guided:
            return feedback.leader
        best = (self.trusts_ending and self.ending) or feedback.leader
        if climb is None:
            return best
        lack = tree.merit(best) - tree.merit(climb.elite)
        # A run has most of a record whose run it mostly shares.
        records = climb.hard_records * tree.own_share(climb.elite, best)
        trust = min(climb.evidence / _SURE_SCORE, 1) / feedback.landmarks.width
        bonus = records**0.5 * trust**2
        return climb.elite if bonus and bonus > lack else best

    def best(self) -> int:
        tree = self.feedback.tree
        return int(tree.moment[self.best_node()]) if tree.count else 0

    def inherit(self, moment: int, interest: float) -> None:
        self._record = interest
        self._inherited = self._relearned  # Only of that run does she know the progress.

    def surpasses(self, history: History, inherited: int) -> bool:
        tree, best, rival = self.feedback.tree, self.best_node(), self._inherited
        if rival != ROOT:
            # The earlier agent may have judged by something else, so she wants a wide margin.
            ahead = tree.reward[best], tree.progress[best] - _INHERITED_MARGIN
            longer = self.feedback.guided or tree.depth[best] >= tree.depth[rival]
            return bool(longer and ahead > (tree.reward[rival], tree.progress[rival]))
        if self.feedback.guided:
            return bool(tree.reward[best] > self._record)
        return history.timeline.depth(self.best()) >= history.timeline.depth(inherited)

    def holds(self, moment: int) -> bool:
        return moment in self.feedback.tree.node_at

    def held_moments(self) -> NDArray[Any]:
        return self.feedback.tree.moment[: self.feedback.tree.count]

    def status(self) -> Status:
        doing = self._stages[self.stepper.rollout.stage].doing
        return Status("archive", self.feedback.tree.count, None, doing)

    def findings(self) -> list[str]:
        lines = []
        if self.settings.coverage and self._trace is None:
            lines.append("with no compiled engine she saw no coverage, and searched by RAM alone")
        climb = self.climbing.likeliest_score
        is_guess = climb and climb.byte >= 0 and not self.feedback.guided
        if self._machine and climb and is_guess and climb.hard_records > 2:
            places = [address for _, part in self._machine.ram_layout for address in part]
            where = ", ".join(f"${places[byte]:04X}" for byte in sorted(climb.digits))
            lines.append(f"she tried to raise the number at {where}")
        return lines

    def knowledge(self) -> Knowledge:
        if self._machine:
            self._observer.gather_marks()
        return super().knowledge()

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        if self._machine:
            self._attach_observer(self._machine)
        self.use(self.lessons.known)
        rollout, nodes = self.stepper.rollout, max(self.feedback.tree.count, 1)
        check_rows([rollout.start, rollout.node, *self._own_nodes()], nodes, "the rollout")
        check_rows(self._observer.marks, CELLS, "a mark")
        check_rows([rollout.stage], len(self._stages), "the rollout")
        check_rows([rollout.needed], nodes + 1, "the rollout")
