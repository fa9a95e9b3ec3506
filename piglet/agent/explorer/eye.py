"""What the explorer reads at each step: which bytes of RAM changed, and which tiles."""

import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.gameboy import Machine, addresses
from piglet.gameboy.machine import Bytes
from piglet.learner import Learner

STEP = 8  # Frames.

Indices = NDArray[np.intp]
Floats = NDArray[np.float64]
NOTHING: Indices = np.zeros(0, np.intp)

# Bytes are known by their index into this. Its margins let four bytes be read from any of them.
_MARGIN = 3
_REGIONS = (addresses.WORK_RAM, slice(0xFF40, 0xFF44), addresses.HIGH_RAM)  # FF42-3: the scroll.
ADDRESSES = np.pad(np.concatenate([np.arange(r.start, r.stop) for r in _REGIONS]), _MARGIN)
SIZE = len(ADDRESSES)
CAMERA = [ADDRESSES.tolist().index(register) for register in (0xFF43, 0xFF42)]  # X, then Y.
IS_RAM = (ADDRESSES < 0xFF00) | (addresses.HIGH_RAM.start <= ADDRESSES)

_TILE_MAPS = slice(0x9800, 0xA000)
_SPRITES = 40
TILES = 2048 + _SPRITES  # Those of the maps, then those of the sprites.
_SIDE = 4  # Tiles along the side of a patch.
PATCHES = 2048 // _SIDE**2
_PATCH_TILES = np.arange(2048).reshape(-1, _SIDE, 32 // _SIDE, _SIDE).swapaxes(1, 2)
_PATCH_HASH = np.array([pow(1_000_003, n + 1, 2**31 - 1) for n in range(_SIDE**2)])
_BLANK = np.zeros(_MARGIN, np.uint8)


def ramp(values: Floats, low: float, high: float) -> Floats:
    """0 up to `low`, rising to 1 at `high`."""
    return np.clip((values - low) / (high - low), 0, 1)


class Step(NamedTuple):
    before: Bytes
    now: Bytes
    changed: Indices
    patches: Indices  # A hash of each patch of the background.
    redrawn: Indices
    tiles: Indices  # Those that changed.


class Eye(Learner):
    learned = ("ram", "heeded", "_tiles", "_places", "_patches")

    def __init__(self) -> None:
        self.ram = np.zeros(SIZE, np.uint8)
        self.heeded = np.ones(SIZE, bool)
        self._tiles = np.zeros(TILES, np.uint8)
        self._places = np.zeros(_SPRITES, np.uint16)
        self._patches = np.zeros(PATCHES, np.intp)

    def look(self, machine: Machine) -> Step:
        """What changed since the last look."""
        memory, before, redrawn = machine.memory, self.ram, NOTHING
        work, scroll, high = _REGIONS
        self.ram = np.concatenate((_BLANK, memory[work], memory[scroll], memory[high], _BLANK))
        sprites = memory[addresses.SPRITES]
        tiles = np.concatenate((memory[_TILE_MAPS], sprites[2::4]))
        places = sprites.view("<u2")[::2]
        differ = tiles != self._tiles
        differ[_PATCH_TILES.size :] &= places == self._places  # A digit stands still.
        swapped, self._tiles, self._places = differ.nonzero()[0], tiles, places.copy()
        if len(swapped) and swapped[0] < _PATCH_TILES.size:
            patches = tiles[_PATCH_TILES].reshape(PATCHES, -1) @ _PATCH_HASH
            redrawn, self._patches = (patches != self._patches).nonzero()[0], patches
        changed = (self.ram != before).nonzero()[0]
        changed = changed[self.heeded[changed]]
        return Step(before, self.ram, changed, self._patches, redrawn, swapped)

    def backdrop(self) -> int:
        """A hash of the whole background."""
        return zlib.crc32(self._patches.tobytes())

    def ignore_scratch(self, machine: Machine) -> None:
        """The stack and the copy of the sprites mean something else from moment to moment."""
        sprites = machine.memory[addresses.SPRITES]
        used = np.count_nonzero(sprites)
        pages = machine.memory[addresses.WORK_RAM].reshape(-1, 256)[:, : len(sprites)]
        matches = ((pages == sprites) & (sprites > 0)).sum(axis=1)
        if used >= 12 and matches.max() >= 0.8 * used:
            first = _MARGIN + 256 * int(matches.argmax())
            self.heeded[first : first + len(sprites)] = False
        _, top = machine.pointers()
        reach = 48 if top < addresses.WORK_RAM.stop else 20
        first, last = ADDRESSES[:-_MARGIN].searchsorted((top - reach, top + 8))
        self.heeded[first:last] = False
