"""Was a step new, and how good is its run? Everything that the search has learned is here."""

from collections.abc import Mapping
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer.archive import CLEARLY_BETTER, NO_BETTER, Archive
from piglet.agent.explorer.climbing import GOAL, Climber
from piglet.agent.explorer.landmarks import LAST_KEYS, NO_BYTE, SCENE_KEYS, Landmarks
from piglet.agent.explorer.observers import CELLS, COUNTS, HASHES, LAYOUTS, VALUES, Step
from piglet.agent.explorer.table import Ints, check_rows
from piglet.agent.explorer.tree import ROOT, Tree
from piglet.agent.explorer.variables import Variables
from piglet.files import MIB
from piglet.learner import Learner, stored
from piglet.settings import Settings

_MOST_COUNTS = 2  # In one step.
_INHERITED_MARGIN = 1.0
_NODE_BYTES = 200  # With its entry in `node_at`.
_LEAST_ROOM = 16 * MIB
_LENGTH_COST = 0.1  # In choosing the best run, as a share of `step_cost`.


class Outcome(NamedTuple):
    """Of one step."""

    node: int
    needed: bool  # Whether anything refers to the node.
    discovered: float  # The worth of the landmarks that no rollout had found.
    new_code: bool
    new_place: bool
    new_layout: bool
    overtook: bool  # It came to a known mark or place with clearly more progress.


