"""A set of held buttons is one byte. Plain integers keep the loop fast."""

UP, DOWN, LEFT, RIGHT, START, SELECT, B, A = (1 << bit for bit in range(8))
NONE = 0

NAMES = ("up", "down", "left", "right", "start", "select", "b", "a")
LETTERS = "UDLRSsBA"


def spell(buttons: int) -> str:
    """For example `...R...A`."""
    return "".join(letter if buttons >> bit & 1 else "." for bit, letter in enumerate(LETTERS))
