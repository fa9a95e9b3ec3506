"""Was a step new, and how good is its run? Everything that the search has learned is here."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer.archive import MARGIN, Archive
from piglet.agent.explorer.filing import GOAL, Filer
from piglet.agent.explorer.keys import CELLS, COUNTS, HASHES, REGIONS, SCENES, VALUES
from piglet.agent.explorer.landmarks import NO_BYTE, SCENE_KEYS, Landmarks
from piglet.agent.explorer.step import Step
from piglet.agent.explorer.table import Ints, check_rows
from piglet.agent.explorer.tree import ROOT, STEP_COST, Tree
from piglet.agent.explorer.variables import Variables
from piglet.files import MIB
from piglet.learner import Learner, stored
from piglet.settings import Settings

_REGION_WORTH, _SCENE_WORTH, _COUNT_WORTH = 0.2, 1.0, 0.7
_BURST = 8  # New marks in one step that make a landmark.
_MOST_COUNTS = 2  # In one step.
_NODE_BYTES = 220  # With its entry in `node_at`.
_LEAST_ROOM = 16 * MIB


class Feedback(Learner):
    """Has each step filed as a node, and knows which run leads."""

    learned = stored(
        tree="tree",
        archive="archive",
        landmarks="landmarks",
        variables="variables",
        leader="leader",
    )

    def __init__(self, settings: Settings) -> None:
        self._has_goal = bool(settings.goal)
        # Novelty says nothing of a run, but any other interest is the user's objective.
        self.guided = (settings.interest or ("goal" if settings.goal else "novelty")) != "novelty"
        self.tree, self.archive, self.landmarks = Tree(), Archive(), Landmarks()
        self.variables = Variables()
        self.filer = Filer(self, _BURST, STEP_COST, MARGIN, settings.deaths)
        self.limit(settings.memory)
        self.leader = ROOT

    def watch_ram(self, size: int) -> None:
        self.variables = Variables(size)
        self.filer.variables = self.variables.views

    def limit(self, megabytes: int) -> None:
        """It takes a quarter of these, mostly for spare rows and growth between prunings."""
        self._room = max(megabytes * MIB // 12, _LEAST_ROOM)

    def restored(self, node: int) -> None:
        self.variables.restored()
        self.landmarks.restored(self.tree, node)

    def reserve(self, keys: int) -> None:
        """Makes room for a step with so many keys."""
        self.tree.reserve(1)
        self.tree.gains.reserve(keys)
        self.archive.reserve(keys)

    def count(self, step: Step, counted: list[int], parent: int, reward: float) -> dict[int, int]:
        """Adds keys for the step's likeliest counts, and gives the byte behind each."""
        counts = {}
        counted.sort(key=self.variables.counts.item, reverse=True)
        burst = self.tree.burst.item(parent) % SCENE_KEYS  # After each, a first coin is news.
        for byte in counted[:_MOST_COUNTS]:
            counts[step.add(COUNTS + hash((byte, step.after[byte], burst)) % HASHES)] = byte
        if self._has_goal and reward > self.tree.reward[parent]:
            counts[step.add(COUNTS + hash((GOAL, reward)) % HASHES)] = NO_BYTE
        return counts

    def discover(self, first: int, counts: Mapping[int, int] | None) -> float:
        """Makes landmarks of some of the features from `first` on, and gives their worth.

        Counts are left out of that, since many are false.
        """
        archive, landmarks = self.archive, self.landmarks
        new, known = archive.key[first : archive.count].tolist(), landmarks.count
        if len(new) >= _BURST and new[_BURST - 1] < CELLS:  # A step's marks come first.
            landmarks.add_burst(archive, first)
        for feature, key in enumerate(new, first):
            if REGIONS <= key < COUNTS:
                landmarks.add(archive, [feature], _REGION_WORTH if key < SCENES else _SCENE_WORTH)
            elif counts and key in counts:
                landmarks.add(archive, [feature], _COUNT_WORTH / len(counts) ** 0.5, counts[key])
        worths = landmarks.reprice(self.variables.counts, known)
        return float(worths[landmarks.byte[known : landmarks.count] == NO_BYTE].sum())

    def newest_landmark(self, node: int) -> int:
        """Of the landmarks on the run to a node, the one that was discovered last."""
        flags = np.zeros(self.landmarks.count, np.uint8)
        self.tree.flag_landmarks(node, flags)
        flags[self.landmarks.byte[: self.landmarks.count] != NO_BYTE] = 0
        return int(np.flatnonzero(flags).max(initial=0))

    def challenge(self, node: int) -> bool:
        """Makes the node the leader, if it is better."""
        is_better = self._merit(node) > self._merit(self.leader)
        if is_better:
            self.leader = node
        return is_better

    def _merit(self, node: int) -> tuple[float, float]:
        return self.tree.reward[node], float(self.tree.merit(node))

    def update(self) -> None:
        """Judges every byte, landmark and run again. It is slow, so call it now and then."""
        tree = self.tree
        found_at = self.landmarks.found_at[: self.landmarks.count]
        found_at[found_at == 0] = tree.moment[tree.count - 1]
        self.variables.update()
        tree.reprice(self.landmarks.reprice(self.variables.counts))
        tree.measure_needs()
        self.leader = ROOT
        self.elect(np.arange(tree.count))

    def elect(self, nodes: Ints) -> None:
        """Makes the best of these the leader, if it is better."""
        tree, nodes = self.tree, np.append(self.leader, nodes)
        nodes = nodes[tree.reward[nodes] == tree.reward[nodes].max()]
        self.leader = int(nodes[tree.merit(nodes).argmax()])

    def wanted(self, others: list[int]) -> Ints:
        """The nodes that it may go back to, besides their ancestors.

        If they would pass its share of memory, it forgets features until they do not.
        """
        tree, archive = self.tree, self.archive
        while True:
            nodes = np.unique(np.append(archive.nodes(), [self.leader, *others]))
            size = archive.size + _NODE_BYTES * int(tree.lineage(nodes).sum())
            if size <= self._room or not archive.forget(tree):
                return nodes

    def prune(self, wanted: Ints) -> tuple[Ints, list[int]]:
        """Keeps only what these nodes need. Gives each node's new number, and the lost moments."""
        numbers, lost = self.tree.prune(wanted)
        self.archive.renumber(numbers)
        self.leader = int(numbers[self.leader])
        return numbers, lost

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        nodes = np.append(self.archive.nodes(), self.leader)
        check_rows(nodes, max(self.tree.count, 1), "the archive")
        check_rows(self.archive.landmark, self.landmarks.count + 1, "a feature")
        check_rows(self.tree.gains.landmark, self.landmarks.count, "a node")
        size = len(self.variables.counts)
        check_rows(self.landmarks.byte - NO_BYTE, size - NO_BYTE, "a count")
        check_rows(self.archive.key, VALUES + 256 * size, "a key")
