"""Draws fitness curves, trees of any language, and networks."""

from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image, ImageDraw

from piglet.brains.network import WiredNetwork
from piglet.brains.policy import Policy
from piglet.brains.senses import LANGUAGE
from piglet.errors import printable
from piglet.evolution.checkpoint import Generation
from piglet.gameboy.buttons import write_buttons
from piglet.pictures import style
from piglet.pictures.fonts import font
from piglet.pictures.lettering import width_of, write
from piglet.pictures.plot import line_plot
from piglet.trees import Language, Tree

_MARGIN, _TOP = 24, 56
_ROW, _BOX, _PAD, _GAP = 32, 24, 10, 28
_NEURONS_SHOWN = 40


def fitness_plot(title: str, history: Sequence[Generation]) -> Image.Image:
    series = {
        "leader": [(number, row.best) for number, row in enumerate(history, 1)],
        "median": [(number, row.typical) for number, row in enumerate(history, 1)],
    }
    return line_plot(f"{title}: fitness on training starts", series, "generations", (720, 400))


def policy_picture(policy: Policy) -> Image.Image:
    title = printable(f"A trained {policy.kind} for {policy.title or 'any game'}")
    if isinstance(policy.genome, WiredNetwork):
        return _network_picture(title, policy.genome)
    return tree_picture(title, LANGUAGE, policy.genome)


@dataclass
class _Box:
    label: str
    left: float
    right: float
    y: float
    children: list["_Box"]


def tree_picture(title: str, language: Language, tree: Tree) -> Image.Image:
    """The root is at the left, so that labels can be long and leaves read in order."""
    boxes: list[_Box] = []
    leaves = 0

    def place(subtree: Tree, left: float) -> _Box:
        nonlocal leaves
        label = language.label(subtree[0])
        right = left + max(font(14).getlength(label), 8) + 2 * _PAD
        children = [place(child, right + _GAP) for child in language.children(subtree)]
        y = (children[0].y + children[-1].y) / 2 if children else _TOP + (leaves + 0.5) * _ROW
        leaves += not children
        boxes.append(_Box(label, left, right, y, children))
        return boxes[-1]

    place(tree, _MARGIN)
    image, draw = _page(title, max(box.right for box in boxes), _TOP + leaves * _ROW)
    for box in boxes:
        bend = box.right + _GAP / 2
        for child in box.children:
            path = [(box.right, box.y), (bend, box.y), (bend, child.y), (child.left, child.y)]
            draw.line(path, style.FAINT)
        acts = box.label.startswith(("press", "release"))
        colour = style.SERIES[0 if acts else 3 if box.children else 1]
        corners = (box.left, box.y - _BOX / 2, box.right, box.y + _BOX / 2)
        draw.rounded_rectangle(corners, 6, style.PANEL, colour)
        draw.text(((box.left + box.right) / 2, box.y), box.label, style.INK, font(14), "mm")
    return image


def _network_picture(title: str, wired: WiredNetwork) -> Image.Image:
    sizes = [min(size, _NEURONS_SHOWN) for size in wired.network.sizes]
    if sizes != list(wired.network.sizes):
        title += f" (up to {_NEURONS_SHOWN} neurons a layer shown)"
    height = max(sizes) * 22
    places = [
        [(90 + 220 * layer, _TOP + (row + 0.5) * height / size) for row in range(size)]
        for layer, size in enumerate(sizes)
    ]
    image, draw = _page(title, places[-1][0][0] + 120, _TOP + height)
    for (matrix, _), sources, targets in zip(
        wired.network.layers(), places, places[1:], strict=False
    ):
        strongest = abs(matrix).max() or 1
        for row, target in zip(matrix, targets, strict=False):
            for weight, source in zip(row, sources, strict=False):
                opacity = f"{int(255 * abs(weight) / strongest):02x}"
                draw.line([source, target], style.SERIES[int(weight > 0)] + opacity)
    for x, y in (place for layer in places for place in layer):
        draw.ellipse((x - 5, y - 5, x + 5, y + 5), style.INK)
    for (x, y), (address, _, _) in zip(places[0], wired.wiring.inputs, strict=False):
        draw.text((x - 12, y), f"${address:04X}", style.INK, font(14), "rm")
    for (x, y), move in zip(places[-1], wired.wiring.moves, strict=False):
        draw.text((x + 12, y), write_buttons(move), style.INK, font(14), "lm")
    return image


def _page(title: str, right: float, bottom: float) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    width = max(right, _MARGIN + width_of(title, 18)) + _MARGIN
    image = Image.new("RGB", (int(width), int(bottom) + _MARGIN), style.PAPER)
    write(image, (_MARGIN, 18), title, 18, style.INK)
    return image, ImageDraw.Draw(image, "RGBA")
