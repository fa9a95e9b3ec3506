"""Piglet's face in each mood."""

from functools import cache

from PIL import Image, ImageDraw

from piglet.stream.scene import Mood

_SKIN, _SNOUT, _DARK, _WHITE = "#ffb3c9", "#ff8fb1", "#3a2233", "#ffffff"
_UNIT = 4  # It is drawn on a grid of 100, large, and then shrunk for smooth edges.
_LOOKS = {"curious": (2, 0), "thinking": (3, -3), "watching": (-3, 0)}


class _Pen:
    def __init__(self, image: Image.Image) -> None:
        self._draw = ImageDraw.Draw(image)

    def oval(self, x: float, y: float, across: float, down: float, colour: str) -> None:
        self._draw.ellipse(
            [n * _UNIT for n in (x - across, y - down, x + across, y + down)], colour
        )

    def stroke(self, *points: tuple[float, float], colour: str = _DARK, width: int = 3) -> None:
        self._draw.line([(x * _UNIT, y * _UNIT) for x, y in points], colour, width * _UNIT)
        for x, y in points:
            self.oval(x, y, width / 2, width / 2, colour)


@cache
def face(mood: Mood, size: int) -> Image.Image:
    image = Image.new("RGBA", (100 * _UNIT, 100 * _UNIT))
    pen = _Pen(image)
    for side in (-1, 1):
        tip = (50 + 41 * side, 30) if mood in ("bored", "dizzy") else (50 + 35 * side, 11)
        ear = ((50 + 32 * side, 38), tip, (50 + 14 * side, 22))
        pen.stroke(*ear, ear[0], colour=_SNOUT, width=15)
    pen.oval(50, 56, 43, 38, _SKIN)
    pen.oval(50, 64, 16, 11, _SNOUT)
    for side in (-1, 1):
        pen.oval(50 + 6 * side, 64, 2.4, 4, _DARK)
        pen.oval(50 + 30 * side, 65, 6, 4, "#ff9dba")
        _eye(pen, mood, 50 + 20 * side, 46, side)
    if mood == "excited":
        pen.oval(50, 83, 7, 5, _DARK)
    elif mood in ("curious", "watching"):
        pen.stroke((42, 81), (47, 84), (53, 84), (58, 81), width=2)
    else:
        pen.stroke((44, 83), (56, 81 if mood == "thinking" else 83), width=2)
    return image.resize((size, size), Image.Resampling.LANCZOS)


def _eye(pen: _Pen, mood: Mood, x: int, y: int, side: int) -> None:
    if mood == "excited":
        pen.stroke((x - 6, y + 3), (x, y - 4), (x + 6, y + 3))
    elif mood == "dizzy":
        pen.stroke((x - 5, y - 5), (x + 5, y + 5))
        pen.stroke((x - 5, y + 5), (x + 5, y - 5))
    elif mood == "bored":
        pen.oval(x, y + 2, 4, 3, _DARK)
        pen.stroke((x - 7, y), (x + 7, y))
    else:
        across, down = _LOOKS.get(mood, (0, 1))
        pen.oval(x, y, 8, 8, _WHITE)
        pen.oval(x + across, y + down, 4.5, 4.5, _DARK)
        if mood == "determined":
            pen.stroke((x + 8 * side, y - 11), (x - 8 * side, y - 5), width=4)
