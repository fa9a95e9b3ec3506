"""Makes going back look like a tape that rewinds."""

from typing import Generic, TypeVar

import numpy as np

from piglet.gameboy.machine import HEIGHT, Bytes

_Item = TypeVar("_Item")

_PICTURES = 160
_FRAMES_A_PICTURE = 4
_TINT = np.array([50, 36, 80], np.uint8)


class Trail(Generic[_Item]):
    """Things kept along a run, by depth. Its size is fixed, so the older half thins out."""

    def __init__(self, size: int) -> None:
        self.depths: list[int] = []
        self.items: list[_Item] = []
        self._size = size

    def add(self, depth: int, item: _Item) -> None:
        self.depths.append(depth)
        self.items.append(item)
        if len(self.items) > self._size:
            older = np.array(self.depths[: self._size // 2 + 2])
            least_missed = 1 + int((older[2:] - older[:-2]).argmin())
            del self.depths[least_missed], self.items[least_missed]

    def cut(self, depth: int) -> list[_Item]:
        """Removes and returns what lies beyond the depth."""
        keep = int(np.searchsorted(self.depths, depth, "right"))
        beyond = self.items[keep:]
        del self.depths[keep:], self.items[keep:]
        return beyond


class Rewind:
    """The game never stops for a rewind: its next few frames play behind the effect."""

    def __init__(self) -> None:
        self._trail: Trail[Bytes] = Trail(_PICTURES)
        self._coming: list[Bytes] = []

    @property
    def running(self) -> bool:
        return bool(self._coming)

    def begin(self, depth: int, frames: int) -> None:
        # A jump to another run may land deeper than this one has come.
        undone = self._trail.cut(depth) or self._trail.items[-frames:]
        if undone:
            self._coming = [undone[index * len(undone) // frames] for index in range(frames)]

    def filter(self, picture: Bytes, depth: int) -> Bytes:
        """Takes each picture of the run, and gives the one to show."""
        if depth % _FRAMES_A_PICTURE == 0:
            self._trail.cut(depth - 1)
            self._trail.add(depth, picture)
        if not self._coming:
            return picture
        worn = self._coming.pop() // 3 * 2 + _TINT
        worn[::2] -= 16
        for offset in (0, HEIGHT // 2):
            top = (len(self._coming) * 5 + offset) % HEIGHT
            worn[top : top + 5] = np.roll(worn[top : top + 5], 5, axis=1) // 4 * 3 + 60
        return worn
