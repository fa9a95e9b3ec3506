"""Walks by a map of tiles to whatever has not been tried, in games that are seen from above."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from numpy.typing import NDArray

from piglet.agent.explorer.feedback import Feedback
from piglet.agent.explorer.observer import Observer
from piglet.agent.explorer.stages.exploring import Exploring
from piglet.agent.explorer.stages.stage import Plan, Stage
from piglet.agent.explorer.stages.tiles import NO_EDGE, WAYS, TileMap
from piglet.agent.explorer.step import STEP
from piglet.agent.explorer.stepper import Rollout
from piglet.agent.explorer.table import Ints, check_rows
from piglet.agent.explorer.tree import ROOT
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, SELECT, START, UP, A, B
from piglet.learner import stored

# A new press ends a page of text, and a long one hurries it.
SKIP_TEXT = bytes(1) + bytes([A]) * (STEP - 1)

_CLAIM, _LEAST_FIT = 2.0, 0.03
_JUMP, _TO_THE_LEADER = 0.3, 0.35  # The chance of a new start, and that it is the leader.
_SHORTEST, _LONGEST = 40, 300  # Steps of a rollout. After a shorter one she starts elsewhere.
_LONGEST_WAIT, _MOST_BLOCKED, _SLOWEST_TILE = 100, 12, 3  # Steps.
_STRIDE = range(6, 13)  # Pixels in a step. With more she could pass a door, so she taps instead.
_ACTIONS = (A,) * 42 + (B,) * 5 + (SELECT,) * 2 + (START,)
_CHOICES = (UP, DOWN, DOWN, LEFT, RIGHT, B, START, *(NONE,) * 21)  # Before an answer in a dialogue.
_SWITCH_TRY = 0.3  # What a try counts as, if it changed the game's variables.


class Walking(Stage):
    """Takes the shortest way to an edge of her map that is worth trying, and presses A there.

    What once answered is tried again whenever the game's variables are as they never were there.
    Her rollouts mostly follow one another, so that one run gathers every key.
    """

    doing, steers = "walking to what she has not tried", True
    learned = stored(
        map="_map",
        end="_end",
        path="_path",
        edge="_edge",
        state="_state",
        round="_round",
        waited="_waited",
        stood="_stood",
        blocked="_blocked",
        found="_found",
        hold="_hold",
        fit="_fit",
    )

    def __init__(
        self, feedback: Feedback, rng: Random, observer: Observer, starts: Sequence[Exploring]
    ) -> None:
        super().__init__(feedback, rng)
        self._observer, self._starts, self._map = observer, starts, TileMap()
        self._end = ROOT  # Of her last rollout, if she is to go on from there.
        self._path: list[int] = []  # The edges still to take, of which the next is last.
        self._edge, self._state = NO_EDGE, 0  # The one being taken, and the game's state before.
        self._round = 0  # It stands for the state where the variables are unknown.
        # Steps for which she has had no control, been on her way out of a tile, and not moved.
        self._waited = self._stood = self._blocked = 0
        self._found = False  # Whether this edge has run new code.
        self._hold = STEP  # Frames for which a direction is held.
        self._fit = 1.0  # How often an edge has lately led where the map says.

    def claim(self, drought: float) -> float:
        """She needs the scene and the position, and a platformer will not keep to her map."""
        has_map = self.tree.scene[self.feedback.leader] and self.tree.x[self.feedback.leader]
        return _CLAIM * max(self._fit**4, _LEAST_FIT) * bool(has_map)

    def plan(self) -> Plan:
        rng, leader = self.rng, self.feedback.leader
        if self._end == ROOT or rng.random() < _JUMP:
            self._end = (
                leader if rng.random() < _TO_THE_LEADER else rng.choice(self._starts).choose()
            )
            self._round += 1
        self._path, self._edge, self._found = [], NO_EDGE, False
        self._waited = self._stood = self._blocked = 0
        return Plan(Rollout(self._end), bytes(STEP))

    def follow(self, rollout: Rollout) -> bytes | None:
        tree, node, edge = self.tree.views, rollout.node, self._edge
        if self.tree.has_died(node):
            rollout.died = True
            return None
        self._found |= self.feedback.filer.new_code
        if not tree.has_player[node]:
            return self._wait()
        here, parent = (
            self._map.tile(tree.scene[node], tree.x[node], tree.y[node]),
            tree.parent[node],
        )
        state = self._observer.state(not self._waited and edge != NO_EDGE) or self._round
        if edge != NO_EDGE:
            moved = abs(tree.x[node] - tree.x[parent]) + abs(tree.y[node] - tree.y[parent])
            if moved and here == edge & ~3 and not self._waited and self._stood < _SLOWEST_TILE:
                self._stood += 1
                return self._press(NONE)
            self._pace(moved, is_walk=not (self._waited or tree.has_warped[node]))
            self._learn(node, here, has_switched=state != self._state)
        self._waited, self._stood, self._found = 0, 0, False
        if rollout.steps >= _LONGEST or self._blocked > _MOST_BLOCKED:
            return None
        if not self._path or self._path[-1] & ~3 != here:
            self._path = self._map.path(here, state, self.rng.randrange(len(WAYS)))
        self._edge, self._state = self._path.pop(), state
        return self._press(NONE if self._path else self.rng.choice(_ACTIONS))

    def _wait(self) -> bytes | None:
        self._waited = 1 if self.feedback.filer.new_code else self._waited + 1
        if self._waited > _LONGEST_WAIT:
            return None
        choice = self.rng.choice(_CHOICES)
        return bytes([choice, choice]) + SKIP_TEXT[:-2] if choice else SKIP_TEXT

    def _press(self, action: int) -> bytes:
        """The action comes once she has turned to face the edge."""
        pad = WAYS[self._edge & 3][0]
        return bytes([pad * (at < self._hold) | action * (3 <= at < 6) for at in range(STEP)])

    def _pace(self, moved: int, is_walk: bool) -> None:
        self._blocked = 0 if moved or self._found else self._blocked + 1
        if self._blocked > 1:
            self._hold = STEP
        elif is_walk and moved and moved not in _STRIDE:
            self._hold = (
                min(2 * self._hold, STEP) if moved < _STRIDE[0] else max(self._hold // 2, 1)
            )

    def _learn(self, node: int, here: int, has_switched: bool) -> None:
        """Notes on the map what the edge did."""
        tree, edge, is_target = self.tree.views, self._edge, not self._path
        expected, is_news = self._map.to.item(edge), self._found and self._waited > 0
        self._round += is_news
        if not is_target:
            self._fit += 0.003 * ((expected == here) - self._fit)
            if expected == here:
                return
        # A gate or a guard may be gone later, where a wall will not.
        _, across, down = WAYS[edge & 3]
        ahead = tree.x[node] + 16 * across, tree.y[node] + 12 * down
        is_barred = here == edge & ~3 and (
            expected not in (NO_EDGE, here) or self._observer.screen.has_sprite(*ahead)
        )
        has_answered = self._waited > 0 and not tree.has_warped[node]
        is_try = is_target and (not has_switched or self.rng.random() < _SWITCH_TRY)
        tries, state = None if is_news else int(is_try), self._state if is_target else -1
        self._map.note(edge, here, state, has_answered or is_barred, tries)

    def end(self, rollout: Rollout) -> float:
        is_stuck = self._blocked > _MOST_BLOCKED or rollout.steps < _SHORTEST
        self._end = ROOT if is_stuck else rollout.node
        if rollout.died or self._waited > _LONGEST_WAIT:
            if self._edge != NO_EDGE:  # The map keeps her from it as it would from a wall.
                self._map.note(self._edge, self._edge & ~3, self._state, False, 1)
            self._end = self.tree.ancestor(self._end, self._waited + self.rng.randint(2, 30))
        rollout.keep(self._end)
        return 0.0

    def nodes(self) -> list[int]:
        return [self._end]

    def renumber(self, numbers: Ints) -> None:
        self._end = int(numbers[self._end])

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        edges = [edge - NO_EDGE for edge in (self._edge, *self._path)]
        check_rows(edges, self._map.count - NO_EDGE, "the walker's path")
