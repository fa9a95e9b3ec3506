import json
import os
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import BACK_TO_THE_GAME, FOR_EVER, behind_short_code, sending, write

from piglet.brains import Brain
from piglet.check import Plan, check_all
from piglet.check.batch import find_roms
from piglet.errors import PigletError
from piglet.files.markup import tag

HOSTILE = b"<script>]]>&\x1b[2J\x07\xff\xef\xbf\xbf"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.mark.slow
def test_a_batch_is_reported_in_order_and_survives_bad_roms(piglet_command):
    Path("suite/inner").mkdir(parents=True)
    write(Path("suite/a.gb"), sending(b"Passed\n") + FOR_EVER)
    write(Path("suite/inner/game.GBC"), sending(b"Failed\n") + FOR_EVER)
    write(Path("game.gb"), "FC")
    write(Path("fine.gb"), behind_short_code(BACK_TO_THE_GAME))
    Path("notes.gb").write_text("not a ROM")
    places = "game.gb", "notes.gb", "suite", "missing.gb", "fine.gb"
    status, output, errors = piglet_command(
        "check", *places, "--frames", 300, "--json", "--junit", "ci/junit.xml"
    )
    roms = json.loads(output)["roms"]
    assert [(Path(rom["path"]).name, rom["verdict"]) for rom in roms] == [
        ("game.gb", "faulty"),
        ("notes.gb", "error"),
        ("a.gb", "passed"),
        ("game.GBC", "failed"),
        ("missing.gb", "error"),
        ("fine.gb", "clean"),
    ]
    assert status == 2
    assert "notes.gb is a text file" in errors
    (finding,) = roms[0]["findings"]
    assert (finding["kind"], finding["certain"]) == ("illegal-opcode", True)
    assert finding["address"] == finding["registers"]["pc"] == 0x150
    assert piglet_command("replay", finding["session"], "--verify")[0] == 0

    suite = ElementTree.parse("ci/junit.xml").find("testsuite")
    assert [suite.get(total) for total in ("tests", "failures", "errors")] == ["6", "2", "2"]
    outcomes = ["failure", "error", "system-out", "failure", "error", "system-out"]
    assert [case[0].tag for case in suite] == outcomes
    page = Page("piglet-check/report.html")
    assert {"img", "polyline"} <= page.tags
    assert all(link.startswith(("data:", "#")) for link in page.links)
    assert "may be the emulator's" in page.text


@pytest.mark.slow
def test_a_suspicion_fails_the_run_only_when_asked(piglet_command):
    rom = write(Path("demo.gb"), FOR_EVER)
    status, output, _ = piglet_command("check", rom, "--frames", 300)
    assert status == 0
    assert "soft-lock at 00:0155, a suspicion" in output
    assert piglet_command("check", rom, "--frames", 300, "--strict", "--junit", "ci.xml")[0] == 1
    assert "soft-lock" in ElementTree.parse("ci.xml").find(".//failure").text


def test_a_time_alone_ends_the_play(piglet_command):
    rom = write(Path("game.gb"), behind_short_code(BACK_TO_THE_GAME))
    status, output, _ = piglet_command("check", rom, "--time", "0.01s", "--workers", 1, "--json")
    assert status == 0 and json.loads(output)["roms"][0]["frames"] < 20_000


def test_a_report_that_cannot_be_written_loses_no_result(piglet_command, monkeypatch):
    def fail(*_):
        raise PigletError("the disk is full")

    monkeypatch.setattr("piglet.cli.check.encode_page", fail)
    status, output, errors = piglet_command(
        "check", write(Path("a.gb"), "FC"), "--frames", 300, "--json"
    )
    assert (status, json.loads(output)["roms"][0]["verdict"]) == (2, "faulty")
    assert "the disk is full" in errors


def test_what_a_rom_says_stays_text(piglet_command):
    rom = write(Path("a&b.gb"), sending(HOSTILE + b"\nFailed\n") + FOR_EVER, b"<script>[b]")
    status, output, _ = piglet_command("check", rom, "--junit", "junit.xml")
    page = Page("piglet-check/report.html")
    assert status == 1
    assert "script" not in page.tags
    for text in (output, page.text, ElementTree.parse("junit.xml").find(".//failure").text):
        assert "<script>[b]" in text
        assert "<script>]]>&?[2J?" in text
        assert not re.search("[\x1b\x07]", text)


@given(st.text(st.characters()))
def test_any_text_makes_well_formed_xml(text):
    element = ElementTree.fromstring(ElementTree.tostring(tag("a", text, b=text), "utf-8"))
    assert len(element.text or "") == len(element.get("b")) == len(text)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--never", "wLives >"], "column"),
        (["--time", "soon"], "a time looks like"),
        (["--symbols", "absent.sym"], "absent.sym"),
        (["--junit", "game.gb"], "is the ROM itself"),
        (["--out", "game.gb"], "cannot write"),
    ],
)
def test_bad_options_are_refused_before_any_play(arguments, cause, refusal):
    before = write(Path("game.gb"), FOR_EVER).read_bytes()
    assert cause in refusal("check", "game.gb", *arguments)
    assert Path("game.gb").read_bytes() == before


def test_a_folder_gives_its_roms_and_not_the_archives_beside_them():
    for name in ("a/game.gb", "a/source.zip", "a/._game.gb", "b/game.zip", ".git/old.gb", "c/x"):
        Path("games", name).parent.mkdir(parents=True, exist_ok=True)
        Path("games", name).touch()
    found = [Path(rom).as_posix() for rom in find_roms(["games", "games/c"])]
    assert found == ["games/a/game.gb", "games/b/game.zip", "games/c"]


class Fatal(Brain):
    def choose(self, machine):
        os._exit(9)


def test_a_process_that_dies_costs_one_rom():
    roms = [write(Path("game.gb"), FOR_EVER), write(Path("t.gb"), sending(b"Passed") + FOR_EVER)]
    died, passed = check_all(list(map(str, roms)), Plan(brain=Fatal), Path("out"), count=1)
    assert (died.verdict, passed.verdict) == ("error", "passed")
    assert "status 9" in died.text


@pytest.mark.parametrize("wrong", [{"frames": 0}, {"tap_share": 2}, {"never": "[$C000]"}])
def test_a_plan_names_its_wrong_value(wrong):
    with pytest.raises(PigletError, match=f"^{next(iter(wrong))} must be"):
        Plan(**wrong)
