"""A play and its map as one HTML page that needs no other file and runs no script."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from PIL import Image

from piglet.files.markup import data_address, encode_html, tag
from piglet.gameboy.machine import FRAME_RATE, Bytes
from piglet.maps import figures, legend
from piglet.maps.chart import Chart, Scene
from piglet.pictures.lettering import clock
from piglet.pictures.style import encode_png

_STYLE = Path(__file__).with_name("page.css")
_WIDE = 256  # Pixels. A wider scene has a row of the page to itself.


class Screen(NamedTuple):
    """A moment that the page shows as she saw it."""

    picture: Bytes
    caption: str
    scene: int | None = None
    flag: str = ""  # What marks its place on the map.


@dataclass(frozen=True, kw_only=True)
class Account:
    """What the page says of the play, besides the map."""

    title: str
    credit: str
    verdict: str
    headline: str
    figures: Sequence[tuple[str, str]]  # Each number, and what it counts.
    outcome: Screen | None = None
    highlights: bytes | None = None  # An MP4.
    stalls: Sequence[Screen] = ()
    small_print: str = ""


def encode_page(account: Account, chart: Chart) -> bytes:
    sections = {
        "stalls": ("Obstacles", list(_stalls(account.stalls))),
        "doors": ("Doors", list(_doors(chart))),
        "scenes": ("Scenes", list(_scenes(chart))),
        "text": ("Text", list(_text(chart))),
    }
    shown = {name: section for name, section in sections.items() if section[1]}
    links = (tag("a", heading, href=f"#{name}") for name, (heading, _) in shown.items())
    body = tag(
        "body",
        figures.definitions(chart),
        tag("header", *_header(account)),
        tag("nav", *(links if len(shown) > 1 else ())),
        *(
            tag("section", tag("h2", head), *parts, id=name)
            for name, (head, parts) in shown.items()
        ),
        tag("footer", account.small_print),
    )
    variables = "".join(f"--{name}: {value};" for name, value in legend.STYLE.items())
    style = f":root {{ {variables} }}\n"
    return encode_html(f"Piglet plays {account.title}", style + _STYLE.read_text("utf-8"), body)


def _header(account: Account) -> Iterator[Element]:
    numbers = (tag("li", tag("b", number), f" {what}") for number, what in account.figures)
    yield tag(
        "div",
        tag("p", "Piglet, a program, plays", class_="faint"),
        tag("h1", account.title),
        *([tag("p", account.credit, class_="faint")] if account.credit else []),
        tag("p", tag("span", account.verdict, class_=f"verdict {account.verdict}")),
        tag("p", account.headline, class_="headline"),
        tag("ul", *numbers, class_="figures"),
    )
    screens = [_screen(account.outcome)] if account.outcome else []
    if account.highlights:
        source = data_address(account.highlights, ".mp4")
        flags = dict.fromkeys(("controls", "autoplay", "muted", "loop", "playsinline"), "")
        video = tag("video", src=source, **flags)
        screens.append(tag("figure", video, tag("figcaption", "Highlights")))
    yield tag("div", *screens, class_="screens")


def _screen(screen: Screen) -> Element:
    picture = data_address(encode_png(Image.fromarray(screen.picture)), ".png")
    caption: list[Element | str] = [screen.caption]
    if screen.scene:
        flag = tag("span", screen.flag, class_="flag")
        caption = [flag, f" {screen.caption}, in ", _link(screen.scene, "scene")]
    return tag("figure", tag("img", src=picture, alt=screen.caption), tag("figcaption", *caption))


def _link(number: int, noun: str = "Scene") -> Element:
    return tag("a", f"{noun} {number}", href=f"#scene-{number}")


def _stalls(stalls: Sequence[Screen]) -> Iterator[Element]:
    if stalls:
        yield tag(
            "p", "These are the places that she has tried hardest to get past.", class_="faint"
        )
        yield tag("div", *map(_screen, stalls), class_="gallery")


def _doors(chart: Chart) -> Iterator[Element]:
    if chart.doors:
        note = "Each arrow is a way that she found, and pink ones are on her best run."
        yield tag("p", f"{note} Choose a scene to see it.", class_="faint")
        yield figures.door_graph(chart)


def _scenes(chart: Chart) -> Iterator[Element]:
    if not chart.scenes:
        yield tag("p", "She never had control of the game, so there is nothing to map.")
        return
    notes = [
        "Each scene in which she had control is stitched together from all that she saw of it."
    ]
    if not any(scene.path or scene.trails for scene in chart.scenes):
        notes.append("She did not find where this game keeps the player, so no path is drawn.")
    if chart.is_cut_short:
        notes.append("Her best run is very long, so the page shows only its first part.")
    yield tag("p", " ".join(notes), class_="faint")
    switches = (
        tag(
            "label",
            tag("input", type="checkbox", checked=""),
            legend.NAMES[layer],
            class_=f"show-{layer}",
        )
        for layer in legend.layers(chart)
    )
    yield tag("div", *switches, class_="layers")
    yield tag("div", *(_card(chart, scene) for scene in chart.scenes), class_="cards")


def _card(chart: Chart, scene: Scene) -> Element:
    reached = scene.reached
    facts = ["off her best run" if reached is None else f"reached at {clock(reached / FRAME_RATE)}"]
    if scene.deaths:
        facts.append(f"{_counted(len(scene.deaths), 'death')} seen")
    note = tag("small", " · ".join(facts))
    if scene.text:
        note.text = f"{note.text} · "
        note.append(tag("a", _counted(len(scene.text), "line"), href=f"#text-{scene.number}"))
    onward = {door.to_scene for door in scene.doors}
    back = {door.scene for door in chart.doors if door.to_scene == scene.number} - onward
    ways = [
        tag("a", figures.thumbnail(chart.scene(at)), f"{word} {at}", href=f"#scene-{at}")
        for word, numbers in (("To", onward), ("From", back))
        for at in sorted(numbers)
    ]
    return tag(
        "article",
        tag("h3", f"Scene {scene.number} ", note),
        figures.scene_figure(scene),
        tag("p", *ways, class_="ways"),
        id=f"scene-{scene.number}",
        class_="wide" if scene.picture.width > _WIDE else "narrow",
    )


def _text(chart: Chart) -> Iterator[Element]:
    def passage(heading: Element | str, lines: Sequence[str], name: str) -> Element:
        items = (tag("li", line) for line in lines)
        return tag("div", tag("h3", heading), tag("ul", *items), id=f"text-{name}")

    passages = [passage("Outside play", chart.other_text, "other")] if chart.other_text else []
    passages += [passage(_link(s.number), s.text, str(s.number)) for s in chart.scenes if s.text]
    if passages:
        yield tag(
            "p", "The lines that she read, in the order in which she met them.", class_="faint"
        )
        yield tag("div", *passages, class_="script")


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
