"""A line plot to read values from: it has a grid, and its legend lies clear of the lines."""

import math
from collections.abc import Mapping, Sequence
from itertools import cycle

from PIL import Image, ImageDraw

from piglet.pictures import style
from piglet.pictures.fonts import font
from piglet.pictures.lettering import width_of, write

Points = Sequence[tuple[float, float]]

_GRID = "#3d384b"
_LABEL_WIDTH, _LABEL_HEIGHT, _MOST_GAPS = 70, 24, 5
_SCALE = 2  # It is drawn this much larger and then reduced, which smooths the lines.


def line_plot(
    title: str,
    series: Mapping[str, Points],
    unit: str,
    size: tuple[int, int] = (640, 360),
    span: tuple[float, float] | None = None,
    log_from: int = 0,
) -> Image.Image:
    """`unit` is that of x, and `span` the range of y. With `log_from`, x has a log scale."""
    width, height = (side * _SCALE for side in size)
    image = Image.new("RGB", (width, height), style.PAPER)
    draw, small = ImageDraw.Draw(image), font(12 * _SCALE)
    xs, ys = zip(*[point for line in series.values() for point in line] or [(0, 0)], strict=True)
    low, high = span or (min(0, *ys), max(1, *ys))
    first = log_from or min(xs)
    last, stretch = max(first + 1, *xs), math.log if log_from else float
    left, top, right, bottom = 72 * _SCALE, 38 * _SCALE, width - 36 * _SCALE, height - 44 * _SCALE
    if len(series) > 1:
        top = _legend(image, list(series), left, right, top) + 22 * _SCALE

    def place(x: float, y: float) -> tuple[float, float]:
        across = (stretch(max(x, first)) - stretch(first)) / (stretch(last) - stretch(first))
        up = (y - low) / (high - low)
        return left + (right - left) * across, bottom - (bottom - top) * up

    write(image, (left, 12 * _SCALE), title, 15 * _SCALE, style.INK)
    draw.text((right, height - 8 * _SCALE), unit, style.FAINT, small, "rs")
    draw.rectangle((left, top, right, bottom), style.PANEL)
    for y in _ticks(low, high, (bottom - top) // (_LABEL_HEIGHT * _SCALE)):
        draw.line([place(first, y), place(last, y)], _GRID if y else style.FAINT, _SCALE)
        draw.text((left - 6 * _SCALE, place(first, y)[1]), f"{y:,}", style.FAINT, small, "rm")
    room = (right - left) // (_LABEL_WIDTH * _SCALE)
    for x in _powers(first, last) if log_from else _ticks(first, last, room):
        draw.text((place(x, low)[0], bottom + 6 * _SCALE), f"{x:,}", style.FAINT, small, "mt")
    for line, colour in zip(series.values(), cycle(style.SERIES)):
        if len(line) > 1:
            draw.line([place(*point) for point in line], colour, 2 * _SCALE, "curve")
    return image.reduce(_SCALE)


def _legend(image: Image.Image, names: list[str], left: int, right: int, top: int) -> int:
    """Returns the top of its last row."""
    size, x = 12 * _SCALE, float(left)
    for name, colour in zip(names, cycle(style.SERIES)):
        if x > left and x + width_of(name, size) > right:
            x, top = left, top + 15 * _SCALE
        write(image, (round(x), top), name, size, colour)
        x += width_of(name, size) + 18 * _SCALE
    return top


def _powers(low: float, high: float) -> list[int]:
    return [10**power for power in range(math.ceil(math.log10(low)), int(math.log10(high)) + 1)]


def _ticks(low: float, high: float, room: int) -> range:
    """Round whole numbers, with no more gaps between them than there is room for."""
    least = (high - low) / min(max(room, 2), _MOST_GAPS)
    power = 10 ** max(math.floor(math.log10(least)), 0)
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    return range(math.ceil(low / step) * step, math.floor(high) + 1, step)
