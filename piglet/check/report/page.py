"""The results as one HTML page that needs no other file and runs no script."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from xml.etree.ElementTree import Element

from piglet.check.report.results import (
    CAVEAT,
    Content,
    Coverage,
    Evidence,
    Finding,
    Finish,
    Result,
    Retest,
    Scene,
)
from piglet.check.report.sharing import from_report
from piglet.files import explained
from piglet.files.markup import data_address, encode_html, tag

_STYLE = Path(__file__).with_name("page.css")
_CURVE_SIZE = 640, 150
_CURVE_POINTS = 320
_SCENE_GROUPS = {
    "untested": "Never reached, and not tested",
    "entered": "Never reached, but entered on a changed machine",
    "orphaned": "Nothing leads to these",
    "reached": "Reached",
}
_CELLS = {"#": "ran", "r": "read", ".": "untouched", " ": "padding"}


def encode_page(results: Sequence[Result], seed: int) -> bytes:
    verdicts = Counter(result.verdict for result in results)
    totals = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items())
    body = tag(
        "body",
        tag("h1", "Piglet check"),
        tag("p", f"{totals}. Seed {seed}."),
        tag("p", CAVEAT, class_="faint"),
        _overview(results),
        *(tag("section", *_section(one), id=f"rom-{n}") for n, one in enumerate(results, 1)),
    )
    return encode_html(f"Piglet check: {totals}", _STYLE.read_text("utf-8"), body)


def _overview(results: Sequence[Result]) -> Element:
    rows = [tag("tr", *(tag("th", name) for name in ("Verdict", "ROM", "Frames", "Findings")))]
    for number, result in enumerate(results, 1):
        link = tag("a", result.path, href=f"#rom-{number}")
        cells = _badge(result.verdict), link, f"{result.frames:,}", result.summary[-120:]
        rows.append(tag("tr", *(tag("td", cell) for cell in cells)))
    return tag("table", *rows)


def _badge(word: str) -> Element:
    return tag("span", word, class_=f"badge {word}")


def _section(result: Result) -> Iterator[Element]:
    yield tag("h2", _badge(result.verdict), " ", result.title or Path(result.path).name)
    effort = f"{result.frames:,} frames in {result.seconds:.1f} s"
    yield tag("p", f"{result.path}: {effort}", class_="faint")
    yield from (tag("p", f"Note: {notice}.") for notice in result.notices)
    if result.text:
        yield tag("pre", result.text)
    if result.baseline:
        yield tag("h3", "Since the baseline")
        yield tag("ul", *map(_retest, result.baseline))
    for finding in result.findings:
        card = _card(
            tag("h3", *_heading(finding)), finding.facts(shown=from_report), finding.evidence
        )
        if facts := finding.engine_facts():
            card.append(_folded("Inside the engine", tag("dl", *_terms(facts))))
        yield card
    if not result.content:
        yield from map(_warning, result.warnings)
    for rule, evidence in result.reached.items():
        if not (result.finish and evidence is result.finish.run):
            facts = {"When": f"frame {evidence.frame:,} from power-on"}
            yield _card(tag("h3", _badge("reached"), f" {rule}"), facts, evidence)
    if result.finish:
        yield from _finish(result.finish)
    coverage = list(_coverage(result, result.coverage)) if result.coverage else []
    if result.content:
        yield from _content(result.content)
        engine = *map(_warning, result.warnings), *coverage
        yield _folded("The engine's own code: warnings and coverage", *engine)
    else:
        yield from coverage
    if result.screens:
        yield tag("h3", "Screens reached")
        figures = (
            _figure(data_address(png, ".png"), f"frame {at:,}") for at, png in result.screens
        )
        yield tag("div", *figures, class_="gallery")
    if result.discoveries:
        yield tag("h3", "Discoveries over time")
        yield _curve(result, result.discoveries, "new values in RAM")


def _heading(finding: Finding) -> tuple[Element, str]:
    return _badge(finding.standing), f" {finding.title}"


def _folded(title: str, *content: Element) -> Element:
    return tag("details", tag("summary", title), *content)


def _warning(warning: Finding) -> Element:
    terms = tag("dl", *_terms(warning.facts(shown=from_report)))
    return tag("details", tag("summary", *_heading(warning)), terms)


def _retest(retest: Retest) -> Element:
    if retest.picture is None:
        return tag("li", str(retest))
    figure = _figure(data_address(retest.picture, ".png"), "where the old way is lost")
    return tag("li", str(retest), tag("div", figure, class_="gallery large"))


def _finish(finish: Finish) -> Iterator[Element]:
    heading = tag("h3", finish.summary)
    if finish.picture:
        figure = _figure(data_address(finish.picture, ".png"), f"frame {finish.frame:,}")
        yield tag("article", heading, tag("div", figure, class_="gallery large"))
    else:
        yield _card(heading, {}, finish.run)
    if finish.map:
        image = tag("img", src=data_address(finish.map, ".png"), alt="The map", class_="poster")
        yield tag("details", tag("summary", "The map of what she saw"), image, open="")


def _content(content: Content) -> Iterator[Element]:
    yield tag("h3", "Scenes")
    yield tag("p", f"{content.summary}.")
    for status, title in _SCENE_GROUPS.items():
        if scenes := [scene for scene in content.scenes if scene.status == status]:
            yield tag("h4", f"{title}: {len(scenes):,}")
            yield tag("div", *map(_scene, scenes), class_="gallery scenes")
    if content.dialogue.lines:
        yield tag("h3", "Dialogue")
        yield tag("p", f"{content.dialogue.summary}.")
    if lines := content.dialogue.unshown:
        listed = tag("ul", *(tag("li", line) for line in lines), class_="lines")
        yield tag("details", tag("summary", f"Never shown: {len(lines):,}"), listed, open="")


def _scene(scene: Scene) -> Element:
    if scene.background is None:
        return tag("figure", tag("figcaption", scene.name))
    return _figure(data_address(scene.background, ".png"), scene.name)


def _coverage(result: Result, coverage: Coverage) -> Iterator[Element]:
    yield tag("h3", "Coverage")
    yield tag("p", f"{coverage.summary}. {coverage.outlook.capitalize()}.")
    if coverage.unreached:
        title = tag("summary", f"Never ran: {len(coverage.unreached):,}")
        yield tag("details", title, tag("p", ", ".join(coverage.unreached)), open="")
    if coverage.reached:
        title = tag("summary", f"Ran: {len(coverage.reached):,}")
        yield tag("details", title, tag("p", ", ".join(coverage.reached)))
    key = (tag("span", name, class_=f"badge {name}") for name in list(_CELLS.values())[:3])
    rows = [
        tag("tr", *(tag("th", name) for name in ("Bank", "Bytes", "Run", "Read")), tag("th", *key))
    ]
    for bank in coverage.banks:
        cells = (
            tag("span", class_=_CELLS[letter], style=f"flex: {len(list(same))}")
            for letter, same in groupby(bank.map)
        )
        shares = (f"{part / bank.used:.0%}" for part in (bank.ran, bank.read))
        texts = (tag("td", text) for text in (f"{bank.bank:02X}", f"{bank.used:,}", *shares))
        rows.append(tag("tr", *texts, tag("td", tag("div", *cells, class_="map"))))
    yield tag("table", *rows, class_="banks")
    yield _curve(result, coverage.curve, "blocks of code run")


def _terms(facts: Mapping[str, str]) -> list[Element]:
    return [part for name, fact in facts.items() for part in (tag("dt", name), tag("dd", fact))]


def _card(heading: Element, facts: Mapping[str, str], evidence: Evidence | None) -> Element:
    terms = _terms(facts)
    if evidence is None:
        return tag("article", heading, tag("dl", *terms))
    if evidence.screenshot and evidence.inputs:
        links = [
            part
            for path in filter(None, (evidence.session, evidence.inputs, evidence.bess))
            for part in (", ", tag("a", path.name, href=_embedded(path), download=path.name))
        ]
        terms += [tag("dt", "Download"), tag("dd", *links[1:])]
    if evidence.steps:
        more = evidence.presses - len(evidence.steps)
        steps = "\n".join([*evidence.steps, *([f"and {more:,} more"] if more else [])])
        terms += [tag("dt", "Presses"), tag("dd", tag("pre", steps))]
    if not (evidence.screenshot and evidence.clip):
        return tag("article", heading, tag("dl", *terms))
    pictures = tag(
        "div",
        _figure(_embedded(evidence.screenshot), f"frame {evidence.frame:,}"),
        _figure(_embedded(evidence.clip), "the last seconds"),
        class_="gallery large",
    )
    return tag("article", heading, pictures, tag("dl", *terms))


def _figure(address: str, caption: str) -> Element:
    return tag("figure", tag("img", src=address, alt=caption), tag("figcaption", caption))


def _embedded(path: Path) -> str:
    with explained(path, "read"):
        return data_address(path.read_bytes(), path.suffix)


def _curve(result: Result, curve: Sequence[tuple[int, float]], what: str) -> Element:
    width, height = _CURVE_SIZE
    frames, total = curve[-1]
    across, up = width / max(frames, 1), (height - 4) / max(total, 1)
    points = [*curve[:: len(curve) // _CURVE_POINTS + 1], (frames, total)]
    line = " ".join(f"{x * across:.1f},{height - 2 - y * up:.1f}" for x, y in points)
    marks = [
        tag("path", tag("title", found.kind), d=f"M{found.found_after * across:.1f} 0v{height}")
        for found in result.findings
        if found.evidence
    ]
    caption = f"{total:,.0f} {what} over {frames:,} frames."
    caption += " An upright line marks each finding." if marks else ""
    box = f"0 0 {width} {height}"
    plot = tag("svg", *marks, tag("polyline", points=line), viewBox=box, role="img")
    plot.set("aria-label", caption)
    return tag("figure", plot, tag("figcaption", caption))
