"""Finds which bytes keep a run from going the way that another went."""

from bisect import bisect_left
from collections.abc import Callable, Sequence

_MOST_CULPRITS = 4


def culprits(suspects: Sequence[int], mends: Callable[[Sequence[int]], bool]) -> list[int]:
    """A few of the suspects that must be put right, or none if no number of them is enough.

    The likeliest suspects come first. As few as possible are tried, since to change many bytes
    is apt to break the game in some other way.
    """
    count = 1
    while suspects and not mends(suspects[:count]):
        if count >= len(suspects):
            return []
        count *= 4
    found: list[int] = []
    count = min(count, len(suspects))
    while count and len(found) < _MOST_CULPRITS:
        count = bisect_left(range(count), True, key=lambda n: mends([*found, *suspects[:n]]))
        if count:
            count -= 1
            found.append(suspects[count])
    return found
