"""The work of each step, and the passes over the tree. `kernels.pxd` gives them C types.

They take memory views of arrays, whose items are plain numbers either way. Typing a view takes
longer than most of these loops, so the parts of the search hand theirs over once, in a holder.
"""

from typing import Any

from piglet.agent.explorer import keys as ranges

View = Any

LAYOUTS, VALUES = ranges.LAYOUTS, ranges.VALUES
MOST_MARKS = 1 << 18  # In one step: more than a Game Boy has cycles for.

# The columns of `classify_changes`. A reset is a fall to where the byte last fell.
RISES, QUICK_RISES, COUNTS, CARRIES_UP, CARRIES_DOWN, FALLS, RESETS, QUICK_RESETS = range(8)
ROSE_AT, FLOOR, HIGHEST_COUNT = range(8, 11)
MOST_COUNTED, LEAST_TRUST = 48, 0.3


class Step:
    """Eight frames, as the search sees them. One object serves for every step."""

    def __init__(self, keys: View, features: View, before: View, after: View) -> None:
        self.keys, self.features = keys, features  # And the archive's row for each key.
        self.before, self.after = before, after  # All RAM.
        self._words_before, self._words_after = before.cast("Q"), after.cast("Q")
        self.count = self.first_value = self.last_value = 0  # Among the keys.
        self.cell = self.layout = 0  # Their keys, if it has them.

    def end(self) -> None:
        """Makes its RAM the start of the next step."""
        for index in range(self.first_value, self.last_value):
            byte = self.keys[index] - VALUES >> 8
            self.before[byte] = self.after[byte]
        self.count = self.first_value = self.last_value = self.cell = self.layout = 0

    def rebase(self) -> None:
        """Begins a step with the RAM that is now in `after`."""
        self.end()
        self.before[:] = self.after

    def add(self, key: int) -> int:
        self.keys[self.count] = key
        self.count += 1
        return key

    def add_marks(self, marks: View) -> None:
        for index in range(min(len(marks), MOST_MARKS)):
            self.add(marks[index])

    def add_values(self) -> None:
        """A key for each byte that changed and its value."""
        self.first_value, before, after = self.count, self._words_before, self._words_after
        for word in range(len(after)):
            if after[word] != before[word]:
                for byte in range(8 * word, 8 * word + 8):
                    if self.after[byte] != self.before[byte]:
                        self.add(VALUES + 256 * byte + self.after[byte])
        self.last_value = self.count

    def number(self, byte: int, side: int, width: int) -> int:
        """From its lowest digit, with the higher ones on this side."""
        value = 0
        for digit in range(width - 1, -1, -1):
            if 0 <= byte + side * digit < len(self.after):
                value = value << 8 | self.after[byte + side * digit]
        return value


class Features:
    """Views of the columns of `Archive`, and of `slots`, a hash table of its rows plus one."""


class Nodes:
    """Views of the columns of `Tree`."""


class Worths:
    """Views of the columns of `Landmarks`, and of its flags for the present run."""


class Tallies:
    """Views of the arrays of `Variables`."""


def _slot(archive: View, key: int) -> int:
    """Where the key is in the hash table, or where it would go."""
    mask = len(archive.slots) - 1
    slot: int = key * 1640531527 >> 20 & mask
    while archive.slots[slot] and archive.key[archive.slots[slot] - 1] != key:
        slot = slot + 1 & mask
    return slot


def index_features(archive: View, count: int) -> None:
    for feature in range(count):
        archive.slots[_slot(archive, archive.key[feature])] = feature + 1


def find_features(archive: View, keys: View, rows: View, size: int, count: int, node: int) -> int:
    """Finds the rows of so many keys. New ones follow the first `count`, with the node as elites.

    Gives the new count.
    """
    for index in range(size):
        slot = _slot(archive, keys[index])
        if not archive.slots[slot]:
            archive.key[count] = keys[index]
            archive.elite[count] = archive.shortest[count] = node
            count += 1
            archive.slots[slot] = count
        rows[index] = archive.slots[slot] - 1
    return count


def add_node(tree: View, node: int, parent: int, moment: int, reward: float, cell: int) -> None:
    """Fills its row, as if it gained no landmark."""
    tree.moment[node], tree.parent[node], tree.chosen[node] = moment, parent, 0
    tree.depth[node] = tree.depth[parent] + (node != 0)
    tree.cell[node] = cell if cell else tree.cell[parent]
    tree.reward[node], tree.has_player[node] = reward, cell != 0
    tree.progress[node], tree.scene[node] = tree.progress[parent], tree.scene[parent]
    tree.distance[node] = tree.distance[parent]
    tree.gains_end[node] = tree.gains_end[max(node - 1, 0)]


def gain_landmarks(landmarks: View, archive: View, step: Step, tree: View, node: int) -> list[int]:
    """Credits the newest node with the step's landmarks that its run lacked, and lists them."""
    gained, site = [], 1
    site <<= tree.cell[tree.parent[node]] & 63
    for index in range(step.count):
        landmark = archive.landmark[step.features[index]] - 1
        if landmark >= 0 and not landmarks.on_run[landmark]:
            landmarks.on_run[landmark] = 1
            landmarks.gains[landmark] += 1
            landmarks.sites[landmark] |= site
            tree.progress[node] += landmarks.worth[landmark]
            tree.scene[node] = max(tree.scene[node], landmarks.scene[landmark])
            gained.append(landmark)
    return gained


