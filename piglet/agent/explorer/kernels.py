"""The loops over the archive and the tree. They are compiled, and `kernels.pxd` gives them C types.

They take memory views of arrays, whose items are plain numbers either way. Typing a view takes
longer than most of these loops, so the parts of the search hand theirs over once, in a holder.
"""

from typing import Any

from piglet.agent.explorer import keys as ranges

View = Any

CELLS, VALUES = ranges.CELLS, ranges.VALUES
COMMON_VISITS = 200  # A mark or a value that more rollouts have shown is no longer looked for.


class Rows:
    """Views of a table's columns, with the `count` of rows in use and the `room` for more."""


class Features(Rows):
    """Of `Archive`, with a hash table of its rows plus one, and a bit for each common key."""


class Nodes(Rows):
    """Of `Tree`."""


class Gains(Rows):
    """Of the landmarks that the nodes gained."""


class Worths(Rows):
    """Of `Landmarks`, with its flags for the present run."""


def flag_if_common(archive: View, feature: int) -> None:
    """Most marks and values are in nearly every step, and would take most of its time."""
    key = archive.key[feature]
    is_plain = not (CELLS <= key < VALUES or archive.landmark[feature])
    if is_plain and archive.visits[feature] > COMMON_VISITS:
        archive.common[key >> 3] |= 1 << (key & 7)


def flag_common(archive: View, features: View) -> None:
    for index in range(len(features)):
        flag_if_common(archive, features[index])


def _slot(archive: View, key: int) -> int:
    """Where the key is in the hash table, or where it would go."""
    mask = len(archive.slots) - 1
    slot: int = key * 1640531527 >> 20 & mask
    while archive.slots[slot] and archive.key[archive.slots[slot] - 1] != key:
        slot = slot + 1 & mask
    return slot


def index_features(archive: View) -> None:
    for feature in range(archive.count):
        archive.slots[_slot(archive, archive.key[feature])] = feature + 1


def find_features(archive: View, keys: View, rows: View, size: int, node: int) -> None:
    """Finds the rows of so many keys. It adds those that are new, with the node as their elites."""
    for index in range(size):
        slot = _slot(archive, keys[index])
        if not archive.slots[slot]:
            archive.key[archive.count] = keys[index]
            archive.elite[archive.count] = archive.shortest[archive.count] = node
            archive.count += 1
            archive.slots[slot] = archive.count
        rows[index] = archive.slots[slot] - 1


def add_node(tree: View, parent: int, moment: int, reward: float, cell: int) -> int:
    """Fills the next row, as if it gained no landmark and nothing befell the player."""
    node: int = tree.count
    tree.count += 1
    tree.moment[node], tree.parent[node], tree.chosen[node] = moment, parent, 0
    tree.depth[node] = tree.depth[parent] + (node != 0)
    tree.cell[node] = cell if cell else tree.cell[parent]
    tree.reward[node], tree.has_player[node] = reward, cell != 0
    tree.progress[node], tree.burst[node] = tree.progress[parent], tree.burst[parent]
    tree.scene[node], tree.lives[node] = tree.scene[parent], tree.lives[parent]
    tree.x[node], tree.y[node] = tree.x[parent], tree.y[parent]
    tree.entry_x[node], tree.entry_y[node] = tree.entry_x[parent], tree.entry_y[parent]
    tree.needed[node], tree.basis[node] = tree.needed[parent], parent
    tree.shown[node], tree.has_warped[node] = tree.shown[parent], False
    tree.gains_end[node] = tree.gains_end[max(node - 1, 0)]
    return node


def gain_landmarks(
    landmarks: View, archive: View, step: View, tree: View, gains: View, node: int
) -> bool:
    """Credits the newest node with the step's landmarks that its run lacked. True if any."""
    before, site = gains.count, 1
    site <<= tree.cell[tree.parent[node]] & 63
    for index in range(step.count):
        landmark = archive.landmark[step.features[index]] - 1
        if landmark >= 0 and not landmarks.on_run[landmark]:
            landmarks.on_run[landmark] = 1
            landmarks.gains[landmark] += 1
            landmarks.sites[landmark] |= site
            tree.progress[node] += landmarks.worth[landmark]
            tree.burst[node] = max(tree.burst[node], landmarks.burst[landmark])
            gains.landmark[gains.count] = landmark
            gains.count += 1
    tree.gains_end[node] = gains.count
    has_gained: bool = gains.count > before
    return has_gained


def offer(
    archive: View, step: View, tree: View, node: int, rollout: int, step_cost: float, margin: float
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
            flag_if_common(archive, feature)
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
                if step.keys[index] < VALUES:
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


def measure_needs(tree: View, nearest: View, level: View, rise: float) -> None:
    """Gives each node the most progress that any cell on its run is known to need.

    A cell needs the least progress with which any run has stood there. A rare variant of a cell may
    be known only to a run with much to spare, so the `level` of need may only `rise` so much with
    each move. `nearest` is for a hash table by cell, and holds large numbers.
    """
    mask = len(nearest) - 1
    for node in range(tree.count):
        slot = tree.cell[node] & mask
        nearest[slot] = min(nearest[slot], tree.progress[node])
    for node in range(1, tree.count):
        basis, has_moved = tree.basis[node], tree.cell[node] != tree.cell[tree.parent[node]]
        level[node] = min(nearest[tree.cell[node] & mask], level[basis] + rise * has_moved)
        tree.needed[node] = max(level[node], tree.needed[basis])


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
        node = tree.basis[node]
