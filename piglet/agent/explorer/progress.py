"""What a search has learned about progress, frozen so that it can score any other run."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from piglet.agent.explorer.keys import CELLS, REGIONS, SCENES
from piglet.agent.explorer.landmarks import NO_BYTE
from piglet.agent.explorer.screen import Screen
from piglet.agent.explorer.search import Search
from piglet.agent.explorer.step import STEP
from piglet.gameboy import Machine

NEVER = 2**31  # As a frame.
LARGEST_RISE = 3  # Times the usual one. A carry between decimal digits looks like a leap.

_COUNTERS = 6

_Worth = Annotated[float, Meta(ge=0, le=1e9)]
_Index = Annotated[int, Meta(ge=0, le=NEVER)]


class Number(Struct, frozen=True):
    """A score, a distance or a counter. It pays whenever it sets a record for the run."""

    digits: Annotated[tuple[_Index, ...], Meta(min_length=1, max_length=8)]  # In `Machine.ram`.
    usual_rise: Annotated[int, Meta(ge=1)]
    worth: _Worth  # Of a usual rise.
    blank: Annotated[int, Meta(ge=0, le=255)] = 0  # What stands for a leading zero.


class ProgressMeasure(Struct, frozen=True):
    """The search's objective as plain data, which can be pickled or stored as JSON."""

    # A coverage mark, its worth, and the frame by which the search's best run had it.
    marks: tuple[tuple[_Index, _Worth, _Index], ...] = ()
    region_worth: _Worth = 0.0  # Of scrolling into a new stretch of background.
    numbers: Annotated[tuple[Number, ...], Meta(max_length=64)] = ()

    def without_marks(self) -> "ProgressMeasure":
        """As a machine with no compiled engine sees it."""
        return ProgressMeasure((), self.region_worth, self.numbers)

    def fits(self, machine: Machine) -> bool:
        size = len(machine.ram())
        return all(max(number.digits) < size for number in self.numbers)

    def addresses(self, machine: Machine) -> list[int]:
        """Of each number's lowest digit."""
        places = [address for _, part in machine.ram_layout for address in part]
        return [places[number.digits[0]] for number in self.numbers]


class ProgressMeter:
    """Adds up the progress of one run after another. Without a compiler, marks earn nothing."""

    def __init__(self, measure: ProgressMeasure, machine: Machine) -> None:
        self._measure, self._machine = measure, machine
        self._trace = machine.trace(coverage=True) if measure.marks else None
        self._unpaid = np.zeros(self._trace.mark_count if self._trace else 0, np.float32)

    def begin(self, frame: int = 0) -> None:
        """From where the machine stands, which is so many frames along the search's best run."""
        machine = self._machine
        if self._trace:
            self._trace.take_marks()
            for mark, worth, first in self._measure.marks:
                if mark < len(self._unpaid):
                    self._unpaid[mark] = worth if first > frame else 0
        self._screen, self._regions = Screen(), set[int]()
        self._screen.attach(machine)
        self._screen.restored()
        self._values = self._read()
        self._records = list(self._values)
        self._total, self._frames = 0.0, 0

    def read(self, buttons: int, frames: int) -> float:
        """The run's progress so far. Call it after each press."""
        self._frames += frames
        if self._frames >= STEP:
            self._frames = 0
            self._total += self._new_marks() + self._new_region(buttons) + self._new_records()
        return self._total

    def _new_marks(self) -> float:
        if not self._trace:
            return 0.0
        marks = np.asarray(self._trace.take_marks())
        worths = self._unpaid.take(marks)
        if not np.count_nonzero(worths):
            return 0.0
        self._unpaid[marks] = 0
        return sum(sorted(worths[worths > 0].tolist()), 0.0)  # In one order on every machine.

    def _new_region(self, buttons: int) -> float:
        is_seen = self._measure.region_worth and self._screen.find_player(buttons)
        if not is_seen or (region := self._screen.region()) in self._regions:
            return 0.0
        self._regions.add(region)
        return self._measure.region_worth

    def _new_records(self) -> float:
        before, self._values, worth = self._values, self._read(), 0.0
        # A number that the game has only half written can look like a record for a moment.
        for index, held in enumerate(map(min, before, self._values)):
            if (rise := held - self._records[index]) > 0:
                number, self._records[index] = self._measure.numbers[index], held
                worth += number.worth * min(rise / number.usual_rise, LARGEST_RISE)
        return worth

    def _read(self) -> list[int]:
        ram = self._machine.ram().data
        return [value_of(ram, number.digits, number.blank) for number in self._measure.numbers]


def value_of(ram: memoryview, digits: Sequence[int], blank: int = 0) -> int:
    """The lowest digit comes first."""
    value = 0
    for byte in digits[:0:-1]:
        value = (value | (0 if ram[byte] == blank else ram[byte])) << 8
    return value | ram[digits[0]]


def freeze(search: Search) -> ProgressMeasure:
    """The worth of its landmarks. Its numbers are counters, and a caller may add scores."""
    landmarks = search.feedback.landmarks
    rows = slice(landmarks.count)
    keys, worths, places = landmarks.key[rows], landmarks.worth[rows], landmarks.byte[rows]
    marks = zip(keys[keys < CELLS].tolist(), worths[keys < CELLS].round(4).tolist(), strict=True)
    regions = worths[(keys >= REGIONS) & (keys < SCENES)]
    counts = {byte: worths[places == byte] for byte in {*places.tolist()} - {NO_BYTE}}
    largest = sorted(counts, key=lambda byte: (-counts[byte].sum(), byte))[:_COUNTERS]
    return ProgressMeasure(
        tuple((mark, worth, NEVER) for mark, worth in marks),
        round(float(regions.mean()), 4) if len(regions) else 0.0,
        tuple(Number((byte,), 1, round(float(counts[byte].mean()), 4)) for byte in largest),
    )


def best_progress(search: Search) -> float:
    """The worth of the landmarks on its best run."""
    return float(search.feedback.tree.progress[search.best_node()])
