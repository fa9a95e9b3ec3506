"""What makes one run better than another that gets as far."""

import numpy as np
from numpy.typing import NDArray

# One change of the pad is as bad as this many frames.
CHANGE_FRAMES = 16


def running_cost(inputs: bytes | bytearray, held: int = 0) -> NDArray[np.int64]:
    """The cost after each number of frames, from none to all. `held` are the buttons before."""
    frames = np.frombuffer(bytes([held, held]) + inputs, np.uint8)
    costs: NDArray[np.int64] = np.cumsum(1 + CHANGE_FRAMES * (frames[1:] != frames[:-1]))
    return costs - 1


def changes(inputs: bytes | bytearray, held: int = 0) -> int:
    """How often the buttons differ from those of the frame before."""
    frames = np.frombuffer(bytes([held]) + inputs, np.uint8)
    return int(np.count_nonzero(frames[1:] != frames[:-1]))


def cost(inputs: bytes | bytearray, held: int = 0) -> int:
    return len(inputs) + CHANGE_FRAMES * changes(inputs, held)
