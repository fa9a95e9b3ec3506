"""Turns a sheet of sprites and their palettes into C data."""

from collections.abc import Mapping

from common.canvas import Canvas
from common.csource import CSource
from common.tiles import bitplanes, colour_word, pack

DARK_ON_DMG = 0x10
_COLOURS = 32  # Eight palettes of four.


def colours(text: str) -> list[int]:
    return [colour_word(bytes.fromhex(word)) for word in text.split()]


def packed_tile(picture: Canvas, left: int, top: int, inks: str) -> bytes:
    return pack(bitplanes([inks.index(ink) for ink in picture.tile(left, top)]))


def add_sprites(
    source: CSource, sprites: Mapping[str, Canvas], palettes: Mapping[str, tuple[str, int]]
) -> None:
    """A palette is three colours, and the flags of its sprites."""
    tiles: list[bytes] = []
    for name, sprite in sprites.items():
        source.define(f"TILE_{name.upper()}", len(tiles))
        corners = [(left, top) for left in range(0, sprite.width, 8) for top in (0, 8)]
        tiles += [packed_tile(sprite, left, top, ".o+#") for left, top in corners]
    source.array("sprite_tiles", b"".join(tiles))
    source.define("SPRITE_TILE_COUNT", len(tiles))
    words: list[int] = []
    for number, (name, (text, flags)) in enumerate(palettes.items()):
        source.define(f"PALETTE_{name}", number | flags)
        words += [0, *colours(text)]
    source.array("sprite_colours", words + [0] * (_COLOURS - len(words)), "uint16_t")
