"""An emitter for the search: single presses, each chosen by trying it first.

The explorer's brain holds several buttons and makes for far places. Menus and secret codes want
the opposite: one press at a time, in the right order.
"""

from collections.abc import Callable, Generator, Iterator

import numpy as np

from piglet.brains.brain import Brain, Press
from piglet.check.probes import BUTTONS, lasting_memory
from piglet.gameboy import Machine, addresses
from piglet.gameboy.buttons import NONE
from piglet.gameboy.machine import Bytes

# Frames before, during and after the press. A tap is one step of the search.
_BEFORE, _HELD, _AFTER = 2, 4, 2
# Sightings of a value that stays rare. One would do, if no rollout ended halfway through a code.
_RARE = 3
_RAM = slice(addresses.CARTRIDGE_RAM.start, addresses.SIZE)


class TapBrain(Brain):
    """Opens some rollouts with taps, for as long as one leaves a rare value in RAM.

    The other brain plays the rest of them, and all the others.
    """

    def __init__(self, other: Brain, share: float, tapped: Callable[[bool], None]) -> None:
        """`share` is of the frames. `tapped` is told of each round whether any tap mattered."""
        super().__init__(other.settings, other.rng)
        self._other, self._share, self._tapped = other, share, tapped
        self._sightings = np.zeros((_RAM.stop - _RAM.start, 256), np.uint8)  # By byte and value.
        self._taps: Iterator[Press] | None = None
        self._credit = 0.0  # In frames.
        self._trials = 0
        self._due = self._on_trial = self._crashed = False

    def begin_try(self, paid: float) -> None:
        if self._on_trial:  # Only a crash ends one early, and the rollout goes on.
            self._crashed = True
            return
        other = self._other
        other.game_is_waiting, other.game_is_patient = self.game_is_waiting, self.game_is_patient
        other.begin_try(paid)
        self._taps, self._due = None, self._credit > 0

    def choose(self, machine: Machine) -> Press:
        if self._due:
            self._taps, self._due = self._tap_while_rare(machine), False
        if self._taps and (press := next(self._taps, None)):
            self._on_trial = press.trial != 0
            return press
        self._taps, self._on_trial = None, False
        return self._other.choose(machine)

    def learn(self, buttons: int, interest: float) -> None:
        self._credit += self._share - (self._taps is not None)
        if self._taps is None:
            self._other.learn(buttons, interest)

    def _tap_while_rare(self, machine: Machine) -> Iterator[Press]:
        while (idle := (yield from self._try(machine, NONE))) is not None:
            effects = {}
            for button in self.rng.sample(BUTTONS, len(BUTTONS)):
                if (after := (yield from self._try(machine, button))) is not None:
                    # Clocks and music go on with no button too, so they are left out.
                    changed = np.flatnonzero(after != idle)
                    effects[button] = effect = changed, after[changed]
                    self._sightings[effect] += self._sightings[effect] <= _RARE
            self._tapped(any(len(changed) for changed, _ in effects.values()))
            sightings = {
                button: self._sightings[effect].min(initial=_RARE + 1)
                for button, effect in effects.items()
            }
            rarest = min(sightings, key=sightings.__getitem__, default=None)
            if rarest is None or sightings[rarest] > _RARE:
                return
            yield from _tap(rarest, trial=0)

    def _try(self, machine: Machine, button: int) -> Generator[Press, None, Bytes | None]:
        """Gives the RAM after a tap that will be undone, unless the game crashed."""
        self._trials, self._crashed = self._trials - 1, False  # Other brains count upwards.
        for press in _tap(button, self._trials):
            yield press
            if self._crashed:
                return None
        return lasting_memory(machine)[_RAM]


def _tap(button: int, trial: int) -> list[Press]:
    return [Press(NONE, _BEFORE, trial), Press(button, _HELD, trial), Press(NONE, _AFTER, trial)]
