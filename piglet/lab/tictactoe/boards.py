"""Draws a board whose free squares are coloured by their values, from red to green."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw

from piglet.lab.tictactoe.rules import MINE, SQUARES
from piglet.pictures import style
from piglet.pictures.fonts import font

_RED, _GREY, _GREEN = (222, 62, 74), (96, 92, 110), (44, 178, 96)


class Opinion(NamedTuple):
    value: float  # From -1 to 1.
    label: str


def colour_of(value: float) -> tuple[int, ...]:
    end, share = _GREEN if value > 0 else _RED, min(abs(value), 1) ** 0.6
    return tuple(round(a + (b - a) * share) for a, b in zip(_GREY, end, strict=True))


def valued(values: Mapping[int, float]) -> dict[int, Opinion]:
    return {square: Opinion(value, f"{value:+.2f}") for square, value in values.items()}


def board_picture(
    board: Sequence[int],
    opinions: Mapping[int, Opinion],
    chosen: int | None,
    mover: str = "X",
    cell: int = 80,
) -> Image.Image:
    """`mover` is the mark of the player whose view the board is."""
    image = Image.new("RGB", (3 * cell, 3 * cell), style.PAPER)
    draw = ImageDraw.Draw(image)
    for square in SQUARES:
        left, top = square % 3 * cell, square // 3 * cell
        middle, opinion = (left + cell // 2, top + cell // 2), opinions.get(square)
        draw.rounded_rectangle(
            (left + 2, top + 2, left + cell - 3, top + cell - 3),
            8,
            colour_of(opinion.value) if opinion else style.PANEL,
            style.INK if square == chosen else None,
            3,
        )
        if opinion:
            draw.text(middle, opinion.label, style.INK, font(cell // 4), "mm")
        elif board[square]:
            mark = "X" if (board[square] == MINE) == (mover == "X") else "O"
            colour = style.SERIES[3 if mark == "X" else 0]
            draw.text(middle, mark, colour, font(cell * 5 // 8), "mm")
    return image
