"""What the operators and functions of the goal language mean. None of them can fail."""

import operator
from collections.abc import Callable
from typing import NamedTuple

LARGEST = 2**53  # Results are held within this, where floats are still exact.
MAX_WIDTH = 8

Operation = Callable[[int, int], int]


def _held(value: int) -> int:
    return value if -LARGEST <= value <= LARGEST else LARGEST if value > 0 else -LARGEST


def _test(compare: Callable[[int, int], object]) -> Operation:
    return lambda left, right: 1 if compare(left, right) else 0


COMPARISONS: dict[str, Operation] = {
    "==": _test(operator.eq),
    "!=": _test(operator.ne),
    "<": _test(operator.lt),
    "<=": _test(operator.le),
    ">": _test(operator.gt),
    ">=": _test(operator.ge),
}
_EITHER, _BOTH = _test(lambda a, b: a or b), _test(lambda a, b: a and b)

# Loosest first, as in Python.
LEVELS: list[dict[str, Operation]] = [
    {"or": _EITHER, "||": _EITHER},
    {"and": _BOTH, "&&": _BOTH},
    COMPARISONS,
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {"<<": lambda a, b: _held(a << max(0, min(b, 64))), ">>": lambda a, b: a >> max(0, b)},
    {"+": lambda a, b: _held(a + b), "-": lambda a, b: _held(a - b)},
    {
        "*": lambda a, b: _held(a * b),
        "/": lambda a, b: a // b if b else 0,
        "%": lambda a, b: a % b if b else 0,
    },
]
# How far two numbers are from making a comparison true.
SHORTFALLS: dict[Operation, Operation] = {
    COMPARISONS["=="]: lambda a, b: abs(a - b),
    COMPARISONS["<"]: lambda a, b: max(a - b + 1, 0),
    COMPARISONS["<="]: lambda a, b: max(a - b, 0),
    COMPARISONS[">"]: lambda a, b: max(b - a + 1, 0),
    COMPARISONS[">="]: lambda a, b: max(b - a, 0),
}
# The same of two conditions, given how far each is from true.
JOINT_SHORTFALLS: dict[Operation, Operation] = {_EITHER: min, _BOTH: operator.add}
PAIRWISE: dict[str, Operation] = {"min": min, "max": max}


class Reader(NamedTuple):
    """A way to read a number from memory."""

    width: int  # Bytes, unless a second argument says otherwise.
    base: int
    high_first: bool = False
    signed: bool = False

    def decoder(self, width: int) -> Callable[[bytes | memoryview], int]:
        """Its data is shorter than `width` where that runs past the end of memory."""
        base, order = self.base, "big" if self.high_first else "little"
        half = 128 << 8 * (width - 1) if self.signed else 1 << 8 * width

        def binary(data: bytes | memoryview) -> int:
            value = int.from_bytes(data, order)  # type: ignore[arg-type]
            return _held(value if value < half else value - 2 * half)

        def decimal(data: bytes | memoryview) -> int:
            value = 0
            for byte in data if self.high_first else data[::-1]:
                value = value * base + ((byte >> 4) * 10 + (byte & 15) if base == 100 else byte)
            return _held(value)

        return binary if base == 256 else decimal


READERS = {
    "byte": Reader(1, 256),
    "signed": Reader(1, 256, signed=True),
    "word": Reader(2, 256),
    "word_be": Reader(2, 256, high_first=True),
    "bcd": Reader(1, 100),
    "bcd_be": Reader(1, 100, high_first=True),
    "digits": Reader(1, 10),
    "digits_be": Reader(1, 10, high_first=True),
}
