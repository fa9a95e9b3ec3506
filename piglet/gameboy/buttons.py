"""A set of held buttons is one byte. Plain integers keep the loop fast."""

from collections.abc import Sequence
from itertools import groupby

UP, DOWN, LEFT, RIGHT, START, SELECT, B, A = (1 << bit for bit in range(8))
NONE = 0

NAMES = ("up", "down", "left", "right", "start", "select", "b", "a")
LETTERS = "UDLRSsBA"
MAX_OPENING = 216_000  # Frames.

Presses = Sequence[tuple[str, int]]  # Buttons by name, each with the frames for which it is held.


def spell(buttons: int) -> str:
    """For example `...R...A`."""
    return "".join(letter if buttons >> bit & 1 else "." for bit, letter in enumerate(LETTERS))


def read_buttons(text: str) -> int:
    names = [] if text.lower() == "none" else text.lower().split("+")
    if not set(names) <= set(NAMES):
        raise ValueError("buttons such as right+a")
    return sum(1 << NAMES.index(name) for name in set(names))


def write_buttons(buttons: int) -> str:
    return "+".join(name for bit, name in enumerate(NAMES) if buttons >> bit & 1) or "none"


def write_opening(inputs: bytes) -> Presses:
    return [(write_buttons(held), len(list(run))) for held, run in groupby(inputs)]


def read_opening(presses: Presses) -> bytes:
    if any(frames < 1 for _, frames in presses):
        raise ValueError("each press of the opening must last a frame or more")
    if sum(frames for _, frames in presses) > MAX_OPENING:
        raise ValueError(f"its opening has over {MAX_OPENING:,} frames")
    try:
        return b"".join(bytes([read_buttons(name)]) * frames for name, frames in presses)
    except ValueError as error:
        raise ValueError(f"each press of the opening must be {error}") from error