class Feedback(Learner):
    """Files each step as a node, and knows which run is the best."""

    learned = stored(
        tree="tree",
        archive="archive",
        landmarks="landmarks",
        variables="variables",
        climber="climber",
        leader="_leader",
        inherited="_inherited",
    )

    def __init__(self, settings: Settings, rng: Random) -> None:
        self._settings = settings
        # Novelty says nothing of a run, but any other interest is the user's objective.
        self.guided = (settings.interest or ("goal" if settings.goal else "novelty")) != "novelty"
        self.tree, self.archive, self.landmarks = Tree(), Archive(settings), Landmarks(settings)
        self.variables, self.climber = Variables(), Climber(rng, self.guided)
        self.limit(settings.memory)
        self._leader = ROOT
        self._inherited = ROOT  # The end of a best run that an earlier agent chose.

    def limit(self, megabytes: int) -> None:
        """It takes a quarter of these, mostly for spare rows and growth between prunings."""
        self._room = max(megabytes * MIB // 12, _LEAST_ROOM)

    def restored(self, node: int) -> None:
        self.variables.restored()
        self.climber.restored()
        self.landmarks.restored(self.tree, node)

    def add(self, step: Step, parent: int, moment: int, reward: float, rollout: int) -> Outcome:
        tree, archive = self.tree, self.archive
        counts = self._counts(step, parent, reward)
        keys = np.concatenate([step.keys, [*counts]]) if counts else step.keys
        features, new = archive.find(keys, tree.count)
        discovered, new_code, new_place, new_layout = 0.0, False, False, False
        if len(new):
            discovered = self.landmarks.discover(archive, new, counts, self.variables.counts)
            last = new[-LAST_KEYS:].tolist()
            new_code, new_place = bool(new[0] < CELLS), CELLS <= last[-1] < LAYOUTS
            new_layout = any(LAYOUTS <= key < VALUES for key in last)
        gain = self.landmarks.gain(archive, features, int(tree.cell[parent]))
        node = tree.add(parent, moment, reward, gain, step.cell)
        standing = archive.add(features, node, rollout, tree)
        needed = self.climber.watch(step.after.data, reward, node)
        if (gain or self.guided) and self._merit(node) > self._merit(self._leader):
            self._leader, needed = node, True
        needed = needed or standing != NO_BETTER or len(new) > 0
        overtook = standing == CLEARLY_BETTER
        return Outcome(node, needed, discovered, new_code, new_place, new_layout, overtook)

    def _counts(self, step: Step, parent: int, reward: float) -> dict[int, int]:
        """The keys of this step's counts, each with its byte."""
        counted, trust, counts = self.variables.watch(step), self.variables.counts, {}
        if counted and self._settings.count_worth:
            counted.sort(key=lambda byte: -trust[byte])
            scene = int(self.tree.scene[parent]) % SCENE_KEYS  # In each, a first coin is news.
            for byte in counted[:_MOST_COUNTS]:
                counts[COUNTS + hash((byte, int(step.after[byte]), scene)) % HASHES] = byte
        if self._settings.goal and reward > self.tree.reward[parent]:
            counts[COUNTS + hash((GOAL, reward)) % HASHES] = NO_BYTE
        return counts

    def _merit(self, node: int) -> tuple[float, float]:
        length = _LENGTH_COST * self._settings.step_cost * self.tree.depth[node]
        return self.tree.reward[node], self.tree.progress[node] - length

    def update(self) -> None:
        """Judges every byte, landmark and run again. It is slow, so call it now and then."""
        tree = self.tree
        self.variables.update(self.archive.variety(len(self.variables.obeys)))
        self.climber.update(self.variables)
        tree.reprice(self.landmarks.reprice(self.variables.counts))
        self._leader = ROOT
        self.elect(np.arange(tree.count))

    def elect(self, nodes: Ints) -> None:
        """Makes the best of these the leader, if it is better."""
        tree, nodes = self.tree, np.append(self._leader, nodes)
        nodes = nodes[tree.reward[nodes] == tree.reward[nodes].max()]
        lengths = _LENGTH_COST * self._settings.step_cost * tree.depth[nodes]
        self._leader = int(nodes[(tree.progress[nodes] - lengths).argmax()])

    def best(self) -> int:
        """The leader, unless a hard-won score makes up for the progress that its run lacks."""
        climb = self.climber.likeliest_score
        if climb is None or self.guided:
            return self._leader
        lack = self.tree.progress[self._leader] - self.tree.progress[climb.elite]
        bonus = self._settings.record_worth * (climb.hard_records - 1) ** 0.5
        return climb.elite if bonus > lack else self._leader

    def inherit(self, node: int) -> None:
        self._inherited = node

    @property
    def has_inherited(self) -> bool:
        return self._inherited != ROOT

    def surpasses_inherited(self) -> bool:
        """The earlier agent may have judged by something else, so she wants a wide margin."""
        tree, best, rival = self.tree, self.best(), self._inherited
        ahead = tree.reward[best], tree.progress[best] - _INHERITED_MARGIN
        longer = self.guided or tree.depth[best] >= tree.depth[rival]
        return bool(longer and ahead > (tree.reward[rival], tree.progress[rival]))

    def _own_nodes(self) -> list[int]:
        return [self._leader, self._inherited, *self.climber.nodes()]

    def wanted(self) -> Ints:
        """The nodes that it may go back to, besides their ancestors.

        If they would pass its share of memory, it forgets features until they do not.
        """
        tree, archive = self.tree, self.archive
        while True:
            nodes = np.unique(np.append(archive.nodes(), self._own_nodes()))
            size = archive.size + _NODE_BYTES * int(tree.lineage(nodes).sum())
            if size <= self._room or not archive.forget(tree):
                return nodes

    def prune(self, wanted: Ints) -> list[int]:
        """Drops the nodes that these do not need, renumbers the rest, and gives lost moments."""
        numbers, lost = self.tree.prune(wanted)
        self.archive.renumber(numbers)
        self.climber.renumber(numbers)
        self._leader, self._inherited = numbers[[self._leader, self._inherited]].tolist()
        return lost

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        nodes = np.append(self.archive.nodes(), self._own_nodes())
        check_rows(nodes, max(self.tree.count, 1), "the archive")
        check_rows(self.archive.landmark, self.landmarks.count + 1, "a feature")
        check_rows(self.tree.gains.landmark, self.landmarks.count, "a node")
        size = len(self.variables.counts)
        check_rows(self.landmarks.byte - NO_BYTE, size - NO_BYTE, "a count")
        check_rows(self.archive.key, VALUES + 256 * size, "a key")
