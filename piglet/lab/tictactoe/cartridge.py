"""The bundled cartridge, and a brain that plays noughts on it by pressing its buttons."""

from collections.abc import Callable
from enum import IntEnum
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from piglet.brains import Brain, Press
from piglet.gameboy import Machine
from piglet.gameboy.bundled import FOLDER
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, SELECT, UP, A
from piglet.goals.symbols import Symbol, read_symbols
from piglet.lab.tictactoe.boards import Opinion, valued
from piglet.lab.tictactoe.champions import SHIPPED, read_champion
from piglet.lab.tictactoe.programs import moves_of
from piglet.lab.tictactoe.rules import PASS, START, position_of, turned
from piglet.lab.tictactoe.search import PLAYOUTS, SEARCHES, Search
from piglet.settings import Settings, unknown
from piglet.trees import Tree

ROM = FOLDER / "pig-tac-toe.gb"
CROSSES, NOUGHTS = 1, 2

_PONDERING, _STEP, _TAP = 45, 10, 2  # Frames, so that a person can follow.
_RANKS = ("1st", "2nd", "3rd", *(f"{rank}th" for rank in range(4, 10)))


class State(IntEnum):
    BOOT, TITLE, BUSY, CHOOSING, OVER = range(5)


class Game(NamedTuple):
    state: int
    turn: int
    cursor: int
    position: int  # As the player to move sees it.
    scores: tuple[int, ...]  # Draws, and the wins of crosses and noughts.

    def awaits(self, mark: int) -> bool:
        return self.state == State.CHOOSING and self.turn == mark


@cache
def _symbols() -> dict[str, Symbol]:
    return read_symbols(ROM.with_suffix(".sym"))


def read_game(machine: Machine) -> Game:
    def read(name: str, count: int = 1) -> list[int]:
        start = _symbols()[name].address
        return list(machine.memory[start : start + count].tobytes())

    state, turn, cursor = read("wState") + read("wTurn") + read("wCursor")
    if state in (State.BOOT, State.TITLE) or max(board := read("wBoard", 9)) > NOUGHTS:
        return Game(state, turn, cursor, START, (0, 0, 0))  # RAM may not be cleared yet.
    position = position_of(turned(board) if turn == NOUGHTS else board)
    return Game(state, turn, cursor, position, tuple(read("wScores", 3)))


def button_towards(cursor: int, move: int) -> int:
    """The next button to tap, for this move to be made."""
    if move in (PASS, cursor):
        return SELECT if move == PASS else A
    if move // 3 != cursor // 3:
        return UP if move < cursor else DOWN
    return LEFT if move < cursor else RIGHT


class Thought(NamedTuple):
    position: int
    move: int
    opinions: dict[int, Opinion]


class Mind(NamedTuple):
    name: str
    about: str  # What its opinions mean.
    think: Callable[[int, Random], Thought]


def find_mind(name: str) -> Mind:
    """One of ours, or a champion's file."""
    searches = {key.replace(" ", "-"): key for key in SEARCHES}
    if name in searches:
        return _searching(searches[name], SEARCHES[searches[name]])
    if name != "champion" and not (Path(name).suffix or Path(name).name != name):
        raise unknown("rival", name, ["champion", *searches, "FILE.json"])
    return _evolved(read_champion(SHIPPED if name == "champion" else Path(name)))


def _searching(name: str, search: Search) -> Mind:
    def think(position: int, rng: Random) -> Thought:
        move, values = search(position, rng, PLAYOUTS)
        return Thought(position, move, valued(values))

    return Mind(name, f"Mean outcomes of {PLAYOUTS:,} playouts:\n+1 a win, and -1 a loss.", think)


def _evolved(program: Tree) -> Mind:
    def think(position: int, rng: Random) -> Thought:
        order: list[int] = []
        while (move := moves_of(program, order).item(position)) != PASS:
            order.append(move)
        opinions = {move: Opinion(1 - 0.6 * n, _RANKS[n]) for n, move in enumerate(order)}
        return Thought(position, order[0] if order else PASS, opinions)

    return Mind("evolved champion", "The order in which its rules\nwould try the squares.", think)


class Rival(Brain):
    """Presses nothing unless it is its turn."""

    def __init__(self, settings: Settings, rng: Random, mind: Mind, mark: int = NOUGHTS) -> None:
        super().__init__(settings, rng)
        self.mind, self.mark = mind, mark
        self.thought: Thought | None = None  # The last one, which stays on show.
        self._decided = self._tapping = False

    def choose(self, machine: Machine) -> Press:
        game = read_game(machine)
        if not game.awaits(self.mark):
            self._decided = False
            return Press(NONE)
        # A quick person can move between two of its presses, so the position is compared too.
        if not (self._decided and self.thought and self.thought.position == game.position):
            self.thought, self._decided = self.mind.think(game.position, self.rng), True
            self._tapping = False
            return Press(NONE, _PONDERING)
        self._tapping = not self._tapping
        if self._tapping:
            return Press(button_towards(game.cursor, self.thought.move), _TAP)
        return Press(NONE, _STEP)

    def move_values(self) -> dict[str, float]:
        opinions = self.thought.opinions if self.thought else {}
        return {f"{square % 3},{square // 3}": value for square, (value, _) in opinions.items()}
