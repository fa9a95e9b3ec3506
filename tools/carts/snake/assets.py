"""Turns the art and music into C data, and lays out the board."""

from pathlib import Path

from common.canvas import Canvas, paragraphs, read_sheet
from common.csource import CSource
from truffle_trot import assets as kit
from truffle_trot import music

from snake import pictures
from snake.pictures import DOWN, LEFT, RIGHT, UP

NAME = "apple_snake"  # Plain `snake` is a game on the Homebrew Hub, which would hide this one.

HERE = Path(__file__).parent
COLUMNS, ROWS = 12, 10
FIRST_COLUMN = FIRST_ROW = 2  # Of the board, in tiles.
FIRST_X, FIRST_Y = 14, 28  # Of a sprite on the first cell.
NO_TILE = 32  # The font's space.
SPRITE_PALETTES = {
    "SNAKE": ("f8f8b8 38a858 183020", kit.DARK_ON_DMG),
    "APPLE": ("ffffff e83840 401020", kit.DARK_ON_DMG),
    "GOLD": ("ffffff f8d020 c07818", 0),
}
_BORROWED = ("video.c", "video.h", "text.c", "sprites.c", "sound.c", "sound.h", "types.h")


class _Source(CSource):
    def files(self) -> dict[str, str]:
        folder = HERE.parent / "truffle_trot" / "src"
        return super().files() | {name: (folder / name).read_text() for name in _BORROWED}


def generate() -> CSource:
    source = _Source("types.h")
    kit._add_font(source)
    _add_sprites(source)
    _add_music(source)
    kit._add_picture(
        source, "title", pictures.title(), pictures.TITLE_INKS, pictures.TITLE_PALETTES
    )
    _add_cells(source)
    _add_board(source)
    return source


def _add_music(source: CSource) -> None:
    source.array("pitches", [0, *map(music._pitch, range(1, len(music.NOTES)))], "uint16_t")
    source.define("NOTE_C5", music.NOTES.index("c5"))
    for ending, code in music.ENDINGS.items():
        source.define(f"SONG_{ending.upper()}", code)
    for heading, *lines in paragraphs(HERE / "music.txt"):
        name, frames, ending = heading.split()
        melody, bass = music._voice(lines, "melody"), music._voice(lines, "bass")
        bass = [note and note + music.OCTAVE for note in bass]
        beats = zip(bass, melody[::2], melody[1::2], strict=True)
        notes = [note for beat in beats for note in beat]
        source.array(f"song_{name}", [int(frames), *notes, music.ENDINGS[ending]])


def _add_sprites(source: CSource) -> None:
    sprites = read_sheet(HERE / "art" / "sprites.txt")
    for pose in ("head", "lick", "ouch"):
        sprites[f"{pose}_down"] = pictures.facing(sprites[pose], DOWN)
    tiles: list[bytes] = []
    for name, sprite in sprites.items():
        source.define(f"TILE_{name.upper()}", len(tiles))
        corners = [(left, top) for left in range(0, sprite.width, 8) for top in (0, 8)]
        tiles += [kit._packed_tile(sprite, left, top, ".o+#") for left, top in corners]
    source.array("sprite_tiles", b"".join(tiles))
    source.define("SPRITE_TILE_COUNT", len(tiles))
    colours: list[int] = []
    for number, (name, (text, flags)) in enumerate(SPRITE_PALETTES.items()):
        source.define(f"PALETTE_{name}", number | flags)
        colours += [0, *kit._colours(text)]
    source.array("sprite_colours", colours + [0] * (32 - len(colours)), "uint16_t")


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
    scene = kit.Scene("board", pictures.BOARD_INKS, pictures.BOARD_PALETTES)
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
    tops, lefts = range(0, screen.height, 8), range(0, screen.width, 8)
    scene.add_to(source, [scene.tile(screen, left, top) for top in tops for left in lefts])
