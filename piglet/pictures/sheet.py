"""A contact sheet: labelled screens, and optionally the interest under them."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from piglet.gameboy.machine import HEIGHT, WIDTH, Bytes
from piglet.pictures import style
from piglet.pictures.plot import line_plot

COLUMNS = 6
SCREENS = 24
_GAP, _LABEL, _TITLE, _PLOT = 10, 22, 44, 180


def contact_sheet(
    title: str,
    screens: Sequence[tuple[int, Bytes]],
    interest: NDArray[np.float16] | None = None,
    first_frame: int = 0,
) -> Image.Image:
    """Each screen comes with its frame number."""
    width = COLUMNS * (WIDTH + _GAP) + _GAP
    height = _TITLE + -(-len(screens) // COLUMNS) * (HEIGHT + _LABEL)
    sheet = Image.new("RGB", (width, height + (0 if interest is None else _PLOT)), style.PAPER)
    draw = ImageDraw.Draw(sheet)
    draw.text((_GAP, 12), title, style.INK, style.font(18))
    for number, (frame, picture) in enumerate(screens):
        x = _GAP + number % COLUMNS * (WIDTH + _GAP)
        y = _TITLE + number // COLUMNS * (HEIGHT + _LABEL)
        sheet.paste(Image.fromarray(picture), (x, y))
        draw.text((x, y + HEIGHT + 2), f"frame {frame:,}", style.FAINT, style.font(12))
    if interest is not None:
        curve = _averaged(interest, first_frame, width // 2)
        sheet.paste(
            line_plot("Interest", {"interest": curve}, "frames", (width, _PLOT)), (0, height)
        )
    return sheet


def _averaged(values: NDArray[np.float16], first: int, count: int) -> list[tuple[float, float]]:
    edges = np.unique(np.linspace(0, len(values), count + 1).astype(int)).tolist()
    return [
        (first + stop, float(values[start:stop].mean(dtype=np.float64)))
        for start, stop in pairwise(edges)
    ]
