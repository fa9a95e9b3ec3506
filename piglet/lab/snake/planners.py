"""Three brains that are programmed, not trained, and see the whole board."""

from abc import abstractmethod
from collections.abc import Sequence
from heapq import heappop, heappush

from piglet.brains import Brain, Press
from piglet.gameboy import Machine
from piglet.gameboy.buttons import NONE, START
from piglet.lab.snake.cartridge import ADDRESSES, State
from piglet.lab.snake.rules import CELLS, COLUMNS, NEIGHBOURS, PAD, ROWS, WALL

_STATE, _HEAD, _TAIL, _APPLE, _BOARD = (
    ADDRESSES[name] for name in ("wState", "wHead", "wTail", "wApple", "wBoard")
)


def _cycle() -> list[int]:
    """Zigzags down the right half of the board, and then up the left."""
    half = range(COLUMNS // 2, COLUMNS)
    down = [y * COLUMNS + x for y in range(ROWS) for x in (half[::-1] if y % 2 else half)]
    return down + [CELLS - 1 - cell for cell in down]


CYCLE = _cycle()
_PLACES = {cell: place for place, cell in enumerate(CYCLE)}


class Planner(Brain):
    """It remembers nothing, so it plays at any speed and after any jump."""

    @staticmethod
    @abstractmethod
    def step(body: Sequence[int], apple: int) -> int:
        """The cell to enter next. The body runs from tail to head."""

    def choose(self, machine: Machine) -> Press:
        memory = machine.memory.data
        if memory[_STATE] != State.PLAYING:
            return Press(self.rng.choice((NONE, START)))  # The menus wait for a fresh press.
        body, head = [memory[_TAIL]], memory[_HEAD]
        while (cell := body[-1]) != head:
            body.append(NEIGHBOURS[cell][memory[_BOARD + cell] - 1])
        return Press(PAD[NEIGHBOURS[head].index(self.step(body, memory[_APPLE]))])


class Cycle(Planner):
    """Follows a Hamiltonian cycle: a loop through every cell, on which it cannot meet itself."""

    @staticmethod
    def step(body: Sequence[int], apple: int) -> int:
        return CYCLE[(_PLACES[body[-1]] + 1) % CELLS]


class Shortcuts(Planner):
    """Skips as far along the cycle as it can without passing the apple or reaching its tail.

    The body then stays in the cycle's order, so the cycle's next cell is always free or the tail.
    Once it fills half the board, apples that land in the skipped cells cost more than is saved.
    """

    @staticmethod
    def step(body: Sequence[int], apple: int) -> int:
        def ahead(cell: int) -> int:
            return (_PLACES[cell] - _PLACES[body[-1]]) % CELLS

        reach = min(ahead(apple), ahead(body[0]) - 1) if 2 * len(body) < CELLS else 0
        safe = [cell for cell in NEIGHBOURS[body[-1]] if cell != WALL and ahead(cell) <= reach]
        return max(safe, key=ahead, default=Cycle.step(body, apple))


class AStar(Planner):
    """Takes a shortest path to the apple, with no thought for what follows.

    When the body blocks every path, it takes any open cell and hopes for one.
    """

    @staticmethod
    def step(body: Sequence[int], apple: int) -> int:
        head, closed = body[-1], {*body, WALL} - {body[0]}
        first_steps = [cell for cell in NEIGHBOURS[head] if cell not in closed]
        frontier = sorted((1 + _distance(cell, apple), 1, cell, cell) for cell in first_steps)
        while frontier:
            _, moves, cell, first = heappop(frontier)
            if cell == apple:
                return first
            if cell not in closed:
                closed.add(cell)
                for near in NEIGHBOURS[cell]:
                    if near not in closed:
                        estimate = moves + 1 + _distance(near, apple)
                        heappush(frontier, (estimate, moves + 1, near, first))
        return first_steps[0] if first_steps else NEIGHBOURS[head][0]


def _distance(cell: int, other: int) -> int:
    return abs(cell // COLUMNS - other // COLUMNS) + abs(cell % COLUMNS - other % COLUMNS)
