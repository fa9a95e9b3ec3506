"""Taps each button alone, and goes on from wherever a tap left a new value in RAM.

The explorer holds several buttons and makes for far places. Menus and secret codes want the
opposite: one press at a time, in the right order. Where a direction led on, it is also tried
with A and with B, which in most games is a leap or a dash.
"""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.check.driver import Driver
from piglet.check.faults import BLANK_SCREEN, SOFT_LOCK, Fault
from piglet.check.probes import BUTTONS, is_blank, lasting_memory
from piglet.check.suspects import Spot
from piglet.gameboy import addresses
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, UP, A, B
from piglet.gameboy.machine import Bytes

_TAP = 5, 5  # Frames held, and frames released.
_STEP, _STRIDE = (5, 12), (12, 5)  # Equally long, so that one idle run serves both.
_PAD = UP | DOWN | LEFT | RIGHT
_LONGEST_CODE = 24  # A byte that takes more values than this is no place in a code or a menu.
_MOST_LEADS = 256

Addresses = NDArray[np.intp]
# Told of each frame: the moment that was left, the inputs since then, and any fault.
Witness = Callable[[int, bytes, Fault | None], None]

_NOWHERE: Addresses = np.zeros(0, np.intp)


class _Lead(NamedTuple):
    promise: float
    spot: Spot
    news: Addresses  # Where the tap that led here left new values.


class Taps:
    def __init__(self, driver: Driver, witness: Witness) -> None:
        self.frames = 0
        # Spots that deserve a probe, and of which kind.
        self.doubts: deque[tuple[Spot, str]] = deque(maxlen=_MOST_LEADS)
        self._driver, self._witness = driver, witness
        self._leads: list[_Lead] = []  # The most promising last.
        self._trails: list[tuple[Spot, int]] = []  # With their headings, the longest last.
        self._seen = np.zeros((addresses.SIZE, 32), np.uint8)  # A bit for each value.
        self._variety = np.zeros(addresses.SIZE, np.int16)

    def begin_at(self, spot: Spot) -> None:
        if released := self._tap(spot, NONE):
            self._try_each_button(released, _NOWHERE)

    def follow_lead(self) -> bool:
        if not self._leads:
            return False
        _, spot, news = self._leads.pop()
        self._try_each_button(spot, news)
        return True

    def follow_trail(self) -> bool:
        if not self._trails:
            return False
        spot, heading = self._trails.pop()
        machine = self._driver.machine
        self._tap(spot, NONE, _STRIDE)
        idle = lasting_memory(machine)
        for buttons, timing in ((heading, _STEP), (heading | B, _STRIDE), (heading | A, _STRIDE)):
            if after := self._tap(spot, buttons, timing):
                memory = lasting_memory(machine)
                self._weigh(after, buttons, memory, np.flatnonzero(memory != idle), _NOWHERE)
        return True

    def _try_each_button(self, spot: Spot, news: Addresses) -> None:
        machine = self._driver.machine
        if not self._tap(spot, NONE, render=True):
            return
        idle, responds = lasting_memory(machine), False
        if is_blank(machine.picture()):
            self.doubts.append((spot, BLANK_SCREEN))
        for button in BUTTONS:
            after = self._tap(spot, button)
            memory = lasting_memory(machine)
            changed = np.flatnonzero(memory != idle)
            responds |= after is None or len(changed) > 0
            if after is not None:
                self._weigh(after, button, memory, changed, news)
        if not responds:
            self.doubts.append((spot, SOFT_LOCK))

    def _tap(
        self, spot: Spot, button: int, timing: tuple[int, int] = _TAP, render: bool = False
    ) -> Spot | None:
        """Where it leads, or None if the game crashed."""
        self._driver.go_to(spot.bookmark)
        inputs, (held, released) = spot.inputs, timing
        for left in reversed(range(held + released)):
            buttons = button if left >= released else NONE
            fault = self._driver.step(buttons, render and not left)
            inputs += bytes([buttons])
            self.frames += 1
            self._witness(spot.moment, inputs, fault)
            if fault and fault.fatal:
                return None
        return Spot(spot.moment, inputs, self._driver.bookmark())

    def _weigh(
        self, spot: Spot, buttons: int, memory: Bytes, changed: Addresses, earlier: Addresses
    ) -> None:
        changed = changed[changed >= addresses.VIDEO_RAM.stop]
        cells, bits = memory[changed] >> 3, 1 << (memory[changed] & 7)
        news = changed[self._seen[changed, cells] & bits == 0]
        if not len(news):
            return
        self._seen[changed, cells] |= bits
        self._variety[news] += 1
        # A code's count of right presses is a small change, in the same byte as the last time.
        promise = 1 / int(self._variety[news].min()) / math.log2(1 + len(changed))
        promise += bool((self._variety[np.intersect1d(news, earlier)] <= _LONGEST_CODE).any())
        self._leads.append(_Lead(promise, spot, news))
        self._leads.sort(key=lambda lead: lead.promise)
        del self._leads[:-_MOST_LEADS]
        if buttons & _PAD:
            self._trails.append((spot, buttons & _PAD))
            self._trails.sort(key=lambda trail: len(trail[0].inputs))
            del self._trails[:-_MOST_LEADS]
