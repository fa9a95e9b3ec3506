"""Programs bred as lists of rules, whose new rules fit a game that the parent lost.

This is how `piglet evolve` adds a rule just before the leader's progress ended. Nothing here
knows of lines, threats or symmetry: a new rule tests a few marks, and moves at a random square.
"""

from collections.abc import Sequence
from random import Random

import numpy as np

from piglet.lab.tictactoe.games import Results
from piglet.lab.tictactoe.programs import LANGUAGE, fires
from piglet.lab.tictactoe.rules import BOARDS, LEGAL, SQUARES, is_over
from piglet.trees import Tree
from piglet.trees.building import call
from piglet.trees.variation import Trees

Rulebook = tuple[Tree, ...]  # The first rule that makes a legal move decides.

_RULES = Trees(LANGUAGE, (2, 3), max_size=40)
_MAX_NODES = 1800  # With its `do`s, a champion must fit in a file.
_MARKS_TESTED = (1, 2, 2, 2, 3, 3, 4)


def as_program(rules: Rulebook) -> Tree:
    half = len(rules) // 2
    return call("do", as_program(rules[:half]), as_program(rules[half:])) if half else rules[0]


class Rulebooks:
    def __init__(self) -> None:
        self._parents: dict[Rulebook, int] = {}
        self._results: Results | None = None

    def witness(self, parents: Sequence[Rulebook], results: Results) -> None:
        """Takes the games of those who breed next."""
        self._parents = {rules: index for index, rules in enumerate(parents)}
        self._results = results

    def spawn(self, rng: Random) -> Rulebook:
        return tuple(_RULES.spawn(rng) for _ in range(rng.randint(1, 6)))

    def cross(self, mother: Rulebook, father: Rulebook, rng: Random) -> Rulebook:
        gift = rng.choice(father)
        child = [rule for rule in mother if rule != gift]
        child.insert(rng.randint(0, len(child)), gift)
        return _within_limit(child, mother)

    def mutate(self, parent: Rulebook, rng: Random) -> Rulebook:
        way, child, index = rng.random(), list(parent), rng.randrange(len(parent))
        if way < 0.6 and (defeat := self._defeat(parent, rng)):
            position = defeat[-1] if rng.random() < 0.5 else rng.choice(defeat)
            decisive = next((n for n, r in enumerate(parent) if fires(r, position)), len(parent))
            place = decisive if rng.random() < 0.3 else rng.randint(0, decisive)
            child.insert(place, _rule_for(position, rng))
        elif way < 0.8 and len(child) > 1:
            del child[index]
        elif way < 0.9:
            child.insert(rng.randrange(len(child)), child.pop(index))
        else:
            child[index] = _RULES.mutate(child[index], rng)
        return _within_limit(child, parent)

    def size(self, rules: Rulebook) -> int:
        return sum(map(len, rules))

    def _defeat(self, parent: Rulebook, rng: Random) -> list[int]:
        """The positions that it faced in one of the games that it lost, if any."""
        if self._results is None:
            return []
        index = self._parents[parent]
        lost = np.flatnonzero(self._results.outcomes[index] < 0)
        faced = self._results.faced[:, index, rng.choice(lost)].tolist() if len(lost) else []
        return [position for position in faced if not is_over(position)]


def _rule_for(position: int, rng: Random) -> Tree:
    board, move = BOARDS[position], rng.choice(LEGAL[position])
    marked = [square for square in SQUARES if board[square]]
    rule = call("move", move % 3, move // 3)
    for square in sorted(rng.sample(marked, min(rng.choice(_MARKS_TESTED), len(marked)))):
        rule = call("when", call("=", call("read", square % 3, square // 3), board[square]), rule)
    return rule


def _within_limit(child: list[Tree], otherwise: Rulebook) -> Rulebook:
    return tuple(child) if sum(map(len, child)) + len(child) <= _MAX_NODES else otherwise
