"""A picture whose pixels are letters, each naming an ink. Integer sums keep builds identical."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

CLEAR = "."


class Canvas:
    """Drawing wraps around sideways, so that backdrops repeat without a seam."""

    def __init__(self, width: int, height: int, ink: str = CLEAR) -> None:
        self.width, self.height = width, height
        self.rows = [[ink] * width for _ in range(height)]

    @classmethod
    def from_rows(cls, rows: Sequence[str]) -> Self:
        if len({len(row) for row in rows}) != 1:
            raise ValueError("rows of unequal length:\n" + "\n".join(rows))
        canvas = cls(len(rows[0]), len(rows))
        canvas.rows = [list(row) for row in rows]
        return canvas

    def at(self, x: int, y: int) -> str:
        return self.rows[y][x] if 0 <= x < self.width and 0 <= y < self.height else CLEAR

    def points(self) -> Iterator[tuple[int, int]]:
        return ((x, y) for y in range(self.height) for x in range(self.width))

    def tile(self, left: int, top: int) -> str:
        return "".join("".join(row[left : left + 8]) for row in self.rows[top : top + 8])

    def dot(self, x: int, y: int, ink: str) -> None:
        if 0 <= y < self.height and ink != CLEAR:
            self.rows[y][x % self.width] = ink

    def box(self, left: int, top: int, width: int, height: int, ink: str) -> None:
        for y in range(top, top + height):
            for x in range(left, left + width):
                self.dot(x, y, ink)

    def band(self, top: int, bottom: int, ink: str) -> None:
        self.box(0, top, self.width, bottom - top, ink)

    def blend(self, top: int, ink: str) -> None:
        """Eight dithered lines that lead into `ink`."""
        for y, pattern in enumerate(("#...", "....", "#.#.", ".#.#", "#.#.", "####", ".###", "#")):
            for x in range(self.width):
                if pattern[x % len(pattern)] == "#":
                    self.dot(x, top + y, ink)

    def oval(self, x: int, y: int, across: int, down: int, ink: str) -> None:
        """Centred between pixels, so that it is symmetrical on the tile grid."""
        for dy in range(-down, down):
            for dx in range(-across, across):
                distance = ((2 * dx + 1) * down) ** 2 + ((2 * dy + 1) * across) ** 2
                if distance <= (2 * across * down) ** 2:
                    self.dot(x + dx, y + dy, ink)

    def peak(self, x: int, tip: int, base: int, spread: int, lit: str, shaded: str) -> None:
        """A triangle, `spread` pixels wide either side at its base. It may hang."""
        height = abs(base - tip)
        for step in range(height):
            half = step * spread // height + 1
            y = tip + step if base > tip else tip - step
            self.box(x - half, y, half, 1, lit)
            self.box(x, y, half, 1, shaded)

    def stamp(self, picture: "Canvas", left: int, top: int, inks: str = "") -> None:
        """Copies a picture. `inks` replaces its `-`, `o`, `+` and `#`."""
        recolour = dict(zip("-o+#", inks, strict=False))
        for x, y in picture.points():
            ink = picture.rows[y][x]
            self.dot(left + x, top + y, recolour.get(ink, ink))

    def outline(self, ink: str) -> None:
        around = ((1, 0), (-1, 0), (0, 1), (0, -1))
        edge = [
            (x, y)
            for x, y in self.points()
            if self.at(x, y) == CLEAR and any(self.at(x + a, y + b) != CLEAR for a, b in around)
        ]
        for x, y in edge:
            self.dot(x, y, ink)


def read_sheet(path: Path) -> dict[str, Canvas]:
    """Reads paragraphs of pictures that stand side by side under a line of their names."""
    pictures = {}
    for names, *rows in paragraphs(path):
        for name, *picture in zip(names.split(), *(row.split() for row in rows), strict=True):
            pictures[name] = Canvas.from_rows(picture)
    return pictures


def paragraphs(path: Path) -> list[list[str]]:
    """The groups of lines between blank lines, without `;` comments."""
    lines = [line for line in path.read_text().splitlines() if not line.startswith(";")]
    return [group.splitlines() for group in "\n".join(lines).strip().split("\n\n")]
