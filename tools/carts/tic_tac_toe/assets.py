"""Turns the pictures into C data. The sprites, songs and console code are Truffle Trot's."""

from pathlib import Path

from common.canvas import Canvas
from common.csource import CSource
from truffle_trot import assets as kit
from truffle_trot.music import add_music

from tic_tac_toe import pictures

NAME = "pig_tac_toe"  # A fetched `tic-tac-toe` from the Homebrew Hub would hide this one.

_BORROWED = ("video.c", "video.h", "text.c", "sprites.c", "sound.c", "sound.h", "types.h")


class _Source(CSource):
    def files(self) -> dict[str, str]:
        folder = Path(kit.__file__).with_name("src")
        return super().files() | {name: (folder / name).read_text() for name in _BORROWED}


def generate() -> CSource:
    source = _Source("types.h")
    kit._add_font(source)
    kit._add_sprites(source)
    add_music(source)
    kit._add_picture(source, "title", pictures.title(), pictures.INKS, pictures.TITLE_PALETTES)

    scene = kit.Scene("board", pictures.BOARD_INKS, pictures.BOARD_PALETTES)
    marks = (  # In the order of the looks in view.h.
        Canvas(pictures.CELL, pictures.CELL, "p"),
        *(pictures.cross("p", "bB"), pictures.nought("p", "PR")),
        *(pictures.cross("p", "yO"), pictures.nought("p", "yO")),
    )
    source.array("mark_tiles", [tile for mark in marks for tile in _tiles(scene, mark)])
    scene.add_to(source, _tiles(scene, pictures.board()))
    squares = [(x * pictures.PITCH, y * pictures.PITCH) for y in range(3) for x in range(3)]
    source.array("square_left", [pictures.LEFT + x for x, _ in squares])
    source.array("square_top", [8 + pictures.TOP + y for _, y in squares])
    return source


def _tiles(scene: kit.Scene, picture: Canvas) -> list[int]:
    tops, lefts = range(0, picture.height, 8), range(0, picture.width, 8)
    return [scene.tile(picture, left, top) for top in tops for left in lefts]
