"""A program written against the released Piglet keeps working: additions pass, removals fail."""

import json
import re
from pathlib import Path

import interface
import pytest

import piglet

ROOT = Path(__file__).parents[1]


def released(section):
    text = (ROOT / "tests/data/released/interface.txt").read_text(encoding="utf-8")
    return set(text.partition(f"[{section}]\n")[2].partition("\n\n")[0].splitlines())


@pytest.mark.parametrize("section", interface.SECTIONS)
def test_nothing_that_was_released_is_gone(section, monkeypatch):
    for name, value in interface.ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    assert released(section)
    assert sorted(released(section) - set(interface.SECTIONS[section]())) == []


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


def test_the_architecture_page_lists_what_is_public_and_the_manual_uses_no_more():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    table = re.findall(
        r"(?m)^\| `(piglet[\w.]*)` \| (.*) \|$", page.partition("## What is public")[2]
    )
    listed = {
        f"{module}.{name}".rstrip(".")
        for module, names in table
        for name in re.findall(r"`(\w+)`", names) or [""]
    }
    assert listed == {*interface.MODULES, *interface.NAMES}

    public = [f"{name}." for name in interface.public_names()]
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for name in names_in(path.read_text(encoding="utf-8")):
            assert any(each.startswith(f"{name}.") for each in public), f"{path.name}: {name}"
