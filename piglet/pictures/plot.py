"""A small line plot."""

from collections.abc import Mapping, Sequence

from PIL import Image, ImageDraw

from piglet.pictures import style

Points = Sequence[tuple[float, float]]


def line_plot(
    title: str, series: Mapping[str, Points], size: tuple[int, int], unit: str = "frames"
) -> Image.Image:
    image = Image.new("RGB", size, style.PAPER)
    draw = ImageDraw.Draw(image)
    small = style.font(12)
    left, top, right, bottom = 58, 30, size[0] - 12, size[1] - 24
    points = [point for line in series.values() for point in line] or [(0, 0)]
    first, last = min(x for x, _ in points), max(x for x, _ in points)
    lowest, highest = min(0, *(y for _, y in points)), max(1, *(y for _, y in points))
    draw.text((left, 8), title, style.INK, style.font(14))
    draw.rectangle((left, top, right, bottom), style.PANEL)
    draw.text((left - 6, top), f"{highest:,.0f}", style.FAINT, small, "rt")
    draw.text((left - 6, bottom), f"{lowest:,.0f}", style.FAINT, small, "rs")
    draw.text((left, bottom + 6), f"{first:,.0f}", style.FAINT, small, "lt")
    draw.text((right, bottom + 6), f"{last:,.0f} {unit}", style.FAINT, small, "rt")
    across = (right - left) / max(last - first, 1)
    up = (bottom - top - 2) / (highest - lowest)
    for number, (name, line) in enumerate(series.items()):
        colour = style.SERIES[number % len(style.SERIES)]
        pixels = [(left + (x - first) * across, bottom - 1 - (y - lowest) * up) for x, y in line]
        if len(pixels) > 1:
            draw.line(pixels, colour, 2)
        if len(series) > 1:
            draw.text((left + 6, top + 4 + 14 * number), name, colour, small)
    return image


def grid(images: Sequence[Image.Image], columns: int) -> Image.Image:
    width, height = images[0].size
    rows = -(-len(images) // columns)
    page = Image.new("RGB", (width * min(columns, len(images)), height * rows), style.PAPER)
    for number, image in enumerate(images):
        page.paste(image, (number % columns * width, number // columns * height))
    return page
