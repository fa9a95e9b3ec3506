"""What a video adds to the game's picture: a title card, and a strip with a caption and buttons."""

from functools import lru_cache

from PIL import Image, ImageDraw

from piglet.gameboy.machine import HEIGHT, WIDTH, Bytes
from piglet.pictures.lettering import fitted, width_of, write
from piglet.pictures.style import FAINT, INK, PAPER, SERIES

SCALE = 4  # Of the game's pixels.
STRIP_HEIGHT = 16 * SCALE

_WIDE = WIDTH * SCALE
_PINK, _GOLD, _UNLIT = SERIES[0], SERIES[2], "#4a4458"
# In the order of the buttons' bits: a box, its corners' radius, and a label.
_BUTTONS = (
    ((464, 8, 479, 23), 3, ""),
    ((464, 40, 479, 55), 3, ""),
    ((448, 24, 463, 39), 3, ""),
    ((480, 24, 495, 39), 3, ""),
    ((534, 38, 555, 47), 4, ""),
    ((506, 38, 527, 47), 4, ""),
    ((566, 26, 594, 54), 14, "B"),
    ((600, 12, 628, 40), 14, "A"),
)


@lru_cache(maxsize=64)
def strip(when: str, caption: str, fresh: bool, buttons: int) -> Image.Image:
    """A `fresh` caption is of a milestone that was just reached."""
    image = Image.new("RGB", (_WIDE, STRIP_HEIGHT), PAPER)
    write(image, (14, 20), when, 20, FAINT)
    left = 28 + round(width_of("0" * len(when), 20))
    size = 28 if width_of(caption, 28) <= 436 - left else 22
    caption = fitted(caption[:1].upper() + caption[1:], size, 436 - left)
    write(image, (left, 32 - size * 5 // 8), caption, size, _GOLD if fresh else INK)
    draw = ImageDraw.Draw(image)
    for bit, (box, radius, label) in enumerate(_BUTTONS):
        draw.rounded_rectangle(box, radius, _PINK if buttons >> bit & 1 else _UNLIT)
        write(image, (box[0] + 16, box[1] + 3), label, 18, PAPER, "centre")
    return image


def title_card(backdrop: Bytes, title: str, credit: str, headline: str) -> Image.Image:
    """As large as the game's picture and the strip together."""
    card = Image.new("RGB", (_WIDE, HEIGHT * SCALE + STRIP_HEIGHT), PAPER)
    picture = backdrop.repeat(2, axis=0).repeat(2, axis=1)
    card.paste(Image.fromarray(picture), (WIDTH, 190))
    lines = [("Piglet plays", 34, 28, _PINK), (title, 72, 46, INK), (credit, 136, 22, FAINT)]
    for row, record in enumerate(headline.split("; ")):
        lines.append((record[:1].upper() + record[1:], 500 + 38 * row, 28, _GOLD))
    for text, top, size, colour in lines:
        write(card, (_WIDE // 2, top), fitted(text, size, _WIDE - 32), size, colour, "centre")
    return card
