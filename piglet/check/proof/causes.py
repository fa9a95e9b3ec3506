"""Replays a fault under the whole trace, for where it came from and the state just before it."""

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby, pairwise
from typing import NamedTuple

from piglet.check.detection.code import (
    CALLS,
    ROM_END,
    VECTORS_END,
    code_at,
    is_computed,
    without_interrupts,
)
from piglet.check.detection.faults import BLANK_SCREEN, HANG, ILLEGAL_OPCODE, STACK_OVERFLOW, Fault
from piglet.check.detection.hangs import calls_to_loop
from piglet.check.detection.naming import Names
from piglet.check.detection.traps import handler_of
from piglet.check.report.results import Cause, Place, Step, Writer
from piglet.check.studio import Studio
from piglet.gameboy import Crash, Machine, addresses
from piglet.gameboy.bess import encode_bess
from piglet.gameboy.machine import Registers
from piglet.gameboy.trace import Branch, Location, Read, Trace, Traps

_LONGEST_FRAME = 1 << 19  # Cycles, with room for double speed.
_DEEPEST = 24  # Calls shown.
_BRANCHES = 16  # Shown, and searched for a wild jump.
_SCREEN_CONTROL, _SCREEN_ON, _BACKGROUND_ON = 0xFF40, 0x80, 0x01
_ONE_SHADE = (0x00, 0x55, 0xAA, 0xFF)


class Diagnosis(NamedTuple):
    cause: Cause
    bess: bytes
    registers: Registers | None = None  # At the very instruction, if the state is.


def call_stack(names: Names, here: Location, calls: Sequence[Branch]) -> list[Place]:
    """Innermost first. A call that repeats at once is listed once."""
    places = [here, *(call.source for call in reversed(calls))]
    return [names.place(place) for place, _ in groupby(places)][:_DEEPEST]


def diagnose(
    machine: Machine,
    inputs: bytes,
    fault: Fault,
    names: Names,
    values: Sequence[int] = (),
    studio: Studio | None = None,
) -> Diagnosis:
    """The machine must stand at power-on. `values` are the addresses that a broken rule reads."""
    trace = machine.trace(calls=True, branches=True, writers=True)
    if trace is None:
        machine.run(inputs[:-1])
        setting = studio.setting(machine) if studio else None
        return Diagnosis(Cause(setting=setting), encode_bess(machine))
    return _Inquest(machine, trace, inputs, fault, names).run(values, studio)


def _blanking_register(machine: Machine) -> int | None:
    """The one whose value hides the picture. A colour game's palettes cannot be read safely."""
    control = machine.memory.item(_SCREEN_CONTROL)
    if not control & _SCREEN_ON or (machine.model == "dmg" and not control & _BACKGROUND_ON):
        return _SCREEN_CONTROL
    palette = addresses.BACKGROUND_PALETTE
    return palette if machine.model == "dmg" and machine.memory[palette] in _ONE_SHADE else None


