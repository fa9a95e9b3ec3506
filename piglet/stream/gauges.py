"""What the show measures for viewers: interest, changing memory, and new scenes."""

from collections import deque

import numpy as np
from PIL import Image

from piglet.gameboy import addresses
from piglet.gameboy.machine import Bytes
from piglet.stream.scene import Discovery

CURVE_POINTS = 100
ROM_COLUMNS, MAP_COLUMNS, MAP_ROWS = 16, 16 + 128, 64  # ROM is half of memory, but dull.
DISCOVERIES_SHOWN = 5

_FRAMES_A_POINT = 12
_EMBER = 40  # The heat that stays where a byte has ever changed.
_COOLING = 4
_HEAT_COLOURS = {0: (20, 17, 26), _EMBER: (62, 56, 110), 150: (255, 110, 160), 255: (255, 240, 200)}
_HEAT_PALETTE = np.array(
    [
        np.interp(range(256), list(_HEAT_COLOURS), channel)
        for channel in zip(*_HEAT_COLOURS.values(), strict=True)
    ],
    np.uint8,
).T.tobytes()


class Curve:
    """The last 20 seconds of interest."""

    def __init__(self) -> None:
        self.points: tuple[float, ...] = (0.0,) * CURVE_POINTS
        self.threshold: float | None = None
        self._means = deque(self.points, CURVE_POINTS)
        self._recent: list[float] = []

    def add(self, interest: float, threshold: float | None) -> None:
        self._recent.append(interest)
        if len(self._recent) < _FRAMES_A_POINT:
            return
        self._means.append(sum(self._recent) / _FRAMES_A_POINT)
        self._recent = []
        means = np.nan_to_num(self._means).clip(0, 1e12)
        # A new screen changes thousands of bytes, and must not flatten all the rest.
        usual = float(np.sort(means)[CURVE_POINTS * 9 // 10])
        top = max(1.5 * usual or float(means.max()), 2 * (threshold or 0), 1e-9)
        self.points = tuple((means / top).clip(0, 1).round(2).tolist())
        self.threshold = None if threshold is None else round(float(max(threshold, 0) / top), 2)


class MemoryMap:
    """A column is 256 bytes, or 2 KB of ROM. A cell lights up when it changes, and then cools."""

    def __init__(self) -> None:
        self.heat = np.zeros((MAP_ROWS, MAP_COLUMNS), np.uint8)
        self._last: Bytes | None = None

    def rebase(self) -> None:
        """A restore is not a change."""
        self._last = None

    def add(self, memory: Bytes) -> None:
        last, self._last = self._last, memory.copy()
        if last is None:
            return
        words = last.view(np.uint32) != memory.view(np.uint32)
        rom, rest = np.split(words, [addresses.BANKED_ROM.stop // 4])
        heat = np.where(self.heat >= _EMBER + _COOLING, self.heat - _COOLING, self.heat)
        heat[:, ROM_COLUMNS:][rest.reshape(-1, MAP_ROWS).T] = 255
        # Games switch banks of ROM all the time, which must not flash.
        heat[:, :ROM_COLUMNS][rom.reshape(ROM_COLUMNS, MAP_ROWS, -1).any(axis=2).T] = _EMBER
        self.heat = heat


def heat_picture(heat: Bytes) -> Image.Image:
    image = Image.fromarray(heat)
    image.putpalette(_HEAT_PALETTE)
    return image


class Discoveries:
    """The scenes that viewers have seen in this turn, as the model of the game tells them."""

    def __init__(self) -> None:
        self.count = 0  # In the whole stream.
        self.forget()

    def forget(self) -> None:
        self.latest: tuple[Discovery, ...] = ()
        self.found = self.frames_since = 0

    def add(self, picture: Bytes, label: str) -> None:
        self.count, self.found, self.frames_since = self.count + 1, self.found + 1, 0
        self.latest = (Discovery(self.count, picture, label), *self.latest)[:DISCOVERIES_SHOWN]
