"""Three looks a second at a run: all the evidence that milestones rest on."""

from typing import NamedTuple

import numpy as np

from piglet.gameboy import Machine
from piglet.gameboy.buttons import SELECT, START
from piglet.milestones.control import Control, probe, start_leaves
from piglet.milestones.scenery import Scenery, read_scenery

GLANCE_FRAMES = 20

_HALF_MAP = -128  # A game that scrolls just so far is flipping between two pictures.
_LONGEST_TRUST = 6  # Glances for which a probe stands, while nothing hints at a change.


class Glance(NamedTuple):
    control: Control
    cut: bool
    blank: bool
    contrast: int  # Of the picture, from 0 to 255. It is low in a fade.
    steady: int  # Glances since the last cut, or change in control.
    scene: int  # The first glance after the last cut.
    shift: tuple[int, int]  # Pixels scrolled in this scene, down and across.
    # With control, these two count only scenery that was seen with control.
    unseen: float  # The share of the scenery that is new, since before this scene.
    first_seen: int  # The glance by which most of the rest had been seen.
    start_leaves: bool | None  # What the Start button does in this scene, once that is known.
    fresh: bool = True  # Whether any of the scenery is shown for the first time.
    may_pause: bool = False  # Start or Select was pressed, or the window moved.


_POWER_ON = Glance(Control.NONE, False, True, 0, 0, 0, (0, 0), 0.0, 0, None)


def frame_of(glance: int) -> int:
    """Frames played when that glance was taken."""
    return (glance + 1) * GLANCE_FRAMES


class Observer:
    """Takes a run's glances in order, and remembers its scenery."""

    def __init__(self) -> None:
        self.glances: list[Glance] = []
        # The glance that first showed each feature: with the player in control, and at all.
        self._played: dict[int, int] = {}
        self._shown: dict[int, int] = {}
        self._before: Scenery | None = None

    def glance(self, machine: Machine, inputs: bytes) -> Glance:
        """The machine has just played these inputs, and drawn the last frame."""
        number, scenery = len(self.glances), read_scenery(machine)
        last, before = self.glances[-1] if number else _POWER_ON, self._before or scenery
        cut, (down, across) = scenery.is_cut_from(before), scenery.scrolled_from(before)
        down, across = (0 if step == _HALF_MAP else step for step in (down, across))
        # Cut after cut, with control all the while, is a background that moves.
        blank, contrast = not len(scenery.features), int(np.ptp(machine.picture()[..., 1]))
        if cut and (blank or last.blank or not (last.cut and last.control)):
            scene, shift = number, (0, 0)
        else:
            scene, shift = last.scene, (last.shift[0] + down, last.shift[1] + across)
        may_pause = scenery.window != before.window or any(b & (START | SELECT) for b in inputs)
        due = cut or may_pause or last.steady < 2 or last.steady % _LONGEST_TRUST == 3
        control = probe(machine) if due else last.control
        steady = last.steady + 1 if not cut and bool(control) == bool(last.control) else 0
        leaves = last.start_leaves if scene == last.scene else None
        if leaves is None and due and not blank and control >= Control.ACTION:
            leaves = start_leaves(machine)
        features, shown = scenery.features.tolist(), len(self._shown)
        for known in (self._shown, self._played) if control else (self._shown,):
            firsts = np.array([known.setdefault(feature, number) for feature in features])
        old = np.sort(firsts[firsts < scene])
        unseen = float(scenery.weights[firsts >= scene].sum())
        first_seen = int(old[len(old) * 3 // 4]) if len(old) else scene
        facts = control, cut, blank, contrast, steady, scene, shift, unseen, first_seen, leaves
        self.glances.append(Glance(*facts, len(self._shown) > shown, may_pause))
        self._before = scenery
        return self.glances[-1]

    def go_back(self, count: int, machine: Machine) -> None:
        """Keeps this many glances. The machine must stand at the last of them."""
        del self.glances[count:]
        for known in (self._shown, self._played):
            while known and next(reversed(known.values())) >= count:
                known.popitem()
        self._before = read_scenery(machine) if count else None
