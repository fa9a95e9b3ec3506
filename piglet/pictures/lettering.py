"""Quick text in any script: each piece of a line is drawn once and then stamped."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from PIL import Image, ImageDraw

from piglet.pictures.fonts import font, runs

Align = Literal["left", "centre", "right"]

_MARGIN = 4  # Pixels beside a stamp, for letters such as j that overhang.


def write(
    image: Image.Image,
    at: tuple[int, int],
    text: str,
    size: int,
    colour: str,
    align: Align = "left",
) -> None:
    """`at` is the top of the line."""
    if text:
        mask = _line(text, size)
        shift = {"left": 0, "centre": mask.width // 2, "right": mask.width}[align]
        image.paste(colour, (at[0] - shift, at[1]), mask)


def width_of(text: str, size: int) -> float:
    return sum(_advance(piece, file, size) for piece, file in _pieces(text))


def fitted(text: str, size: int, width: int) -> str:
    """The text, cut short if it is too wide."""
    text = text[:200]
    if width_of(text, size) <= width:
        return text
    while text and width_of(f"{text}...", size) > width:
        text = text[:-1]
    return f"{text.rstrip()}..."


@lru_cache(maxsize=64)
def wrapped(text: str, size: int, width: int, most: int) -> tuple[str, ...]:
    """The text as at most so many lines, of which the last is cut short if need be."""
    lines = [""]
    for word in text[:400].split():
        if lines[-1] and len(lines) < most and width_of(f"{lines[-1]} {word}", size) > width:
            lines.append(word)
        else:
            lines[-1] = f"{lines[-1]} {word}".lstrip()
    return tuple(fitted(line, size, width) for line in lines)


def clock(seconds: float) -> str:
    minutes, seconds = divmod(int(seconds), 60)
    if minutes < 60:
        return f"{minutes}:{seconds:02}"
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def rounded(count: int) -> str:
    """For example 9,999, 12.3k or 4.5M."""
    for unit, letter in ((10**9, "G"), (10**6, "M"), (10**3, "k")):
        if count >= max(unit, 10_000):
            return f"{count / unit:.1f}{letter}"
    return f"{count:,}"


@lru_cache(maxsize=256)
def _line(text: str, size: int) -> Image.Image:
    mask, x = Image.new("L", (round(width_of(text, size)) + 2, size * 4 // 3)), 0
    for piece, file in _pieces(text):
        mask.paste(255, (x - _MARGIN, 0), _stamp(piece, file, size))
        x += _advance(piece, file, size)
    return mask


def _pieces(text: str) -> Sequence[tuple[str, str | None]]:
    """Clocks and counts change all the time, so ASCII is stamped a character at a time.

    In other text a letter may depend on its neighbours, so each font's run is drawn whole.
    """
    if text.isascii():
        return [(character, None) for character in text]
    return runs(unicodedata.normalize("NFC", text))


@lru_cache(maxsize=2048)
def _advance(piece: str, file: str | None, size: int) -> int:
    """Stamps fall on whole pixels, so fractions would make the gaps between them uneven."""
    return round(font(size, file).getlength(piece))


@lru_cache(maxsize=2048)
def _stamp(piece: str, file: str | None, size: int) -> Image.Image:
    stamp = Image.new("L", (_advance(piece, file, size) + 2 * _MARGIN + 1, size * 4 // 3))
    ImageDraw.Draw(stamp).text((_MARGIN, size), piece, 255, font(size, file), "ls")
    return stamp
