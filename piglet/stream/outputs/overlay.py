"""Draws a scene at 1280 by 720: the game, and beside it Piglet's mind."""

from collections.abc import Callable
from functools import lru_cache

from PIL import Image, ImageDraw

from piglet.gameboy.machine import HEIGHT, WIDTH
from piglet.pictures.lettering import fitted, rounded, width_of, wrapped, write
from piglet.pictures.style import FAINT, INK, PANEL, PAPER, SERIES, WELL
from piglet.stream.gauges import DISCOVERIES_SHOWN, MAP_COLUMNS, MAP_ROWS, heat_picture
from piglet.stream.outputs.face import face
from piglet.stream.scene import Scene

SIZE = (1280, 720)
GAME_SIZE = (WIDTH * 5, HEIGHT * 5)

_PINK, _TEAL, _GOLD, _BLUE = SERIES[:4]
_UNLIT, _RED, _GREEN = "#4a4458", "#f0564f", "#5fdc7c"
_LEFT, _WIDE = GAME_SIZE[0] + 14, SIZE[0] - GAME_SIZE[0] - 28
_REGIONS = {"ROM": 0, "video": 16, "save": 48, "work": 80, "echo": 112}  # By column.
_BLOCKS_ACROSS, _BLOCKS_UP = 10, 10
# In the order of the buttons' bits: a box, its corners' radius, and a label.
_BUTTONS = (
    ((76, 8, 106, 38), 6, ""),
    ((76, 68, 106, 98), 6, ""),
    ((46, 38, 76, 68), 6, ""),
    ((106, 38, 136, 68), 6, ""),
    ((232, 62, 292, 86), 12, "start"),
    ((164, 62, 224, 86), 12, "select"),
    ((318, 44, 366, 92), 24, "B"),
    ((376, 16, 424, 64), 24, "A"),
)

_Box = tuple[int, int, int, int]  # Left, top, width and height.
_Painter = Callable[[Image.Image, Scene], None]


class Overlay:
    """Each card is drawn again only when what it shows has changed."""

    def __init__(self) -> None:
        self._image = Image.new("RGB", SIZE, PAPER)
        self._drawn: dict[_Painter, object] = {}
        self._painters: list[_Painter] = []
        self._map: Image.Image | None = None  # It is held, so that no other can get its id.

    def draw(self, scene: Scene, hint: str = "") -> Image.Image:
        """The image is reused by the next call. A hint goes at the foot of the game."""
        image = self._image
        image.paste(Image.fromarray(scene.picture).resize(GAME_SIZE, Image.Resampling.NEAREST))
        if hint:
            half, middle = round(width_of(hint, 17) / 2) + 14, GAME_SIZE[0] // 2
            ImageDraw.Draw(image).rounded_rectangle(
                (middle - half, 676, middle + half, 708), 9, PAPER
            )
            write(image, (middle, 681), hint, 17, INK, "centre")
        cards, self._map = _cards(scene), scene.map
        if (painters := [card[0] for card in cards]) != self._painters:
            self._painters, self._drawn = painters, {}
            image.paste(PAPER, (GAME_SIZE[0], 0, *SIZE))
        for paint, (left, top, width, height), colour, content in cards:
            if self._drawn.get(paint) != content:
                self._drawn[paint] = content
                card = _blank(width, height, colour).copy()
                paint(card, scene)
                image.paste(card, (left, top))
        return image


