"""A contact sheet: labelled screens, and optionally the interest under them."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from piglet.gameboy.machine import FRAME_RATE, HEIGHT, WIDTH, Bytes
from piglet.pictures import style
from piglet.pictures.lettering import clock, fitted, write
from piglet.pictures.plot import line_plot

COLUMNS = 6
_SCREENS = 24
_GAP, _LABEL, _WORDS, _TITLE, _PLOT = 10, 22, 17, 44, 180


class Screen(NamedTuple):
    frame: int  # Frames played, so `export --end` stops on it.
    picture: Bytes
    words: str = ""


def spaced(frames: range) -> list[int]:
    """The frames of a sheet's worth of screens, evenly spread up to the last."""
    places = np.linspace(frames.start, frames.stop - 1, _SCREENS + 1).astype(int) + 1
    return sorted(set(places[1:].tolist())) if frames else []


def contact_sheet(
    title: str,
    groups: Sequence[Sequence[Screen]],
    interest: NDArray[np.float16] | None = None,
    first_frame: int = 0,
) -> Image.Image:
    """Each group of screens begins a new row."""
    rows = [group[at : at + COLUMNS] for group in groups for at in range(0, len(group), COLUMNS)]
    heights = [HEIGHT + _LABEL + (_WORDS if row[0].words else 0) for row in rows]
    width, height = COLUMNS * (WIDTH + _GAP) + _GAP, _TITLE + sum(heights)
    sheet = Image.new("RGB", (width, height + (0 if interest is None else _PLOT)), style.PAPER)
    write(sheet, (_GAP, 12), fitted(title, 18, width - 2 * _GAP), 18, style.INK)
    for row, top in zip(rows, accumulate(heights, initial=_TITLE), strict=False):
        for column, (frame, picture, words) in enumerate(row):
            x, y = _GAP + column * (WIDTH + _GAP), top + HEIGHT + 2
            sheet.paste(Image.fromarray(picture), (x, top))
            write(sheet, (x, y), fitted(words, 12, WIDTH + _GAP // 2), 12, style.SERIES[2])
            place = f"{clock(frame / FRAME_RATE)}, frame {frame}"
            write(sheet, (x, y + (_WORDS if words else 0)), place, 12, style.FAINT)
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
