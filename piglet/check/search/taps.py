"""A stage of the search: single presses, each chosen by trying it first.

The explorer's brain holds several buttons and makes for far places. Menus and secret codes want
the opposite: one press at a time, in the right order.
"""

from collections.abc import Callable

import numpy as np

from piglet.agent.explorer.search import Search
from piglet.agent.explorer.stages.stage import Plan, Stage
from piglet.agent.explorer.step import STEP
from piglet.agent.explorer.stepper import Rollout
from piglet.check.detection.driver import Bookmark, Driver
from piglet.check.detection.probes import BUTTONS, lasting_memory
from piglet.gameboy import addresses
from piglet.gameboy.buttons import NONE
from piglet.gameboy.machine import Bytes

# Frames before, during and after the press. A tap is one step of the search.
_BEFORE, _HELD, _AFTER = 2, 4, 2
_ROUND_FRAMES = STEP * (1 + len(BUTTONS))  # To try each button, and no button.
# Sightings of a value that stays rare. One would do, if no rollout ended halfway through a code.
_RARE = 3
_RAM = slice(addresses.CARTRIDGE_RAM.start, addresses.SIZE)


class Tapping(Stage):
    """Taps for as long as a tap leaves a rare value in RAM. The trials run on another machine."""

    doing = "trying each button alone"
    steers, is_weighed = True, False

    def __init__(
        self,
        search: Search,
        share: float,
        prober: Driver,
        here: Callable[[], Bookmark],
        on_deafness: Callable[[], None],
    ) -> None:
        """`here` gives the search's machine. `on_deafness` is called where no tap matters."""
        super().__init__(search.feedback, search.rng)
        self.frames = 0  # Of trials.
        self.most_frames = 0.0
        self._exploring, self._share, self._prober = search.exploring, share, prober
        self._here, self._on_deafness = here, on_deafness
        self._sightings = np.zeros((_RAM.stop - _RAM.start, 256), np.uint8)  # By byte and value.
        self._charged = 0

    def claim(self, drought: float) -> float:
        return self._share

    def plan(self) -> Plan:
        return Plan(Rollout(self._exploring.choose()), _tap(NONE))

    def follow(self, rollout: Rollout) -> bytes | None:
        if self.frames + _ROUND_FRAMES > self.most_frames:
            return None
        self.frames += _ROUND_FRAMES
        here, effects = self._here(), {}
        if (idle := self._try(here, NONE)) is None:
            return _tap(NONE)  # The search must meet the fault itself, to have a run to it.
        for button in self.rng.sample(BUTTONS, len(BUTTONS)):
            if (after := self._try(here, button)) is None:
                return _tap(button)
            # Clocks and music go on with no button too, so they are left out.
            changed = np.flatnonzero(after != idle)
            effects[button] = effect = changed, after[changed]
            self._sightings[effect] += self._sightings[effect] <= _RARE
        if not any(len(changed) for changed, _ in effects.values()):
            self._on_deafness()
        sightings = {
            button: self._sightings[effect].min(initial=_RARE + 1)
            for button, effect in effects.items()
        }
        rarest = min(sightings, key=sightings.__getitem__)
        return _tap(rarest) if sightings[rarest] <= _RARE else None

    def end(self, rollout: Rollout) -> float:
        """The trials count towards its share of the steps."""
        rollout.steps += (self.frames - self._charged) // STEP
        self._charged = self.frames
        return 0.0

    def _try(self, here: Bookmark, button: int) -> Bytes | None:
        """Gives the RAM after a tap, unless the game crashed."""
        self._prober.go_to(here)
        if (fault := self._prober.run(_tap(button))) and fault.fatal:
            return None
        return lasting_memory(self._prober.machine)[_RAM]


def _tap(button: int) -> bytes:
    return bytes([NONE] * _BEFORE + [button] * _HELD + [NONE] * _AFTER)
