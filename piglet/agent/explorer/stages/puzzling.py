"""Tries every move from every state, in a game that lies still between moves, as a puzzle does."""

from collections.abc import Mapping
from random import Random
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer.feedback import Feedback
from piglet.agent.explorer.screen import Screen
from piglet.agent.explorer.stages.exploring import Exploring
from piglet.agent.explorer.stages.stage import Plan, Stage
from piglet.agent.explorer.step import STEP
from piglet.agent.explorer.stepper import Rollout
from piglet.agent.explorer.table import Ints, Table, check_rows
from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, UP, A, B
from piglet.learner import stored

_MOVES = UP, DOWN, LEFT, RIGHT, A, B
_DIRECTIONS = 4
_NO_STATE = -1
_CLAIM, _LEAST_CLAIM = 1.2, 0.02
_SEEDING = 0.1  # The chance that a batch looks for a state elsewhere, as after a menu.
_LONGEST_MOVE = 10  # Steps with nothing new, in which a move must come to rest.
_PATIENT_STEPS = 6  # For which a new place must lie still, to show that the game waits.
_MOVE_COST, _NOISE = 0.02, 0.1  # In progress. The first makes the search breadth-first.
_FRESH_START = 0.3  # Progress that counts as a new puzzle.
_STATES_A_CHOICE = 200
_MOST_STATES = 100_000  # Each holds a moment, so past this she forgets them and begins again.
_MOVES_A_STATE = 8  # If more are needed to find one, the moves do little in this game.


class States(Table):
    """The layouts of the screen at which the game has come to rest."""

    columns: ClassVar = dict.fromkeys(("layout", "node", "moves", "tried"), np.int64)

    layout: Ints
    node: Ints
    moves: Ints  # Since its puzzle began.
    tried: Ints  # How many of `_MOVES`, in their order.

    def __init__(self) -> None:
        super().__init__(SimpleNamespace())
        self.known: set[int] = set()

    def add(self, layout: int, node: int, moves: int) -> None:
        row = self.extend(1)
        self.layout[row], self.node[row], self.moves[row], self.tried[row] = layout, node, moves, 0
        self.known.add(layout)

    def open(self) -> Ints:
        """Those that have moves left to try."""
        return (self.tried[: self.count] < len(_MOVES)).nonzero()[0]

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        check_rows(self.tried, len(_MOVES) + 1, "a state")
        self.known = set(self.layout.tolist())


class Puzzling(Stage):
    """A rollout is one move, which lasts until the layout stops changing."""

    doing, steers = "trying every move", True
    learned = stored(
        states="_states",
        queue="_queue",
        state="_state",
        move="_move",
        layout="_layout",
        still="_still",
        patience="_patience",
        useful="_useful",
        used="_used",
    )

    def __init__(self, feedback: Feedback, rng: Random, screen: Screen, seeds: Exploring) -> None:
        super().__init__(feedback, rng)
        self._screen, self._seeds = screen, seeds
        self._states = States()
        self._queue: list[int] = []
        self._state, self._move = _NO_STATE, 0  # Those of the present rollout.
        self._layout = self._still = 0  # After its last step, and for how many it has been so.
        self._patience = 0.5  # How often the game has lately lain still when left alone.
        # For each move, how often it led to a new state, and how often it was played.
        self._useful, self._used = np.ones((2, len(_MOVES)))

    def claim(self, drought: float) -> float:
        """It is small if the game does not wait, or if Up and Down lead nowhere."""
        upright, level = self._useful[:_DIRECTIONS].reshape(2, 2).sum(axis=1)
        fit = (self._patience * min(2 * upright / level, 1)) ** 2
        fit *= min(_MOVES_A_STATE * self._useful.sum() / self._used.sum(), 1)
        return max(float(_CLAIM * fit), _LEAST_CLAIM)

    def plan(self) -> Plan:
        self._still = 0
        while self._queue or self._refill():
            states = self._states
            self._state = state = self._queue[-1]
            self._move = move = states.tried.item(state)
            states.tried[state] = min(move + 1, len(_MOVES))
            if move + 1 >= len(_MOVES):
                self._queue.pop()
            if move < len(_MOVES) and self._is_worth_trying(move):
                self._layout = states.layout.item(state)
                return Plan(Rollout(states.node.item(state)), _tap(move))
        self._state = self._layout = _NO_STATE
        start = self.feedback.leader if self.rng.random() < 0.5 else self._seeds.choose()
        return Plan(Rollout(start), bytes(STEP))

    def _is_worth_trying(self, move: int) -> bool:
        """A and B do nothing in most puzzles, and would take a third of the time."""
        odds = 0.1 + 10 * self._useful.item(move) / self._used.item(move)
        return move < _DIRECTIONS or self.rng.random() < odds

    def _refill(self) -> bool:
        """Lines up the states with most progress and fewest moves. False to seed one instead."""
        if self._states.count > _MOST_STATES:
            self._states = States()
        states, rows = self._states, self._states.open()
        if not len(rows) or self.rng.random() < _SEEDING:
            return False
        noise = np.random.default_rng(self.rng.getrandbits(32)).gumbel(0, _NOISE, len(rows))
        merit = self.tree.progress[states.node[rows]] - _MOVE_COST * states.moves[rows] + noise
        self._queue = rows[merit.argsort()[-max(4, len(rows) // _STATES_A_CHOICE) :]].tolist()
        return True

    def follow(self, rollout: Rollout) -> bytes | None:
        is_seed, layout = self._state == _NO_STATE, self._screen.layout()
        self._still, self._layout = (self._still + 1) * (layout == self._layout), layout
        if self._still and rollout.steps == 1 and self._move < _DIRECTIONS:
            return _tap(self._move)  # A push may need a longer press.
        has_settled = self._still >= (_PATIENT_STEPS if is_seed else 1)
        if not has_settled and rollout.idle < _LONGEST_MOVE + _PATIENT_STEPS * is_seed:
            return bytes(STEP)
        is_new = has_settled and layout not in self._states.known
        moves = 0
        if is_seed:
            self._patience += 0.05 * (has_settled - self._patience)
            self._used += not (is_new or len(self._states.open()))  # There is nothing left to try.
        else:
            self._used[self._move] += 1
            self._useful[self._move] += is_new
            gain = self.tree.progress.item(rollout.node) - self.tree.progress.item(rollout.start)
            moves = (self._states.moves.item(self._state) + 1) * (gain < _FRESH_START)
        if is_new:
            self._states.add(layout, rollout.node, moves)
            rollout.keep(rollout.node)
        return None

    def nodes(self) -> list[int]:
        nodes: list[int] = self._states.node[self._states.open()].tolist()
        return nodes

    def renumber(self, numbers: Ints) -> None:
        rows = self._states.open()
        self._states.node[rows] = numbers[self._states.node[rows]]

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        check_rows(
            [row + 1 for row in (self._state, *self._queue)], self._states.count + 1, "a state"
        )
        check_rows([self._move], len(_MOVES), "a move")


def _tap(move: int) -> bytes:
    return bytes([_MOVES[move]]) * 6 + bytes(2)
