"""A line chart to read values from: it has a grid, and its legend lies clear of the lines."""

import math
from collections.abc import Mapping

from PIL import Image, ImageDraw

from piglet.pictures import style
from piglet.pictures.plot import Points

_GRID = "#3d384b"
_SCALE = 2  # It is drawn this much larger and then reduced, which smooths the lines.


def chart(
    title: str,
    series: Mapping[str, Points],
    unit: str,
    size: tuple[int, int] = (640, 360),
    span: tuple[float, float] | None = None,
) -> Image.Image:
    """`unit` is that of x, and `span` the range of y."""
    width, height = (side * _SCALE for side in size)
    image = Image.new("RGB", (width, height), style.PAPER)
    draw, small = ImageDraw.Draw(image), style.font(12 * _SCALE)
    xs, ys = zip(*(point for line in series.values() for point in line), strict=True)
    low, high = span or (min(0, *ys), max(1, *ys))
    last = max(1, *xs)
    left, top, right, bottom = 72 * _SCALE, 60 * _SCALE, width - 28 * _SCALE, height - 44 * _SCALE

    def place(x: float, y: float) -> tuple[float, float]:
        return left + (right - left) * x / last, bottom - (bottom - top) * (y - low) / (high - low)

    draw.text((left, 12 * _SCALE), title, style.INK, style.font(15 * _SCALE))
    draw.text((right, height - 8 * _SCALE), unit, style.FAINT, small, "rs")
    draw.rectangle((left, top, right, bottom), style.PANEL)
    for y in _ticks(low, high):
        draw.line([place(0, y), place(last, y)], _GRID if y else style.FAINT, _SCALE)
        draw.text((left - 6 * _SCALE, place(0, y)[1]), f"{y:,}", style.FAINT, small, "rm")
    for x in _ticks(0, last):
        draw.text((place(x, low)[0], bottom + 6 * _SCALE), f"{x:,}", style.FAINT, small, "mt")
    legend: float = left
    for (name, line), colour in zip(series.items(), style.SERIES, strict=False):
        draw.line([place(*point) for point in line], colour, 2 * _SCALE, "curve")
        draw.text((legend, top - 22 * _SCALE), name, colour, small)
        legend += small.getlength(name) + 18 * _SCALE
    return image.reduce(_SCALE)


def _ticks(low: float, high: float) -> range:
    """Round whole numbers, six at most."""
    power = 10 ** max(math.floor(math.log10((high - low) / 5)), 0)
    step = next(power * factor for factor in (1, 2, 5, 10) if 5 * power * factor >= high - low)
    return range(math.ceil(low / step) * step, math.floor(high) + 1, step)
