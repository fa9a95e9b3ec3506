"""Hill climbing on the numbers that may be scores, for games whose places soon run out."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, fields
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer.kernels import Step
from piglet.agent.explorer.table import Ints
from piglet.agent.explorer.tree import ROOT, Tree
from piglet.agent.explorer.variables import Variables
from piglet.learner import Knowledge, Learner, stored

GOAL = -1  # In place of a byte: the user's own objective.

_UNKNOWN = -1e300
_CANDIDATES, _WATCHED = 24, 4
_LEAST_EVIDENCE, _GOAL_EVIDENCE = 0.5, 10.0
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


@dataclass(slots=True)
class Climb:
    """One number, and the run that is being extended to raise it."""

    byte: int  # Its lowest digit.
    side: int = 1  # On which the higher ones lie.
    width: int = 1
    evidence: float = 0.0  # That it is a score.
    incumbent: int = ROOT  # The end of the run that is being extended.
    incumbent_value: float = _UNKNOWN
    elite: int = ROOT  # The node that holds the record.
    record: float = _UNKNOWN
    rollouts: int = 0
    successes: int = 0  # Rollouts that raised the incumbent.
    failures: int = 0  # Since the last of those.
    retreats: int = 0  # Since the last record.
    stall: int = 0  # Rollouts since the last record.
    hard_records: int = 0  # Those that took more than one rollout to set.
    last: float = _UNKNOWN  # Its value a step ago.
    rises: int = 0  # From one step to the next, in any rollout.
    falls: int = 0
    gap: float = 4.0  # The usual steps between two rises.

    @property
    def digits(self) -> range:
        return range(self.byte, self.byte + self.side * self.width, self.side)

    @property
    def priority(self) -> float:
        """From 0 to 1. A clock is too easy, a position falls, and a bounded number stalls."""
        hard = min(max(3 - 5 * (self.successes + 1) / (self.rollouts + 4), 0.01), 1)
        steady = (self.rises + 1) / (self.rises + 1 + _FALL_WEIGHT * self.falls)
        fit = 1 if self.byte == GOAL else steady * hard
        return fit / (1 + self.stall / (5 + 5 * self.hard_records)) ** 2


class Climber(Learner):
    """Extends a run while its number rises, backs up when it stops, and retreats from traps."""

    learned = stored(
        watched="_watched",
        current="_current",
        highest="_highest",
        idle="_idle",
        steps="_steps",
        patience="_patience",
        rose="_rose",
        set_record="_set_record",
    )

    def __init__(self, rng: Random, guided: bool) -> None:
        self._rng = rng
        self._climbs = {GOAL: Climb(GOAL, evidence=_GOAL_EVIDENCE)} if guided else {}
        self._watched = [*self._climbs]
        self._current: list[int] = []  # The byte of this rollout's climb, if it is one.
        self._highest, self._patience = _UNKNOWN, 0.0
        self._idle = self._steps = 0
        self._rose = self._set_record = False

    @property
    def is_climbing(self) -> bool:
        return bool(self._current)

    @property
    def is_spent(self) -> bool:
        return self._idle > self._patience or (self._steps >= _LONGEST_ROLLOUT and not self._idle)

    @property
    def priority(self) -> float:
        return max((self._climbs[byte].priority for byte in self._watched), default=0.0)

    @property
    def likeliest_score(self) -> Climb | None:
        hard = [climb for climb in self._climbs.values() if climb.evidence * climb.hard_records]
        return max(hard, key=lambda climb: climb.evidence * climb.hard_records, default=None)

    def update(self, variables: Variables) -> None:
        """Turns to the few numbers with the most priority."""
        for climb in self._climbs.values():
            climb.evidence *= climb.byte == GOAL or climb.hard_records >= _PROOF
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

    def restored(self) -> None:
        for climb in self._climbs.values():
            climb.last = _UNKNOWN

    def begin(self, tree: Tree) -> int:
        """Chooses a number to climb, and gives the node to start from."""
        rng, climbs = self._rng, [self._climbs[byte] for byte in self._watched]
        (climb,) = rng.choices(climbs, [_weight(climb) ** 3 for climb in climbs])
        # Without the present failures, or the limit could rise as fast as they do.
        usual = (climb.rollouts - climb.failures + 2) / (climb.successes + 1)
        if climb.failures > _FAILURES * usual:
            climb.retreats += 1
            origin = climb.incumbent if climb.retreats % _FROM_THE_ELITE else climb.elite
            climb.incumbent = tree.ancestor(origin, int(luby(climb.retreats) * (8 + 2 * climb.gap)))
            climb.incumbent_value, climb.failures = _UNKNOWN, 0
        self._current, self._highest, self._idle, self._steps = [climb.byte], _UNKNOWN, 0, 0
        self._rose = self._set_record = False
        self._patience = (2.5 * climb.gap + 2) / max(rng.random(), 0.05) ** 0.25
        self._patience *= min(luby(climb.stall + 1), 2)  # Points may be further apart here.
        # Short run-ups stay common: the incumbent may be sound, and its next point merely hard.
        longest = min(1 + 2 * climb.failures, _LONGEST_RUN_UP)
        return tree.ancestor(climb.incumbent, int((longest + 2) ** rng.random()) - 1)

    def watch(self, step: Step, reward: float, node: int) -> bool:
        """Called after each step of any rollout. True if it now needs the node."""
        needed = False
        for byte in self._watched:
            climb = self._climbs[byte]
            value = reward if byte == GOAL else step.number(byte, climb.side, climb.width)
            current = byte in self._current
            if climb.last != _UNKNOWN:
                climb.rises += value > climb.last
                climb.falls += value < climb.last
            climb.last = value
            if current:
                self._follow(climb, value)
            if value > climb.record or (current and value > climb.incumbent_value):
                self._rose |= current and climb.incumbent_value != _UNKNOWN
                climb.incumbent, climb.incumbent_value, needed = node, value, True
            if value > climb.record:
                self._set_record |= current
                climb.elite, climb.record = node, value
        return needed

    def _follow(self, climb: Climb, value: float) -> None:
        self._steps, self._idle = self._steps + 1, self._idle + 1
        if value > self._highest:
            if self._highest != _UNKNOWN:
                climb.gap += (self._idle - climb.gap) * 0.05
            self._highest, self._idle = value, 0
        elif value < self._highest:  # The game has started again.
            self._patience = 0.0

    def end(self) -> bool:
        """Ends a climbing rollout. True if it raised the incumbent."""
        climb = self._climbs[self._current.pop()]
        climb.rollouts += 1
        climb.successes += self._rose
        climb.failures = 0 if self._rose else climb.failures + 1
        if self._set_record:
            climb.hard_records += climb.stall > 0
            climb.stall = climb.retreats = 0
        else:
            climb.stall += 1
        return self._rose

    def records(self, first: int) -> list[Climb]:
        """The climbs whose elites are among the nodes from `first` on."""
        return [climb for climb in self._climbs.values() if climb.elite >= first]

    def hear(self, theirs: Climb, node: int) -> None:
        """Takes up another worker's record, which this node holds."""
        climb = self._climbs.get(theirs.byte)
        if climb and climb.digits == theirs.digits and theirs.record > climb.record:
            climb.incumbent = climb.elite = node
            climb.incumbent_value = climb.record = theirs.record
            climb.hard_records = max(climb.hard_records + (climb.stall > 0), theirs.hard_records)
            climb.stall = climb.retreats = climb.failures = 0

    def nodes(self) -> list[int]:
        return [node for climb in self._climbs.values() for node in (climb.incumbent, climb.elite)]

    def renumber(self, numbers: Ints) -> None:
        for climb in self._climbs.values():
            climb.incumbent, climb.elite = int(numbers[climb.incumbent]), int(numbers[climb.elite])

    def knowledge(self) -> Knowledge:
        rows = np.array([astuple(climb) for climb in self._climbs.values()], float)
        return super().knowledge() | {"climbs": rows.reshape(-1, len(fields(Climb)))}

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        kinds: list[Any] = [field.type for field in fields(Climb)]
        climbs = (
            Climb(*(kind(value) for kind, value in zip(kinds, row, strict=True)))
            for row in arrays["climbs"].tolist()
        )
        self._climbs = {climb.byte: climb for climb in climbs}
        if not {*self._watched, *self._current} <= self._climbs.keys():
            raise ValueError("a climb is missing")


def _weight(climb: Climb) -> float:
    return climb.evidence * climb.priority
