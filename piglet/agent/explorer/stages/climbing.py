"""Hill climbing on the numbers that may be scores, for games whose places soon run out."""

from collections.abc import Mapping
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer.feedback import Feedback
from piglet.agent.explorer.filing import GOAL, SCORE, UNSEEN, Tally
from piglet.agent.explorer.stages.stage import Plan, Stage
from piglet.agent.explorer.stepper import Rollout
from piglet.agent.explorer.table import Ints
from piglet.learner import Knowledge, stored

_CANDIDATES, _WATCHED = 24, 4
_LEAST_EVIDENCE, _GOAL_EVIDENCE = 0.5, 10.0
_MOST_SHARE, _LEAST_PRIORITY = 0.7, 0.02
_SCORE_PATIENCE = 100  # Rollouts with no record that halve the priority of a known score.
_PROOF = 4  # Hard records, after which a number keeps its evidence.
_FALL_WEIGHT = 4  # In rises.
_FAILURES = 3  # Times the usual number for one success, before a retreat.
_FROM_THE_ELITE = 8  # Every so many retreats, so that a climb that strays comes back.
_LONGEST_RUN_UP, _LONGEST_ROLLOUT = 12, 40  # Steps.


def luby(index: int) -> int:
    """1, 1, 2, 1, 1, 2, 4... from index 1. Each length gets an equal share of the effort."""
    while (index + 1) & index:
        index -= (1 << index.bit_length() - 1) - 1
    return (index + 1) // 2


class Climb(Tally):
    """One number, and how the climbing of it has gone."""

    fields = (
        *("byte", "side", "width", "incumbent", "incumbent_value", "elite", "record", "value"),
        *("rises", "falls", "is_climbed", "rose", "set_record", "evidence", "rollouts"),
        *("successes", "failures", "retreats", "stall", "hard_records", "gap"),
    )

    def __init__(self, byte: int, evidence: float = 0.0) -> None:
        super().__init__(byte)
        self.evidence = evidence  # That it is a score.
        self.rollouts = 0
        self.successes = 0  # Rollouts that raised the incumbent.
        self.failures = 0  # Since the last of those.
        self.retreats = 0  # Since the last record.
        self.stall = 0  # Rollouts since the last record.
        self.hard_records = 0  # Those that took more than one rollout to set.
        self.gap = 4.0  # The usual steps between two rises.

    def row(self) -> list[float]:
        return [getattr(self, name) for name in self.fields]

    @classmethod
    def from_row(cls, row: list[float]) -> "Climb":
        climb = cls(GOAL)
        for name, value in zip(cls.fields, row, strict=True):
            setattr(climb, name, type(getattr(climb, name))(value))
        return climb

    @property
    def digits(self) -> range:
        return range(self.byte, self.byte + self.side * self.width, self.side)

    @property
    def priority(self) -> float:
        """From 0 to 1. A clock is too easy, a position falls, and a bounded number stalls."""
        hard = min(max(3 - 5 * (self.successes + 1) / (self.rollouts + 4), 0.01), 1)
        steady = (self.rises + 1) / (self.rises + 1 + _FALL_WEIGHT * self.falls)
        fit = 1 if self.byte == GOAL else steady * hard
        if self.byte == SCORE:
            return hard / (1 + self.stall / (_SCORE_PATIENCE + 10 * self.hard_records))
        return fit / (1 + self.stall / (5 + 5 * self.hard_records)) ** 2


