"""The whole map as one picture."""

from collections.abc import Container, Iterator, Sequence
from math import ceil, sqrt

from PIL import Image, ImageColor, ImageDraw

from piglet.game.senses import Point
from piglet.maps import legend
from piglet.maps.chart import Chart, Door, Line, Scene
from piglet.maps.layout import Region, adjoining, extent, regions
from piglet.pictures import style
from piglet.pictures.lettering import fitted, width_of, write

_ASPECT = 1.7  # That the poster aims at.
_NARROWEST, _GAP = 500, 12  # In the game's pixels, as are all sizes here until they are scaled.
_TITLE_SIZE, _NOTE_SIZE, _LABEL_SIZE, _HEAD = 16, 9, 8, 56
_DOUBLED_AREA = 3_000_000  # A map of more pixels than this is drawn at the game's own size.
_LARGEST_AREA = 60_000_000  # Viewers refuse much larger pictures, so later scenes are left out.


def draw_poster(chart: Chart, title: str, headline: str) -> Image.Image:
    sizes = {scene.number: scene.picture.size for scene in chart.scenes}
    groups, area = [], 0
    for region in regions(chart):
        width, height = extent(region, sizes)
        if area + width * height <= _LARGEST_AREA:
            groups.append(region)
            area += width * height
    if left_out := len(sizes) - sum(map(len, groups)):
        headline += f" ({left_out} scenes did not fit)"
    if chart.is_cut_short:
        headline += " (only the first part of her long best run is drawn)"
    scale = 2 if area <= _DOUBLED_AREA else 1
    # Only a lone strip can be cut into rows, so any other region must fit.
    whole = [extent(region, sizes)[0] for region in groups if not _is_strip(chart, region)]
    room = scale * max(round(sqrt(area * _ASPECT) * 1.1), _NARROWEST, *whole)
    pieces = [piece for each in groups for piece in _rows(_draw_region(chart, each, scale), room)]
    body = _shelved(pieces, room, _GAP * scale)
    width = max(body.width, _NARROWEST * scale)
    head = _draw_head(chart, title, headline, width, max(scale, round(width / 800)))
    margin = _GAP * scale
    size = width + 2 * margin, head.height + body.height + 2 * margin
    poster = Image.new("RGB", size, style.PAPER)
    poster.paste(head, (margin, margin))
    poster.paste(body, (margin, margin + head.height), body)
    return poster


def draw_scene(scene: Scene, scale: int, adjoining: Container[Door] = ()) -> Image.Image:
    """The scene with all its marks, as RGBA."""
    width, height = scene.picture.size
    image = scene.picture.resize((width * scale, height * scale), Image.Resampling.NEAREST)
    _tint(image, scene.trails, scale, legend.TRAIL, legend.TRAIL_OPACITY)
    if legend.is_tangled(scene):
        _tint(image, scene.path, scale, legend.PATH, legend.TANGLE_OPACITY)
    else:
        _stroke(image, scene.path, scale, legend.PATH_CASING, 2 * scale + 1)
        _stroke(image, scene.path, scale, legend.PATH, 2 * scale - 1)
    for place, size in legend.crosses(scene):
        _cross(image, place, size, scale)
    for badge in legend.badges(scene, adjoining):
        _badge(image, badge, scale)
    label, size = str(scene.number), _LABEL_SIZE * scale + 2
    corner = width_of(label, size) + 5 * scale, size + 3 * scale
    ImageDraw.Draw(image).rectangle((0, 0, *corner), style.PAPER)
    write(image, (2 * scale, 0), label, size, style.INK)
    return image


def _is_strip(chart: Chart, region: Region) -> bool:
    return len(region) == 1 and chart.scene(min(region)).is_strip


def _draw_region(chart: Chart, region: Region, scale: int) -> Image.Image:
    width, height = extent(region, {at: chart.scene(at).picture.size for at in region})
    image = Image.new("RGBA", (width * scale, height * scale))
    plain = set(adjoining(chart, region))
    for number, (x, y) in region.items():
        image.paste(draw_scene(chart.scene(number), scale, plain), (x * scale, y * scale))
    return image


