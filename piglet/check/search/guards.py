"""Finds the test that keeps the play from a function, by reading the code that has not run."""

from collections import deque
from collections.abc import Collection
from typing import NamedTuple

from piglet.check.detection.code import BANK, CALLS, JR_IF, ROM_END
from piglet.gameboy.trace import Trace, instructions

_RELATIVE = JR_IF | {0x18}
_ABSOLUTE = CALLS | {0xC2, 0xC3, 0xCA, 0xD2, 0xDA}
_FINAL = frozenset({0x18, 0xC3, 0xC9, 0xD9, 0xE9, 0xFF})  # Nothing runs on past these.
_LOAD_PAIR = frozenset({0x01, 0x11, 0x21})
_LOAD_HL, _LOAD_A, _LOAD_A_HIGH, _LOAD_A_AT_HL = 0x21, 0xFA, 0xF0, 0x7E
_COMPARISONS = frozenset({0xD6, 0xFE})  # `sub n` and `cp n`.
_IMPLIED = {0xA7: 0, 0xB7: 0, 0x3D: 1}  # `and a`, `or a` and `dec a`, with what they test for.
_STORES = frozenset({0xEA, 0xE0, 0x77})
_MOST_BLOCKS = 4000  # That one look reads, since it is repeated as the play runs new code.


class Guard(NamedTuple):
    """A branch that compares a byte of RAM with a number."""

    address: int
    value: int


class FlowGraph:
    """The ways to one function. A block of code is named by its offset in the ROM."""

    def __init__(self, trace: Trace, rom: bytes, goal: int) -> None:
        self._trace, self._rom, self._goal = trace, rom, goal
        self._successors: dict[int, list[int]] = {}

    def guard(self, ran: Collection[int]) -> Guard | None:
        """Of the blocks that ran, the one fewest branches from the goal, if it ends in one."""
        queue = deque((block, block) for block in ran)
        seen: set[int] = set()
        while queue and len(seen) < _MOST_BLOCKS:
            block, origin = queue.popleft()
            for following in self._following(block):
                if following == self._goal:
                    return self._test_in(origin)
                if following not in ran and following not in seen:
                    seen.add(following)
                    queue.append((following, origin))
        return None

    def _code(self, block: int) -> list[tuple[int, bytes]]:
        return list(instructions(self._rom[block : self._trace.block(block).stop]))

    def _following(self, block: int) -> list[int]:
        if block not in self._successors:
            found = []
            for offset, (opcode, *operand) in self._code(block):
                after = block + offset + 1 + len(operand)
                target = self._offset(int.from_bytes(operand, "little"), block)
                if opcode in _RELATIVE:
                    found.append(after + int.from_bytes(operand, signed=True))
                # A call into another bank first loads the function's address.
                elif opcode in _ABSOLUTE or (opcode in _LOAD_PAIR and target == self._goal):
                    found.append(target)
                falls = after == self._goal or after == self._trace.block(block).stop
                found += [after] * (falls and opcode not in _FINAL)
            self._successors[block] = [at for at in found if 0 <= at < len(self._rom)]
        return self._successors[block]

    def _offset(self, address: int, block: int) -> int:
        """From bank 0 there is no telling which bank is meant, so the goal's is assumed."""
        if not BANK <= address < ROM_END:
            return address if address < BANK else -1
        return (block // BANK or self._goal // BANK or 1) * BANK + address % BANK

    def _test_in(self, block: int) -> Guard | None:
        pointer = in_a = guard = None  # The addresses that HL holds, and that A was read from.
        for _, (opcode, *operand) in self._code(block)[:-1]:
            number = int.from_bytes(operand, "little")
            if in_a is not None and (opcode in _COMPARISONS or opcode in _IMPLIED):
                guard = Guard(in_a, _IMPLIED.get(opcode, number))
            elif opcode == _LOAD_HL:
                pointer = number
            elif opcode in (_LOAD_A, _LOAD_A_HIGH):
                in_a = number | 0xFF00 * (opcode == _LOAD_A_HIGH)
            elif opcode == _LOAD_A_AT_HL:
                in_a = pointer
            elif opcode not in _STORES:
                in_a = guard = None
        return guard
