"""Tells a hang from the other states in which no button matters, by the main program's loop."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from piglet.check.detection.code import HALT, code_at
from piglet.check.detection.faults import HANG, Fault, fault_at
from piglet.gameboy import Crash, Machine, addresses
from piglet.gameboy.trace import Branch, Location, Run, Trace, Traps, instructions

# Every combination of buttons, since a loop may wait for several at once.
_EVERY_PRESS = bytes(buttons for buttons in range(256) for _ in range(2)) + bytes(8)
_MOST_ROUNDS = 8  # Of them. Frames end all over a loop that counts a byte, so it repeats late.
_CONDITIONAL = frozenset(
    base + 8 * condition for base in (0x20, 0xC0, 0xC2) for condition in range(4)
)  # jr, ret and jp.
_SCREEN_CONTROL, _SCREEN_ON = 0xFF40, 0x80
_INTERRUPT_ENABLE, _SERIAL = 0xFFFF, 0x08
_RAM = slice(addresses.WORK_RAM.start, addresses.SIZE)


class _Loop:
    """The instructions of some runs, and the ways that their conditional branches went."""

    def __init__(self, machine: Machine, runs: Sequence[Run]) -> None:
        self.code: dict[Location, int] = {}
        outermost = min((run.depth for run in runs), default=0)
        taken = {run.source for run in runs}
        passed: set[Location] = set()
        other_ways = []
        for start, source, _, depth in runs:
            length = max(source.address - start.address, 0)
            for offset, bytes_ in instructions(code_at(machine, start, length + 3)):
                if offset > length:
                    break
                here = Location(start.bank, start.address + offset)
                self.code[here] = bytes_[0]
                if bytes_[0] in _CONDITIONAL and offset < length:
                    passed.add(here)
                if bytes_[0] in _CONDITIONAL and depth == outermost:
                    after = here.address + len(bytes_)
                    other_ways.append(after if offset == length else _target(bytes_, after))
        inside = {place.address for place in self.code}
        self.has_exit = any(way not in inside for way in other_ways)
        self.varies = bool(taken & passed)
        self.sleeps = HALT in self.code.values()
        self.head = min((run.start for run in runs if run.depth == outermost), default=None)


def _target(instruction: bytes, after: int) -> int | None:
    if len(instruction) == 2:
        return after + int.from_bytes(instruction[1:], signed=True)
    return int.from_bytes(instruction[1:], "little") if len(instruction) == 3 else None


def calls_to_loop(machine: Machine, trace: Trace) -> list[Branch]:
    """Those that led to a hang's loop, without any that it makes. It moves the machine on."""
    traps = Traps(trace)
    traps.watch_loop()
    machine.run(bytes(2))  # To leave any interrupt.
    traps.watch_loop()
    machine.run(_EVERY_PRESS)
    return trace.call_stack()[: min((run.depth for run in traps.loop() or ()), default=None)]


def as_hang(machine: Machine, trace: Trace, lock: Fault, pressed: bool, rounds: int = 1) -> Fault:
    """A hang, or else the soft lock at which the machine stands. It moves the machine on.

    It must have been traced from the start. `pressed` is whether it took a press to get here.
    """
    machine.trace(writers=True)
    traps = Traps(trace)
    try:
        traps.watch_loop()
        machine.run(bytes(2))  # To leave any interrupt.
        traps.watch_loop()
        polls, _ = traps.polls()
        states = []
        for buttons in _EVERY_PRESS * rounds:
            machine.tick(buttons)
            states.append((machine.registers(), machine.memory[_RAM].copy()))
    except Crash:
        return lock
    runs, (polls_after, drew) = traps.loop(), traps.polls()
    if runs is None or polls_after != polls:
        return lock
    if traps.loop_reads_joypad():  # Hardware shows a press at once, and PyBoy only after a write.
        return lock
    loop, memory = _Loop(machine, runs), machine.memory
    shown = drew and bool(memory[_SCREEN_CONTROL] & _SCREEN_ON)  # As an ending or a demo would.
    if not runs:
        what = "is halted until an interrupt that never comes"
        sure = not shown
    elif loop.has_exit and not (shown and loop.varies):
        what = "waits in a loop whose condition never changes"
        # A game may show a screen and wait for its link cable.
        sure = not shown or (pressed and not memory[_INTERRUPT_ENABLE] & _SERIAL)
    elif not (shown or loop.sleeps):
        what, sure = "spins in a loop with no way out", True
    else:
        return lock
    # Interrupts go on counting frames and playing music, so only the loop's own bytes are state.
    changing = np.flatnonzero(np.ptp([ram for _, ram in states], axis=0))
    own = [at for at in changing.tolist() if trace.last_writer(_RAM.start + at) in loop.code]
    repeats = len({(registers, ram[own].tobytes()) for registers, ram in states}) < len(states)
    if sure and not repeats and rounds < _MOST_ROUNDS:
        return as_hang(machine, trace, lock, pressed, _MOST_ROUNDS)
    doubt = "" if repeats else "; its state did not repeat, so it may only be slow"
    doubt = doubt if sure else "; a demo, an ending or a wait for a link cable looks the same"
    detail = f"the main program {what}, and no button changes that{doubt}"
    place = loop.head or machine.pointers()[0]
    return replace(fault_at(machine, place, HANG, detail), certain=sure and repeats)
