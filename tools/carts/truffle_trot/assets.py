"""Turns the art, levels and music into the C data that src/level.h describes."""

from pathlib import Path

from common.canvas import read_sheet
from common.csource import CSource, braces
from common.lettering import add_font
from common.music import add_music
from common.scene import Scene, add_picture
from common.sprites import DARK_ON_DMG, add_sprites
from common.toolchain import BuildError

from truffle_trot import pictures
from truffle_trot.level import ROWS, TOP_LINE, Level
from truffle_trot.themes import ART, BACKDROP_WIDTH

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
    source = CSource("level.h")
    add_font(source)
    add_sprites_and_music(source)
    add_picture(source, "title", pictures.title(), pictures.TITLE_INKS, pictures.TITLE_PALETTES)
    add_picture(source, "ending", pictures.ending(), pictures.ENDING_INKS, pictures.ENDING_PALETTES)
    paths = sorted(Path(__file__).with_name("levels").glob("*.txt"))
    source.array("levels", [_add_level(source, Level(path)) for path in paths], "Level")
    source.define("LEVEL_COUNT", len(paths))
    return source


def add_sprites_and_music(source: CSource) -> None:
    add_sprites(source, read_sheet(ART / "sprites.txt"), SPRITE_PALETTES)
    add_music(source, Path(__file__).with_name("music.txt"))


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
