"""The listener that keeps the most different screens of a play."""

import numpy as np
from numpy.typing import NDArray

from piglet.agent.listener import StepListener
from piglet.agent.loop import Play
from piglet.gameboy.machine import BOOT_FRAMES, HEIGHT, WIDTH, Bytes

_BLOCK = 8


def thumbnail(picture: Bytes) -> NDArray[np.int32]:
    """The brightness of each tile of the screen."""
    green = picture[:, :, 1].reshape(HEIGHT // _BLOCK, _BLOCK, WIDTH)
    rows = green.sum(axis=1, dtype=np.int32).reshape(-1, _BLOCK)
    tiles: NDArray[np.int32] = rows.sum(axis=1, dtype=np.int32)
    return tiles


class Gallery(StepListener):
    def __init__(self, size: int = 24, longest_wait: int = 1000) -> None:
        """It waits up to so many frames between glances, since one costs as much as 30 frames."""
        self.screens: list[tuple[int, Bytes]] = []  # With their frame numbers, in order.
        self._size, self._longest_wait = size, longest_wait
        self._thumbnails: list[NDArray[np.int32]] = []
        self._distances = np.zeros((0, 0))
        self._wait = BOOT_FRAMES  # The boot screen is PyBoy's, not the game's.
        self._watched = 0

    def on_frame(self, play: Play, buttons: int, interest: float) -> None:
        self.on_frames(play, 1, interest)

    def on_frames(self, play: Play, frames: int, interest: float) -> None:
        self._wait -= frames
        if self._wait > 0:
            return
        if not play.rendered:
            play.request_picture()
            return
        self._wait = min(10 + self._watched // 12, self._longest_wait)
        self._watched += self._wait
        self._consider(len(play.timeline), play.machine.picture())

    def _consider(self, frame: int, picture: Bytes) -> None:
        small = thumbnail(picture)
        distances = np.abs(np.array(self._thumbnails or [small]) - small).sum(axis=1)
        if small.min() == small.max() or (self.screens and distances.min() == 0):
            return
        self.screens.append((frame, picture))
        self._thumbnails.append(small)
        count = len(self.screens)
        table = np.full((count, count), np.inf)
        table[:-1, :-1] = self._distances
        table[-1, :-1] = distances[: count - 1]  # Row by newer screen, column by older.
        if count > self._size:
            newer_of_closest = int(table.argmin()) // count
            del self.screens[newer_of_closest], self._thumbnails[newer_of_closest]
            table = np.delete(np.delete(table, newer_of_closest, 0), newer_of_closest, 1)
        self._distances = table
