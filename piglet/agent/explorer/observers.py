"""What happened in a step, as features: coverage marks, values that RAM took, and the place."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer.kernels import MOST_MARKS, Step
from piglet.agent.explorer.keys import CELLS, HASHES, LAYOUTS, REGIONS
from piglet.agent.explorer.places import PlaceObserver
from piglet.gameboy import Machine
from piglet.gameboy.machine import Bytes
from piglet.learner import Knowledge, Learner, stored
from piglet.settings import Settings

_NO_MARKS = np.zeros(0, np.uint32)
_OTHER_KEYS = 8  # Room for a step's layout, places and counts.


def step_for(ram: Bytes) -> Step:
    """One that begins with this RAM, and whose `after` is that very array."""
    keys, features = np.zeros((2, MOST_MARKS + len(ram) + _OTHER_KEYS), np.int64)
    return Step(keys.data, features.data, ram.copy().data, ram.data)


class Observer(Learner):
    """Turns the machine into steps. Without a compiler there are no marks."""

    learned = stored(ram="ram", places="_places", marks="_marks")

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.ram: Bytes = np.zeros(0, np.uint8)  # After the last step.
        self._places = PlaceObserver()
        self._marks = _NO_MARKS  # Of the present step, that were taken early for a session.
        self._take_marks: Callable[[], memoryview] = lambda: _NO_MARKS.data
        self.lacks_coverage = False

    def attach(self, machine: Machine) -> None:
        self._machine, self.ram = machine, machine.ram()
        self._step = step_for(self.ram)
        self._places.attach(machine)
        if self._settings.coverage:
            trace = machine.trace(coverage=True)
            self.lacks_coverage = trace is None
            if trace:
                self._take_marks = trace.take_marks

    def restored(self) -> None:
        """A restore is not a change."""
        self._machine.copy_ram(self._step.after)
        self._step.rebase()
        self._places.restored()
        self.forget_marks()

    def forget_marks(self) -> None:
        self._take_marks()
        self._marks = _NO_MARKS

    def observe(self, buttons: int, with_layout: bool) -> Step:
        """Since the last call. The buttons are those that were held at its end."""
        step = self._step
        step.end()
        self._machine.copy_ram(step.after)
        step.add_marks(self._all_marks())
        step.add_values()
        self._marks = _NO_MARKS
        if not self._settings.places:
            return step
        place = self._places.observe(buttons)
        if with_layout:
            step.layout = step.add(LAYOUTS + self._places.layout() % HASHES)
        if place:
            cell, region, is_scrolling = place
            if is_scrolling:
                step.add(REGIONS + region % HASHES)
            step.cell = step.add(CELLS + cell % HASHES)
        return step

    def _all_marks(self) -> memoryview:
        marks = self._take_marks()
        if len(self._marks):
            return np.append(self._marks, np.setdiff1d(marks, self._marks, assume_unique=True)).data
        return marks

    def knowledge(self) -> Knowledge:
        self._marks = np.array(self._all_marks(), np.uint32)
        return super().knowledge()

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        self._step = step_for(self.ram)
