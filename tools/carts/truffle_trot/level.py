"""Reads a level's text, and gives its picture, its solid parts and its things."""

from collections.abc import Iterator
from pathlib import Path

from common.canvas import Canvas, paragraphs
from common.toolchain import BuildError

from truffle_trot.themes import BACKDROP_WIDTH, SCENERY, THEMES

GROUND, BLOCK, PLANK = "#", "B", "="
BLOCK_KINDS = {GROUND: "BLOCK_SOLID", BLOCK: "BLOCK_SOLID", PLANK: "BLOCK_PLANK"}
THINGS = {
    "*": "TRUFFLE", "a": "APPLE", "m": "SPRING", "C": "FLAG", "G": "GOAL", "^": "BRAMBLE",
    "h": "HEDGEHOG", "s": "SNAIL", "f": "FROG", "b": "BEE", "v": "BAT",
}  # fmt: skip
ROWS, TOP_LINE = 7, 32  # The first row lies in the sky, and can hold only things.
MAX_COLUMNS, MAX_THINGS, LONGEST_PATROL = 254, 128, 3


class Level:
    """A file such as `1-meadow.txt`: the name, then strips of seven rows from left to right."""

    def __init__(self, path: Path) -> None:
        (self.name,), *strips = paragraphs(path)
        self.key = path.stem.partition("-")[2]
        self.theme = THEMES[self.key]
        if any(len(strip) != ROWS or len(set(map(len, strip))) != 1 for strip in strips):
            raise BuildError(f"{path.name}: each strip needs {ROWS} rows of equal length")
        self._grid = Canvas.from_rows(["".join(parts) for parts in zip(*strips, strict=True)])
        self.columns = self._grid.width
        if unknown := {cell for row in self._grid.rows for cell in row} - {*".#B=", *THINGS}:
            raise BuildError(f"{path.name}: unknown signs {sorted(unknown)}")
        if BLOCK_KINDS.keys() & self._grid.rows[0]:
            raise BuildError(f"{path.name}: the first row cannot hold terrain")
        if self.columns > MAX_COLUMNS or len(list(self.things())) > MAX_THINGS:
            raise BuildError(f"{path.name}: over {MAX_COLUMNS} columns or {MAX_THINGS} things")

    def kind(self, column: int, row: int) -> str:
        return BLOCK_KINDS.get(self._grid.at(column, row), "BLOCK_EMPTY")

    def things(self) -> Iterator[tuple[str, int, int, int]]:
        for column in range(self.columns):
            for row in range(ROWS):
                if kind := THINGS.get(self._grid.at(column, row)):
                    yield kind, column, TOP_LINE + 16 * row + 16, self._patrol(kind, column, row)

    def picture(self) -> Canvas:
        backdrop = Canvas(BACKDROP_WIDTH, 144)
        self.theme.paint(backdrop)
        picture = Canvas(16 * self.columns, 144)
        repeats = picture.width // BACKDROP_WIDTH + 1
        picture.rows = [(row * repeats)[: picture.width] for row in backdrop.rows]
        block_inks = self.theme.palettes.split()[2]
        for column, row in self._grid.points():
            cell, left, top = self._grid.at(column, row), 16 * column, TOP_LINE + 16 * row
            if cell == GROUND:
                picture.stamp(self._ground(column, row), left, top)
            elif cell in BLOCK_KINDS:
                name = "plank" if cell == PLANK else self.theme.block
                picture.stamp(SCENERY[name], left, top, block_inks)
        return picture

    def _ground(self, column: int, row: int) -> Canvas:
        surface_inks, ground_inks, *_ = self.theme.palettes.split()
        block, dark = Canvas(16, 16), ground_inks[3]
        block.stamp(SCENERY[self.theme.ground], 0, 0, ground_inks)
        if self._grid.at(column, row - 1) != GROUND:
            for left in (0, 8):
                block.stamp(SCENERY[self.theme.surface], left, 0, surface_inks)
        for neighbour, edge in ((column - 1, 0), (column + 1, 15)):
            if 0 <= neighbour < self.columns and self._grid.at(neighbour, row) != GROUND:
                block.box(edge, 0, 1, 16, dark)
        return block

    def _patrol(self, kind: str, column: int, row: int) -> int:
        """Pixels that a creature can go to the left. Never zero, so that it can turn round."""
        for steps in range(LONGEST_PATROL):
            ahead = column - steps - 1
            has_floor = kind == "BAT" or self._grid.at(ahead, row + 1) in BLOCK_KINDS
            if self._grid.at(ahead, row) in (*BLOCK_KINDS, "^", "m") or not has_floor:
                return max(1, 16 * steps)
        return 16 * LONGEST_PATROL
