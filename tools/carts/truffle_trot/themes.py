"""The look of each level: inks, palettes, terrain and a painted backdrop.

Backdrops use screen lines. Lines 16 to 47 are the sky, which scrolls slowly; line 47 has to
be of one colour. Lines from 128 show only in pits. A tile can hold one palette's four inks.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from common.canvas import Canvas, read_sheet

ART = Path(__file__).with_name("art")
SCENERY = read_sheet(ART / "scenery.txt")
BACKDROP_WIDTH = 128


@dataclass(frozen=True)
class Theme:
    inks: str
    palettes: str  # Up to seven. The first three are for the surface, the ground and the blocks.
    surface: str
    ground: str
    block: str
    paint: Callable[[Canvas], None]


def cloud(canvas: Canvas, x: int, y: int, light: str, shadow: str) -> None:
    for ink, rim in ((shadow, 1), (light, 0)):
        canvas.oval(x, y - 1, 15 + rim, 3 + rim, ink)
        canvas.oval(x - 5, y - 6, 7 + rim, 6 + rim, ink)
        canvas.oval(x + 5, y - 5, 6 + rim, 4 + rim, ink)


def repeat(canvas: Canvas, name: str, top: int, inks: str) -> None:
    for left in range(0, canvas.width, SCENERY[name].width):
        canvas.stamp(SCENERY[name], left, top, inks)


def _meadow(canvas: Canvas) -> None:
    canvas.band(0, 144, "s")
    cloud(canvas, 24, 40, "w", "q")
    cloud(canvas, 88, 32, "w", "q")
    canvas.blend(56, "p")
    canvas.band(64, 128, "p")
    for x, across, down in ((96, 36, 24), (32, 44, 38)):
        canvas.oval(x, 112, across + 1, down + 1, "m")
        canvas.oval(x, 112, across, down, "h")
    canvas.band(112, 128, "h")
    for x in (16, 80):
        canvas.oval(x, 120, 30, 14, "m")
    canvas.band(116, 128, "m")
    canvas.box(102, 96, 4, 32, "t")
    for x, y, radius in ((104, 84, 12), (95, 94, 9), (113, 94, 9)):
        canvas.oval(x, y, radius, radius - 1, "t")
    for x, y, radius in ((102, 81, 8), (94, 92, 6), (112, 91, 6)):
        canvas.oval(x, y, radius, radius - 1, "m")
    for x in range(24, 56, 8):
        canvas.stamp(SCENERY["fence"], x, 120, "w.t")
    for x in (8, 72, 88):
        canvas.stamp(SCENERY["flower"], x, 120, "wyt")
    canvas.band(128, 136, "m")
    canvas.band(136, 144, "b")
    repeat(canvas, "ripple", 134, "wb")


def _wood(canvas: Canvas) -> None:
    canvas.band(0, 144, "s")
    for ink, y, radius in (("y", 32, 11), ("r", 24, 11), ("d", 14, 10)):
        for x in range(0, BACKDROP_WIDTH, 16):
            canvas.oval(x + y, y + x // 16 % 2 * 3, radius, radius - 1, ink)
    canvas.blend(96, "p")
    canvas.band(104, 128, "p")
    for x, y in ((32, 72), (96, 88)):
        canvas.box(x - 3, y, 6, 128 - y, "t")
        canvas.box(x + 1, y, 2, 128 - y, "r")
        for ink, inset in (("r", 0), ("y", 2)):
            for dx, dy, radius in ((0, -7, 13), (-12, 4, 11), (12, 4, 11)):
                canvas.oval(x + dx - inset // 2, y + dy - inset, radius - inset, radius - 3, ink)
        for dx, dy in ((-6, -10), (4, -6), (-14, 2), (-2, 2), (12, 3)):
            canvas.box(x + dx, y + dy, 3, 1, "r")
            canvas.dot(x + dx + 3, y + dy - 1, "r")
    for x in (0, 64):
        canvas.oval(x, 128, 16, 14, "y")
        canvas.oval(x + 14, 128, 10, 8, "y")
    canvas.band(128, 136, "p")
    canvas.band(136, 144, "b")
    repeat(canvas, "ripple", 134, "sb")


def _cave(canvas: Canvas) -> None:
    canvas.band(0, 144, "s")
    for x, tip in ((8, 44), (40, 36), (72, 44), (104, 36)):
        canvas.peak(x, tip, 16, 7, "m", "h")
        canvas.peak(x + 16, 28, 16, 6, "m", "h")
    canvas.band(16, 19, "m")
    for x, tip in ((24, 64), (56, 96), (96, 80)):
        canvas.peak(x, tip, 128, (128 - tip) // 4, "m", "h")
    for x, ink in ((40, "bm"), (72, "vm"), (112, "bm")):
        canvas.stamp(SCENERY["crystal"], x, 116, ink)
        canvas.box(x + 2, 124, 6, 4, ink[0])
        canvas.box(x + 8, 124, 6, 4, ink[1])
    for x, y in ((48, 64), (112, 72), (72, 88)):
        canvas.stamp(SCENERY["star"], x, y, "b")
    for x, y in ((4, 84), (84, 60), (124, 100), (44, 84)):
        canvas.dot(x, y, "c")
    repeat(canvas, "ripple", 136, "cb")


def _peak(canvas: Canvas) -> None:
    canvas.band(0, 144, "n")
    canvas.stamp(SCENERY["star"], 24, 24, "w")
    canvas.stamp(SCENERY["star"], 88, 32, "w")
    for x, y in ((4, 36), (52, 20), (60, 44), (76, 28), (108, 20), (116, 44), (36, 44)):
        canvas.dot(x, y, "w")
    canvas.blend(48, "s")
    canvas.band(56, 144, "s")
    canvas.blend(80, "p")
    canvas.band(88, 144, "p")
    for x, tip in ((96, 80), (32, 64)):
        canvas.peak(x, tip, 128, 128 - tip, "m", "m")
        canvas.peak(x, tip + 2, tip + 14, 12, "w", "w")
        for dx in (-8, 0, 8):
            canvas.peak(x + dx, tip + 17, tip + 13, 4, "w", "w")
    for x in (8, 56, 72, 104):
        for tip in (104, 109, 115):
            canvas.peak(x, tip, tip + 10, 5 + (tip - 104) // 4, "t", "t")
        canvas.box(x - 1, 124, 2, 4, "t")
    canvas.band(128, 144, "m")
    canvas.blend(128, "n")
    canvas.band(136, 144, "n")


THEMES = {
    "meadow": Theme(
        inks="""s=88d0f8/0 p=c8ecf8/0 w=ffffff/0 h=b0e4b0/0 m=80cc88/1 t=50a070/2 y=f8d848/0
            b=3880e0/3 q=b8d8f8/1 G=b8f058/0 g=50b838/1 K=382018/3 L=e8b878/0 E=c08048/1 D=885030/2
            C=f8e0a0/0 O=e0a050/1 N=a06030/2""",
        palettes="GgDK LEDK CONK spwq phmt wymt wbtm",
        surface="turf",
        ground="soil",
        block="crate",
        paint=_meadow,
    ),
    "wood": Theme(
        inks="""s=f8e8b8/0 p=f8d098/0 y=f8b050/1 r=e07838/2 d=984030/3 t=c88850/1 b=487898/3
            G=d8d050/0 g=889830/1 K=301818/3 L=b08058/1 E=805038/2 D=583028/3 C=f0d098/0
            O=b88048/1 N=784828/2""",
        palettes="GgDK LEDK CONK syrd syrt sptr sbpy",
        surface="turf",
        ground="soil",
        block="crate",
        paint=_wood,
    ),
    "cave": Theme(
        inks="""s=302858/2 h=403878/3 m=504890/3 c=98f0f0/0 b=3880b8/1 v=9058b0/1
            G=a8f8d0/0 g=40b8a0/0 K=141028/3 L=a8a0d0/0 E=7870a8/1 D=484070/2 C=e8d8f8/0
            O=b098d8/1 N=7058a0/2""",
        palettes="GgDK LEDK CONK smhb scbm smhv",
        surface="turf",
        ground="rock",
        block="boulder",
        paint=_cave,
    ),
    "peak": Theme(
        inks="""n=383878/2 s=8068b0/0 p=e8a0b0/0 w=f0e8f8/0 m=9090d0/1 t=506098/2
            G=ffffff/0 g=b8d8f8/0 K=182040/3 L=88a0c0/1 E=587098/2 D=384868/3 C=f0ffff/0
            O=98d8f0/1 N=5098d0/2""",
        palettes="GgDK LEDK CONK nswm spwm pmtn",
        surface="snow",
        ground="rock",
        block="boulder",
        paint=_peak,
    ),
}
