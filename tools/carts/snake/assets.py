"""Turns the art and music into C data, and lays out the board."""

from pathlib import Path

from common.canvas import Canvas, read_sheet
from common.csource import CSource
from common.lettering import add_font
from common.music import add_music
from common.scene import Scene, add_picture
from common.sprites import DARK_ON_DMG, add_sprites

from snake import pictures
from snake.pictures import DOWN, LEFT, RIGHT, UP

NAME = "apple_snake"  # Plain `snake` is a game on the Homebrew Hub, which would hide this one.

HERE = Path(__file__).parent
COLUMNS, ROWS = 12, 10
FIRST_COLUMN = FIRST_ROW = 2  # Of the board, in tiles.
FIRST_X, FIRST_Y = 14, 28  # Of a sprite on the first cell.
NO_TILE = 32  # The font's space.
SPRITE_PALETTES = {
    "SNAKE": ("f8f8b8 38a858 183020", DARK_ON_DMG),
    "APPLE": ("ffffff e83840 401020", DARK_ON_DMG),
    "GOLD": ("ffffff f8d020 c07818", 0),
}


def generate() -> CSource:
    source = CSource("types.h")
    add_font(source)
    _add_sprites(source)
    add_music(source, HERE / "music.txt")
    add_picture(source, "title", pictures.title(), pictures.TITLE_INKS, pictures.TITLE_PALETTES)
    _add_cells(source)
    _add_board(source)
    return source


def _add_sprites(source: CSource) -> None:
    sprites = read_sheet(HERE / "art" / "sprites.txt")
    for pose in ("head", "lick", "ouch"):
        sprites[f"{pose}_down"] = pictures.facing(sprites[pose], DOWN)
    add_sprites(source, sprites, SPRITE_PALETTES)


def _add_cells(source: CSource) -> None:
    """Tables spare the game from dividing."""
    cells = [(x, y) for y in range(ROWS) for x in range(COLUMNS)]
    numbers = {cell: number for number, cell in enumerate(cells)}
    steps = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}
    names = [
        source.array(f"cell_{way}", [numbers.get((x + a, y + b), len(cells)) for x, y in cells])
        for way, (a, b) in steps.items()
    ]
    source.array("neighbours", names, "uint8_t *const")
    source.array("cell_x", [FIRST_X + 12 * x for x, _ in cells])
    source.array("cell_y", [FIRST_Y + 12 * y for _, y in cells])
    source.array("cell_shapes", [x % 2 + y % 2 * 2 for x, y in cells])
    places = [(FIRST_ROW + 3 * y // 2) * 32 + FIRST_COLUMN + 3 * x // 2 for x, y in cells]
    source.array("cell_places", places, "uint16_t")


def _add_board(source: CSource) -> None:
    scene = Scene("board", pictures.BOARD_INKS, pictures.BOARD_PALETTES)
    headings = (UP, RIGHT, DOWN, LEFT)
    kinds = {
        "LAWN": [pictures.lawn()],
        "TAIL": [pictures.tail(link) for link in headings],
        "NECK": [pictures.neck(link) for link in headings],
        "BODY": [pictures.body((back, on)) for back in headings for on in headings],
    }
    pieces: list[Canvas] = []
    for name, kind in kinds.items():
        source.define(f"PIECE_{name}", len(pieces))
        pieces += kind
    # For each piece and shape of cell, two rows of two tiles.
    spans = ((4, None), (0, 8))
    tiles = [
        NO_TILE if left is None or top is None else scene.tile(piece, left, top)
        for piece in pieces
        for tops in spans
        for lefts in spans
        for top in tops
        for left in lefts
    ]
    source.array("piece_tiles", tiles)
    source.define("NO_TILE", NO_TILE)

    screen = pictures.hedge()
    dot = Canvas.from_rows(["".join(row[4:12]) for row in pictures.lawn().rows[4:12]])
    for y in range(ROWS):
        for x in range(COLUMNS):
            screen.stamp(dot, 8 * FIRST_COLUMN + 12 * x, 8 * (FIRST_ROW - 1) + 12 * y)
    scene.add_to(source, scene.tiles(screen))
