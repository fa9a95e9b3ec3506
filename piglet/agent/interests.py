"""Interests answer one question about each frame: how good was that?"""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from piglet.agent.watcher import Watcher
from piglet.errors import PigletError
from piglet.gameboy import Machine, addresses, has_fast_path
from piglet.gameboy.machine import Bytes
from piglet.goals import parse
from piglet.learner import Learner, stored
from piglet.settings import Settings

# Bank switches and the echo of work RAM are not news.
_BEFORE_ECHO = slice(addresses.VIDEO_RAM.start, addresses.ECHO_RAM.start)
_AFTER_ECHO = slice(addresses.ECHO_RAM.stop, addresses.SIZE)


class Interest(Learner, ABC):
    """Scores each frame for the brain and the backtracker. Only `score` is required."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @abstractmethod
    def score(self, machine: Machine) -> float:
        """Called after every frame. Zero is dull."""

    def rebase(self, machine: Machine) -> None:
        """Called at the start and after each restore, which is not a change."""


class _Watching(Interest):
    """An interest that compares regions of memory with the frame before."""

    _watcher: Watcher | None = None

    @abstractmethod
    def _watch(self, memory: Bytes) -> Watcher:
        """Called once, at the first moment."""

    def rebase(self, machine: Machine) -> None:
        self._refreshed(machine).count_changes()

    def _refreshed(self, machine: Machine) -> Watcher:
        machine.look()
        if self._watcher is None:
            self._watcher = self._watch(machine.memory)
        return self._watcher


def _bounds(*regions: slice) -> NDArray[np.int32]:
    return np.array([(region.start, region.stop) for region in regions], np.int32)


class Changes(_Watching):
    """The number of bytes that changed."""

    def _watch(self, memory: Bytes) -> Watcher:
        if self.settings.literal_memory:
            return Watcher(memory, _bounds(slice(0, addresses.SIZE)))
        return Watcher(memory, _bounds(_BEFORE_ECHO, _AFTER_ECHO))

    def score(self, machine: Machine) -> float:
        return self._refreshed(machine).count_changes()


class Novelty(_Watching):
    """The number of bytes of RAM that took a value that they never had."""

    learned = stored(seen="_seen")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._seen = np.zeros((addresses.SIZE, 32), np.uint8)  # A bit for each value.

    def _watch(self, memory: Bytes) -> Watcher:
        self._seen[np.arange(addresses.SIZE), memory >> 3] |= 1 << (memory & 7)
        ram = slice(addresses.CARTRIDGE_RAM.start, addresses.WORK_RAM.stop)
        return Watcher(memory, _bounds(ram, addresses.HIGH_RAM), self._seen)

    def score(self, machine: Machine) -> float:
        return self._refreshed(machine).count_new_values()


class Coverage(Interest):
    """The number of branches and pieces of ROM data that the game reached for the first time."""

    learned = stored(seen="_seen")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        if not has_fast_path():
            raise PigletError("coverage needs the compiled fast path; reinstall with a C compiler")
        self._seen = np.zeros(0, np.bool_)

    def rebase(self, machine: Machine) -> None:
        trace = machine.trace(coverage=True)
        assert trace is not None
        self._take_marks = trace.take_marks
        self._take_marks()  # Of frames that were not scored.
        if not len(self._seen):
            self._seen = np.zeros(trace.mark_count, np.bool_)

    def score(self, machine: Machine) -> float:
        marks = np.asarray(self._take_marks())
        new = len(marks) - int(np.count_nonzero(self._seen.take(marks)))
        if new:
            self._seen[marks] = True
        return new


class GoalGain(Interest):
    """How much the user's goal rose."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        if settings.goal is None:
            raise PigletError("the goal interest needs --goal")
        self._goal = parse(settings.goal)
        self._value = 0

    def rebase(self, machine: Machine) -> None:
        self._value = self._goal(machine)

    def score(self, machine: Machine) -> float:
        before, self._value = self._value, self._goal(machine)
        return float(self._value - before)
