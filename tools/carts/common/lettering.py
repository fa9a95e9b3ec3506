"""The font, as tiles for text and as large letters for titles."""

from pathlib import Path

from common.canvas import CLEAR, Canvas, read_sheet
from common.csource import CSource
from common.sprites import colours, packed_tile

FONT = read_sheet(Path(__file__).with_name("font.txt"))
TEXT_COLOURS = "281830 f8f0d8 f8a8b8 f0b840"


def add_font(source: CSource) -> None:
    glyphs = {" ": Canvas(7, 6), **FONT}
    packed = b""
    for glyph in glyphs.values():
        cell = Canvas(8, 8)
        cell.stamp(glyph, 1, 1)
        packed += packed_tile(cell, 0, 0, ".#o+")
    source.array("font_tiles", packed)
    source.array("font_characters", map(ord, glyphs))
    source.define("GLYPH_COUNT", len(glyphs))
    source.array("text_colours", colours(TEXT_COLOURS), "uint16_t")


def headline(canvas: Canvas, words: str, left: int, top: int) -> None:
    for index, letter in enumerate(words):
        if letter != " ":
            canvas.stamp(_big_letter(FONT[letter]), left + 16 * index, top)


def _big_letter(glyph: Canvas) -> Canvas:
    letter = Canvas(16, 24)
    for x, y in glyph.points():
        if glyph.at(x, y) != CLEAR:
            letter.box(1 + 2 * x, 1 + 3 * y, 3, 4, "w" if y < 3 else "y")
    letter.outline("K")
    shadowed = Canvas(16, 24)
    shadowed.stamp(letter, 0, 2)
    shadowed.rows = [[ink if ink == CLEAR else "K" for ink in row] for row in shadowed.rows]
    shadowed.stamp(letter, 0, 0)
    return shadowed