class _Inquest:
    def __init__(
        self, machine: Machine, trace: Trace, inputs: bytes, fault: Fault, names: Names
    ) -> None:
        self._machine, self._trace, self._traps = machine, trace, Traps(trace)
        self._inputs, self._fault, self._names = inputs, fault, names
        by_rst = fault.trap is not None and fault.trap.kind == "rst-38"
        self._traps.watch_rst_38(handler_of(machine.rom.data) if by_rst else None)
        self._power_on = machine.snapshot()

    def run(self, values: Sequence[int], studio: Studio | None) -> Diagnosis:
        machine, trace, fault, names = self._machine, self._trace, self._fault, self._names
        machine.run(self._inputs[:-1])
        self._last_frame, before = machine.snapshot(), machine.memory.copy()
        # By the branch at which an overflow crashes, the recursion is over.
        exact = fault.kind == ILLEGAL_OPCODE or bool(fault.trap and fault.kind != STACK_OVERFLOW)
        if exact:
            self._stop_at(bisect_left(range(_LONGEST_FRAME), True, key=self._stop_at) - 1)
        bess, registers = encode_bess(machine), machine.registers()
        written = [(registers.pc, trace.last_writer(registers.pc))] if exact else []
        if studio and values:
            self._stop_at_change(values)
        setting = studio.setting(machine) if studio else None
        self._stop_at(0)
        with suppress(Crash):
            machine.tick(self._inputs[-1])
        written += [
            (at, trace.last_writer(at)) for at in values if machine.memory[at] != before[at]
        ]
        if fault.kind == BLANK_SCREEN and (register := _blanking_register(machine)):
            written.append((register, trace.last_writer(register)))
        _, calls, branches, reads = fault.trap or (
            None,
            trace.call_stack(),
            trace.last_branches(),
            self._traps.last_reads(),
        )
        if fault.kind == HANG:
            with suppress(Crash):
                calls = calls_to_loop(machine, trace)
        branches = without_interrupts(branches)[-_BRANCHES:]
        if exact:
            written = [*self._pointers(branches, reads), *written]
        here = Location(fault.bank or 0, fault.address)
        # The calls that the fault itself made say nothing.
        made = (index for index, call in enumerate(calls) if call.source == here)
        steps = [Step(kind, names.place(a), names.place(b)) for kind, a, b in branches]
        writer = next((self._writer(at, code) for at, code in written if code), None)
        cause = Cause(call_stack(names, here, calls[: next(made, None)]), steps, writer, setting)
        return Diagnosis(cause, bess, registers if exact else None)

    def _stop_at(self, cycles: int) -> bool:
        """Runs so far into the last frame, and tells whether the fault has come."""
        self._machine.restore(self._last_frame)
        self._traps.clear()
        if cycles <= 0:
            return False
        crashed = not self._traps.run_part(self._inputs[-1], cycles)
        trap, wanted = self._traps.sprung(), self._fault.trap
        return crashed or bool(trap and wanted and trap.branches[-1] == wanted.branches[-1])

    def _stop_at_change(self, watched: Sequence[int]) -> None:
        """Runs the last frame until these bytes are as it leaves them, to see who wrote them."""

        def values_after(cycles: int) -> bytes:
            self._stop_at(cycles)
            return self._machine.memory[list(watched)].tobytes()

        last = values_after(_LONGEST_FRAME)
        cycles = bisect_left(range(_LONGEST_FRAME), True, key=lambda at: values_after(at) == last)
        self._stop_at(cycles)

    def _pointers(
        self, branches: Sequence[Branch], reads: Sequence[Read]
    ) -> list[tuple[int, Location | None]]:
        """Where in RAM each wild jump's target came from, latest first, and who put it there."""
        found = []
        for branch in filter(self._may_be_wild, reversed(branches)):
            words = [
                low
                for pair in pairwise(reads)
                for low, high in [sorted(pair, key=lambda read: read.address)]
                if high.address == low.address + 1
                and low.value | high.value << 8 == branch.target.address
            ]
            if words:  # The first is the variable, and any others are copies on the stack.
                last = next(word for word in reversed(words) if word.address == words[0].address)
                found.append((last.address, last.writer))
        return found

    def _may_be_wild(self, branch: Branch) -> bool:
        bank, address = target = branch.target
        if not is_computed(self._machine, branch):
            return False
        if not VECTORS_END <= address < ROM_END:
            return True
        if branch.kind == "return":
            call, _, restart = code_at(self._machine, Location(bank, address - 3), 3).ljust(3)
            return call not in CALLS and restart & 0xC7 != 0xC7
        return "+" in (self._names.place(target).symbol or "+")

    def _writer(self, address: int, code: Location) -> Writer:
        """Plays it all again for the calls at that write, since the writer is often `memcpy`."""
        machine, traps = self._machine, self._traps
        machine.restore(self._power_on)
        traps.watch_writes(address)
        with suppress(Crash):
            for buttons in self._inputs:
                traps.clear()
                machine.tick(buttons)
        calls = call_stack(self._names, code, traps.calls_at_write())
        return Writer(self._names.place(Location(0, address)), calls)
