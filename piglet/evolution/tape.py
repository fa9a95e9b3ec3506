"""What a program saw at each step of a play, so that others can be tried without the emulator."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from piglet.game.surroundings import Player
from piglet.gameboy import addresses
from piglet.gameboy.machine import Bytes

Glimpse = tuple[Bytes, Player]


class Tape:
    def __init__(self) -> None:
        self._last = np.zeros(addresses.SIZE, np.uint8)
        self._steps: list[tuple[NDArray[np.uint16], Bytes, Player]] = []

    def append(self, memory: Bytes, player: Player) -> None:
        changed = np.flatnonzero(memory != self._last)
        self._steps.append((changed.astype(np.uint16), memory[changed], player))
        self._last[:] = memory

    def __len__(self) -> int:
        return len(self._steps)

    def __iter__(self) -> Iterator[Glimpse]:
        """Gives one array, changed in place."""
        memory = np.zeros(addresses.SIZE, np.uint8)
        for changed, values, player in self._steps:
            memory[changed] = values
            yield memory, player

    def at(self, steps: Iterable[int]) -> list[Glimpse]:
        wanted = set(steps)
        return [(memory.copy(), player) for at, (memory, player) in enumerate(self) if at in wanted]
