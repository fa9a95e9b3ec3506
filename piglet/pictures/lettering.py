"""Quick text: each character is drawn once and then stamped."""

from functools import lru_cache
from typing import Literal

from PIL import Image, ImageDraw

from piglet.pictures.style import font

Align = Literal["left", "centre", "right"]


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
    return sum(_glyph(character, size)[1] for character in text)


def fitted(text: str, size: int, width: int) -> str:
    """The text, cut short if it is too wide."""
    text = text[:200]
    if width_of(text, size) <= width:
        return text
    while text and width_of(f"{text}...", size) > width:
        text = text[:-1]
    return f"{text.rstrip()}..."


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
    mask, x = Image.new("L", (round(width_of(text, size)) + 2, size * 4 // 3)), 0.0
    for character in text:
        glyph, advance = _glyph(character, size)
        mask.paste(255, (round(x) - 1, 0), glyph)
        x += advance
    return mask


@lru_cache(maxsize=2048)
def _glyph(character: str, size: int) -> tuple[Image.Image, float]:
    advance = font(size).getlength(character)
    glyph = Image.new("L", (int(advance) + 4, size * 4 // 3))
    ImageDraw.Draw(glyph).text((1, 0), character, 255, font(size))
    return glyph, advance
