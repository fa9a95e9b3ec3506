"""A chart's scenes, and the graph of its doors, as SVG for a page."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from math import ceil, copysign, hypot
from xml.etree.ElementTree import Element

from piglet.files.markup import data_address, tag
from piglet.game.senses import Point
from piglet.maps import legend
from piglet.maps.chart import Chart, Line, Scene
from piglet.maps.layout import grid
from piglet.pictures.style import encode_png

_SLICE = 360  # Pixels of a long level that fit across a phone.
_NODE_WIDTH, _NODE_HEIGHT, _NODE_GAP = 80, 68, 26
_BOW = 0.32  # The bend of a long arrow, as a share of its length. It then passes between scenes.


def definitions(chart: Chart) -> Element:
    """Each picture and each line is in the page once, however often it is shown."""
    parts = []
    for scene in chart.scenes:
        width, height = scene.picture.size
        picture = data_address(encode_png(scene.picture), ".png")
        parts += [
            tag("image", id=f"picture-{scene.number}", href=picture, width=width, height=height),
            tag("path", id=f"trails-{scene.number}", d=_path_data(scene.trails)),
            tag("path", id=f"path-{scene.number}", d=_path_data(scene.path)),
        ]
    for name in ("arrow", "best-arrow"):
        head = tag("path", d="M0 0L8 4L0 8z")
        size = {"markerWidth": 8, "markerHeight": 8, "markerUnits": "userSpaceOnUse"}
        parts.append(
            tag("marker", head, id=name, refX=6, refY=4, orient="auto-start-reverse", **size)
        )
    return tag("svg", tag("defs", *parts), class_="definitions", **{"aria-hidden": "true"})


def scene_figure(scene: Scene) -> Element:
    """A long level is cut into slices, which wrap as words do."""
    width, tangle = scene.picture.width, " tangle" * legend.is_tangled(scene)
    if scene.is_strip:
        step = ceil(width / (2 * ceil(width / _SLICE / 2)))  # A wide screen shows two in a row.
        slices = (_view(scene, left, step) for left in range(0, width, step))
        return tag("div", *slices, class_=f"strip{tangle}")
    return tag("div", _view(scene, 0, width), class_=f"whole{tangle}", style=f"--width: {width}px")


def thumbnail(scene: Scene, **attributes: object) -> Element:
    box = "0 0 {} {}".format(*scene.picture.size)
    picture = tag("use", href=f"#picture-{scene.number}")
    return tag("svg", picture, viewBox=box, preserveAspectRatio="xMidYMid slice", **attributes)


def door_graph(chart: Chart) -> Element:
    corners = {
        number: (column * (_NODE_WIDTH + _NODE_GAP), row * (_NODE_HEIGHT + _NODE_GAP))
        for number, (column, row) in grid(chart).items()
    }
    links = {(door.scene, door.to_scene): door.is_best for door in chart.doors}
    arrows = []
    for (source, target), is_best in sorted(links.items(), key=lambda link: link[1]):
        back = links.get((target, source))
        if back is None or (is_best, target) > (back, source):
            classes = ["arrow", *["best"] * is_best, *["both"] * (back is not None)]
            title = tag("title", f"Scene {source} to scene {target}")
            data = _arrow(corners[source], corners[target])
            arrows.append(tag("path", title, d=data, class_=" ".join(classes)))
    nodes = (_node(chart.scene(number), corner) for number, corner in sorted(corners.items()))
    right, bottom = (max(axis) for axis in zip(*corners.values(), strict=True))
    width, height = right + _NODE_WIDTH + _NODE_GAP, bottom + _NODE_HEIGHT + _NODE_GAP
    box = f"{-_NODE_GAP // 2} {-_NODE_GAP // 2} {width} {height}"
    graph = tag("svg", *nodes, *arrows, viewBox=box)
    return tag("div", graph, class_="graph", style=f"--width: {width}px")


def _view(scene: Scene, left: int, width: int) -> Element:
    def is_shown(place: Point) -> bool:
        return left - legend.RADIUS <= place[0] < left + width + legend.RADIUS

    number = scene.number
    crosses = "".join(
        f"M{x - size} {y - size}l{2 * size} {2 * size}m0 {-2 * size}l{-2 * size} {2 * size}"
        for (x, y), size in legend.crosses(scene)
        if is_shown((x, y))
    )
    return tag(
        "svg",
        tag("use", href=f"#picture-{number}"),
        tag("use", href=f"#trails-{number}", class_="trails"),
        *(tag("use", href=f"#path-{number}", class_=name) for name in ("path casing", "path")),
        *(tag("path", d=crosses, class_=name) for name in ("deaths casing", "deaths") if crosses),
        *(_badge(badge) for badge in legend.badges(scene) if is_shown(badge.place)),
        viewBox=f"{left} 0 {width} {scene.picture.height}",
    )


def _badge(badge: legend.Badge) -> Element:
    (x, y), label = badge.place, badge.label
    parts = tag("circle", cx=x, cy=y, r=legend.RADIUS), tag("text", label, x=x, y=y)
    if badge.kind == "flag":
        return tag("g", *parts, class_="flag")
    return tag(
        "a", tag("title", f"To scene {label}"), *parts, href=f"#scene-{label}", class_="doors"
    )


def _node(scene: Scene, corner: Point) -> Element:
    x, y = corner
    box = {"x": x, "y": y, "width": _NODE_WIDTH, "height": _NODE_HEIGHT}
    flags = (
        _badge(legend.Badge("flag", (x + _NODE_WIDTH - 4 - 16 * at, y + 4), label))
        for at, label in enumerate(scene.flags)
    )
    return tag(
        "a",
        tag("title", f"Scene {scene.number}"),
        thumbnail(scene, **box),
        tag("rect", **box),
        tag("circle", cx=x + 6, cy=y + 6, r=11),
        tag("text", str(scene.number), x=x + 6, y=y + 6),
        *flags,
        href=f"#scene-{scene.number}",
        class_="node" if scene.reached is None else "node best",
    )


def _arrow(source: Point, target: Point) -> str:
    """From the edge of one node to the edge of another. It is straight if they are neighbours."""
    across, down = target[0] - source[0], target[1] - source[1]
    is_near = abs(across) <= _NODE_WIDTH + _NODE_GAP and abs(down) <= _NODE_HEIGHT + _NODE_GAP
    # Whatever its length, it bows by no more than half a row.
    bow = 0 if is_near else min(_BOW, (_NODE_HEIGHT + _NODE_GAP) / hypot(across, down))
    bow = copysign(bow, across or -down)
    bend_x, bend_y = across / 2 - down * bow, down / 2 + across * bow
    x, y = source[0] + _NODE_WIDTH / 2, source[1] + _NODE_HEIGHT / 2
    start, end = _to_edge(bend_x, bend_y), _to_edge(bend_x - across, bend_y - down)
    points = start, (bend_x, bend_y), (across + end[0], down + end[1])
    return "M{}Q{} {}".format(*(f"{x + right:.0f} {y + below:.0f}" for right, below in points))


def _to_edge(across: float, down: float) -> tuple[float, float]:
    """From the middle of a node to just outside it, in this direction."""
    reach = max(abs(across) / (_NODE_WIDTH / 2 + 3), abs(down) / (_NODE_HEIGHT / 2 + 3))
    return across / reach, down / reach


def _path_data(lines: Sequence[Line]) -> str:
    return "".join(
        "M{} {}l{}".format(*line[0], " ".join(_steps(line))) for line in lines if len(line) > 1
    )


def _steps(line: Line) -> Iterator[str]:
    """Equal steps in a row are written as one, which makes a walk on a grid far shorter."""
    for (across, down), same in groupby((x - a, y - b) for (a, b), (x, y) in pairwise(line)):
        count = len(list(same))
        yield f"{across * count} {down * count}"
