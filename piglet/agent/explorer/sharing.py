"""Keeps the archives of several workers alike. Each tells the others what a round changed."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer.feedback import Feedback
from piglet.agent.explorer.lessons import Known
from piglet.agent.explorer.search import Search
from piglet.agent.explorer.table import Floats, Ints
from piglet.agent.explorer.tree import ROOT

Rename = Callable[[list[int]], list[int]]  # Each worker numbers the moments in its own way.

_COPIED = (
    *("depth", "burst", "cell", "needed", "reward", "has_player"),
    *("scene", "shown", "x", "y", "lives", "entry_x", "entry_y", "has_warped"),
)
_MOST_VISITS = 300  # A feature with more has next to no weight, so further ones go untold.


class _Features(NamedTuple):
    keys: Ints
    visits: Ints
    elites: Ints  # Among the round's nodes, or negative.
    shortest: Ints


class _Landmarks(NamedTuple):
    keys: Ints
    gains: Ints
    sites: NDArray[np.uint64]
    worths: Floats
    counters: Ints
    bursts: Ints


class Changes(NamedTuple):
    """What one round added to a worker's search."""

    moments: list[int]  # Of its nodes.
    parents: list[int]  # As moments too.
    bases: list[int]
    columns: dict[str, NDArray[Any]]
    gains_end: Ints
    gains: Ints  # Among `landmarks`.
    chosen: list[int]  # The moments that the scheduler chose.
    features: _Features
    landmarks: _Landmarks
    first: int  # The author's number for the first of its nodes.
    records: list[list[float]]
    known: Known | None  # From the worker that studies.


class Baseline:
    """A search as it stood between two rollouts."""

    def __init__(self, search: Search) -> None:
        self._search, feedback = search, search.feedback
        tree, archive, landmarks = feedback.tree, feedback.archive, feedback.landmarks
        self.nodes, self._chosen = tree.count, tree.chosen[: tree.count].copy()
        self._visits = archive.visits[: archive.count].copy()
        self._gains = landmarks.gains[: landmarks.count].copy()

    def changes(self, rename: Rename) -> Changes:
        """Since then. No rollout may be under way, and nothing may have been pruned."""
        feedback, first = self._search.feedback, self.nodes
        tree, archive, marks = feedback.tree, feedback.archive, feedback.landmarks
        lessons = self._search.lessons
        nodes, gains_start = slice(first, tree.count), tree.gains_end[first - 1]
        rows, visits = _growth(archive.visits[: archive.count], self._visits)
        newest = np.maximum(archive.elite[rows], archive.shortest[rows])
        told = (newest >= first) | (archive.visits[rows] < _MOST_VISITS)
        rows, visits = rows[told], visits[told]
        gained, gains = _growth(marks.gains[: marks.count], self._gains)
        chosen, times = _growth(tree.chosen[: tree.count], self._chosen)
        return Changes(
            rename(tree.moment[nodes].tolist()),
            rename(tree.moment[tree.parent[nodes]].tolist()),
            rename(tree.moment[tree.basis[nodes]].tolist()),
            {name: getattr(tree, name)[nodes] for name in _COPIED},
            tree.gains_end[nodes] - gains_start,
            gained.searchsorted(tree.gains.landmark[gains_start : tree.gains.count]),
            rename(tree.moment[chosen].repeat(times).tolist()),
            _Features(
                archive.key[rows],
                visits,
                archive.elite[rows] - first,
                archive.shortest[rows] - first,
            ),
            _Landmarks(
                marks.key[gained],
                gains,
                marks.sites[gained],
                marks.full_worth[gained],
                marks.byte[gained],
                marks.burst[gained],
            ),
            first,
            self._search.climbing.records(first),
            None if lessons.is_taught else lessons.known,
        )


def merge(search: Search, changes: Changes, rename: Rename) -> None:
    """Adds another worker's round, between two rollouts."""
    feedback, tree, archive = search.feedback, search.feedback.tree, search.feedback.archive
    features = archive.find(changes.features.keys)
    landmarks = _merge_landmarks(feedback, changes.landmarks)
    first = tree.extend(len(changes.moments))
    nodes = slice(first, tree.count)
    tree.moment[nodes], tree.chosen[nodes] = rename(changes.moments), 0
    tree.index(first)
    tree.parent[nodes] = [tree.node_at[moment] for moment in rename(changes.parents)]
    tree.basis[nodes] = [tree.node_at[moment] for moment in rename(changes.bases)]
    for name, column in changes.columns.items():
        getattr(tree, name)[nodes] = column
    gains_start = tree.gains.extend(len(changes.gains))
    tree.gains.landmark[gains_start : tree.gains.count] = landmarks[changes.gains]
    tree.gains_end[nodes] = gains_start + changes.gains_end
    tree.reprice(feedback.landmarks.worth, first)
    for moment in rename(changes.chosen):
        tree.chosen[tree.node_at[moment]] += 1
    _, visits, *offered = changes.features
    elites, shortest = (np.where(nodes < 0, ROOT, first + nodes) for nodes in offered)
    archive.merge(features, visits, elites, shortest, tree)
    feedback.elect(np.arange(first, tree.count))
    for record in changes.records:
        search.climbing.hear(record, first - changes.first)
    if changes.known and changes.known != search.lessons.known:
        search.use(changes.known)


def _merge_landmarks(feedback: Feedback, told: _Landmarks) -> Ints:
    """Gives their rows here."""
    archive, landmarks = feedback.archive, feedback.landmarks
    features = archive.find(told.keys)
    new, known = archive.landmark[features] == 0, landmarks.count
    landmarks.add(archive, features[new], told.worths[new], told.counters[new], told.bursts[new])
    rows: Ints = archive.landmark[features].astype(np.int64) - 1
    landmarks.gains[rows] += told.gains
    landmarks.sites[rows] |= told.sites
    landmarks.reprice(feedback.variables.counts, known)
    return rows


def _growth(now: Ints, before: Ints) -> tuple[Ints, Ints]:
    """The rows of a column that have grown, and by how much."""
    growth = now.copy()
    growth[: len(before)] -= before
    (rows,) = growth.nonzero()
    return rows, growth[rows]
