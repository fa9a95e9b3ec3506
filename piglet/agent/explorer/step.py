"""One step as the search sees it, and the tallies of how it changed each byte of RAM.

It is compiled, and `step.pxd` gives it C types.
"""

from typing import Any

import numpy as np

from piglet.agent.explorer import keys as ranges

View = Any  # A memory view of an array, as in `kernels.py`.

STEP = 8  # Frames.
UNKNOWN = -1  # In place of a fact.
VALUES = ranges.VALUES
MOST_MARKS = 1 << 18  # In one step: more than a Game Boy has cycles for.
OTHER_KEYS = 8  # Room for a step's places and counts.

# The columns of the tallies. A reset is a fall to where the byte last fell.
RISES, QUICK_RISES, COUNTS, CARRIES_UP, CARRIES_DOWN, FALLS, RESETS, QUICK_RESETS = range(8)
ROSE_AT, FLOOR, HIGHEST_COUNT, VARIETY = range(8, 12)
MOST_COUNTED, LEAST_TRUST = 48, 0.3


class Step:
    """Eight frames. One object serves for every step."""

    def __init__(self, ram: View, watched: range) -> None:
        """Its `after` is that very array. Of its bytes only the `watched` are compared."""
        keys, features, changed = np.zeros((3, MOST_MARKS + len(ram) + OTHER_KEYS), np.int64)
        self.keys: View = keys.data
        self.features: View = features.data  # The archive's row for each key.
        self.changed: View = changed.data  # The bytes in which `before` and `after` differ.
        before = ram.copy().data
        self.before, self.after = before, ram.data
        self._words_before, self._words_after = before.cast("Q"), ram.data.cast("Q")
        self.first_byte, self.last_byte = watched.start, watched.stop
        self.takes_values = False  # As features.
        self.count = self.changes = 0  # Of the keys, and of the changed bytes.
        self.cell = self.scene = 0  # Their keys, if it has them,
        self.cell_at = self.scene_at = 0  # and their places among `keys`.
        self.x = self.y = 0  # The player's place, in pixels.
        self.lives = self.score = UNKNOWN
        self.shows_title = False  # Whether the game loaded its title screen.

    def end(self) -> None:
        """Makes its RAM the start of the next step."""
        for index in range(self.changes):
            self.before[self.changed[index]] = self.after[self.changed[index]]
        self.count = self.changes = self.cell = self.scene = self.x = self.y = 0
        self.lives = self.score = UNKNOWN
        self.shows_title = False

    def rebase(self) -> None:
        """Begins a step with the RAM that is now in `after`."""
        self.end()
        self.before[:] = self.after

    def add(self, key: int) -> int:
        self.keys[self.count] = key
        self.count += 1
        return key

    def add_cell(self, key: int) -> None:
        self.cell_at = self.count
        self.cell = self.add(key)

    def add_scene(self, key: int) -> None:
        self.scene_at = self.count
        self.scene = self.add(key)

    def add_marks(self, marks: View, common: View, title: View) -> int:
        """Adds those with no bit in `common`, and gives the number that have one in `title`."""
        of_title = 0
        for index in range(min(len(marks), MOST_MARKS)):
            of_title += has_bit(title, marks[index])
            if not has_bit(common, marks[index]):
                self.add(marks[index])
        return of_title

    def compare(self, common: View) -> None:
        """Lists the bytes that changed. If it takes values, each gets a key with its new value."""
        before, after = self._words_before, self._words_after
        first, last = self.first_byte, self.last_byte
        # Most of the RAM is unchanged, so one test serves for 32 bytes.
        for at in range(first // 32 * 4, (last + 31) // 32 * 4, 4):
            differs = (before[at] ^ after[at]) | (before[at + 1] ^ after[at + 1])
            if differs | (before[at + 2] ^ after[at + 2]) | (before[at + 3] ^ after[at + 3]):
                for byte in range(max(8 * at, first), min(8 * at + 32, last)):
                    self.changed[self.changes] = byte
                    self.changes += self.after[byte] != self.before[byte]
        for index in range(self.changes if self.takes_values else 0):
            key = VALUES + 256 * self.changed[index] + self.after[self.changed[index]]
            if not has_bit(common, key):
                self.add(key)

    def number(self, byte: int, side: int, width: int) -> int:
        """From its lowest digit, with the higher ones on this side."""
        value = 0
        for digit in range(width - 1, -1, -1):
            if 0 <= byte + side * digit < len(self.after):
                value = value << 8 | self.after[byte + side * digit]
        return value


class Tallies:
    """Views of the arrays of `Variables`, and its counts of steps."""

    def __init__(self) -> None:
        self.steps = self.clock = 0  # The clock also leaps at each restore.


def has_bit(bits: View, at: int) -> bool:
    bit: int = bits[at >> 3] >> (at & 7) & 1
    return bit != 0


def classify_changes(variables: View, step: Step) -> list[int]:
    """Tallies how each byte changed. Gives the trusted counters that rose by one."""
    tallies, trust, before, after = variables.tallies, variables.trust, step.before, step.after
    variables.steps, variables.clock = variables.steps + 1, (variables.clock + 1) & 0x3FFFFFFF
    counted, clock = [], variables.clock
    for index in range(step.changes):
        byte = step.changed[index]
        old, new = before[byte], after[byte]
        recent = clock - tallies[byte, ROSE_AT] <= 4
        if not has_bit(variables.seen, 256 * byte + new):
            variables.seen[32 * byte + (new >> 3)] |= 1 << (new & 7)
            tallies[byte, VARIETY] += 1
        if new > old:
            tallies[byte, RISES] += 1
            tallies[byte, QUICK_RISES] += recent
            tallies[byte, ROSE_AT] = clock
            if new == old + 1 and new <= MOST_COUNTED:
                tallies[byte, COUNTS] += 1
                tallies[byte, HIGHEST_COUNT] = max(tallies[byte, HIGHEST_COUNT], new)
                if step.takes_values and trust[byte] > LEAST_TRUST:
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
