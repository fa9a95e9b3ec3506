"""What a check leaves behind: nothing of an earlier one is lost, and no folder is given away."""

import json
import re
import shutil
from pathlib import Path

import pytest
from planted import BACK_TO_THE_GAME, behind_short_code, checked, write

from piglet.check import Plan, check
from piglet.session import playback
from piglet.session.inputs import parse_inputs
from piglet.session.reader import open_session

RELEASED = Path(__file__).parents[1] / "data" / "released-1196615" / "baseline"


def built(path, source):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return write(Path(path), source)


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def crash_of(rom, **plan):
    (finding,) = checked(rom, "out/game", frames=100, **plan).findings
    return finding.evidence


def test_the_crash_of_an_earlier_build_can_still_be_reproduced():
    first = crash_of(built("v1/game.gb", "Early: FC"))
    before = contents("out")
    second = crash_of(built("v2/game.gb", "00 Late: FC"))
    assert before.items() < contents("out").items()
    assert second.session.name == "illegal-opcode-2.piglet"
    for evidence in (first, second):
        playback.verify(open_session(evidence.session))
    retests = checked(built("v3/game.gb", "Early: FC"), frames=100, baseline=Path("out")).baseline
    assert [(retest.function, retest.status) for retest in retests] == [
        ("Early", "still there"),
        ("Late", "not reproduced"),
    ]


def test_a_check_that_is_repeated_adds_no_files():
    rom = built("game.gb", "FC")
    first, before = crash_of(rom), contents("out")
    assert (crash_of(rom), contents("out")) == (first, before)


@pytest.mark.parametrize(
    "change",
    [
        lambda evidence: evidence.inputs.write_bytes(evidence.inputs.read_bytes() + b"# Mine\n"),
        lambda evidence: evidence.session.write_text("mine"),
        lambda evidence: evidence.clip.unlink(),
    ],
    ids=["edited", "replaced", "deleted"],
)
def test_evidence_that_was_changed_is_neither_replaced_nor_reported_again(change):
    rom = built("game.gb", "FC")
    change(crash_of(rom))
    before = contents("out")
    assert crash_of(rom).inputs.name == "illegal-opcode-2.txt"
    assert before.items() < contents("out").items()


def test_a_baseline_of_many_builds_retests_a_finding_once():
    for title in (b"ONE", b"TWO"):
        crash_of(write(Path("game.gb"), "Fault: FC", title))
    retests = checked(Path("game.gb"), frames=100, baseline=Path("out")).baseline
    assert list(map(str, retests)) == ["illegal-opcode-2 in Fault: still there"]


def test_a_baseline_tells_its_rules_apart():
    rom = built("game.gb", behind_short_code(BACK_TO_THE_GAME))
    checked(rom, "old/game", frames=300, never=("wFrames == 9",), probe_share=0)

    def retested(*never):
        result = checked(rom, frames=1, baseline=Path("old"), never=never)
        return [retest.status for retest in result.baseline if retest.kind == "never"]

    assert retested("wFrames==9") == ["still there"]
    assert retested("wFrames == 8") == retested() == ["not tested"]


def test_a_baseline_that_began_from_a_save_is_not_tested_without_it():
    Path("old/game").mkdir(parents=True)
    needs = "# Needs the battery save that the check began with\n"
    Path("old/game/ff-loop-1.txt").write_text(needs + "........\n" * 70)
    result = checked(behind_short_code(BACK_TO_THE_GAME), frames=1, baseline=Path("old"))
    assert [retest.status for retest in result.baseline] == ["not tested"]
    assert "without the battery save" in result.notices[-1]


def test_the_released_baseline_opens_whole_and_stays_as_it_was():
    folder = shutil.copytree(RELEASED, Path("old")) / "truffle-trot"
    before = contents(folder)
    plan = Plan(frames=2, never=("wState == 5",), baseline=Path("old"), shrink_frames=1)
    result = check("truffle-trot", plan, folder)
    assert list(map(str, result.baseline)) == ["never-1: still there"]
    assert result.findings[0].evidence.inputs.name == "never-2.txt"
    assert before.items() < contents(folder).items()

    def inputs(name):
        return parse_inputs((folder / name).read_bytes(), folder / name)

    assert inputs("run-1.txt") and any(
        inputs(path.name).startswith(inputs("run-1.txt")) for path in folder.glob("run-[23].txt")
    )
    session = open_session(folder / "never-1.piglet")
    playback.verify(session)
    assert session.timeline.buttons == inputs("never-1.txt")


@pytest.mark.slow
def test_no_report_names_a_folder_of_the_user(piglet_command, tmp_path, monkeypatch):
    secret = tmp_path / "secret"
    roms = [built(secret / build / "game.gb", "FC") for build in ("secret-1", "secret-2")]
    built(secret / "suite/inner/bad.gb", "FC").write_text("not a ROM")
    (secret / "old").mkdir()
    built("work/build/mine.gb", "FC")
    monkeypatch.chdir("work")
    status, output, _ = piglet_command(
        *("check", *roms, secret / "suite", "../secret/absent.gb", "build/mine.gb"),
        *("--frames=100", "--workers=1", "--json", "--junit=junit.xml"),
        *("--baseline", secret / "old", "--out", secret / "out"),
    )
    report = json.loads(output)["roms"]
    names = ["game.gb", "game.gb (2)", "suite/inner/bad.gb", "absent.gb", "build/mine.gb"]
    assert (status, [Path(rom["path"]).as_posix() for rom in report]) == (2, names)
    page = (secret / "out/report.html").read_text("utf-8")
    downloads = re.findall(r'href="data:[^,]*,([^"]*)"', page)
    assert len(downloads) == 9
    texts = [
        re.sub(r'"data:[^"]*"', "", page),
        Path("junit.xml").read_text("utf-8"),
        str([(rom["text"], rom["notices"]) for rom in report]),
    ]
    for text in texts:
        assert "bad.gb is a text file" in text and "old holds no earlier check" in text
        assert "secret" not in text and tmp_path.name not in text
    session = Path(report[0]["findings"][0]["session"])
    assert "secret" not in repr(open_session(session).header)
    assert piglet_command("replay", session, "--verify")[0] == 0


@pytest.mark.slow
def test_only_a_report_that_piglet_wrote_is_replaced_unasked(piglet_command, refusal):
    command = "check", built("game.gb", "FC"), "--frames=100", "--workers=1", "--junit=tests.xml"
    Path("tests.xml").write_text("<mine/>")
    assert "--overwrite" in refusal(*command)
    assert Path("tests.xml").read_text() == "<mine/>"
    assert piglet_command(*command, "--overwrite")[0] == piglet_command(*command)[0] == 1
