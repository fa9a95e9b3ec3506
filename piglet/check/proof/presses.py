"""Inputs, which are a byte a frame, seen as presses."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from piglet.gameboy.buttons import NAMES


class Hold(NamedTuple):
    """One button, from going down to coming up."""

    start: int
    stop: int
    button: int

    def __str__(self) -> str:
        name = NAMES[self.button.bit_length() - 1].capitalize()
        frames = self.stop - self.start
        return f"frame {self.start + 1:,}: {name}" + (f" for {frames:,} frames" * (frames > 1))


def holds(inputs: bytes) -> list[Hold]:
    """In the order in which they begin."""
    frames = np.frombuffer(b"\0" + inputs + b"\0", np.uint8)
    changes, found = frames[1:] ^ frames[:-1], []
    for button in (1 << bit for bit in range(len(NAMES))):
        edges = np.flatnonzero(changes & button).reshape(-1, 2).tolist()
        found += [Hold(start, stop, button) for start, stop in edges]
    return sorted(found)


def count_presses(inputs: bytes) -> int:
    frames = np.frombuffer(b"\0" + inputs, np.uint8)
    return int(np.unpackbits(frames[1:] & ~frames[:-1]).sum())


def stretches(inputs: bytes) -> list[range]:
    """The frames, split wherever the buttons change."""
    frames = np.frombuffer(inputs, np.uint8)
    edges = [0, *(np.flatnonzero(frames[1:] != frames[:-1]) + 1).tolist(), len(inputs)]
    return [range(start, stop) for start, stop in pairwise(edges) if stop > start]
