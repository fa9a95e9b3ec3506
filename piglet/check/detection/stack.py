"""Tells an overflowing stack from one that was moved, by the stack pointer at each frame's end.

Games move the stack, keep several, and borrow the pointer for fast copies, so depth alone proves
nothing. Recursion leaves proof: the same return address, again and again.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from piglet.check.detection.code import CALLS, VECTORS_END
from piglet.check.detection.faults import STACK_OVERFLOW, Fault, fault_at
from piglet.gameboy import Machine, addresses
from piglet.gameboy.trace import Branch

_DEEP = 1024  # Bytes: 512 calls.
_REPEATS = 8  # Of one return address,
_SAMPLE = 512  # within so many bytes.
_RECURSION = 64  # Calls on the stack that are among those repeats.
_BRINK = 16  # Bytes.
_LASTING_FRAMES = 10
_RUNAWAY_FRAMES = 8
_RUNAWAY_STEPS = range(_DEEP, 0x5000)  # As much as a frame of nothing but pushes can add.
_HARDWARE = range(0xFE01, 0xFF80)
_FLOORS = (addresses.HIGH_RAM.start, addresses.WORK_RAM.start, addresses.CARTRIDGE_RAM.start)
_CALL_LENGTH = 3
_FF_LOOP_ASKEW = 0x3900  # An FF loop fills the stack with 0039, which is also read a byte off.
_CODE = range(0x0150, addresses.BANKED_ROM.stop)

StackState = tuple[int, int, int, int]


def call_before(memory: memoryview, word: int) -> int | None:
    """Where the call is, if this word on the stack is a return address."""
    call = word - _CALL_LENGTH
    return call if word in _CODE and memory[call] in CALLS else None


def recursion_behind(machine: Machine, crash: Fault, calls: Sequence[Branch]) -> Fault | None:
    """The overflow that caused a crash, if the trace's call stack shows a deep recursion.

    A stack that has run into variables crashes the game in many places and ways. All of those
    have the calls of the recursion in common, however long its cycle is.
    """
    counts = Counter(call.source for call in calls if call.source.address >= VECTORS_END)
    cycle = {call: count for call, count in counts.items() if count >= _REPEATS}
    if sum(cycle.values()) < _RECURSION:
        return None
    detail = f"the stack overflowed, and then {crash.detail}"
    marks = [call.address for call in cycle]
    return fault_at(machine, max(cycle, key=cycle.__getitem__), STACK_OVERFLOW, detail, marks=marks)


class StackWatch:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.top = 0  # Where the stack in use begins.
        self._last = self._troubled_frames = self._leaps = 0
        self._harmless: set[int] = set()

    @property
    def state(self) -> StackState:
        return self.top, self._last, self._troubled_frames, self._leaps

    @state.setter
    def state(self, state: StackState) -> None:
        self.top, self._last, self._troubled_frames, self._leaps = state

    @property
    def _floor(self) -> int:
        return next((floor for floor in _FLOORS if self.top > floor), 0)

    def is_usual(self, pointer: int) -> bool:
        """Whether some frame has ended with the pointer there, and nothing was wrong."""
        return pointer in self._harmless and not self._troubled_frames and self._leaps <= 1

    def after_frames(self, pointer: int) -> None:
        """In place of `after_frame`, for frames at whose end the pointer `is_usual`."""
        self._last, self._leaps = pointer, 0
        if not 0 <= self.top - pointer < _DEEP:
            self.top = pointer

    def after_frame(self, pointer: int) -> Fault | None:
        if pointer == self._last and not self._troubled_frames and not self._leaps:
            self._harmless.add(pointer)
            return None
        self._leaps = self._leaps + 1 if (self._last - pointer) & 0xFFFF in _RUNAWAY_STEPS else 0
        self._last = pointer
        deep = self.top - pointer >= _DEEP
        if pointer > self.top or (deep and self._repeated_call() is None):
            self.top, deep = pointer, False
        outside = pointer < self._floor or pointer in _HARDWARE
        self._troubled_frames = self._troubled_frames + 1 if deep or outside else 0
        if not self._troubled_frames and self._leaps <= 1:  # One leap is a change of stacks.
            self._harmless.add(pointer)
        lasting = self._troubled_frames >= _LASTING_FRAMES
        if self._leaps >= _RUNAWAY_FRAMES or (outside and (deep or lasting)):
            return self._fault(f"the stack has left its RAM, and stands at {pointer:04X}", True)
        if self._troubled_frames == _LASTING_FRAMES:
            return self._fault("the stack is over 1 KB deep in one repeated call", False)
        return None

    def behind(self, crash: Fault) -> Fault:
        """The overflow that caused a crash, or else the crash."""
        deep = self.top - crash.registers.sp >= _DEEP and self._repeated_call() is not None
        # The first return from beyond the floor crashes, so no frame may ever end out there.
        at_brink = 0 <= self._last - self._floor <= _BRINK < self.top - self._last
        if deep or at_brink or self._troubled_frames:
            return self._fault(f"the stack overflowed, and then {crash.detail}", True)
        return crash

    def _fault(self, detail: str, certain: bool) -> Fault:
        call = self._repeated_call()
        return fault_at(
            self._machine,
            self._machine.registers().pc if call is None else call,
            STACK_OVERFLOW,
            detail,
            certain=certain,
            fatal=certain,
            marks=[call],
        )

    def _repeated_call(self) -> int | None:
        """It must go on deep down, since an ordinary stack may repeat a call near its top."""
        bottom = max(self.top - _DEEP, self._floor)
        near_top = self._calls_repeated(max(self.top - _SAMPLE, 0), self.top)
        if not near_top:
            return None
        deep_down = self._calls_repeated(bottom, min(bottom + _SAMPLE, self.top))
        return min(near_top & deep_down, default=None)

    def _calls_repeated(self, start: int, stop: int) -> set[int]:
        memory = self._machine.memory
        stack = memory[start:stop].astype(np.uint16)
        low, high = stack[:-1], stack[1:]
        # A pair of equal bytes is far more likely a filled buffer.
        words, counts = np.unique((low | high << 8)[low != high], return_counts=True)
        repeated = (counts >= _REPEATS) & (words != _FF_LOOP_ASKEW)
        calls = (call_before(memory.data, word) for word in words[repeated].tolist())
        return set(filter(None, calls))
