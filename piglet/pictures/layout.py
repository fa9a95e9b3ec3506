"""Puts pictures of any size together."""

from collections.abc import Sequence

from PIL import Image, ImageDraw

from piglet.pictures import style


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
    font = style.font(size)
    image = Image.new("RGB", (int(font.getlength(text)) + 48, 2 * size + 4), style.PAPER)
    ImageDraw.Draw(image).text((24, image.height // 2), text, colour, font, "lm")
    return image
