"""Programs that can only read a square and move at a square, and what they do in every position.

A program's turn ends with its first legal move. It is run on all 11,093 positions at once: a set
of positions is the bits of one integer, and a value from 0 to 3 is two such sets.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from piglet.lab.tictactoe.rules import BLANK, MARKS, MINE, PASS, POSITIONS, SQUARES, THEIRS
from piglet.trees import Code, Language, Primitive, Tree
from piglet.trees.language import NUMBER
from piglet.trees.primitives import CONTROL, whole_numbers

Moves = NDArray[np.uint8]  # A player's move in each position.
_Value = tuple[int, int]  # Where its bit of 1 is set, and its bit of 2.


def _where(flags: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


_ALL = (1 << len(MARKS)) - 1
_ZERO = (0, 0)
_BLANKS = [_where(column == BLANK) for column in MARKS.T]
_READINGS = [(_where(column == MINE), _where(column == THEIRS)) for column in MARKS.T]


class _Turn:
    def __init__(self, barred: Collection[int]) -> None:
        self.free = [0 if square in barred else _BLANKS[square] for square in SQUARES]
        self.running = _ALL  # The positions that have reached this branch, and not yet moved.
        self.moved = [0] * len(SQUARES)


class _Number:
    def __init__(self, number: int) -> None:
        self.number = number

    def __call__(self, turn: _Turn, /) -> _Value:
        return _ALL if self.number & 1 else 0, _ALL if self.number & 2 else 0


def _squares(x: _Value, y: _Value) -> Iterator[tuple[int, int]]:
    """Each square of the board, and where these coordinates name it."""
    columns, rows = ((_ALL ^ (a | b), a ^ (a & b), b ^ (a & b)) for a, b in (x, y))
    for row, in_row in enumerate(rows):
        for column, in_column in enumerate(columns):
            if where := in_row & in_column:
                yield 3 * row + column, where


def _fixed_square(x: Code, y: Code) -> int | None:
    if isinstance(x, _Number) and isinstance(y, _Number) and x.number < 3 and y.number < 3:
        return 3 * y.number + x.number
    return None


def _read(x: Code, y: Code) -> Code:
    def read(turn: _Turn) -> _Value:
        mine = theirs = 0
        for square, where in _squares(x(turn), y(turn)):
            mine |= _READINGS[square][0] & where
            theirs |= _READINGS[square][1] & where
        return mine, theirs

    fixed = _fixed_square(x, y)
    return read if fixed is None else lambda turn: _READINGS[fixed]


def _move(x: Code, y: Code) -> Code:
    fixed = _fixed_square(x, y)

    def move(turn: _Turn) -> _Value:
        for square, where in _squares(x(turn), y(turn)) if fixed is None else [(fixed, _ALL)]:
            legal = turn.running & turn.free[square] & where
            turn.moved[square] |= legal
            turn.running ^= legal
        return _ZERO

    return move


def _only(where: int, code: Code, turn: _Turn) -> _Value:
    """Runs the code in these positions, and gives 0 in the others."""
    inside = turn.running & where
    if not inside:
        return _ZERO
    outside, turn.running = turn.running ^ inside, inside
    low, high = code(turn)
    turn.running |= outside
    return low & where, high & where


def _truth(value: _Value) -> int:
    return value[0] | value[1] if value[1] else value[0]


def _if(test: Code, then: Code, otherwise: Code) -> Code:
    def run(turn: _Turn) -> _Value:
        true = _truth(test(turn))
        a, b = _only(true, then, turn), _only(_ALL ^ true, otherwise, turn)
        return a[0] | b[0], a[1] | b[1]

    return run


def _when(test: Code, then: Code) -> Code:
    return lambda turn: _only(_truth(test(turn)), then, turn)


def _equal(left: Code, right: Code) -> Code:
    def run(turn: _Turn) -> _Value:
        a, b = left(turn), right(turn)
        return _ALL ^ ((a[0] ^ b[0]) | (a[1] ^ b[1])), 0

    return run


LANGUAGE = Language(
    [
        Primitive("read", 2, _read),
        Primitive("move", 2, _move, weight=3),
        Primitive(NUMBER, 0, _Number, whole_numbers(0, 3)),
        Primitive("=", 2, _equal, weight=0.5),
        Primitive("if", 3, _if, weight=0.5),
        Primitive("when", 2, _when, weight=0.5),
        next(primitive for primitive in CONTROL if primitive.name == "do"),
    ]
)


def moves_of(program: Tree, barred: Collection[int] = ()) -> Moves:
    """A move at a barred square does nothing, which shows what the program would try next."""
    return _table(_run(program, barred))


def moves_of_rules(rules: Sequence[Tree]) -> Moves:
    """As if they were joined by `do`, but quicker, since relatives share most of their rules."""
    moved, running = [0] * len(SQUARES), _ALL
    for rule in rules:
        for square, where in _effects(rule):
            taken = where & running
            moved[square] |= taken
            running ^= taken
    return _table(moved)


def fires(rule: Tree, position: int) -> bool:
    return any(where >> position & 1 for _, where in _effects(rule))


@lru_cache(maxsize=4096)
def _effects(rule: Tree) -> list[tuple[int, int]]:
    return [(square, where) for square, where in enumerate(_run(rule, ())) if where]


def _run(program: Tree, barred: Collection[int]) -> list[int]:
    turn = _Turn(barred)
    LANGUAGE.compile(program)(turn)
    return turn.moved


def _table(moved: Sequence[int]) -> Moves:
    packed = b"".join([where.to_bytes(POSITIONS // 8 + 1, "little") for where in moved])
    flags = np.unpackbits(np.frombuffer(packed, np.uint8), bitorder="little").reshape(PASS, -1)
    flags *= np.arange(PASS, 0, -1, dtype=np.uint8)[:, None]  # At most one is set in a column.
    moves: Moves = PASS - flags.max(axis=0)[:POSITIONS]
    return moves
