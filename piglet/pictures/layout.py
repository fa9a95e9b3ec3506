"""Puts pictures of any size together."""

from collections.abc import Sequence

from PIL import Image

from piglet.pictures import style
from piglet.pictures.lettering import width_of, write


def beside(images: Sequence[Image.Image]) -> Image.Image:
    size = sum(image.width for image in images), max(image.height for image in images)
    page, left = Image.new("RGB", size, style.PAPER), 0
    for image in images:
        page.paste(image, (left, 0))
        left += image.width
    return page


def stacked(images: Sequence[Image.Image]) -> Image.Image:
    size = max(image.width for image in images), sum(image.height for image in images)
    page, top = Image.new("RGB", size, style.PAPER), 0
    for image in images:
        page.paste(image, (0, top))
        top += image.height
    return page


def grid(images: Sequence[Image.Image], columns: int) -> Image.Image:
    return stacked([beside(images[at : at + columns]) for at in range(0, len(images), columns)])


def heading(text: str, size: int = 18, colour: str = style.INK) -> Image.Image:
    image = Image.new("RGB", (int(width_of(text, size)) + 48, 2 * size + 4), style.PAPER)
    write(image, (24, image.height // 2 - size * 5 // 8), text, size, colour)
    return image
