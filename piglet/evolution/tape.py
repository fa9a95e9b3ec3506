"""What memory held at each step of a play, so that programs can be tried without the emulator."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from piglet.gameboy import addresses
from piglet.gameboy.machine import Bytes


class Tape:
    def __init__(self) -> None:
        self._last = np.zeros(addresses.SIZE, np.uint8)
        self._changes: list[tuple[NDArray[np.uint16], Bytes]] = []

    def append(self, memory: Bytes) -> None:
        changed = np.flatnonzero(memory != self._last)
        self._changes.append((changed.astype(np.uint16), memory[changed]))
        self._last[:] = memory

    def __len__(self) -> int:
        return len(self._changes)

    def __iter__(self) -> Iterator[Bytes]:
        """Gives one array, changed in place."""
        memory = np.zeros(addresses.SIZE, np.uint8)
        for changed, values in self._changes:
            memory[changed] = values
            yield memory

    def at(self, steps: Iterable[int]) -> list[Bytes]:
        wanted = set(steps)
        return [memory.copy() for step, memory in enumerate(self) if step in wanted]
