"""The inner loops of the search. `kernels.pxd` gives them C types where there is a compiler.

They take memory views of arrays, whose items are plain numbers either way.
"""

from typing import Any

View = Any

# The columns of `classify_changes`. A reset is a fall to where the byte last fell.
RISES, QUICK_RISES, COUNTS, CARRIES_UP, CARRIES_DOWN, FALLS, RESETS, QUICK_RESETS = range(8)
ROSE_AT, FLOOR, HIGHEST_COUNT = range(8, 11)
MOST_COUNTED, LEAST_TRUST = 48, 0.3


def list_values(before: View, after: View, first_key: int, keys: View, count: int) -> int:
    """Adds a key for each byte that changed and its value. The views are of 8-byte words."""
    for word in range(len(after)):
        now = after[word]
        if differing := now ^ before[word]:
            for byte in range(8):
                if differing >> 8 * byte & 255:
                    keys[count] = first_key + 256 * (8 * word + byte) + (now >> 8 * byte & 255)
                    count += 1
    return count


def look_up(keys: View, slots: View, known: View, count: int, features: View) -> int:
    """Finds each key's place in `known`, adding it after the first `count` if it is not there.

    `slots` is a hash table of those places, each plus one. Gives the new count.
    """
    mask = len(slots) - 1
    for index in range(len(keys)):
        key = keys[index]
        slot = key * 1640531527 >> 20 & mask
        while slots[slot] and known[slots[slot] - 1] != key:
            slot = slot + 1 & mask
        if not slots[slot]:
            known[count] = key
            count += 1
            slots[slot] = count
        features[index] = slots[slot] - 1
    return count


def gain_landmarks(features: View, landmark_of: View, on_run: View, gained: View) -> int:
    """Flags the features' landmarks, and lists and counts those that were not flagged."""
    count = 0
    for index in range(len(features)):
        landmark = landmark_of[features[index]] - 1
        if landmark >= 0 and not on_run[landmark]:
            on_run[landmark], gained[count] = 1, landmark
            count += 1
    return count


def offer(
    features: View,
    node: int,
    rollout: int,
    elite: View,
    shortest: View,
    visits: View,
    recent_visits: View,
    last_rollout: View,
    is_detail: View,
    progress: View,
    depth: View,
    step_cost: float,
    margin: float,
) -> int:
    """Counts a visit to each feature, and makes the node an elite where it is better or shorter.

    Gives 2 if it gained the margin on the elite of a mark or a place, else 1 if it became any
    elite, else 0.
    """
    outcome = 0
    for index in range(len(features)):
        feature = features[index]
        if last_rollout[feature] != rollout:
            last_rollout[feature] = rollout
            visits[feature] += 1
            recent_visits[feature] += 1
        if not shortest[feature] or depth[node] < depth[shortest[feature]]:
            shortest[feature] = node
            outcome = max(outcome, 1)
        rival = elite[feature]
        gain = progress[node] - progress[rival]
        if gain > step_cost * (depth[node] - depth[rival]):
            elite[feature] = node
            outcome = max(outcome, 1)
            if gain > margin:
                recent_visits[feature] = 1
                if not is_detail[feature]:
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


def flag_ancestors(parent: View, flags: View) -> None:
    for node in range(len(parent) - 1, 0, -1):
        if flags[node]:
            flags[parent[node]] = 1


def flag_landmarks(node: int, parent: View, ends: View, gains: View, flags: View) -> None:
    """Flags the landmarks on the run to a node. Those that a node gained end at its `ends`."""
    while node:
        for index in range(ends[node - 1], ends[node]):
            flags[gains[index]] = 1
        node = parent[node]


def find_player(
    sprites: View, tracks: View, scroll_x: int, scroll_y: int, pad_x: int, pad_y: int
) -> int:
    """Credits each sprite that moved with the pad, and gives the most credited of those in sight.

    A track is a sprite's last x and y on the map, and its credit. It gives -1 for none.
    """
    player, best, record = -1, 0, 0
    for slot in range(40):
        y, x = sprites[4 * slot], sprites[4 * slot + 1]
        credit = tracks[slot, 2]
        record = max(record, credit)
        if not (0 < x < 168 and 0 < y < 160):
            tracks[slot, 0] = -1
            continue
        x, y = (x + scroll_x) & 255, (y + scroll_y) & 255
        across = ((x - tracks[slot, 0] + 128) & 255) - 128
        down = ((y - tracks[slot, 1] + 128) & 255) - 128
        if tracks[slot, 0] >= 0 and abs(across) + abs(down) < 48:
            agreement = pad_x * ((across > 0) - (across < 0)) + pad_y * ((down > 0) - (down < 0))
            # Going against the pad costs more, so that aimless sprites lose credit on the whole.
            tracks[slot, 2] = max(credit + (agreement if agreement > 0 else 2 * agreement), 0)
        tracks[slot, 0], tracks[slot, 1] = x, y
        if 4 * credit > 5 * best:  # The first of a figure's several sprites stands for it.
            player, best = slot, credit
    return player if 10 * best >= record > 8 else -1


def hash_patch(tiles: View, column: int, row: int, size: int, margin: int) -> int:
    """Of the square of a tile map's grid that holds this tile, with a margin. The map wraps."""
    column, row = column - column % size - margin, row - row % size - margin
    found = 32 * (row & 31) + (column & 31)
    for down in range(row, row + size + 2 * margin):
        for across in range(column, column + size + 2 * margin):
            found = (found * 16777619 ^ tiles[32 * (down & 31) + (across & 31)]) & 0x7FFFFFFF
    return found


def hash_layout(tiles: View, sprites: View, scroll_x: int, scroll_y: int) -> int:
    """Of a tile map, and of the tiles on which sprites stand, in any order."""
    found = hash_patch(tiles, 0, 0, 32, 0)
    for slot in range(40):
        y, x = sprites[4 * slot], sprites[4 * slot + 1]
        if 0 < x < 168 and 0 < y < 160:
            tile = 32 * (y + scroll_y + 4 >> 3 & 31) + (x + scroll_x + 4 >> 3 & 31) + 1
            found += (tile * tile * 40503 & 0xFFFFFF) * 16777619 >> 9
    return found


def classify_changes(
    values: View, first_key: int, before: View, after: View, step: int, tallies: View, trust: View
) -> list[int]:
    """Tallies how each of these bytes changed. Gives the trusted counters that rose by one."""
    counted = []
    for index in range(len(values)):
        byte = values[index] - first_key >> 8
        old, new = before[byte], after[byte]
        recent = step - tallies[byte, ROSE_AT] <= 4
        if new > old:
            tallies[byte, RISES] += 1
            tallies[byte, QUICK_RISES] += recent
            tallies[byte, ROSE_AT] = step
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
