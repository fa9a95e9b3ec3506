"""Where the next rollout starts."""

from random import Random

import numpy as np

from piglet.agent.explorer import kernels
from piglet.agent.explorer.archive import Archive
from piglet.agent.explorer.keys import CELLS, LAYOUTS, VALUES
from piglet.agent.explorer.table import Floats, Ints
from piglet.agent.explorer.tree import ROOT, Tree
from piglet.learner import Learner, stored
from piglet.settings import Settings

_ROWS_A_CHOICE = 16_000  # Weighing takes time by the row, so a large archive is asked in batches.
_LAG = 0.5  # Progress behind the leader that cuts a weight to an eighth.
_PASSED_STEPS, _PASSED_VISITS = 4, 10
_LONGEST_RUN_UP = 32  # Steps.
_NEW_FRAMES = 1600  # Added to a place's age, or the very newest would take every start.


class Scheduler(Learner):
    """Chooses a moment that showed a rare feature, with weight 1 / (1 + visits + times chosen)².

    Each kind of feature has its share of the choices, since values outnumber all the rest.
    """

    learned = stored(queue="queue", layout_queue="layout_queue")

    def __init__(self, settings: Settings, rng: Random) -> None:
        self._settings, self._rng = settings, rng
        self.queue: list[int] = []
        self.layout_queue: list[int] = []

    def clear(self) -> None:
        self.queue, self.layout_queue = [], []

    def choose(self, archive: Archive, tree: Tree, obeys: Floats) -> int:
        """For a rare place, mark or value."""
        settings, rng = self._settings, self._rng
        if not self.queue:
            keys = archive.key[: archive.count]
            kinds = (keys >= CELLS) & (keys < LAYOUTS), keys < CELLS, keys >= VALUES
            shares = settings.place_share, settings.mark_share, settings.value_share
            odds = [share * kind.any() for share, kind in zip(shares, kinds, strict=True)]
            if not any(odds):
                return ROOT
            (rows,) = rng.choices(kinds, odds)[0].nonzero()
            self.queue = self._batch(archive, tree, rows, obeys)
        node = self.queue.pop()
        tree.chosen[node] += 1
        # A rare place is often in mid-fall, and what it needs is another run-up.
        if rng.random() < settings.back_up_probability:
            longest = min(2 + 2 * int(tree.chosen[node]), _LONGEST_RUN_UP)
            return tree.ancestor(node, rng.randint(1, longest))
        return node

    def choose_layout(self, archive: Archive, tree: Tree, obeys: Floats) -> int:
        """For a rare layout, or for a place, whose layouts may be unknown."""
        if not self.layout_queue:
            keys = archive.key[: archive.count]
            (rows,) = ((keys >= CELLS) & (keys < VALUES)).nonzero()
            if not len(rows):
                return self.choose(archive, tree, obeys)
            self.layout_queue = self._batch(archive, tree, rows, obeys)
        node = self.layout_queue.pop()
        tree.chosen[node] += 1
        return node

    def _batch(self, archive: Archive, tree: Tree, rows: Ints, obeys: Floats) -> list[int]:
        """Starts for these features, which are of one kind."""
        rng, key, tried = self._rng, archive.key[rows[0]], tree.chosen[: tree.count]
        prior = _value_priors(archive, rows, obeys) if key >= VALUES else np.ones(len(rows))
        if not CELLS <= key < VALUES:  # A cut-scene is rare too, but what follows it is known.
            tried = tried + np.minimum(tree.heights() // _PASSED_STEPS, _PASSED_VISITS)
        # After a key or a new level, the runs that lead must try even well-known places again.
        # The shortest runs have spent the least health and time, and have shut the fewest doors.
        leading = rng.random() < self._settings.leading_share
        visits = (archive.recent_visits if leading else archive.visits)[rows]
        elites = (archive.elite if leading else archive.shortest)[rows]
        weights = np.zeros(tree.count)
        kernels.weigh_elites(elites.data, visits.data, prior.data, tried.data, weights.data)
        (nodes,) = weights.nonzero()
        if leading:
            progress = tree.progress[nodes]
            weights = weights[nodes] / (1 + (progress.max() - progress) / _LAG) ** 3
        else:  # The frontier is where the places are new and little tried.
            ages, starts = tree.place_statistics(nodes)
            weights = weights[nodes] / ((ages + _NEW_FRAMES) * (1.0 + starts)) ** 0.75
        totals, size = weights.cumsum(), max(2, (archive.count + tree.count) // _ROWS_A_CHOICE)
        return [int(nodes[totals.searchsorted(rng.random() * totals[-1])]) for _ in range(size)]


def _value_priors(archive: Archive, rows: Ints, obeys: Floats) -> Floats:
    """A byte that takes many values is likely noise, and one that takes few a flag."""
    variety = np.maximum(archive.variety(len(obeys)), 2)
    byte: Ints = archive.key[rows] - VALUES >> 8
    priors: Floats = obeys[byte] ** 2 / (variety[byte] * np.sqrt(variety[byte]))
    return priors
