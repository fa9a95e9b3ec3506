"""What happened in a step, as features: coverage marks, values that RAM took, and the place."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer import kernels
from piglet.agent.explorer.places import PlaceObserver
from piglet.agent.explorer.table import Ints
from piglet.gameboy import Machine
from piglet.gameboy.machine import Bytes
from piglet.learner import Knowledge, Learner, stored
from piglet.settings import Settings

# Each feature has a key, and each kind its range of keys. Coverage marks come first.
HASHES = 1 << 22
CELLS = 10 << 20
REGIONS = CELLS + HASHES
COUNTS = REGIONS + HASHES  # A counter's rise to a value, in a scene.
LAYOUTS = COUNTS + HASHES
VALUES = LAYOUTS + HASHES  # Then 256 for each byte of RAM.

NOWHERE = 0  # In place of the key of a cell.

_NO_MARKS = np.zeros(0, np.uint32)


class Step(NamedTuple):
    """Eight frames, as the search sees them."""

    keys: Ints  # Of its features: marks, values, layout, region and cell, in that order.
    values: Ints  # The keys of the values alone.
    before: Bytes  # All RAM.
    after: Bytes
    cell: int  # The key of the player's place, if the player is in sight.


class Observer(Learner):
    """Turns the machine into steps. Without a compiler there are no marks."""

    learned = stored(ram="ram", places="_places", marks="_marks")

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.ram: Bytes = np.zeros(0, np.uint8)
        self._places = PlaceObserver()
        self._marks = _NO_MARKS  # Of the present step, that were taken early for a session.
        self._take_marks: Callable[[], NDArray[np.uint32]] = lambda: _NO_MARKS
        self.lacks_coverage = False

    def attach(self, machine: Machine) -> None:
        self._machine, self.ram = machine, machine.ram()
        if self._settings.coverage:
            trace = machine.trace(coverage=True)
            self.lacks_coverage = trace is None
            if trace:
                self._take_marks = trace.take_marks

    def restored(self) -> None:
        """A restore is not a change."""
        self.ram = self._machine.ram()
        self._places.restored(self._machine)
        self.forget_marks()

    def forget_marks(self) -> None:
        self._take_marks()
        self._marks = _NO_MARKS

    def observe(self, buttons: int, with_layout: bool) -> Step:
        """Since the last call. The buttons are those that were held at its end."""
        before, self.ram = self.ram, self._machine.ram()
        marks, self._marks = self._all_marks(), _NO_MARKS
        keys = np.empty(len(marks) + len(before) + 3, np.int64)
        keys[: len(marks)] = marks
        words = before.data.cast("Q"), self.ram.data.cast("Q")
        values_end = end = kernels.list_values(*words, VALUES, keys.data, len(marks))
        place = self._places.observe(self._machine, buttons) if self._settings.places else None
        cell = CELLS + place.cell % HASHES if place else NOWHERE
        if with_layout:
            keys[end], end = LAYOUTS + self._places.layout(self._machine) % HASHES, end + 1
        if place:
            if place.is_scrolling:
                keys[end], end = REGIONS + place.region % HASHES, end + 1
            keys[end], end = cell, end + 1
        values = keys[len(marks) : values_end]
        return Step(keys[:end], values, before, self.ram, cell)

    def _all_marks(self) -> NDArray[np.uint32]:
        marks = self._take_marks()
        if len(self._marks):
            return np.concatenate([self._marks, marks[~np.isin(marks, self._marks)]])
        return marks

    def knowledge(self) -> Knowledge:
        self._marks = self._all_marks()
        return super().knowledge()
