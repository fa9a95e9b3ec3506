"""Chooses the few runs of a search that show the most of the game.

A search plays millions of frames, nearly all of them in places that it has seen before. Choosing
the runs to replay is a budgeted maximum coverage problem, and it is solved greedily.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer import kernels
from piglet.agent.explorer.keys import NOWHERE
from piglet.agent.explorer.tree import Tree
from piglet.replay.spans import Ints
from piglet.replay.timeline import Timeline

_RUN_COST = 150  # Beginning another run takes as long as reading so many frames does.
_SCENE_WORTH, _CELL_WORTH, _DEATH_WORTH = 200.0, 1.0, 3.0
_ATTEMPT_WORTH = 0.2  # Of an attempt of the usual length and interest.
_MOST_ATTEMPTS = 600  # They are a sample of where she went and died.
_MOST_SIGHTS = 100_000  # Of one kind. Of more, the first with each key and a sample are kept.


class Sights(NamedTuple):
    """Moments that are worth a look. Those with the same key show the same thing."""

    moments: Ints
    keys: Ints
    worths: NDArray[np.float64]


def sights_in_tree(tree: Tree) -> list[Sights]:
    """Each scene and each cell that the explorer found, and each cell in which she died."""
    rows = slice(tree.count)
    moments, scenes, cells = tree.moment[rows], tree.scene[rows], tree.cell[rows]
    has_died = tree.basis[rows] != tree.parent[rows]
    kinds = (
        (scenes != 0, scenes, _SCENE_WORTH),
        (cells != NOWHERE, cells, _CELL_WORTH),
        (has_died, cells, _DEATH_WORTH),
    )
    return [
        Sights(moments[chosen], keys[chosen].astype(np.int64), np.full(chosen.sum(), worth))
        for chosen, keys, worth in kinds
    ]


def attempts(timeline: Timeline, interest: NDArray[np.float16] | None = None) -> Sights:
    """The ends of a sample of any agent's attempts. `interest` has a value for each kept frame."""
    starts = np.append(0, timeline.jump_columns()[0])
    places = timeline.spans.places_of(starts)
    lengths = np.diff(places, append=len(timeline.kept))
    chosen = _spread(np.flatnonzero(lengths), _MOST_ATTEMPTS)
    merits = [lengths[chosen].astype(np.float64)]
    if interest is not None:
        parts = (interest[places[each] :][: lengths[each]] for each in chosen)
        merits.append(np.nan_to_num([part.sum(dtype=np.float64) for part in parts], posinf=0))
    shares = [merit.clip(0) * len(merit) / (merit.clip(0).sum() or 1) for merit in merits]
    return Sights((starts + lengths)[chosen], chosen, _ATTEMPT_WORTH * np.mean(shares, axis=0))


def tour(
    timeline: Timeline, sights: Sequence[Sights], replayed: Sequence[int], frames: int
) -> Iterator[int]:
    """The ends of runs that add at most `frames` to the runs to the moments in `replayed`."""
    moments, keys, worths = _merged(timeline, sights)
    runs = _Runs(timeline, np.append(moments, replayed).astype(np.int64))
    nodes = runs.nodes(moments)
    for node in runs.nodes(np.array(replayed, np.int64)):
        runs.take(node)
    chosen = 0
    while True:
        costs = runs.sums(runs.lengths) + _RUN_COST
        is_new = ~np.isin(keys, keys[runs.is_taken[nodes]], kind="table")
        nodes, keys, worths = nodes[is_new], keys[is_new], worths[is_new]
        # A key counts once, at the node that is cheapest to reach. That is slow to find and seldom
        # changes, so it is found again only when the count of runs has doubled.
        if chosen.bit_count() <= 1:
            order = np.lexsort((costs[nodes], keys))
            counted = np.zeros(len(nodes), np.bool_)
            counted[order[np.unique(keys[order], return_index=True)[1]]] = True
        else:
            counted = counted[is_new]
        gains = runs.sums(np.bincount(nodes, worths * counted, len(costs)))
        rates = np.where(costs <= frames, gains / costs, 0)
        if not rates[best := int(rates.argmax())]:
            return
        yield int(runs.moments[best])
        runs.take(best)
        frames, chosen = frames - int(costs[best]), chosen + 1


def _merged(timeline: Timeline, sights: Sequence[Sights]) -> Sights:
    """Those that can still be replayed, with small keys that no two kinds share."""
    parts = [Sights(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))]
    first_key = 0
    for kind in sights:
        moments, keys, worths = Sights._make(each[timeline.has(kind.moments)] for each in kind)
        _, firsts, keys = np.unique(keys, return_index=True, return_inverse=True)
        samples = firsts, np.arange(len(keys))
        kept = np.union1d(*(_spread(sample, _MOST_SIGHTS) for sample in samples))
        parts.append(Sights(moments[kept], keys[kept] + first_key, worths[kept]))
        first_key += len(firsts)
    return Sights._make(map(np.concatenate, zip(*parts, strict=True)))


def _spread(items: Ints, most: int) -> Ints:
    return items[:: len(items) // most + 1]


class _Runs:
    """The runs to some moments, as a tree that has a node at each of them and at each fork."""

    def __init__(self, timeline: Timeline, moments: Ints) -> None:
        starts, origins = (np.append(0, column) for column in timeline.jump_columns())
        points = np.unique(np.concatenate([moments, origins]))
        branches = np.maximum(starts.searchsorted(points) - 1, 0)
        previous = np.append(0, points[:-1])
        is_first = previous <= starts[branches]  # In its branch.
        parents = points.searchsorted(np.where(is_first, origins[branches], previous))
        flags = np.isin(points, [0, *moments]).astype(np.uint8)
        kernels.flag_ancestors(parents.data, flags.data)
        kept = flags > 0
        self.moments = points[kept]
        self.lengths = (points - np.maximum(previous, starts[branches]))[kept]  # From the parent.
        self.is_taken = self.moments == 0
        self._parents = (kept.cumsum() - 1)[parents[kept]]

    def nodes(self, moments: Ints) -> Ints:
        return self.moments.searchsorted(moments)

    def take(self, node: int) -> None:
        """Notes that the run to this node will be replayed."""
        while not self.is_taken[node]:
            self.is_taken[node], node = True, self._parents[node]

    def sums(self, amounts: NDArray[np.number]) -> NDArray[np.float64]:
        """For each node, the total over the part of its run that has not been taken."""
        sums = np.where(self.is_taken, 0, amounts).astype(np.float64)
        kernels.add_up(self._parents.data, sums.data, 1)
        return sums
