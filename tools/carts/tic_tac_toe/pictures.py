"""The title, the board on its lawn, and the marks."""

from itertools import product

from common.canvas import Canvas
from common.lettering import headline
from truffle_trot.themes import SCENERY, cloud, repeat

INKS = """s=88d0f8/0 w=ffffff/0 y=f8d848/1 K=382030/3 P=f8c8c8/1 R=f08098/2 m=80cc88/1 c=b8d8f8/1
    G=b8f058/0 g=50b838/1 D=885030/2 p=f8f0d8/0 B=4878e0/2 b=a0c8f8/1 T=d8a060/1"""
BOARD_INKS = f"{INKS} y=f8e868/0 O=e8a828/1"  # Without colour, a winning mark turns pale.
TITLE_PALETTES = "swyK swcm GgDK sPRK sbBK smPK smbB"
BOARD_PALETTES = "pTDK pbBK pPRK pyOK swcm GgDK smwy"

CELL, PITCH = 32, 40
LEFT, TOP = 24, 8  # Of the first square, in the board's picture.


def title() -> Canvas:
    canvas = Canvas(160, 120, "s")
    for word, left, top in (("PIG", 16, 8), ("TAC", 56, 32), ("TOE", 96, 56)):
        headline(canvas, word, left, top)
    cloud(canvas, 88, 20, "w", "c")
    canvas.stamp(nought("s", "PR"), 120, 8)
    canvas.stamp(cross("s", "bB"), 16, 48)
    _meadow(canvas, 112)
    return canvas


def board() -> Canvas:
    """It lies between a line of text above and one below."""
    canvas = Canvas(160, 128, "s")
    cloud(canvas, 8, 30, "w", "c")
    cloud(canvas, 152, 54, "w", "c")
    _meadow(canvas, 120)
    for x, y in ((0, 104), (8, 112), (152, 104), (144, 112)):
        canvas.stamp(SCENERY["flower"], x, y, "wyy")
    canvas.box(LEFT - 8, TOP - 8, 128, 128, "p")
    for offset in range(0, 4 * PITCH, PITCH):
        canvas.box(LEFT - 8 + offset + 1, TOP - 8, 6, 128, "D")
        canvas.box(LEFT - 8, TOP - 8 + offset + 1, 128, 6, "D")
    for offset in range(0, 4 * PITCH, PITCH):
        canvas.box(LEFT - 8 + offset + 2, TOP - 6, 4, 124, "T")
        canvas.box(LEFT - 6, TOP - 8 + offset + 2, 124, 4, "T")
    for across, down in product(range(0, 4 * PITCH, PITCH), repeat=2):
        canvas.box(LEFT - 5 + across, TOP - 5 + down, 2, 2, "K")
    for edge in (0, 127):
        canvas.box(LEFT - 8 + edge, TOP - 8, 1, 128, "K")
        canvas.box(LEFT - 8, TOP - 8 + edge, 128, 1, "K")
    return canvas


def _meadow(canvas: Canvas, turf: int) -> None:
    canvas.oval(8, turf, 40, 26, "m")
    canvas.oval(152, turf, 40, 26, "m")
    canvas.band(turf - 8, turf, "m")
    repeat(canvas, "turf", turf, "GgDK")


def cross(ground: str, inks: str) -> Canvas:
    shape = Canvas(CELL, CELL)
    for step in range(8, 25):
        shape.oval(step, step, 4, 4, "#")
        shape.oval(CELL - step, step, 4, 4, "#")
    return _shaded(shape, ground, inks)


def nought(ground: str, inks: str) -> Canvas:
    shape = Canvas(CELL, CELL)
    shape.oval(16, 16, 13, 13, "#")
    shape.oval(16, 16, 6, 6, "o")
    shape.rows = [[ink.replace("o", ".") for ink in row] for row in shape.rows]
    return _shaded(shape, ground, inks)


def _shaded(shape: Canvas, ground: str, inks: str) -> Canvas:
    """Lit from the upper left."""
    light, dark = inks[0], inks[1]
    lit = Canvas(CELL, CELL)
    for x, y in shape.points():
        if shape.at(x, y) == "#":
            lit.dot(x, y, dark if shape.at(x - 1, y - 2) == "#" else light)
    lit.outline("K")
    canvas = Canvas(CELL, CELL, ground)
    canvas.stamp(lit, 0, 0)
    return canvas
