"""Interests answer one question about each frame: how good was that?"""

from abc import ABC, abstractmethod

import numpy as np

from piglet.agent import kernels
from piglet.errors import PigletError
from piglet.gameboy import Machine, addresses
from piglet.goals import parse
from piglet.learner import Learner
from piglet.settings import Settings

# Bank switches and the echo of work RAM are not news.
_BEFORE_ECHO = slice(addresses.VIDEO_RAM.start, addresses.ECHO_RAM.start)
_AFTER_ECHO = slice(addresses.ECHO_RAM.stop, addresses.SIZE)


class Interest(Learner, ABC):
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @abstractmethod
    def score(self, machine: Machine) -> float:
        """Called after every frame. Zero is dull."""

    @abstractmethod
    def rebase(self, machine: Machine) -> None:
        """Called at the start and after each restore, which is not a change."""


class Changes(Interest):
    """The number of bytes that changed."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        regions = (
            [slice(0, addresses.SIZE)] if settings.literal_memory else [_BEFORE_ECHO, _AFTER_ECHO]
        )
        self._regions = np.array([(region.start, region.stop) for region in regions], np.int32)
        self._watcher: kernels.Watcher | None = None

    def rebase(self, machine: Machine) -> None:
        self._watcher = self._watcher or kernels.Watcher(machine.memory, self._regions)
        machine.look()
        self._watcher.count_changes()

    def score(self, machine: Machine) -> float:
        assert self._watcher is not None
        machine.look()
        return self._watcher.count_changes()


class Novelty(Interest):
    """The number of bytes of RAM that took a value that they never had."""

    learned = ("_seen",)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        regions = [
            slice(addresses.CARTRIDGE_RAM.start, addresses.WORK_RAM.stop),
            addresses.HIGH_RAM,
        ]
        self._regions = np.array([(region.start, region.stop) for region in regions], np.int32)
        self._seen = np.zeros((addresses.SIZE, 32), np.uint8)  # A bit for each value.
        self._watcher: kernels.Watcher | None = None

    def rebase(self, machine: Machine) -> None:
        if self._watcher is None:
            memory = machine.memory
            self._seen[np.arange(addresses.SIZE), memory >> 3] |= 1 << (memory & 7)
            self._watcher = kernels.Watcher(memory, self._regions, self._seen)
        machine.look()
        self._watcher.count_changes()

    def score(self, machine: Machine) -> float:
        assert self._watcher is not None
        machine.look()
        return self._watcher.count_new_values()


class GoalGain(Interest):
    """How much the user's goal rose."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        if settings.goal is None:
            raise PigletError("the goal interest needs --goal")
        self._goal = parse(settings.goal)
        self._value = 0

    def rebase(self, machine: Machine) -> None:
        self._value = self._goal(machine.memory)

    def score(self, machine: Machine) -> float:
        before, self._value = self._value, self._goal(machine.memory)
        return float(self._value - before)
