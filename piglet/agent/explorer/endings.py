"""Finds the run that most likely ends the game: one to something rare, from which none goes on."""

import numpy as np

from piglet.agent.explorer import kernels
from piglet.agent.explorer.feedback import Feedback
from piglet.agent.explorer.keys import CELLS
from piglet.agent.explorer.table import Flags, Floats
from piglet.agent.explorer.tree import ROOT

MOSTLY_SEEN = 0.6  # The share of a game's scenes that she has usually seen by its ending.

_OPENING_STEPS = 120  # A scene that can be reached in fewer is a logo, a title or a menu.
_LEAST_WORTH = 0.5  # A game over is worth less, since it is reached from all over.
_SCENE_FACTOR = 2  # The merit of a run to a last scene counts so many times.
_SCREEN_FACTOR = 1.15  # Likewise that of a run to a last screen, which is less sure.
_LATE = 0.8  # The share of the leader's merit that a last screen must need. A game over needs less.
_LEAST_SCREEN = 0.6  # The worth, when it was new, of what a last screen loads.
_LINGER_STEPS, _LINGER_WORTH = 12, 0.002  # A screen is loaded some steps before it can be seen.


def likeliest_ending(feedback: Feedback, listed: int) -> int:
    """Its node, if that outweighs the leader, or `ROOT`. `listed` counts the scenes, if known."""
    tree = feedback.tree
    merit = tree.merit(np.arange(tree.count))
    if tree.shown[: tree.count].any():
        bonus = (_SCENE_FACTOR - 1) * merit * _is_in_last_scene(feedback, listed)
    else:
        worth = _last_screen_worth(feedback, _LATE * merit.max())
        bonus = ((_SCREEN_FACTOR - 1) * merit + worth) * (worth >= _LEAST_SCREEN)
    best = int((merit + bonus).argmax())
    return best if bonus[best] > 0 else ROOT


def _is_in_last_scene(feedback: Feedback, listed: int) -> Flags:
    """Flags the nodes of each rare scene that no run has left, except for the opening."""
    tree, archive = feedback.tree, feedback.archive
    shown = tree.shown[: tree.count]
    before = shown[tree.parent[: tree.count]]
    (entries,) = ((shown != before) & (shown != 0)).nonzero()
    scenes = np.unique(shown[entries]).astype(np.int64)
    rows = archive.find(scenes)
    is_late = tree.depth[archive.shortest[rows]] >= _OPENING_STEPS
    is_rare = feedback.landmarks.worth[archive.landmark[rows] - 1] >= _LEAST_WORTH
    left = before[entries[np.isin(shown[entries], scenes[is_late])]]
    last = np.setdiff1d(scenes[is_late & is_rare], left)
    if len(scenes) < MOSTLY_SEEN * listed:  # Then one that she cannot walk in is a game over.
        last = np.intersect1d(last, tree.scene[: tree.count])
    is_in: Flags = np.isin(shown, last) & (shown == before)
    return is_in


def _last_screen_worth(feedback: Feedback, late: float) -> Floats:
    """What each run has loaded since the last moment from which the player is known to walk on."""
    tree, rows = feedback.tree, slice(feedback.tree.count)
    basis = tree.basis[rows]
    x, y = tree.x[rows], tree.y[rows]
    # A game over may show her on a new background, so the position must change too, if it is known.
    has_moved = (x != x[basis]) | (y != y[basis]) | ((x | y) == 0)
    walks = has_moved & (tree.cell[rows] != tree.cell[basis]) & (basis == tree.parent[rows])
    goes_on = (walks & ~tree.has_warped[rows]).astype(np.uint8)
    if not goes_on.any():  # With no player in sight, every moment would look like an ending.
        return np.zeros(tree.count)
    kernels.flag_ancestors(basis.data, goes_on.data)
    is_last = (goes_on == 0) & (basis == tree.parent[rows])
    gained, steps = _late_loads(feedback, late) * is_last, 1.0 * is_last
    for amounts in gained, steps:
        kernels.add_up(basis.data, amounts.data, 1)
    worth: Floats = gained + _LINGER_WORTH * steps.clip(0, _LINGER_STEPS)
    return worth


def _late_loads(feedback: Feedback, late: float) -> Floats:
    """For each node, the full worth of the marks that it gained and that no run gains earlier.

    Their present worth would not do, since it falls as she reaches the ending again and again.
    """
    tree, landmarks = feedback.tree, feedback.landmarks
    gains = tree.gains.landmark[: tree.gains.count]
    nodes = np.arange(tree.count).repeat(np.diff(tree.gains_end[: tree.count], prepend=0))
    earliest = np.full(landmarks.count, np.inf)
    np.minimum.at(earliest, gains, tree.progress[nodes])
    worths = (
        landmarks.full_worth[gains] * (earliest[gains] >= late) * (landmarks.key[gains] < CELLS)
    )
    return np.bincount(nodes, worths, tree.count).astype(float)
