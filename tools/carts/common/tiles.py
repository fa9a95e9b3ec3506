"""Turns pictures into the console's tiles and palettes."""

from collections.abc import Sequence
from typing import NamedTuple


class Ink(NamedTuple):
    rgb: bytes
    shade: int  # On the original Game Boy: 0 is white and 3 is black.


def read_inks(text: str) -> dict[str, Ink]:
    """Reads words such as `s=a8e0f8/0`: letter, colour and shade."""
    return {word[0]: Ink(bytes.fromhex(word[2:8]), int(word[9])) for word in text.split()}


def colour_word(rgb: bytes) -> int:
    red, green, blue = (channel >> 3 for channel in rgb)
    return red | green << 5 | blue << 10


def bitplanes(pixels: Sequence[int]) -> bytes:
    return bytes(
        sum((pixels[row + x] >> plane & 1) << 7 - x for x in range(8))
        for row in range(0, len(pixels), 8)
        for plane in (0, 1)
    )


def pack(tile: bytes) -> bytes:
    """For each half, a mask of the bytes that differ from the row above, then those bytes."""
    above = bytes(2) + tile
    packed = bytearray()
    for half in (0, 8):
        changed = [index for index in range(8) if tile[half + index] != above[half + index]]
        packed.append(sum(1 << index for index in changed))
        packed.extend(tile[half + index] for index in changed)
    return bytes(packed)


class TileSet:
    """The distinct tiles of a scene. Each takes the palette that shows it most faithfully."""

    def __init__(self, inks: dict[str, Ink], palettes: Sequence[str]) -> None:
        self._inks, self._palettes = inks, palettes
        self._seen: dict[str, int] = {}
        self.tiles: list[tuple[int, bytes]] = []

    def number(self, pixels: str) -> int:
        if pixels not in self._seen:
            tile = self._convert(pixels)
            if tile not in self.tiles:
                self.tiles.append(tile)
            self._seen[pixels] = self.tiles.index(tile)
        return self._seen[pixels]

    def _convert(self, pixels: str) -> tuple[int, bytes]:
        def error(palette: str) -> int:
            return sum(self._nearest(ink, palette)[0] * pixels.count(ink) for ink in set(pixels))

        best = min(self._palettes, key=error)
        indices = [self._nearest(ink, best)[1] for ink in pixels]
        return self._palettes.index(best), bitplanes(indices)

    def _nearest(self, ink: str, palette: str) -> tuple[int, int]:
        """The distance to the palette's closest colour, and that colour's index."""
        wanted = self._inks[ink].rgb
        return min(
            (sum(abs(a - b) for a, b in zip(wanted, self._inks[other].rgb, strict=True)), index)
            for index, other in enumerate(palette)
        )