class Climbing(Stage):
    """Extends a run while its number rises, backs up when it stops, and retreats from traps."""

    doing, steers, is_weighed = "chasing a high score", True, False
    learned = stored(watched="_watched", highest="_highest", idle="_idle", patience="_patience")

    def __init__(self, feedback: Feedback, rng: Random) -> None:
        super().__init__(feedback, rng)
        self._climbs = {GOAL: Climb(GOAL, _GOAL_EVIDENCE)} if feedback.guided else {}
        self._watched = [*self._climbs]
        self._highest, self._patience, self._idle = UNSEEN, 0.0, 0  # Of the present rollout.
        self._bind()

    def know_score(self) -> None:
        """The model has found the score, and each step now has it."""
        if not self.feedback.guided:
            self._climbs.setdefault(SCORE, Climb(SCORE, _GOAL_EVIDENCE))

    def _bind(self) -> None:
        self._tallies = [self._climbs[byte] for byte in self._watched]
        self.feedback.filer.tallies = [*self._tallies]
        self._current = next((climb for climb in self._tallies if climb.is_climbed), Climb(GOAL))

    def claim(self, drought: float) -> float:
        """A record is no discovery, so its share follows how well its numbers rise instead."""
        priority = max((climb.priority for climb in self._tallies), default=0.0)
        world = self.feedback.landmarks.width
        # The user's own number is worth climbing as soon as she has seen it rise.
        if self.feedback.guided and self._climbs[GOAL].rises:
            world, drought = 1, max(drought, 0.5)
        return _MOST_SHARE * (0.1 + 0.9 * drought) * priority * (priority > _LEAST_PRIORITY) / world

    @property
    def likeliest_score(self) -> Climb | None:
        hard = [climb for climb in self._climbs.values() if climb.evidence * climb.hard_records]
        return max(hard, key=lambda climb: climb.evidence * climb.hard_records, default=None)

    def update(self) -> None:
        """Turns to the few numbers with the most priority. Call it between rollouts."""
        variables = self.feedback.variables
        for climb in self._climbs.values():
            climb.evidence *= climb.byte < 0 or climb.hard_records >= _PROOF
        (likely,) = (variables.scores > _LEAST_EVIDENCE).nonzero()
        order = np.argsort(-variables.scores[likely], kind="stable")
        for byte in likely[order[:_CANDIDATES]].tolist():
            climb, digits = self._climbs.setdefault(byte, Climb(byte)), variables.digits(byte)
            climb.side, climb.width = digits.step, len(digits)
            climb.evidence = float(variables.scores[byte])
        self._watched, taken = [], set[int]()
        for climb in sorted(self._climbs.values(), key=_weight, reverse=True):
            if climb.evidence and len(self._watched) < _WATCHED and taken.isdisjoint(climb.digits):
                self._watched.append(climb.byte)
                taken.update(climb.digits)
        self._bind()

    def restored(self) -> None:
        for climb in self._tallies:
            climb.value = UNSEEN

    def plan(self) -> Plan:
        rng, tree, climbs = self.rng, self.tree, self._tallies
        if not climbs:  # It was owed steps for a number that it has since given up.
            self._current = Climb(GOAL)
            return Plan(Rollout(self.feedback.leader))
        (climb,) = rng.choices(climbs, [_weight(climb) ** 3 for climb in climbs])
        # Without the present failures, or the limit could rise as fast as they do.
        usual = (climb.rollouts - climb.failures + 2) / (climb.successes + 1)
        if climb.failures > _FAILURES * usual:
            climb.retreats += 1
            origin = climb.incumbent if climb.retreats % _FROM_THE_ELITE else climb.elite
            climb.incumbent = tree.ancestor(origin, int(luby(climb.retreats) * (8 + 2 * climb.gap)))
            climb.incumbent_value, climb.failures = UNSEEN, 0
        self._current, self._highest, self._idle = climb, UNSEEN, 0
        climb.is_climbed, climb.rose, climb.set_record = True, False, False
        self._patience = (2.5 * climb.gap + 2) / max(rng.random(), 0.05) ** 0.25
        self._patience *= min(luby(climb.stall + 1), 2)  # Points may be further apart here.
        # Short run-ups stay common: the incumbent may be sound, and its next point merely hard.
        longest = min(1 + 2 * climb.failures, _LONGEST_RUN_UP)
        return Plan(Rollout(tree.ancestor(climb.incumbent, int((longest + 2) ** rng.random()) - 1)))

    def follow(self, rollout: Rollout) -> bytes | None:
        climb = self._current
        self._idle += 1
        if climb.value > self._highest:
            if self._highest != UNSEEN:
                climb.gap += (self._idle - climb.gap) * 0.05
            self._highest, self._idle = climb.value, 0
        has_restarted = climb.value < self._highest
        is_long = rollout.steps >= _LONGEST_ROLLOUT and not self._idle
        return None if has_restarted or is_long or self._idle > self._patience else b""

    def end(self, rollout: Rollout) -> float:
        climb = self._current
        climb.is_climbed = False
        climb.rollouts += 1
        climb.successes += climb.rose
        climb.failures = 0 if climb.rose else climb.failures + 1
        if climb.set_record:
            climb.hard_records += climb.stall > 0
            climb.stall = climb.retreats = 0
        else:
            climb.stall += 1
        return 0.5 * climb.rose

    def records(self, first: int) -> list[list[float]]:
        """The rows of the climbs whose elites are among the nodes from `first` on."""
        return [climb.row() for climb in self._climbs.values() if climb.elite >= first]

    def hear(self, row: list[float], shift: int) -> None:
        """Takes up another worker's record. Its node's number is greater here by `shift`."""
        theirs = Climb.from_row(row)
        climb = self._climbs.get(theirs.byte)
        if climb and climb.digits == theirs.digits and theirs.record > climb.record:
            climb.incumbent = climb.elite = theirs.elite + shift
            climb.incumbent_value = climb.record = theirs.record
            climb.hard_records = max(climb.hard_records + (climb.stall > 0), theirs.hard_records)
            climb.stall = climb.retreats = climb.failures = 0

    def nodes(self) -> list[int]:
        return [node for climb in self._climbs.values() for node in (climb.incumbent, climb.elite)]

    def renumber(self, numbers: Ints) -> None:
        for climb in self._climbs.values():
            climb.incumbent, climb.elite = int(numbers[climb.incumbent]), int(numbers[climb.elite])

    def knowledge(self) -> Knowledge:
        rows = np.array([climb.row() for climb in self._climbs.values()], float)
        return super().knowledge() | {"climbs": rows.reshape(-1, len(Climb.fields))}

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        self._climbs = {
            climb.byte: climb for climb in map(Climb.from_row, arrays["climbs"].tolist())
        }
        self._bind()


def _weight(climb: Climb) -> float:
    return climb.evidence * climb.priority
