"""A program that follows the released manual keeps working. Everything else may change."""

import json
import re
from pathlib import Path

import interface
import pytest

import piglet
from piglet.settings import RETIRED

ROOT = Path(__file__).parents[1]


def released(section):
    text = (ROOT / "tests/data/released/interface.txt").read_text(encoding="utf-8")
    return set(text.partition(f"[{section}]\n")[2].partition("\n\n")[0].splitlines())


@pytest.mark.parametrize("section", interface.SECTIONS)
def test_nothing_that_the_released_manual_shows_is_gone(section):
    assert released(section)
    gone = released(section) - set(interface.SECTIONS[section]())
    retired = {f"piglet.Settings takes {name}" for name in RETIRED}
    assert sorted(gone - retired) == []


def test_the_changelog_names_every_retired_setting():
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    assert [name for name in RETIRED if f"`{name}`" not in changelog] == []


def test_a_failed_verify_gives_its_frame(piglet_command, monkeypatch):
    session = piglet.open_session(
        piglet.play(settings=piglet.Settings(agent="random"), frames=200).session
    )
    session.timeline.buttons[130:] = bytes(byte ^ 0xFF for byte in session.timeline.buttons[130:])
    monkeypatch.setattr("piglet.cli.options.open_session", lambda path: session)
    status, output, _ = piglet_command("replay", session.path, "--verify", "--json")
    result = json.loads(output)
    assert (status, result["verified"]) == (1, False) and 130 < result["frame"] <= 200


def names_in(text):
    """Each dotted name under `piglet` that the text imports or mentions."""
    for module, names in re.findall(r"from (piglet[\w.]*) import (\w+(?:, \w+)*)", text):
        yield from (f"{module}.{name}" for name in names.split(", "))
    yield from re.findall(r"(?<![\w./\"-])(?<!from )piglet(?:\.\w+)+", text)


def test_the_architecture_page_lists_the_names_that_the_manual_shows_and_no_more():
    public = list(interface.public_names())
    pages = {
        path: path.read_text(encoding="utf-8")
        for path in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
    }
    architecture = ROOT / "docs/internals/architecture.md"
    before, _, rest = pages[architecture].partition("## What is public")
    pages[architecture] = before + rest.partition("\n## ")[2]
    for page, text in pages.items():
        for name in names_in(text):
            assert any(f"{each}.".startswith(f"{name}.") for each in public), f"{page}: {name}"
    words = set(re.findall(r"\w+", " ".join(pages.values())))
    assert [name for name in public if name.rpartition(".")[2] not in words] == []
