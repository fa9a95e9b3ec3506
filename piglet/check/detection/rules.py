"""The rules that are tested after every frame."""

import re
from collections.abc import Mapping

from piglet.check.detection.code import HALT, RST_38
from piglet.check.detection.conditions import Conditions
from piglet.check.detection.faults import (
    CRASH_HANDLER,
    DEADLOCK,
    FF_LOOP,
    ILLEGAL_OPCODE,
    NEVER,
    STACK_OVERFLOW,
    Fault,
    broken_detail,
    fault_at,
)
from piglet.check.detection.stack import StackState, StackWatch, recursion_behind
from piglet.check.detection.traps import FF_LOOP_DETAIL, TrapWatch, shows_gbdk_panic
from piglet.gameboy import Crash, Machine, addresses
from piglet.gameboy.machine import BOOT_FRAMES
from piglet.gameboy.watchdog import ILLEGAL_OPCODES
from piglet.goals import Expression

_RST_38_TARGET = 0x0038
_RST_38_CODE = range(_RST_38_TARGET, 0x0040)
_INTERRUPT_ENABLE, _INTERRUPTS = 0xFFFF, 0x1F
# An FF loop fills the stack with 0039. Above that lies the return address of the first FF.
_ABOVE_FF_LOOP = re.compile(rb"(?s)\x39\x00\x39\x00(?!\x39\x00)(?=(..))")


class Rules:
    """Not for the boot ROM's frames, in which the memory shown is not the code that runs."""

    def __init__(self, machine: Machine, never: Mapping[str, Expression]) -> None:
        """The machine must stand at power-on."""
        self.boot_frames = 0 if machine.pointers()[0] else BOOT_FRAMES  # A state is past them.
        self._never = Conditions(never)
        self._never.rebase(machine)
        self.stack = StackWatch(machine)
        self._machine = machine
        self._trace = trace = machine.trace(calls=True, branches=True)
        self._traps = trace and TrapWatch(machine, trace)

    def restored(self, stack: StackState) -> None:
        self.stack.state = stack
        self._never.rebase(self._machine)
        if self._traps:
            self._traps.forget()

    def rewound(self) -> None:
        """The machine is back before frames that were not calm, and no rule has seen those."""
        if self._traps:
            self._traps.rewound()

    def are_calm_after(self, inputs: bytes | bytearray) -> bool:
        """True if no rule but the user's can have been broken in these few frames.

        Each fault leaves a trace that outlasts them: a sprung trap, a processor that stays where
        it stopped, or a stack pointer that is not usual.
        """
        counter, pointer = self._machine.pointers()
        memory = self._machine.view()
        is_stopped = memory[counter] == HALT and not memory[_INTERRUPT_ENABLE] & _INTERRUPTS
        if is_stopped or counter == _RST_38_TARGET or not self.stack.is_usual(pointer):
            return False
        if self._traps and not self._traps.are_calm_after(inputs):
            return False
        self.stack.after_frames(pointer)
        return True

    def after_frame(self, buttons: int) -> Fault | None:
        trapped = self._traps.after_frame(buttons) if self._traps else None
        if trapped and trapped.fatal:
            return self._explained(trapped)
        return self._state_after_frame() or trapped

    def _explained(self, fault: Fault) -> Fault:
        """The overflow that caused a crash, or else the crash."""
        if fault.kind == STACK_OVERFLOW:
            return fault
        calls = self._trace.call_stack() if self._trace and not fault.trap else []
        return recursion_behind(self._machine, fault, calls) or self.stack.behind(fault)

    def _state_after_frame(self) -> Fault | None:
        machine = self._machine
        counter, pointer = machine.pointers()
        memory = machine.memory
        opcode = memory.item(counter)
        if opcode == RST_38 and counter == _RST_38_TARGET:
            return self._explained(self._ff_loop())
        if not self._traps and shows_gbdk_panic(machine, pointer):
            detail = "it went into its crash handler, and never came back"
            return fault_at(machine, _RST_38_TARGET, CRASH_HANDLER, detail)
        if opcode == HALT and not memory.item(_INTERRUPT_ENABLE) & _INTERRUPTS:
            detail = "the processor halted with every interrupt disabled, so nothing can wake it"
            return self._explained(fault_at(machine, counter, DEADLOCK, detail))
        if pointer < addresses.BANKED_ROM.stop and self._trace:
            # Games borrow the pointer to read the ROM, but not from deep in a recursion.
            astray = fault_at(machine, counter, STACK_OVERFLOW, "its pointer went into the ROM")
            if fault := recursion_behind(machine, astray, self._trace.call_stack()):
                return fault
        if fault := self.stack.after_frame(pointer):
            return fault
        if rule := next(self._never.newly_met(machine), None):
            return fault_at(machine, counter, NEVER, broken_detail(rule), fatal=False, marks=[rule])
        return None

    def after_crash(self, crash: Crash) -> Fault:
        if self._traps and (fault := self._traps.after_crash()):
            return self._explained(fault)
        if crash.opcode not in ILLEGAL_OPCODES:
            detail = "the emulator could not finish a frame"
            return fault_at(
                self._machine, crash.address, DEADLOCK, detail, certain=False, marks=[0]
            )
        detail = f"the processor ran the illegal opcode {crash.opcode:02X}, which locks it up"
        return self._explained(fault_at(self._machine, crash.address, ILLEGAL_OPCODE, detail))

    def _ff_loop(self) -> Fault:
        """With no trace, its beginning is read from the stack."""
        memory, detail = self._machine.memory.data, FF_LOOP_DETAIL
        for region in (addresses.HIGH_RAM, addresses.WORK_RAM):
            for match in _ABOVE_FF_LOOP.finditer(memory[region]):
                first = (int.from_bytes(match[1], "little") - 1) % addresses.SIZE
                if first not in _RST_38_CODE and memory[first] == RST_38:
                    return fault_at(self._machine, first, FF_LOOP, detail)
        return fault_at(self._machine, _RST_38_TARGET, FF_LOOP, detail, marks=["RAM"])
