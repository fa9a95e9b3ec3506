"""The rules, as tables. A position is a number, and is seen by the player who is to move."""

from collections.abc import Sequence
from itertools import product

import numpy as np

BLANK, MINE, THEIRS = 0, 1, 2
SQUARES = range(9)  # In reading order: x is `square % 3`, and y is `square // 3`.
PASS = 9  # The move of a player who makes no legal one.
LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))

Board = tuple[int, ...]

_OTHER = (BLANK, THEIRS, MINE)


def line_holder(board: Sequence[int]) -> int:
    """The mark that has three in a row, or `BLANK`."""
    for a, b, c in LINES:
        if board[a] and board[a] == board[b] == board[c]:
            return board[a]
    return BLANK


def turned(board: Sequence[int]) -> Board:
    """The board as the other player sees it."""
    return tuple([_OTHER[mark] for mark in board])


# Passes make every board possible, however many marks each player has.
BOARDS = [b for b in product((BLANK, MINE, THEIRS), repeat=9) if BLANK in b and not line_holder(b)]
START = 0
LOST, DRAWN, WON = ENDS = range(len(BOARDS), len(BOARDS) + 3)
POSITIONS = ENDS.stop

_NUMBERS = {board: number for number, board in enumerate(BOARDS)}


def position_of(board: Sequence[int]) -> int:
    number = _NUMBERS.get(tuple(board))
    return (DRAWN, WON, LOST)[line_holder(board)] if number is None else number


def _successors(board: Board) -> list[int]:
    other = turned(board)
    passed = position_of(other)
    moved = [
        passed if other[square] else position_of((*other[:square], THEIRS, *other[square + 1 :]))
        for square in SQUARES
    ]
    return [*moved, passed]


# The position that each move hands to the other player. An illegal move is a pass.
AFTER = [*map(_successors, BOARDS), *([end] * (PASS + 1) for end in reversed(ENDS))]
LEGAL = [*([s for s in SQUARES if not board[s]] for board in BOARDS), *([PASS] for _ in ENDS)]
MARKS = np.array(BOARDS, np.uint8)


def is_over(position: int) -> bool:
    return position >= LOST


def outcome(end: int) -> int:
    """1 for a win, 0 for a draw and -1 for a loss."""
    return end - DRAWN
