"""Reads from a search whether it is still getting anywhere, and where it has stalled."""

import numpy as np

from piglet.agent.explorer.archive import MARGIN
from piglet.agent.explorer.observer import scene_key
from piglet.agent.explorer.search import Search

_LATELY = 1 / 2  # As a share of the play.
_LEAST_WAIT = 20_000  # Frames. A shorter time with nothing new is usual in any game.
# What must have been found lately: the worth of a room, and a share of all. Trifles never run out.
_LEAST_NEWS, _NEWS_SHARE = 1.0, 0.05
_FAR = 0.6  # Of the progress that the furthest place needs, what a stall must need.
_SAME_STALL = 96  # Pixels.


def lately(origin: int, played: int) -> float:
    """The moment from which on a play's frames count as recent."""
    return played - max(_LATELY * (played - origin), _LEAST_WAIT)


def is_finding_things(search: Search, origin: int, played: int) -> bool:
    """Whether the frames played lately found landmarks, or raised the goal or the score."""
    feedback, since = search.feedback, lately(origin, played)
    landmarks, tree, best = feedback.landmarks, feedback.tree, search.best_node()
    found_at = landmarks.found_at[: landmarks.count]
    is_recent = (found_at > since) | (found_at == 0)
    worths = landmarks.worth[: landmarks.count]
    if worths[is_recent].sum() >= max(_LEAST_NEWS, _NEWS_SHARE * worths.sum()):
        return True
    if feedback.guided:
        as_high = tree.reward[: tree.count] >= tree.reward[best]
        return bool(tree.moment[: tree.count][as_high].min() > since)
    climb = search.climbing.likeliest_score
    return bool(climb and climb.elite == best and tree.moment[best] > since)


def has_outdone(search: Search, moment: int) -> bool:
    """Whether the best run is clearly better than the run to a moment that once was the best."""
    tree, best = search.feedback.tree, search.best_node()
    if (old := tree.node_at.get(moment)) is None:  # It was pruned, so it is the best at nothing.
        return True
    if search.feedback.guided and tree.reward[best] != tree.reward[old]:
        return bool(tree.reward[best] > tree.reward[old])
    if best != search.feedback.leader:  # It holds a new record of a score, or may be an ending.
        return best != old
    return bool(tree.merit(best) > tree.merit(old) + MARGIN)


def most_tried_places(search: Search, count: int) -> list[int]:
    """Moments at the far places where she has begun most often, apart from the best run's end."""
    archive, tree = search.feedback.archive, search.feedback.tree
    if not len(nodes := archive.elite[archive.cells()]):
        return []
    _, starts = tree.place_statistics(nodes)
    is_far = tree.needed[nodes] >= _FAR * tree.needed[nodes].max()
    scenes = np.where(tree.scene, tree.scene, tree.burst)
    kept = [search.best_node()]
    for node in nodes[is_far][np.argsort(-starts[is_far], kind="stable")].tolist():
        if len(kept) > count:
            break
        gaps = abs(tree.x[kept] - tree.x[node]) + abs(tree.y[kept] - tree.y[node])
        if not ((scenes[kept] == scenes[node]) & (gaps < _SAME_STALL)).any():
            kept.append(node)
    moments: list[int] = tree.moment[kept[1:]].tolist()
    return moments


def scenes_entered(search: Search, scenes: set[int] | None) -> int:
    """How many of these values of the model's `scene` any run has shown, or how many of any."""
    tree = search.feedback.tree
    shown = set(np.unique(tree.shown[: tree.count]).tolist()) - {0}
    return len(shown if scenes is None else shown.intersection(map(scene_key, scenes)))
