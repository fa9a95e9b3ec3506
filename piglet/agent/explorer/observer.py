"""What happened in a step, as features: coverage marks, values that RAM took, and the place.

It is compiled, and `observer.pxd` gives it C types.
"""

from typing import Any

import numpy as np

from piglet.agent.explorer import keys as ranges
from piglet.agent.explorer import screen
from piglet.agent.explorer import step as steps

CELLS, REGIONS, SCENES, HASH_MASK = ranges.CELLS, ranges.REGIONS, ranges.SCENES, ranges.HASHES - 1
_NO_MARKS = np.zeros(0, np.uint32)
_TITLE_SHARE = 0.4  # Of its marks, in one step. A load may be split between two.


class Observer:
    """Turns the machine into steps."""

    def __init__(self, archive: Any, takes_places: bool) -> None:
        self.ram: Any = np.zeros(0, np.uint8)  # After the last step.
        self.restless: Any = np.zeros(0, np.uint8)  # The bytes that `state` leaves out.
        self.marks: Any = _NO_MARKS  # Of the present step, that were taken early for a session.
        self.screen: Any = screen.Screen()
        self._archive, self._takes_places = archive, takes_places
        self.use([None] * 6, ())

    def attach(self, machine: Any, trace: Any, variables: range | None) -> None:
        """Call it again if an array is replaced. Without a compiler there is no trace.

        `variables` are the bytes of `ram` that hold the game's own variables, if those are known.
        """
        self._machine, self._copy_ram = machine, machine.copy_ram
        self._take_marks = trace.take_marks if trace else lambda: _NO_MARKS.data
        self.step: Any = steps.Step(self.ram, variables or range(len(self.ram)))
        self._ram, self._restless = self.ram.data, self.restless.data
        self._knows_variables = variables is not None
        self.screen.attach(machine)

    def use(self, readers: list[Any], title_data: tuple[int, ...]) -> None:
        """Each reader gives a fact from the machine, or is None if that fact is unknown."""
        self._x, self._y, self._scene, self._locked, self._lives, self._score = readers
        marks, bits = np.array(title_data, np.int64), np.zeros(CELLS // 8, np.uint8)
        np.bitwise_or.at(bits, marks >> 3, (1 << (marks & 7)).astype(np.uint8))
        self._title, self._title_marks = bits.data, _TITLE_SHARE * len(marks)

    def restored(self) -> None:
        """A restore is not a change."""
        self._copy_ram(self._ram)
        self.step.rebase()
        self.screen.restored()
        self.forget_marks()

    def forget_marks(self) -> None:
        self._take_marks()
        self.marks = _NO_MARKS

    def gather_marks(self) -> Any:
        """Those of the present step so far. They are still there for `observe`."""
        marks = np.setdiff1d(self._take_marks(), self.marks, assume_unique=True)
        self.marks = np.append(self.marks, marks).astype(np.uint32)
        return self.marks

    def observe(self, buttons: int) -> Any:
        """The step since the last call. The buttons are those that were held at its end."""
        step, machine = self.step, self._machine
        step.end()
        self._copy_ram(self._ram)
        marks = self._take_marks() if self.marks is _NO_MARKS else self.gather_marks().data
        self.marks = _NO_MARKS
        of_title = step.add_marks(marks, self._archive.common, self._title)
        step.shows_title = of_title > self._title_marks
        step.compare(self._archive.common)
        if self._lives is not None:
            step.lives = self._lives(machine) & 0xFFFF
        if self._score is not None:
            step.score = self._score(machine)
        is_seen = self.screen.find_player(buttons)
        if self._takes_places:
            self._add_places(is_seen)
        return step

    def _add_places(self, is_seen: bool) -> None:
        step, machine = self.step, self._machine
        if is_seen and self.screen.has_scrolled:
            step.add(REGIONS + (self.screen.region() & HASH_MASK))
        if self._x is not None:
            step.x = self._x(machine) & 0xFFFF
        if self._y is not None:
            step.y = self._y(machine) & 0xFFFF
        if self._scene is not None:
            step.add_scene(scene_key(self._scene(machine)))
        if step.scene and self._x is not None:
            if self._locked is None or not self._locked(machine):
                step.add_cell(CELLS + _mix(step.scene, step.x >> 4, step.y >> 4))
        elif is_seen:  # The tiles around her stand for the scene, and the tile map wraps at 256.
            step.add_cell(CELLS + _mix(self.screen.cell(), step.x >> 8, step.y >> 8))

    def state(self, was_idle: bool) -> int:
        """A hash of the game's own variables, or 0 if they are unknown.

        Those that change in a step that `was_idle`, such as timers, are left out from then on.
        """
        step, found = self.step, 1
        if not self._knows_variables:
            return 0
        for index in range(step.changes if was_idle else 0):
            self._restless[step.changed[index]] = 1
        for byte in range(step.first_byte, step.last_byte):
            if not self._restless[byte]:
                found += (byte * 2654435761 >> 8 & 0xFFFFF) * step.after[byte]
        return found


def scene_key(scene: int) -> int:
    """The feature for a value of the model's `scene`."""
    return SCENES + _mix(scene & 0xFFFFFF, 0, 0)


def _mix(one: int, two: int, three: int) -> int:
    """A hash of three numbers, below `HASHES`."""
    mixed = (one & 0xFFFFFF) * 2654435761 + (two & 0xFFFF) * 2656956297 + (three & 0xFFFF) * 97
    return (mixed ^ mixed >> 22) & HASH_MASK