def _cards(scene: Scene) -> list[tuple[_Painter, _Box, str, object]]:
    """Each with its place, its ground, and all that it shows."""
    moment = scene.moment and scene.moment.number
    words = scene.mood, scene.line, scene.banner, scene.arrows, moment
    numbers = [discovery.number for discovery in scene.discoveries]
    hands = (_chat, scene.chat) if scene.chat else (_controller, (scene.buttons, scene.values))
    middle: list[tuple[_Painter, _Box, str, object]]
    if scene.map:
        middle = [
            (_map, (_LEFT, 280, _WIDE, 208), PANEL, (id(scene.map), scene.dialogue)),
            (_board, (_LEFT, 492, _WIDE, 74), PANEL, scene.board),
        ]
    else:
        middle = [
            (
                _board if scene.board else _interest,
                (_LEFT, 280, _WIDE, 106),
                PANEL,
                scene.board or (scene.curve, scene.threshold),
            ),
            (_memory, (_LEFT, 392, 312, 172), PANEL, scene.number // 4),
            (_store, (_LEFT + 320, 392, _WIDE - 320, 172), PANEL, (scene.saved, scene.moves)),
        ]
    return [
        (_heading, (_LEFT, 2, _WIDE, 74), PAPER, (scene.title, scene.subtitle, scene.credit)),
        (_mood, (_LEFT, 78, _WIDE, 88), PANEL, words),
        (hands[0], (_LEFT, 170, _WIDE, 106), PANEL, hands[1]),
        *middle,
        (_discoveries, (_LEFT, 570, _WIDE, 104), PANEL, (numbers, scene.found)),
        (_totals, (_LEFT, 676, _WIDE, 44), PAPER, scene.totals),
    ]


def _largest(text: str, sizes: tuple[int, ...], width: int) -> int:
    """The first of the sizes at which the text fits on a line, or else the last."""
    return next((size for size in sizes if width_of(text[:200], size) <= width), sizes[-1])


def _paragraph(
    card: Image.Image,
    at: tuple[int, int],
    text: str,
    size: int,
    colour: str,
    width: int,
    lines: int = 2,
) -> None:
    for row, line in enumerate(wrapped(text, size, width, lines)):
        write(card, (at[0], at[1] + row * (size + 3)), line, size, colour)


@lru_cache
def _blank(width: int, height: int, colour: str) -> Image.Image:
    card = Image.new("RGB", (width, height), PAPER)
    card.paste(colour, (0, 0), _mask(width, height, 12))
    return card


@lru_cache
def _mask(width: int, height: int, radius: int) -> Image.Image:
    """A mask with smooth corners."""
    large = Image.new("L", (width * 4, height * 4))
    ImageDraw.Draw(large).rounded_rectangle((0, 0, width * 4 - 1, height * 4 - 1), radius * 4, 255)
    return large.reduce(4)


def _heading(card: Image.Image, scene: Scene) -> None:
    lead, room = "Piglet plays ", _WIDE - 4
    size = _largest(lead + scene.title, (26, 22, 18, 15), room)
    indent, is_long = round(width_of(lead, size)), width_of(lead + scene.title[:200], size) > room
    top = 0 if is_long else 26 - size
    write(card, (2, top), lead, size, _PINK)
    _paragraph(card, (2 + indent, top), scene.title, size, INK, room - indent)
    size = _largest(scene.credit, (14, 12), room)
    write(card, (2, 36), fitted(scene.credit, size, room), size, FAINT)
    write(card, (2, 55 if scene.credit else 42), scene.subtitle, 13, FAINT)


def _mood(card: Image.Image, scene: Scene) -> None:
    if scene.moment:
        card.paste(Image.fromarray(scene.moment.picture).reduce(2), (12, 8))
    else:
        card.paste(portrait := face(scene.mood, 80), (12, 4), portrait)
    left, room = 104 + 40 * bool(scene.banner and scene.arrows), _WIDE - 112
    for middle in (113, 129) if left > 104 else ():
        tip, back = middle + 8 * scene.arrows, middle - 8 * scene.arrows
        ImageDraw.Draw(card).polygon([(tip, 22), (back, 12), (back, 32)], _GOLD)
    headline = scene.banner or scene.mood.capitalize()
    size = _largest(headline, (24, 20, 17, 15), _WIDE - 8 - left)
    write(
        card,
        (left, 30 - size),
        fitted(headline, size, _WIDE - 8 - left),
        size,
        _GOLD if scene.banner else _PINK,
    )
    _paragraph(card, (104, 40), scene.line, 17, INK, room)


def _chat(card: Image.Image, scene: Scene) -> None:
    assert scene.chat
    heading, aside, text, feed, is_calling = scene.chat
    write(card, (12, 4), heading, 18, _GOLD if is_calling else FAINT)
    write(card, (_WIDE - 12, 4), aside, 18, _PINK, "right")
    size = 15 if len(text) < 110 else 13
    _paragraph(card, (12, 30), text, size, INK, _WIDE - 24, 3)
    write(card, (12, 85), fitted("    ".join(feed), 13, _WIDE - 24), 13, _TEAL)


def _map(card: Image.Image, scene: Scene) -> None:
    assert scene.map
    write(card, (12, 3), "Map", 15, FAINT)
    write(card, (_WIDE - 150, 4), "- this run", 14, _PINK, "right")
    write(card, (_WIDE - 12, 4), "- her other tries", 14, _TEAL, "right")
    card.paste(scene.map, (12, 24))
    size = 14 if len(scene.dialogue) < 110 else 12
    _paragraph(
        card, (12, 171), scene.dialogue and f"\u201c{scene.dialogue}\u201d", size, INK, _WIDE - 24
    )


def _controller(card: Image.Image, scene: Scene) -> None:
    card.paste(WELL, (76, 38, 106, 68))
    if scene.values:
        write(card, (228, 14), "rarely helps", 14, _RED, "centre")
        write(card, (228, 32), "often helps", 14, _GREEN, "centre")
    for bit, ((left, top, right, bottom), radius, label) in enumerate(_BUTTONS):
        width, height, held = right - left, bottom - top, scene.buttons >> bit & 1
        rim = _value_colour(scene.values[bit]) if scene.values else _PINK if held else _UNLIT
        card.paste(rim, (left, top), _mask(width, height, radius))
        inner = _mask(width - 8, height - 8, radius - 4)
        card.paste(INK if held else WELL, (left + 4, top + 4), inner)
        size = 22 if len(label) == 1 else 13
        middle = (left + width // 2, top + height // 2 - size * 5 // 8)
        write(card, middle, label, size, PAPER if held else FAINT, "centre")


def _value_colour(value: float) -> tuple[int, ...]:
    """From red through grey to green."""
    share = min(abs(value), 1)
    ends = bytes.fromhex(_UNLIT[1:]), bytes.fromhex((_GREEN if value > 0 else _RED)[1:])
    return tuple(round(grey + share * (full - grey)) for grey, full in zip(*ends, strict=True))


def _board(card: Image.Image, scene: Scene) -> None:
    assert scene.board
    (record, age, next_game), room = scene.board, _WIDE - 24
    size = _largest(record, (26, 22, 17, 14), room)
    write(card, (12, 3), "Record to beat", 15, FAINT)
    write(card, (_WIDE - 12, 3), age, 15, FAINT, "right")
    write(
        card,
        (12, (36 if next_game else 44) - size * 5 // 8),
        fitted(record, size, room),
        size,
        _GOLD,
    )
    if next_game:
        write(card, (12, 53), fitted(f"Next game: {next_game}", 14, room), 14, INK)


def _interest(card: Image.Image, scene: Scene) -> None:
    write(card, (12, 5), "How interested she is", 15, FAINT)
    width, height = _WIDE - 24, 70
    chart = Image.new("RGB", (width * 2, height * 2), WELL)  # Shrunk later, for smooth lines.
    draw, floor = ImageDraw.Draw(chart), height * 2 - 4
    step = width * 2 / (len(scene.curve) - 1)
    points = [
        (index * step, floor - value * (floor - 4)) for index, value in enumerate(scene.curve)
    ]
    draw.polygon([(0, floor), *points, (width * 2, floor)], "#24494b")
    draw.line(points, _TEAL, 4)
    if scene.threshold is not None:
        y = floor - scene.threshold * (floor - 4)
        for x in range(0, width * 2, 24):
            draw.line((x, y, x + 14, y), _GOLD, 4)
        write(card, (_WIDE - 12, 5), "- - bored below this", 15, _GOLD, "right")
    card.paste(chart.reduce(2), (12, 27))


def _memory(card: Image.Image, scene: Scene) -> None:
    write(card, (12, 5), "The game's memory, lit as it changes", 15, FAINT)
    size = (MAP_COLUMNS * 2, MAP_ROWS * 2)
    card.paste(heat_picture(scene.heat).resize(size, Image.Resampling.NEAREST), (12, 26))
    for name, column in _REGIONS.items():
        write(card, (12 + 2 * column, 155), name, 12, FAINT)


def _store(card: Image.Image, scene: Scene) -> None:
    write(card, (12, 5), "Saves", 15, FAINT)
    write(card, (card.width - 12, 5), rounded(scene.saved), 15, INK, "right")
    (_moves if scene.moves else _blocks)(card, scene)


def _moves(card: Image.Image, scene: Scene) -> None:
    for row, (name, value, share) in enumerate(scene.moves):
        top, colour = 26 + 13 * row, FAINT if row else INK
        card.paste("#24494b", (12, top + 1, 14 + round(106 * share), top + 13))
        write(card, (14, top), fitted(name, 11, 60), 11, colour)
        write(card, (120, top), value, 11, colour, "right")
    write(card, (12, 155), "moves she weighed", 12, FAINT)


def _blocks(card: Image.Image, scene: Scene) -> None:
    lit = blocks(scene.saved)
    for index in range(_BLOCKS_ACROSS * _BLOCKS_UP):
        row, column = divmod(index, _BLOCKS_ACROSS)
        left, top = 12 + 11 * column, 143 - 13 * row
        colour = _PINK if index == lit - 1 else _BLUE if index < lit else WELL
        card.paste(colour, (left, top, left + 9, top + 11))
    write(card, (12, 155), "places to retry from", 12, FAINT)


def blocks(saved: int) -> int:
    """How many are lit. Each stands for a round number of saves."""
    sizes = (digit * 10**power for power in range(20) for digit in (1, 2, 5))
    each: int = next(size for size in sizes if saved <= size * _BLOCKS_ACROSS * _BLOCKS_UP)
    return -(-saved // each)


def _discoveries(card: Image.Image, scene: Scene) -> None:
    write(card, (12, 4), "Scenes found", 15, FAINT)
    write(card, (_WIDE - 12, 4), rounded(scene.found), 15, INK, "right")
    for index in range(DISCOVERIES_SHOWN):
        left, top = 12 + 87 * index, 25
        card.paste(WELL, (left, top, left + WIDTH // 2, top + HEIGHT // 2))
        if index < len(scene.discoveries):
            _, picture, label = scene.discoveries[index]
            label = fitted(label, 12, WIDTH // 2)
            card.paste(Image.fromarray(picture).reduce(2), (left, top))
            card.paste(PAPER, (left, top + 56, left + round(width_of(label, 12)) + 6, top + 72))
            write(card, (left + 3, top + 56), label, 12, INK)


def _totals(card: Image.Image, scene: Scene) -> None:
    width = _WIDE // len(scene.totals)
    for index, (name, value) in enumerate(scene.totals.items()):
        middle = width * index + width // 2
        write(card, (middle, 1), value, 19, INK, "centre")
        write(card, (middle, 25), name, 13, FAINT, "centre")
