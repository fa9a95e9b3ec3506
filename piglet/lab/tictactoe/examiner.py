"""Exact results against random and perfect play. Nothing that breeds may ask here."""

from collections.abc import Callable, Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

from piglet.lab.tictactoe.rules import AFTER, LEGAL, PASS, START, is_over, outcome

Rival = Callable[[int], Sequence[int]]  # The moves that it picks among evenly, in a position.


class Record(NamedTuple):
    """Shares of all games."""

    won: float
    drawn: float
    lost: float


@cache
def worth(position: int) -> int:
    """The outcome of perfect play on both sides."""
    if is_over(position):
        return outcome(position)
    return max(-worth(AFTER[position][move]) for move in LEGAL[position])


def random_play(position: int) -> Sequence[int]:
    return LEGAL[position]


def perfect_play(position: int) -> Sequence[int]:
    return [move for move in LEGAL[position] if -worth(AFTER[position][move]) == worth(position)]


def examine(player: Callable[[int], int], rival: Rival) -> Record:
    """Follows every game that the rival might play, half of them as each side."""

    def mean(records: Sequence[Record]) -> Record:
        return Record(*map(fmean, zip(*records, strict=True)))

    @cache
    def to_move(position: int) -> Record:
        if is_over(position):
            return Record(*(float(outcome(position) == result) for result in (1, 0, -1)))
        return waiting(AFTER[position][player(position)])

    def waiting(position: int) -> Record:
        moves = [PASS] if is_over(position) else rival(position)
        return mean([to_move(AFTER[position][move]) for move in moves])

    return mean([to_move(START), waiting(START)])
