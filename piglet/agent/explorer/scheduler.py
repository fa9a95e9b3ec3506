"""Where the next rollout starts."""

from random import Random

import numpy as np

from piglet.agent.explorer import kernels
from piglet.agent.explorer.archive import Archive
from piglet.agent.explorer.observers import CELLS, VALUES
from piglet.agent.explorer.table import Floats, Ints
from piglet.agent.explorer.tree import ROOT, Tree
from piglet.learner import Learner, stored
from piglet.settings import Settings

_ROWS_A_CHOICE = 16_000  # Weighing takes time by the row, so a large archive is asked in batches.
_LAG = 0.5  # Progress behind the leader that cuts a weight to an eighth.
_PASSED_STEPS, _PASSED_VISITS = 4, 10
_LONGEST_RUN_UP = 32  # Steps.


class Scheduler(Learner):
    """Chooses the elite of a rare feature, with weight 1 / (1 + visits + times chosen)².

    Each kind of feature has its share of the choices, since values outnumber all the rest.
    """

    learned = stored(queue="queue")

    def __init__(self, settings: Settings, rng: Random) -> None:
        self._settings, self._rng = settings, rng
        self.queue: list[int] = []

    def choose(self, archive: Archive, tree: Tree, obeys: Floats) -> int:
        if not self.queue:
            self.queue = self._batch(archive, tree, obeys)
        node, rng = self.queue.pop(), self._rng
        tree.chosen[node] += 1
        # A rare place is often in mid-fall, and what it needs is another run-up.
        if rng.random() < self._settings.back_up_probability:
            longest = min(2 + 2 * int(tree.chosen[node]), _LONGEST_RUN_UP)
            return tree.ancestor(node, rng.randint(1, longest))
        return node

    def _batch(self, archive: Archive, tree: Tree, obeys: Floats) -> list[int]:
        settings, rng, keys = self._settings, self._rng, archive.key[: archive.count]
        is_mark, is_value = keys < CELLS, keys >= VALUES
        is_place = ~(is_mark | is_value)
        kinds = is_place, is_mark, is_value
        shares = settings.place_share, settings.mark_share, settings.value_share
        odds = [share * kind.any() for share, kind in zip(shares, kinds, strict=True)]
        if not any(odds):
            return [ROOT]
        (kind,) = rng.choices(kinds, odds)
        (rows,) = kind.nonzero()
        if kind is is_place:  # The newest lie at the frontier.
            prior = 0.02 + 1 / (1 + np.arange(len(rows))[::-1] / settings.newest_places)
            tried = tree.chosen
        else:  # A cut-scene is rare too, but what follows it is known.
            prior = _value_priors(keys[rows], obeys) if kind is is_value else np.ones(len(rows))
            passed = np.minimum(tree.heights() // _PASSED_STEPS, _PASSED_VISITS)
            tried = tree.chosen[: tree.count] + passed
        # After a key or a new level, the runs that lead must try even well-known places again.
        leading = rng.random() < settings.leading_share
        visits = (archive.recent_visits if leading else archive.visits)[rows]
        weights = np.zeros(tree.count)
        elites = archive.elite[rows]
        kernels.weigh_elites(elites.data, visits.data, prior.data, tried.data, weights.data)
        (nodes,) = weights.nonzero()
        weights = weights[nodes]
        if leading:
            progress = tree.progress[nodes]
            weights /= (1 + (progress.max() - progress) / _LAG) ** 3
        totals, size = weights.cumsum(), max(2, (archive.count + tree.count) // _ROWS_A_CHOICE)
        return [int(nodes[totals.searchsorted(rng.random() * totals[-1])]) for _ in range(size)]


def _value_priors(keys: Ints, obeys: Floats) -> Floats:
    """A byte that takes many values is likely noise, and one that takes few a flag."""
    byte = keys - VALUES >> 8
    variety = np.maximum(np.bincount(byte), 2)[byte]
    priors: Floats = obeys[byte] ** 2 / (variety * np.sqrt(variety))
    return priors