def _rows(image: Image.Image, room: int) -> Iterator[Image.Image]:
    """The image in as few equal parts as fit."""
    step = ceil(image.width / ceil(image.width / room))
    for left in range(0, image.width, step):
        yield image.crop((left, 0, min(left + step, image.width), image.height))


def _shelved(images: Sequence[Image.Image], room: int, gap: int) -> Image.Image:
    """Each image goes as high as it can, and then as far left."""
    boxes: list[tuple[int, int, int, int]] = []

    def top_at(left: int, right: int) -> int:
        above = (box for box in boxes if box[0] - gap < right and left < box[2] + gap)
        return max((box[3] + gap for box in above), default=0)

    for image in images:
        lefts = {0, *(box[2] + gap for box in boxes if box[2] + gap + image.width <= room)}
        top, left = min((top_at(left, left + image.width), left) for left in lefts)
        boxes.append((left, top, left + image.width, top + image.height))
    width, height = (max((box[at] for box in boxes), default=0) for at in (2, 3))
    shelves = Image.new("RGBA", (width, height))
    for image, box in zip(images, boxes, strict=True):
        shelves.paste(image, box[:2])
    return shelves


def _draw_head(chart: Chart, title: str, headline: str, width: int, scale: int) -> Image.Image:
    head = Image.new("RGB", (width, _HEAD * scale), style.PAPER)
    large, small = _TITLE_SIZE * scale, _NOTE_SIZE * scale
    write(head, (0, 0), fitted(title, large, width), large, style.INK)
    write(head, (0, 21 * scale), fitted(headline, small, width), small, style.SERIES[2])
    x, y = 0, 42
    names = {layer: legend.NAMES[layer] for layer in legend.layers(chart)} | chart.flag_names
    for layer, name in names.items():
        if layer in chart.flag_names:
            _badge(head, legend.Badge("flag", (x + 8, y), layer), scale)
        elif layer == "deaths":
            _cross(head, (x + 7, y), 3, scale)
        elif layer == "doors":
            _badge(head, legend.Badge("door", (x + 8, y), "2"), scale)
        else:
            colour = legend.PATH if layer == "path" else legend.TRAIL
            _stroke(head, [[(x, y), (x + 14, y)]], scale, colour, 2 * scale)
        write(head, ((x + 19) * scale, (y - 6) * scale), name, small, style.FAINT)
        x += 32 + round(width_of(name, small) / scale)
    return head


def _stroke(
    image: Image.Image, lines: Sequence[Line], scale: int, colour: str | tuple[int, ...], width: int
) -> None:
    draw = ImageDraw.Draw(image)
    for line in lines:
        draw.line(
            [(x * scale, y * scale) for x, y in line], colour, width, "curve" if width > 3 else None
        )


def _tint(
    image: Image.Image, lines: Sequence[Line], scale: int, colour: str, opacity: float
) -> None:
    """Draws thin lines through which the scenery shows, however many of them cross."""
    layer = Image.new("RGBA", image.size)
    _stroke(layer, lines, scale, (*ImageColor.getrgb(colour), round(255 * opacity)), scale)
    image.alpha_composite(layer)


def _cross(image: Image.Image, place: Point, size: int, scale: int) -> None:
    x, y = place
    arms = [[(x - size, y - way * size), (x + size, y + way * size)] for way in (1, -1)]
    _stroke(image, arms, scale, legend.CASING, 2 * scale + 2)
    _stroke(image, arms, scale, legend.DEATH, scale + 1)


def _badge(image: Image.Image, badge: legend.Badge, scale: int) -> None:
    x, y, radius = badge.place[0] * scale, badge.place[1] * scale, legend.RADIUS * scale
    fill, ink = (legend.DOOR, legend.CASING) if badge.kind == "door" else (legend.GOAL, legend.DOOR)
    box = x - radius, y - radius, x + radius, y + radius
    ImageDraw.Draw(image).ellipse(box, fill, legend.CASING, scale)
    size = (_LABEL_SIZE - 2 * (len(badge.label) > 2)) * scale + 1
    write(image, (x + 2, y - size * 5 // 8), badge.label, size, ink, "centre")
