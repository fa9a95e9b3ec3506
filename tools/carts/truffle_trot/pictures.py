"""The pictures on the title screen and in the ending."""

from common.canvas import Canvas
from common.lettering import headline

from truffle_trot.themes import SCENERY, cloud, repeat

WIDTH, HEIGHT, GRASS_LINE = 160, 120, 112

TITLE_INKS = """s=88d0f8/0 w=ffffff/0 y=f8d848/1 K=382030/3 P=f8c8c8/0 R=f08098/1 m=80cc88/1
    G=b8f058/0 g=50b838/1 D=885030/2 c=b8d8f8/1"""
TITLE_PALETTES = "swyK sPRK mPRK GgDK swcm sPmK wPRK"
ENDING_INKS = """s=383878/2 v=8068b0/1 w=f8f0d8/0 y=f8e890/0 K=281828/3 O=d89038/1 p=e8a0b0/0
    G=b8f058/0 g=50b838/1 D=885030/2"""
ENDING_PALETTES = "swyK svwp vyOK pyOK GgDK vpOK"


def title() -> Canvas:
    canvas = Canvas(WIDTH, HEIGHT, "s")
    cloud(canvas, 24, 74, "w", "c")
    canvas.oval(16, 112, 40, 22, "m")
    canvas.oval(144, 112, 40, 22, "m")
    canvas.band(104, 112, "m")
    headline(canvas, "TRUFFLE", 24, 8)
    headline(canvas, "TROT", 48, 32)
    canvas.stamp(_piglet(), 48, 56)
    repeat(canvas, "turf", GRASS_LINE, "GgDK")
    return canvas


def ending() -> Canvas:
    canvas = Canvas(WIDTH, HEIGHT, "s")
    canvas.blend(48, "v")
    canvas.band(56, 112, "v")
    canvas.blend(88, "p")
    canvas.band(96, 112, "p")
    for x, y in ((8, 8), (144, 24), (16, 40), (128, 0)):
        canvas.stamp(SCENERY["star"], x, y, "w")
    for x, y in ((44, 4), (84, 4), (156, 12), (4, 28), (60, 44), (116, 44)):
        canvas.dot(x, y, "w")
    headline(canvas, "THE END", 24, 16)
    canvas.stamp(_great_truffle(), 56, 66)
    repeat(canvas, "turf", GRASS_LINE, "GgDK")
    return canvas


def _piglet() -> Canvas:
    """Peers over the grass. The left half is drawn, then mirrored."""
    pig = Canvas(64, 56)
    pig.oval(14, 14, 8, 10, "P")
    pig.oval(14, 15, 5, 7, "R")
    pig.outline("K")
    pig.oval(32, 34, 26, 22, "K")
    pig.oval(32, 34, 25, 21, "R")
    pig.oval(32, 32, 24, 19, "P")
    pig.oval(21, 29, 3, 4, "K")
    pig.box(20, 27, 2, 2, "P")
    pig.oval(14, 38, 4, 2, "R")
    pig.oval(32, 38, 10, 7, "K")
    pig.oval(32, 38, 9, 6, "R")
    pig.oval(28, 38, 2, 3, "K")
    for x, y, width in ((26, 47, 1), (27, 48, 2), (29, 49, 3)):
        pig.box(x, y, width, 1, "K")
    pig.oval(14, 55, 7, 7, "K")
    pig.oval(14, 55, 6, 6, "P")
    pig.box(13, 53, 1, 3, "K")
    pig.rows = [row[:32] + row[31::-1] for row in pig.rows]
    return pig


def _great_truffle() -> Canvas:
    """A heap of lobes, each lit from the upper left."""
    truffle = Canvas(48, 48)
    rows = ((11, (18, 30)), (19, (11, 37, 24)), (28, (8, 40, 18, 30)), (38, (12, 36, 24)))
    for y, columns in rows:
        for x in columns:
            truffle.oval(x, y, 8, 8, "K")
            truffle.oval(x, y, 7, 7, "O")
            truffle.oval(x - 1, y - 1, 5, 5, "y")
            truffle.oval(x + 1, y + 1, 5, 5, "O")
    return truffle
