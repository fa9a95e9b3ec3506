"""Turns the pictures into C data. The sprites and songs are Truffle Trot's."""

from common.canvas import Canvas
from common.csource import CSource
from common.lettering import add_font
from common.scene import Scene, add_picture
from truffle_trot.assets import add_sprites_and_music

from tic_tac_toe import pictures

NAME = "pig_tac_toe"  # A fetched `tic-tac-toe` from the Homebrew Hub would hide this one.


def generate() -> CSource:
    source = CSource("types.h")
    add_font(source)
    add_sprites_and_music(source)
    add_picture(source, "title", pictures.title(), pictures.INKS, pictures.TITLE_PALETTES)

    scene = Scene("board", pictures.BOARD_INKS, pictures.BOARD_PALETTES)
    marks = (  # In the order of the looks in view.h.
        Canvas(pictures.CELL, pictures.CELL, "p"),
        *(pictures.cross("p", "bB"), pictures.nought("p", "PR")),
        *(pictures.cross("p", "yO"), pictures.nought("p", "yO")),
    )
    source.array("mark_tiles", [tile for mark in marks for tile in scene.tiles(mark)])
    scene.add_to(source, scene.tiles(pictures.board()))
    squares = [(x * pictures.PITCH, y * pictures.PITCH) for y in range(3) for x in range(3)]
    source.array("square_left", [pictures.LEFT + x for x, _ in squares])
    source.array("square_top", [8 + pictures.TOP + y for _, y in squares])
    return source
