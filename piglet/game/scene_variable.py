"""Finds bytes of RAM that tell the scene, by comparing them with what the backgrounds say."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from piglet.game.facts import Fact
from piglet.game.lab import Lab
from piglet.game.menus import scene_visits
from piglet.game.numbers import Binary
from piglet.game.scenery import Atlas
from piglet.game.tracker import Tracker

# Many bytes differ between a few scenes by chance. One that counts them in order needs fewer.
_FEWEST_COUNTED, _FEWEST_SCENES_A_BYTE, _FEWEST_RETURNS = 3, 5, 2
_SHORTEST_VISIT = 4  # Samples.
_MOST_VISITS = 200
_STEADY = 0.97  # The least share of the visits throughout which a byte keeps one value.
_LEAST_RECALL, _LEAST_PRECISION = 0.95, 0.9
_MOST_BYTES = 2

Flags = NDArray[np.bool_]


def find_scene_variable(lab: Lab, trackers: Sequence[Tracker]) -> Fact | None:
    """The bytes must agree on two visits to one scene, and should differ on visits to two."""
    atlas = Atlas()
    visits = [
        (visit.scene, np.array([tracker.ram[at] for at in visit.play[1:-1]]))
        for tracker in trackers
        for visit in scene_visits(tracker.samples, atlas)
        if len(visit.play) >= _SHORTEST_VISIT
    ]
    visits = visits[:: len(visits) // _MOST_VISITS + 1]
    scenes = np.array([scene for scene, _ in visits])
    count = len(set(scenes.tolist()))
    if count < _FEWEST_COUNTED or len(visits) - count < _FEWEST_RETURNS:
        return None
    values = np.array([rows[len(rows) // 2] for _, rows in visits])
    is_steady = np.mean([np.ptp(rows, axis=0) == 0 for _, rows in visits], axis=0) >= _STEADY
    (columns,) = (is_steady & (np.ptp(values, axis=0) > 0)).nonzero()
    first, second = np.triu_indices(len(visits), 1)
    same = scenes[first] == scenes[second]
    # A scene that she came back to a hundred times must not outweigh all the others.
    weights = 1 / np.bincount(scenes)[scenes]
    weights = weights[first] * weights[second]
    # Of bytes that do equally well, a small number is likelier to be a level's than a pointer's.
    columns = columns[np.argsort(values[:, columns].max(axis=0), kind="stable")]
    _, unique = np.unique(values[:, columns], axis=1, return_index=True)
    columns = columns[np.sort(unique)]
    equal = values[first][:, columns] == values[second][:, columns]
    chosen: list[int] = []
    together, precision = np.ones(len(first), np.bool_), 0.0
    while len(chosen) < _MOST_BYTES and len(columns):
        kept = equal & together[:, None]
        agreed = weights[same] @ kept[same]
        precisions = np.where(
            agreed >= _LEAST_RECALL * weights[same].sum(), agreed / (weights @ kept + 1e-9), 0
        )
        best = int(precisions.argmax())
        if precisions[best] <= precision + 0.02:
            break
        chosen.append(int(columns[best]))
        together, precision = kept[:, best], float(precisions[best])
    if precision < _LEAST_PRECISION:
        return None
    numbers = np.unique(values[:, chosen[0]])
    counts_up = len(numbers) == count == int(np.ptp(numbers)) + 1 and numbers[0] <= 1
    if count < _FEWEST_SCENES_A_BYTE * len(chosen) and not counts_up:
        return None
    expression = Binary(tuple(chosen)).expression(lab.addresses)
    return Fact(expression, round(precision * count / (count + 1), 2), "experiment")
