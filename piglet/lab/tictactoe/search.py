"""Two ways to value squares: plain playouts, as the `playout` brain does, and tree search."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from math import log, sqrt
from random import Random
from typing import NamedTuple

from piglet.brains.playout import tally_playouts
from piglet.lab.tictactoe.rules import AFTER, LEGAL, LOST, is_over, outcome

PLAYOUTS = 4000  # For one decision.

_EXPLORATION = 1.4
_CHILDREN = [[after[move] for move in moves] for after, moves in zip(AFTER, LEGAL, strict=True)]


class Verdict(NamedTuple):
    move: int
    values: dict[int, float]  # Of each legal square, from -1 to 1.


def playout(position: int, rng: Random) -> int:
    """Random moves to the end. The outcome is that of the player who moved last before them."""
    sign, random = -1, rng.random
    while position < LOST:
        children = _CHILDREN[position]
        position, sign = children[int(random() * len(children))], -sign
    return sign * outcome(position)


@cache
def limit_of_playouts(position: int) -> Fraction:
    """What the mean of `playout` tends to."""
    if is_over(position):
        return Fraction(-outcome(position))
    children = _CHILDREN[position]
    return -sum(map(limit_of_playouts, children), Fraction()) / len(children)


def by_playouts(position: int, rng: Random, playouts: int = PLAYOUTS) -> Verdict:
    moves, children = LEGAL[position], _CHILDREN[position]
    tally = tally_playouts(children, lambda child: playout(child, rng), -(-playouts // len(moves)))
    return Verdict(moves[tally.best(rng)], dict(zip(moves, tally.values(), strict=True)))


class _Node:
    """Its total is of the outcomes for the player who moved to it."""

    __slots__ = ("children", "position", "total", "visits")

    def __init__(self, position: int) -> None:
        self.position = position
        self.total = self.visits = 0
        self.children: list[_Node] = []

    def explore(self, rng: Random) -> int:
        if not self.visits or is_over(self.position):
            result = playout(self.position, rng)
        else:
            result = -self._most_promising().explore(rng)
        self.total += result
        self.visits += 1
        return result

    def _most_promising(self) -> "_Node":
        untried = _CHILDREN[self.position][len(self.children) :]
        if untried:
            self.children.append(_Node(untried[0]))
            return self.children[-1]
        reach = _EXPLORATION * sqrt(log(self.visits))
        return max(self.children, key=lambda c: c.total / c.visits + reach / sqrt(c.visits))


def by_tree_search(position: int, rng: Random, playouts: int = PLAYOUTS) -> Verdict:
    """UCT: each side steers the playouts to its best moves so far, or to those least tried."""
    root = _Node(position)
    for _ in range(playouts):
        root.explore(rng)
    tried = dict(zip(LEGAL[position], root.children, strict=False))
    move = max(tried, key=lambda move: tried[move].visits)
    return Verdict(move, {move: node.total / node.visits for move, node in tried.items()})


Search = Callable[[int, Random, int], Verdict]
SEARCHES: dict[str, Search] = {"playouts": by_playouts, "tree search": by_tree_search}
