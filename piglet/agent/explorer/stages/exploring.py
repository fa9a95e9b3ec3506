"""Goes back to moments that showed a rare feature, and plays at random from there."""

from random import Random

import numpy as np

from piglet.agent.explorer import kernels
from piglet.agent.explorer.feedback import Feedback
from piglet.agent.explorer.keys import CELLS, VALUES
from piglet.agent.explorer.stages.stage import Plan, Stage
from piglet.agent.explorer.stepper import Rollout
from piglet.agent.explorer.table import Floats, Ints
from piglet.agent.explorer.tree import ROOT
from piglet.learner import stored

_PLACE_SHARE, _MARK_SHARE, _VALUE_SHARE = 0.5, 0.15, 0.35  # Of the starts.
_MANY_VALUES = 1000  # With fewer, values get less of their share.
_LEADING_SHARE = 0.45  # Of the starts, on the runs that lead and not the shortest.
_ROWS_A_CHOICE = 4000  # Weighing takes time by the row, so a large archive is asked in batches.
_LAG = 0.5  # Progress behind the leader that cuts a weight to an eighth.
_PASSED_STEPS, _PASSED_VISITS = 4, 10
_BACKING_UP, _LONGEST_RUN_UP = 0.35, 32  # The share of the starts, and the most steps.
_NEW_FRAMES = 1600  # Added to a place's age, or the very newest would take every start.
_PATIENCE, _PATIENCE_TAIL = 12, 0.24  # The fewest steps, and how common longer waits are.
_SKIPPING = 0.6  # The share of the rollouts that hurry through text. The rest make choices in it.


class Exploring(Stage):
    """Chooses a moment that showed a rare feature, with weight 1 / (1 + visits + times chosen)².

    Each kind of feature has its share of the choices, since marks and values outnumber places.
    """

    doing = "back at a place she seldom tried"
    learned = stored(queue="queue")

    def __init__(self, feedback: Feedback, rng: Random) -> None:
        super().__init__(feedback, rng)
        self.queue: list[int] = []

    def claim(self, drought: float) -> float:
        return 1.0

    def plan(self) -> Plan:
        tree, leader = self.tree, self.feedback.leader
        # The leader may stop just short of what a cutscene leads to, such as the ending.
        if not (tree.chosen[leader] or tree.has_player[leader]):
            tree.chosen[leader] += 1
            return Plan(self.rollout_from(leader))
        start = self.choose()
        # A rare place is often in mid-fall, and what it needs is another run-up.
        if self.rng.random() < _BACKING_UP:
            longest = min(2 + 2 * tree.chosen.item(start), _LONGEST_RUN_UP)
            start = tree.ancestor(start, self.rng.randint(1, longest))
        return Plan(self.rollout_from(start))

    def rollout_from(self, start: int) -> Rollout:
        """One that ends when some steps, in number with a heavy tail, have brought nothing new."""
        # With no player in sight, the game may be in a cutscene or a menu.
        tail = _PATIENCE_TAIL * (1 if self.tree.has_player[start] else 2)
        # With no player on the whole run, no walk has to be seen through.
        least = _PATIENCE if self.tree.cell[start] else _PATIENCE / 2
        rollout = Rollout(start, least / max(self.rng.random(), 0.005) ** tail)
        rollout.skips_text = self.rng.random() < _SKIPPING
        return rollout

    def choose(self) -> int:
        """The next start."""
        if not self.queue:
            nodes, weights = self._weigh()
            totals = weights.cumsum()
            size = max(4, (self.feedback.archive.count + self.tree.count) // _ROWS_A_CHOICE)
            draws = [self.rng.random() for _ in range(size)] if len(nodes) else []
            self.queue = nodes[totals.searchsorted(totals[-1:] * draws)].tolist() or [ROOT]
        node = self.queue.pop()
        self.tree.chosen[node] += 1
        return node

    def _weigh(self) -> tuple[Ints, Floats]:
        """Starts for features of one kind, and their weights."""
        archive, tree = self.feedback.archive, self.tree
        keys = archive.key[: archive.count]
        kinds = (keys >= CELLS) & (keys < VALUES), keys < CELLS, keys >= VALUES
        places, marks, values = map(np.count_nonzero, kinds)
        odds = _PLACE_SHARE * bool(places), _MARK_SHARE * bool(marks)
        if not archive.count:
            return keys, np.zeros(0)
        (kind,) = self.rng.choices(range(3), [*odds, _VALUE_SHARE * min(values / _MANY_VALUES, 1)])
        (rows,), tried = kinds[kind].nonzero(), tree.chosen[: tree.count]
        prior = self._value_priors(rows) if kind == 2 else np.ones(len(rows))
        if kind:  # A cutscene is rare too, but what follows it is known.
            tried = tried + np.minimum(tree.heights() // _PASSED_STEPS, _PASSED_VISITS)
        # After a key or a new level, the runs that lead must try even well-known places again.
        # The shortest runs have spent the least health and time, and have shut the fewest doors.
        leading = self.rng.random() < _LEADING_SHARE
        visits = (archive.recent_visits if leading else archive.visits)[rows]
        elites = (archive.elite if leading else archive.shortest)[rows]
        weights = np.zeros(tree.count)
        kernels.weigh_elites(elites.data, visits.data, prior.data, tried.data, weights.data)
        (nodes,) = weights.nonzero()
        if leading:
            progress = tree.progress[nodes]
            return nodes, weights[nodes] / (1 + (progress.max() - progress) / _LAG) ** 3
        ages, starts = tree.place_statistics(nodes)
        return nodes, weights[nodes] / ((ages + _NEW_FRAMES) * (1.0 + starts)) ** 0.75

    def _value_priors(self, rows: Ints) -> Floats:
        """A byte that takes many values is likely noise, and one that takes few a flag."""
        variables = self.feedback.variables
        byte = self.feedback.archive.key[rows] - VALUES >> 8
        variety = np.maximum(variables.variety[byte], 2)
        priors: Floats = variables.obeys[byte] ** 2 / (variety * np.sqrt(variety))
        return priors

    def nodes(self) -> list[int]:
        return self.queue

    def renumber(self, numbers: Ints) -> None:
        self.queue = numbers[self.queue].tolist()
