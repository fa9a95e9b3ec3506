"""Files one step in the tree and the archive, and says what was new in it.

It is compiled, and `filing.pxd` gives it C types. What is rare, such as making a landmark, it
leaves to `Feedback`.
"""

from typing import Any

from piglet.agent.explorer import kernels, setbacks
from piglet.agent.explorer import keys as ranges
from piglet.agent.explorer import step as steps

CELLS, REGIONS, VALUES = ranges.CELLS, ranges.REGIONS, ranges.VALUES
GOAL = -1  # In place of a byte: the user's own objective.
SCORE = -2  # Likewise, the score that the model has found.
UNSEEN = -1e300  # In place of a number's value.
SPARE_KEYS = 4  # That a step's counts may add.


class Tally:
    """One number that may be a score, with the runs that have raised it furthest."""

    def __init__(self, byte: int) -> None:
        self.byte = byte  # Its lowest digit.
        self.side = self.width = 1  # The side on which the higher ones lie, and how many in all.
        self.incumbent = self.elite = 0  # The end of the run being extended, and of the record's.
        self.incumbent_value = self.record = self.value = UNSEEN
        self.rises = self.falls = 0  # From one step to the next, in any rollout.
        self.is_climbed = False  # By the present rollout,
        self.rose = self.set_record = False  # which has done this.

    def watch(self, value: float, node: int) -> bool:
        """Called after each step. True if it now needs the node."""
        if self.value != UNSEEN:
            self.rises += value > self.value
            self.falls += value < self.value
        self.value = value
        if not (value > self.record or (self.is_climbed and value > self.incumbent_value)):
            return False
        self.rose |= self.is_climbed and self.incumbent_value != UNSEEN
        self.incumbent, self.incumbent_value = node, value
        if value > self.record:
            self.set_record |= self.is_climbed
            self.elite, self.record = node, value
        return True


class Filer:
    """After `file`, its attributes say what the step brought."""

    def __init__(
        self, feedback: Any, burst: int, step_cost: float, margin: float, minds_deaths: bool
    ) -> None:
        self._feedback, self._node_at = feedback, feedback.tree.node_at
        self._tree, self._gains = feedback.tree.views, feedback.tree.gains.views
        self._archive, self._landmarks = feedback.archive.views, feedback.landmarks.views
        self._burst, self._step_cost, self._margin = burst, step_cost, margin
        self._setbacks = setbacks.Setbacks(self._tree, self._archive, minds_deaths)
        self.variables: Any = feedback.variables.views
        self.tallies: list[Tally] = []  # The numbers that are watched.
        self.is_needed = False  # Whether anything refers to the node.
        self.discovered = 0.0  # The worth of the landmarks that no rollout had found.
        self.new_code = self.new_place = False  # A new count is a new place.
        self.overtook = False  # It came to a known mark or place with clearly more progress.
        self.died = False

    def file(self, step: Any, parent: int, moment: int, reward: float, rollout: int) -> int:
        """Gives the step's node."""
        tree, archive, gains = self._tree, self._archive, self._gains
        keys = step.count + SPARE_KEYS
        is_full = archive.count + keys > archive.room or gains.count + keys > gains.room
        if is_full or tree.count == tree.room:
            self._feedback.reserve(keys)
        counted = steps.classify_changes(self.variables, step)
        counts = None
        if counted or reward > tree.reward[parent]:
            counts = self._feedback.count(step, counted, parent, reward)
        node = kernels.add_node(tree, parent, moment, reward, step.cell)
        self._node_at[moment] = node
        known = archive.count
        kernels.find_features(archive, step.keys, step.features, step.count, node)
        self.died = self._setbacks.follow(step, node)
        if tree.basis[node] != parent:
            self._feedback.landmarks.restored(self._feedback.tree, tree.basis[node])
        self.discovered = 0.0
        if self._notice(known):
            self.discovered = self._feedback.discover(known, counts)
        has_gained = kernels.gain_landmarks(self._landmarks, archive, step, tree, gains, node)
        standing = kernels.offer(archive, step, tree, node, rollout, self._step_cost, self._margin)
        self.overtook, self.is_needed = standing == 2, standing != 0 or archive.count > known
        for tally in self.tallies:
            if tally.byte >= 0:
                value = step.number(tally.byte, tally.side, tally.width)
            else:
                value = reward if tally.byte == GOAL else step.score
            self.is_needed |= tally.watch(value, node)
        if has_gained or reward > tree.reward[parent]:
            self.is_needed |= self._feedback.challenge(node)
        return node

    def _notice(self, first: int) -> bool:
        """Looks at the features from `first` on, which are new. True if some may be landmarks."""
        self.new_place = has_landmark = False
        marks = 0
        for feature in range(first, self._archive.count):
            key = self._archive.key[feature]
            marks += key < CELLS
            self.new_place |= CELLS <= key < VALUES
            has_landmark |= REGIONS <= key < VALUES
        self.new_code = marks > 0
        return has_landmark or marks >= self._burst
