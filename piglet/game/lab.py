"""A machine to experiment on. Nothing that happens on it is ever recorded."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from piglet.gameboy import Crash, Machine, addresses
from piglet.gameboy.machine import Bytes

_EVERY_ADDRESS = np.arange(addresses.SIZE)


class Lab:
    """Forks a game from snapshots, and counts the frames that this costs."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.frames = 0
        regions = [addresses.CARTRIDGE_RAM] * machine.rom.has_ram
        regions += [addresses.WORK_RAM, addresses.HIGH_RAM]
        self._regions = regions

    @cached_property
    def addresses(self) -> NDArray[np.int64]:
        """The address of each column of `ram`, in rising order."""
        return np.concatenate([_EVERY_ADDRESS[region] for region in self._regions])

    def fork(self, snapshot: bytes, inputs: bytes, changes: Mapping[int, int] = {}) -> bool:
        """Restores a moment, changes some bytes, and plays. False if the game crashed."""
        self.machine.restore(snapshot)
        for address, value in changes.items():
            self.machine.poke(address, value & 255)
        return self.run(inputs)

    def run(self, inputs: bytes, *, traced: bool = False) -> bool:
        """Plays on from where the machine stands. False if the game crashed."""
        self.frames += len(inputs)
        try:
            self.machine.run(inputs, rebuilding=not traced)
        except Crash:
            return False
        return True

    def ram(self) -> Bytes:
        """A copy of the RAM that the game has in view."""
        memory = self.machine.memory
        return np.concatenate([memory[region] for region in self._regions])

    def column(self, address: int) -> int:
        """Where an address of RAM lies in `ram`."""
        return int(self.addresses.searchsorted(address))


def hold(buttons: int, frames: int) -> bytes:
    return bytes([buttons]) * frames


def signed_steps(after: Bytes, before: Bytes) -> NDArray[np.int8]:
    """The change in each byte, by the shorter way round from 255 to 0."""
    return (after - before).view(np.int8)
