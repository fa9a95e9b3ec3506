"""The rules of Apple Snake, as a fast model for training. Tests hold it to the cartridge."""

from collections import deque

from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, UP, A, B

COLUMNS, ROWS = 12, 10
CELLS = COLUMNS * ROWS  # Numbered row by row, from the top left.
WALL = CELLS  # Stands for every cell off the board.
FIRST_BODY = (49, 50, 51)  # From tail to head.
MOST_APPLES = CELLS - len(FIRST_BODY)
PATIENCE = 2 * CELLS  # Moves without an apple, after which the lab gives up on a game.

PAD = (UP, RIGHT, DOWN, LEFT)  # A heading is an index into this, so adding 1 turns right.
TURNS = {B: -1, A: 1}

Senses = tuple[int, ...]


def _neighbours(cell: int) -> tuple[int, ...]:
    y, x = divmod(cell, COLUMNS)
    places = ((x, y - 1), (x + 1, y), (x, y + 1), (x - 1, y))
    return tuple(b * COLUMNS + a if 0 <= a < COLUMNS and 0 <= b < ROWS else WALL for a, b in places)


NEIGHBOURS = tuple(map(_neighbours, range(CELLS)))  # By cell, and then by heading.


class Game:
    """The game that the cartridge deals when `wSeed` is `seed`, at one move a frame."""

    def __init__(self, seed: int) -> None:
        self.body = deque(FIRST_BODY)
        self.heading = PAD.index(RIGHT)
        self.apples = self.moves = self.hunger = 0
        self.crashed = False
        self._taken = bytearray(cell in FIRST_BODY or cell == WALL for cell in range(CELLS + 1))
        self._seed = self._random = seed
        self.apple = self._new_apple()

    @property
    def over(self) -> bool:
        return self.crashed or self.apples == MOST_APPLES or self.hunger >= PATIENCE

    def press(self, buttons: int) -> None:
        """Makes one move. The buttons are one direction, or any of A and B."""
        if buttons not in PAD:
            self.heading = (self.heading + TURNS.get(buttons, 0)) % 4
        elif PAD.index(buttons) != (self.heading + 2) % 4:
            self.heading = PAD.index(buttons)
        body, taken = self.body, self._taken
        cell = NEIGHBOURS[body[-1]][self.heading]
        if taken[cell] and cell != body[0]:  # The tail moves out of the way.
            self.crashed = True
            return
        if cell != self.apple:
            taken[body.popleft()] = False
        body.append(cell)
        taken[cell] = True
        self.moves += 1
        self.hunger += 1
        if cell == self.apple:
            self.apples += 1
            self.hunger = 0
            if self.apples < MOST_APPLES:
                self.apple = self._new_apple()

    def senses(self) -> Senses:
        """What a learner is shown, in the order of `cartridge.SENSES`."""
        head, heading = self.body[-1], self.heading
        left = self._room(head, (heading - 1) % 4)
        ahead = self._room(head, heading)
        right = self._room(head, (heading + 1) % 4)
        down = self.apple // COLUMNS - head // COLUMNS
        across = self.apple % COLUMNS - head % COLUMNS
        apple = (down < 0, across > 0, down > 0, across < 0) * 2
        return (not left, not ahead, not right, left, ahead, right, *apple[heading : heading + 4])

    def _room(self, cell: int, heading: int) -> int:
        taken, tail, room = self._taken, self.body[0], 0
        while not taken[cell := NEIGHBOURS[cell][heading]] or cell == tail:
            room += 1
        return room

    def _new_apple(self) -> int:
        # A xorshift. Adding the seed keeps two games from falling into one sequence.
        random = self._random + self._seed + 1 & 0xFFFF
        random ^= random << 7 & 0xFFFF
        random ^= random >> 9
        self._random = random = random ^ random << 8 & 0xFFFF
        cell = -1
        for _ in range(random % (CELLS - len(self.body)) + 1):
            cell = self._taken.index(False, cell + 1)
        return cell
