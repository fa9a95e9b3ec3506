"""Was a step new, and how good is its run? Everything that the search has learned is here."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer.archive import CLEARLY_BETTER, NO_BETTER, Archive
from piglet.agent.explorer.climbing import GOAL, Climber
from piglet.agent.explorer.kernels import Step
from piglet.agent.explorer.keys import CELLS, COUNTS, HASHES, LAYOUTS, REGIONS, VALUES
from piglet.agent.explorer.landmarks import NO_BYTE, SCENE_KEYS, Landmarks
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


@dataclass(slots=True)
class Outcome:
    """Of one step."""

    node: int
    needed: bool = False  # Whether anything refers to the node.
    discovered: float = 0.0  # The worth of the landmarks that no rollout had found.
    new_code: bool = False
    new_place: bool = False  # Or a new count.
    new_layout: bool = False
    overtook: bool = False  # It came to a known mark or place with clearly more progress.


class Feedback(Learner):
    """Files each step as a node, and knows which run is the best."""

    learned = stored(
        tree="tree",
        archive="archive",
        landmarks="landmarks",
        variables="variables",
        climber="climber",
        leader="leader",
        inherited="_inherited",
    )

    def __init__(self, settings: Settings, rng: Random) -> None:
        self._settings = settings
        # Novelty says nothing of a run, but any other interest is the user's objective.
        self.guided = (settings.interest or ("goal" if settings.goal else "novelty")) != "novelty"
        self.tree, self.archive, self.landmarks = Tree(), Archive(settings), Landmarks(settings)
        self.variables, self.climber = Variables(), Climber(rng, self.guided)
        self.limit(settings.memory)
        self.leader = ROOT
        self._inherited = ROOT  # The end of a best run that an earlier agent chose.

    def limit(self, megabytes: int) -> None:
        """It takes a quarter of these, mostly for spare rows and growth between prunings."""
        self._room = max(megabytes * MIB // 12, _LEAST_ROOM)

    def restored(self, node: int) -> None:
        self.variables.restored()
        self.climber.restored()
        self.landmarks.restored(self.tree, node)

    def add(self, step: Step, parent: int, moment: int, reward: float, rollout: int) -> Outcome:
        tree, archive, known = self.tree, self.archive, self.archive.count
        counted = self.variables.watch(step)
        counts = self._count(step, counted, parent, reward) if counted or self.guided else {}
        node = tree.add(parent, moment, reward, step.cell)
        outcome = Outcome(node)
        archive.find_step(step, node)
        if archive.count > known:
            self._discover(known, counts, outcome)
        gained = self.landmarks.gain(archive, step, tree)
        standing = archive.add(step, node, rollout, tree)
        outcome.overtook = standing == CLEARLY_BETTER
        outcome.needed |= self.climber.watch(step, reward, node) or standing != NO_BETTER
        if (gained or self.guided) and self._merit(node) > self._merit(self.leader):
            self.leader, outcome.needed = node, True
        return outcome

    def _count(self, step: Step, counted: list[int], parent: int, reward: float) -> dict[int, int]:
        """Adds keys for the step's likeliest counts, and gives the byte behind each."""
        counts = {}
        if self._settings.count_worth:
            counted.sort(key=self.variables.counts.__getitem__, reverse=True)
            scene = int(self.tree.scene[parent]) % SCENE_KEYS  # In each, a first coin is news.
            for byte in counted[:_MOST_COUNTS]:
                key = COUNTS + hash((byte, step.number(byte, 1, 1), scene)) % HASHES
                counts[step.add(key)] = byte
        if self._settings.goal and reward > self.tree.reward[parent]:
            counts[step.add(COUNTS + hash((GOAL, reward)) % HASHES)] = NO_BYTE
        return counts

    def _discover(self, first: int, counts: Mapping[int, int], outcome: Outcome) -> None:
        """Makes landmarks of some of the new features, which are those from `first` on."""
        settings, archive, landmarks = self._settings, self.archive, self.landmarks
        new, known = archive.key[first : archive.count].tolist(), landmarks.count
        outcome.needed, outcome.new_code = True, new[0] < CELLS  # A step's marks come first.
        if len(new) >= settings.burst and new[settings.burst - 1] < CELLS:
            landmarks.add_burst(archive, first)
        for feature, key in enumerate(new, first):
            if not CELLS <= key < VALUES:
                continue
            outcome.new_layout |= key >= LAYOUTS
            outcome.new_place |= key < LAYOUTS
            if REGIONS <= key < COUNTS:
                landmarks.add(archive, [feature], settings.region_worth)
            elif key in counts:
                worth = settings.count_worth / len(counts) ** 0.5
                landmarks.add(archive, [feature], worth, counts[key])
        if landmarks.count > known:
            outcome.discovered = float(landmarks.reprice(self.variables.counts, known).sum())

    def _merit(self, node: int) -> tuple[float, float]:
        return self.tree.reward[node], float(self.tree.merit(node, self._settings.step_cost))

    def update(self) -> None:
        """Judges every byte, landmark and run again. It is slow, so call it now and then."""
        tree = self.tree
        self.variables.update(self.archive.variety(len(self.variables.obeys)))
        self.climber.update(self.variables)
        tree.reprice(self.landmarks.reprice(self.variables.counts))
        tree.measure_distances()
        self.leader = ROOT
        self.elect(np.arange(tree.count))

    def elect(self, nodes: Ints) -> None:
        """Makes the best of these the leader, if it is better."""
        tree, nodes = self.tree, np.append(self.leader, nodes)
        nodes = nodes[tree.reward[nodes] == tree.reward[nodes].max()]
        self.leader = int(nodes[tree.merit(nodes, self._settings.step_cost).argmax()])

    def best(self) -> int:
        """The leader, unless a hard-won score makes up for the progress that its run lacks."""
        climb = self.climber.likeliest_score
        if climb is None or self.guided:
            return self.leader
        lack = self.tree.progress[self.leader] - self.tree.progress[climb.elite]
        bonus = self._settings.record_worth * (climb.hard_records - 1) ** 0.5
        # The leader has most of a record whose run it mostly shares.
        own = self.tree.own_share(climb.elite, self.leader)
        return climb.elite if own and own * bonus > lack else self.leader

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
        return [self.leader, self._inherited, *self.climber.nodes()]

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
        self.leader, self._inherited = numbers[[self.leader, self._inherited]].tolist()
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
