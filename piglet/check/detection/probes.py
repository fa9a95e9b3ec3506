"""Faults that take an experiment to see. Each probe moves the machine on, and may crash it."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from piglet.check.detection.driver import Driver
from piglet.check.detection.faults import BLANK_SCREEN, SOFT_LOCK, Fault, fault_at
from piglet.check.detection.stack import call_before
from piglet.gameboy import FRAME_RATE, Machine, addresses
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, SELECT, START, UP, A, B
from piglet.gameboy.machine import Bytes

BUTTONS = (START, A, RIGHT, DOWN, B, LEFT, UP, SELECT)  # The likeliest to matter come first.
# Each round waits, and then holds and releases each button for so many frames.
_ROUNDS = ((0, 6), (120, 6), (300, 6), (600, 6), (800, 30), (900, 6))
_QUICK_ROUNDS = 2
_BLANK_FRAMES = 600
_GLANCE_FRAMES = 10
_STRIDE_FRAMES = 8
_LOOP_BYTES = 32  # A frame may end anywhere in a loop.
_STACK_LITTER = 64  # Bytes under the stack pointer, which hold what the joypad code left there.


def _mask(*regions: slice) -> Bytes:
    mask = np.zeros(addresses.SIZE, np.uint8)
    for region in regions:
        mask[region] = 0xFF
    return mask


# The screen's registers are taken without the line counter and the transfer's source.
_VIDEO = _mask(addresses.VIDEO_RAM, addresses.SPRITES, slice(0xFF40, 0xFF44), slice(0xFF47, 0xFF4C))
_ALL = _VIDEO | _mask(addresses.CARTRIDGE_RAM, addresses.WORK_RAM, addresses.HIGH_RAM)


class Seen(NamedTuple):
    fault: Fault
    wait: int = 0  # Frames with no buttons, from where the probe began to where the fault is.


class _DiedError(Exception):
    """The game crashed, which is a finding of another kind."""


def whereabouts(machine: Machine) -> Hashable:
    """The code that is running, and its caller, since much code waits in one shared routine."""
    counter, pointer = machine.pointers()
    memory = machine.memory.data
    caller = call_before(memory, int.from_bytes(memory[pointer : pointer + 2], "little"))
    return counter // _LOOP_BYTES, caller


def lasting_memory(machine: Machine) -> Bytes:
    """RAM and the picture's sources, with all else zero."""
    memory, (_, pointer) = machine.memory & _ALL, machine.pointers()
    memory[max(pointer - _STACK_LITTER, 0) : pointer] = 0
    return memory


def is_blank(picture: Bytes) -> bool:
    pixels = picture.tobytes()
    return pixels[3:] == pixels[:-3]


def _soft_lock(driver: Driver, quick: bool) -> Seen | None:
    began, rounds = driver.frame, []
    for wait, hold in _ROUNDS[: _QUICK_ROUNDS if quick else None]:
        _hold(driver, NONE, wait)
        counter, _ = driver.machine.pointers()
        here = fault_at(driver.machine, counter, SOFT_LOCK, "", certain=False, fatal=False)
        waited, marks = driver.frame - began, {whereabouts(driver.machine)}
        for button in BUTTONS:
            if _matters(driver, button, hold):
                return None
            marks.add(whereabouts(driver.machine))
        rounds.append(Seen(replace(here, marks=frozenset(marks)), waited))
    # It is shown where it came to rest, and not in the scene that led there.
    fault, wait = next(seen for seen in rounds if seen.fault.same_as(rounds[-1].fault))
    seconds = (driver.frame - began) / FRAME_RATE
    detail = f"no button changed anything for {seconds:.0f} s; an ending or a demo looks the same"
    return Seen(replace(fault, detail=detail, marks=fault.marks | rounds[-1].fault.marks), wait)


def _matters(driver: Driver, button: int, frames: int) -> bool:
    """Compares a press with no press, and leaves the machine after no press."""
    before, outcomes = driver.bookmark(), []
    for buttons in (button, NONE):
        driver.go_to(before)
        _hold(driver, buttons, frames)
        shown = driver.machine.memory & _VIDEO
        # RAM counts only after the release, since a locked game may still note what is held.
        _hold(driver, NONE, frames)
        outcomes.append((shown, lasting_memory(driver.machine)))
    (shown, kept), (idle_shown, idle_kept) = outcomes
    return not (np.array_equal(shown, idle_shown) and np.array_equal(kept, idle_kept))


def _blank_screen(driver: Driver, quick: bool) -> Seen | None:
    """It is never cut short, or shrinking would settle for any empty stretch of scenery."""
    machine, frames = driver.machine, _BLANK_FRAMES
    detail = f"the screen stayed one colour for {frames / FRAME_RATE:.0f} s, whatever was pressed"
    counter, _ = machine.pointers()
    fault = fault_at(machine, counter, BLANK_SCREEN, detail, certain=False, fatal=False)
    marks = {whereabouts(machine)}
    _hold(driver, NONE, 1, render=True)
    first = machine.picture()
    if not is_blank(first):
        return None
    for glance in range(frames // _GLANCE_FRAMES):
        buttons = NONE if glance % 2 else BUTTONS[glance // 2 % len(BUTTONS)]
        _hold(driver, buttons, _GLANCE_FRAMES, render=True)
        if not np.array_equal(machine.picture(), first):
            return None
        marks.add(whereabouts(machine))
    return Seen(replace(fault, marks=frozenset(marks)))


def _hold(driver: Driver, buttons: int, frames: int, render: bool = False) -> None:
    """Only the last frame is rendered."""
    unseen = frames - render
    for first in range(0, unseen, _STRIDE_FRAMES):
        _survive(driver.run(bytes([buttons]) * min(_STRIDE_FRAMES, unseen - first)))
    if render:
        _survive(driver.step(buttons, render))


def _survive(fault: Fault | None) -> None:
    if fault and fault.fatal:
        raise _DiedError


_PROBES: dict[str, Callable[[Driver, bool], Seen | None]] = {
    BLANK_SCREEN: _blank_screen,
    SOFT_LOCK: _soft_lock,
}
PROBED_KINDS = tuple(_PROBES)


def probe(driver: Driver, kind: str, quick: bool = False) -> Seen | None:
    try:
        return _PROBES[kind](driver, quick)
    except _DiedError:
        return None
