"""Turns a background into the Scene that types.h describes."""

from common.canvas import Canvas
from common.csource import CSource
from common.tiles import TileSet, colour_word, pack, read_inks
from common.toolchain import BuildError

# Scene tiles count from 128 and wrap round, up to the font, which starts with the space.
FIRST_SCENE_TILE, MAX_SCENE_TILES, SCENE_PALETTES = 128, 160, 7


class Scene:
    def __init__(self, name: str, inks: str, palettes: str) -> None:
        self._name, self._inks, self._palettes = name, read_inks(inks), palettes.split()
        self._tiles = TileSet(self._inks, self._palettes)

    def tile(self, picture: Canvas, left: int, top: int) -> int:
        return (FIRST_SCENE_TILE + self._tiles.number(picture.tile(left, top))) % 256

    def tiles(self, picture: Canvas) -> list[int]:
        tops, lefts = range(0, picture.height, 8), range(0, picture.width, 8)
        return [self.tile(picture, left, top) for top in tops for left in lefts]

    def add_to(self, source: CSource, tile_map: list[int]) -> str:
        name, tiles = self._name, self._tiles.tiles
        if len(tiles) > MAX_SCENE_TILES:
            raise BuildError(f"{name} needs {len(tiles)} tiles; {MAX_SCENE_TILES} fit")
        packed = b"".join(bytes([palette + 1]) + pack(pixels) for palette, pixels in tiles)
        palettes = [[self._inks[ink] for ink in palette] for palette in self._palettes]
        palettes += palettes[:1] * (SCENE_PALETTES - len(palettes))
        colours = [colour_word(ink.rgb) for palette in palettes for ink in palette]
        shades = [sum(ink.shade << 2 * at for at, ink in enumerate(inks)) for inks in palettes]
        fields = (
            len(tiles),
            source.array(f"{name}_tiles", packed),
            source.array(f"{name}_colours", colours, "uint16_t"),
            source.array(f"{name}_shades", shades),
            source.array(f"{name}_map", tile_map),
        )
        return source.struct(f"scene_{name}", fields, "Scene")


def add_picture(source: CSource, name: str, picture: Canvas, inks: str, palettes: str) -> None:
    scene = Scene(name, inks, palettes)
    scene.add_to(source, scene.tiles(picture))
