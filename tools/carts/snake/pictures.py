"""The title, the hedge around the board, and the snake's body.

Cells are 12 pixels apart: a square of 8 and a link of 4. Of each two cells in a row or a column,
the first takes one tile and the second takes two, with both links, so no tile shows two cells.
"""

from collections.abc import Collection

from common.canvas import CLEAR, Canvas
from common.lettering import headline
from truffle_trot.themes import cloud, repeat

UP, RIGHT, DOWN, LEFT = range(4)

TITLE_INKS = """s=88d0f8/0 w=ffffff/0 y=f8d848/1 K=183020/3 B=38a858/2 r=e83840/2 c=b8d8f8/1
    G=b8f058/0 g=50b838/1 D=885030/2"""
TITLE_PALETTES = "swyK sByK sBwK swrK GgDK swcK sBrK"
BOARD_INKS = "L=d0e890/0 y=f8f8b8/1 B=38a858/2 K=183020/3 h=286838/2 H=58a040/1 n=281830/3"
BOARD_PALETTES = "LyBK LHhK nHhK"


def title() -> Canvas:
    canvas = Canvas(160, 120, "s")
    cloud(canvas, 20, 22, "w", "c")
    cloud(canvas, 142, 46, "w", "c")
    headline(canvas, "APPLE", 40, 8)
    headline(canvas, "SNAKE", 40, 32)
    canvas.stamp(_great_snake(), 8, 56)
    canvas.stamp(_great_apple(), 128, 88)
    repeat(canvas, "turf", 112, "GgDK")
    return canvas


def _great_snake() -> Canvas:
    snake = Canvas(120, 56)
    wave = (0, 0, 0, 1, 1, 2, 3, 4, 6, 8, 10, 11, 12, 13, 13, 14)
    spine = [(x, 49 - (wave + wave[::-1])[(x - 10) % 32]) for x in range(4, 76)]
    spine += [(76 + step // 2, 49 - step * step // 24) for step in range(26)]
    for index, (x, y) in enumerate(spine):
        radius = min(2 + index // 6, 6)
        snake.oval(x, y, radius, radius, "B")
    for x, y in spine[14:72:8] + spine[84:92:7]:
        snake.oval(x, y, 2, 2, "y")
    snake.oval(94, 20, 14, 9, "B")
    snake.oval(88, 10, 6, 7, "B")
    snake.oval(99, 10, 6, 7, "B")
    snake.outline("K")
    for x in (88, 99):
        snake.oval(x, 10, 4, 5, "w")
        snake.oval(x + 1, 11, 2, 3, "K")
    for x, y, width in ((89, 21, 1), (90, 22, 2), (92, 23, 12), (104, 22, 4)):
        snake.box(x, y, width, 1, "K")
    for x, y, width in ((108, 22, 6), (114, 21, 2), (114, 23, 2), (116, 20, 1), (116, 24, 1)):
        snake.box(x, y, width, 1, "r")
    return snake


def _great_apple() -> Canvas:
    apple = Canvas(24, 24)
    apple.oval(9, 14, 7, 9, "r")
    apple.oval(15, 14, 7, 9, "r")
    apple.outline("K")
    apple.oval(7, 11, 2, 3, "w")
    apple.box(11, 2, 2, 5, "K")
    apple.box(12, 0, 3, 2, "K")
    return apple


def hedge() -> Canvas:
    """The screen below the counters, a tile wider than it shows, so that it can be centred."""
    canvas = Canvas(168, 136, "h")
    for y in range(0, canvas.height, 4):
        for x in range(y % 8, canvas.width, 8):
            canvas.box(x, y + 1, 3, 1, "H")
            canvas.box(x + 1, y, 2, 1, "H")
            canvas.box(x + 1, y + 3, 3, 1, "K")
    canvas.box(11, 4, 150, 125, "K")
    canvas.box(12, 5, 148, 123, "L")
    return canvas


def lawn() -> Canvas:
    """An empty cell. Like the pieces below it is 16 pixels wide, with the square in the middle."""
    canvas = Canvas(16, 16, "L")
    canvas.box(7, 7, 2, 2, "y")
    return canvas


def body(links: Collection[int]) -> Canvas:
    shape = Canvas(18, 18)
    shape.oval(9, 9, 4, 4, "B")
    boxes = {UP: (5, 0, 8, 9), RIGHT: (9, 5, 9, 8), DOWN: (5, 9, 8, 9), LEFT: (0, 5, 9, 8)}
    for link in links:
        shape.box(*boxes[link], "B")
    canvas = _edged(shape)
    canvas.oval(8, 8, 2, 2, "y")
    return canvas


def tail(link: int) -> Canvas:
    shape = Canvas(18, 18)
    for x, half in enumerate((1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 4, 4, 4), 5):
        shape.box(x, 9 - half, 1, 2 * half, "B")
    return facing(_edged(shape), link)


def neck(link: int) -> Canvas:
    """The head's own cell holds only the link, since the head is a sprite that glides in."""
    canvas = body((LEFT, RIGHT))
    canvas.box(0, 0, 12, 16, "L")
    return facing(canvas, link)


def facing(picture: Canvas, heading: int) -> Canvas:
    """Turns a picture that faces right."""
    rows = ["".join(row[::-1] if heading in (LEFT, UP) else row) for row in picture.rows]
    upright = ["".join(column) for column in zip(*rows, strict=True)]
    return Canvas.from_rows(upright if heading in (UP, DOWN) else rows)


def _edged(shape: Canvas) -> Canvas:
    """Darkens a shape's rim and lays it on the lawn. Its outermost pixels are dropped."""
    canvas = Canvas(16, 16, "L")
    for x, y in canvas.points():
        if shape.at(x + 1, y + 1) != CLEAR:
            around = (shape.at(x + a, y + b) for a, b in ((0, 1), (2, 1), (1, 0), (1, 2)))
            canvas.dot(x, y, "K" if CLEAR in around else "B")
    return canvas