def offer(
    archive: View, step: Step, tree: View, node: int, rollout: int, step_cost: float, margin: float
) -> int:
    """Counts a visit to each feature, and makes the node an elite where it is better or shorter.

    Gives 2 if it gained the margin on the elite of a mark or a place, else 1 if it became any
    elite, else 0.
    """
    outcome, depth, progress = 0, tree.depth[node], tree.progress[node]
    for index in range(step.count):
        feature = step.features[index]
        if archive.last_rollout[feature] != rollout:
            archive.last_rollout[feature] = rollout
            archive.visits[feature] += 1
            archive.recent_visits[feature] += 1
        if not archive.shortest[feature] or depth < tree.depth[archive.shortest[feature]]:
            archive.shortest[feature] = node
            outcome = max(outcome, 1)
        rival = archive.elite[feature]
        gain = progress - tree.progress[rival]
        if gain > step_cost * (depth - tree.depth[rival]):
            archive.elite[feature] = node
            outcome = max(outcome, 1)
            if gain > margin:
                archive.recent_visits[feature] = 1
                if step.keys[index] < LAYOUTS:
                    outcome = 2
    return outcome


def weigh_elites(elite: View, visits: View, prior: View, chosen: View, weights: View) -> None:
    """Gives each node the weight of the rarest feature that it is the elite of."""
    for feature in range(len(elite)):
        node = elite[feature]
        tries = 1.0 + visits[feature] + chosen[node]
        weight = prior[feature] / (tries * tries)
        if weight > weights[node]:
            weights[node] = weight


def add_up(parent: View, amounts: View, first: int) -> None:
    """Adds to each node's amount those of its ancestors. Parents come before their children."""
    for node in range(first, len(parent)):
        amounts[node] += amounts[parent[node]]


def measure_heights(parent: View, heights: View) -> None:
    """Gives each node the steps of the longest run that goes on from it."""
    for node in range(len(parent) - 1, 0, -1):
        heights[parent[node]] = max(heights[parent[node]], heights[node] + 1)


def tally_places(place: View, moment: View, chosen: View, first: View, starts: View) -> None:
    """Fills two hash tables by place: its first moment, and how often its nodes were chosen."""
    for node in range(len(place) - 1, -1, -1):
        slot = place[node] & len(first) - 1
        first[slot] = moment[node]
        starts[slot] += chosen[node]


def measure_distances(tree: View, count: int, nearest: View, rise: int) -> None:
    """Gives each node the fewest steps to its cell, but at most `rise` more than its parent has.

    `nearest` is for a hash table by cell, and holds large numbers.
    """
    mask = len(nearest) - 1
    for node in range(count):
        slot = tree.cell[node] & mask
        nearest[slot] = min(nearest[slot], tree.depth[node])
    for node in range(1, count):
        slot = tree.cell[node] & mask
        tree.distance[node] = min(nearest[slot], tree.distance[tree.parent[node]] + rise)


def common_ancestor(tree: View, one: int, other: int) -> int:
    while one != other:
        one, other = min(one, other), tree.parent[max(one, other)]
    return one


def flag_ancestors(parent: View, flags: View) -> None:
    for node in range(len(parent) - 1, 0, -1):
        if flags[node]:
            flags[parent[node]] = 1


def flag_landmarks(tree: View, node: int, gains: View, flags: View) -> None:
    """Flags the landmarks on the run to a node."""
    while node:
        for index in range(tree.gains_end[node - 1], tree.gains_end[node]):
            flags[gains[index]] = 1
        node = tree.parent[node]


def classify_changes(variables: View, step: Step, clock: int) -> list[int]:
    """Tallies how each byte changed. Gives the trusted counters that rose by one."""
    tallies, trust, before, after = variables.tallies, variables.trust, step.before, step.after
    counted = []
    for index in range(step.first_value, step.last_value):
        byte = step.keys[index] - VALUES >> 8
        old, new = before[byte], after[byte]
        recent = clock - tallies[byte, ROSE_AT] <= 4
        if new > old:
            tallies[byte, RISES] += 1
            tallies[byte, QUICK_RISES] += recent
            tallies[byte, ROSE_AT] = clock
            if new == old + 1 and new <= MOST_COUNTED:
                tallies[byte, COUNTS] += 1
                tallies[byte, HIGHEST_COUNT] = max(tallies[byte, HIGHEST_COUNT], new)
                if trust[byte] > LEAST_TRUST:
                    counted.append(byte)
        elif _takes_carry(before, after, byte, 1):
            tallies[byte, CARRIES_UP] += 1
        elif _takes_carry(before, after, byte, -1):
            tallies[byte, CARRIES_DOWN] += 1
        elif new == 0 or new == tallies[byte, FLOOR]:
            tallies[byte, QUICK_RESETS if recent else RESETS] += 1
        else:
            tallies[byte, FALLS] += 1
            tallies[byte, FLOOR] = new
    return counted


def _takes_carry(before: View, after: View, byte: int, side: int) -> bool:
    """Whether the next digits on this side rose as they would by a carry, in binary or BCD."""
    for _ in range(3):
        byte += side
        if not 0 <= byte < len(after):
            return False
        rise: int = after[byte] - before[byte]
        if rise >= 0:
            return rise == 1 or rise == 7
    return False
