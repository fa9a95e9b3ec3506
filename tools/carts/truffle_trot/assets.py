"""Turns the art, levels and music into the C data that src/types.h describes."""

from pathlib import Path

from common.canvas import Canvas, read_sheet
from common.csource import CSource, braces
from common.tiles import TileSet, bitplanes, colour_word, pack, read_inks
from common.toolchain import BuildError

from truffle_trot import pictures
from truffle_trot.level import ROWS, TOP_LINE, Level
from truffle_trot.music import add_music
from truffle_trot.themes import ART, BACKDROP_WIDTH

# Scene tiles count from 128 and wrap round, up to the font, which starts with the space.
FIRST_SCENE_TILE, MAX_SCENE_TILES, SCENE_PALETTES = 128, 160, 7
TEXT_COLOURS = "281830 f8f0d8 f8a8b8 f0b840"
DARK_ON_DMG = 0x10
SPRITE_PALETTES = {
    "PIG": ("f8d0d0 f08098 482030", 0),
    "GOLD": ("f8d878 b06830 381810", 0),
    "RED": ("ffffff e83840 401020", 0),
    "BLUE": ("f8f0d0 4878e0 202048", DARK_ON_DMG),
    "PURPLE": ("ffffff c060d8 281038", 0),
    "BROWN": ("f8e0b8 a06038 281810", DARK_ON_DMG),
    "GREEN": ("f8f8d8 48b840 103020", 0),
    "YELLOW": ("ffffff f8d020 302018", 0),
}


def generate() -> CSource:
    source = CSource("types.h")
    _add_font(source)
    _add_sprites(source)
    add_music(source)
    _add_picture(source, "title", pictures.title(), pictures.TITLE_INKS, pictures.TITLE_PALETTES)
    _add_picture(
        source, "ending", pictures.ending(), pictures.ENDING_INKS, pictures.ENDING_PALETTES
    )
    paths = sorted(Path(__file__).with_name("levels").glob("*.txt"))
    source.array("levels", [_add_level(source, Level(path)) for path in paths], "Level")
    source.define("LEVEL_COUNT", len(paths))
    return source


class Scene:
    def __init__(self, name: str, inks: str, palettes: str) -> None:
        self._name, self._inks, self._palettes = name, read_inks(inks), palettes.split()
        self._tiles = TileSet(self._inks, self._palettes)

    def tile(self, picture: Canvas, left: int, top: int) -> int:
        return (FIRST_SCENE_TILE + self._tiles.number(picture.tile(left, top))) % 256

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


def _colours(text: str) -> list[int]:
    return [colour_word(bytes.fromhex(word)) for word in text.split()]


def _packed_tile(picture: Canvas, left: int, top: int, inks: str) -> bytes:
    return pack(bitplanes([inks.index(ink) for ink in picture.tile(left, top)]))


def _add_font(source: CSource) -> None:
    glyphs = {" ": Canvas(7, 6), **pictures.FONT}
    packed = b""
    for glyph in glyphs.values():
        cell = Canvas(8, 8)
        cell.stamp(glyph, 1, 1)
        packed += _packed_tile(cell, 0, 0, ".#o+")
    source.array("font_tiles", packed)
    source.array("font_characters", map(ord, glyphs))
    source.define("GLYPH_COUNT", len(glyphs))
    source.array("text_colours", _colours(TEXT_COLOURS), "uint16_t")


def _add_sprites(source: CSource) -> None:
    tiles: list[bytes] = []
    for name, sprite in read_sheet(ART / "sprites.txt").items():
        source.define(f"TILE_{name.upper()}", len(tiles))
        corners = [(left, top) for left in range(0, sprite.width, 8) for top in (0, 8)]
        tiles += [_packed_tile(sprite, left, top, ".o+#") for left, top in corners]
    source.array("sprite_tiles", b"".join(tiles))
    source.define("SPRITE_TILE_COUNT", len(tiles))
    colours: list[int] = []
    for number, (name, (text, flags)) in enumerate(SPRITE_PALETTES.items()):
        source.define(f"PALETTE_{name}", number | flags)
        colours += [0, *_colours(text)]
    source.array("sprite_colours", colours, "uint16_t")


def _add_picture(source: CSource, name: str, picture: Canvas, inks: str, palettes: str) -> None:
    scene = Scene(name, inks, palettes)
    tops, lefts = range(0, picture.height, 8), range(0, picture.width, 8)
    scene.add_to(source, [scene.tile(picture, left, top) for top in tops for left in lefts])


def _add_level(source: CSource, level: Level) -> str:
    key, picture = level.key, level.picture()
    scene = Scene(key, level.theme.inks, level.theme.palettes)
    sky = [scene.tile(picture, x, y) for y in range(16, 48, 8) for x in range(0, BACKDROP_WIDTH, 8)]
    blocks: dict[tuple[str, tuple[int, ...]], int] = {}
    layout = []
    for column in range(level.columns):
        for row in range(1, ROWS):
            left, top = 16 * column, TOP_LINE + 16 * row
            tiles = tuple(scene.tile(picture, left + x, top + y) for x in (0, 8) for y in (0, 8))
            layout.append(blocks.setdefault((level.kind(column, row), tiles), len(blocks)))
    if len(blocks) > 256:
        raise BuildError(f"{key} needs {len(blocks)} different blocks; 256 fit")
    things = [*level.things(), ("TRUFFLE", 255, 0, 0)]
    fields = (
        "&" + scene.add_to(source, sky),
        f'"{level.name}"',
        f"song_{key}",
        level.columns,
        source.array(f"{key}_blocks", layout),
        source.array(f"{key}_block_tiles", [tile for _, tiles in blocks for tile in tiles]),
        source.array(f"{key}_block_kinds", [kind for kind, _ in blocks]),
        source.array(f"{key}_things", map(braces, things), "Thing"),
    )
    return braces(fields)
