"""Without --overwrite, Piglet replaces only a file that she wrote and nobody has changed."""

import json
import resource
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import av
import pytest
from cartridges import written
from PIL import Image

import piglet
from piglet import PigletError, Settings
from piglet.files import kinds
from piglet.files.output import Output

SUFFIXES = ("mp4", "gif", "png", "state", "bess", "txt", "bk2")


@pytest.fixture(autouse=True)
def session():
    piglet.play(written(), Settings(agent="random"), frames=100, out="run.piglet")
    return piglet.open_session("run.piglet")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_export_replaces_an_earlier_one_but_no_other_file(suffix, piglet_command, refusal):
    out = Path(f"out.{suffix}")
    command = ("export", "run.piglet", out, "--end")
    out.write_text("notes")
    assert "--overwrite" in refusal(*command, 10)
    assert out.read_text() == "notes"
    assert piglet_command(*command, 10, "--overwrite")[0] == 0
    first = out.read_bytes()
    assert piglet_command(*command, 90)[0] == 0
    second = out.read_bytes()
    assert second != first
    middle = len(second) // 2
    changed = second[:middle] + bytes([second[middle] ^ 1]) + second[middle + 1 :]
    for edited in (changed, second + b"\n", second[:-1]):
        out.write_bytes(edited)
        assert "--overwrite" in refusal(*command, 10)
        assert out.read_bytes() == edited


def test_other_programs_read_sealed_files(session):
    for suffix in SUFFIXES:
        piglet.export(session, f"out.{suffix}", end=50)
    with Image.open("out.png") as picture:
        picture.verify()
    with Image.open("out.gif") as clip:
        assert clip.n_frames == 21
    with av.open("out.mp4") as video:
        assert len(list(video.decode(video=0))) == 50
    with zipfile.ZipFile("out.bk2") as movie:
        assert movie.testzip() is None and movie.comment.startswith(b"Piglet seal")
    with Output(Path("out.xml"), kinds.REPORT) as report:
        report.write(b"<testsuites/>")
    assert ElementTree.parse("out.xml").getroot().tag == "testsuites"


def test_a_seal_holds_in_a_copy_but_not_after_an_editor_saves_it(session):
    shutil.copy("run.sheet.png", "copy.png")
    piglet.export(session, "copy.png")
    with Image.open("copy.png") as picture:
        picture.rotate(180).save("copy.png")
    with pytest.raises(PigletError, match="--overwrite"):
        piglet.export(session, "copy.png")


def test_a_file_that_is_saved_during_the_work_is_kept():
    with Output(Path("report.html"), kinds.REPORT) as report:
        Path("report.html").write_text("<p>Mine")
        with pytest.raises(PigletError, match="--overwrite"):
            report.write(b"<p>Hers")
    assert Path("report.html").read_text() == "<p>Mine"


def test_a_contact_sheet_never_replaces_another_picture(refusal):
    assert piglet.resume("run.piglet", frames=5).contact_sheet == Path("run.sheet.png")
    for name in ("run.sheet.png", "new.sheet.png"):
        Path(name).write_text("mine")
    assert "--overwrite" in refusal("play", "test.gb", "--out", "new.piglet", "--frames", 5)
    for _ in range(2):
        assert piglet.resume("run.piglet", frames=5).contact_sheet == Path("run.sheet-2.png")
    assert Path("run.sheet.png").read_text() == Path("new.sheet.png").read_text() == "mine"


@pytest.mark.slow
def test_a_contact_sheet_that_does_not_fit_leaves_the_summary():
    room = Path("run.piglet").stat().st_size + 1000
    assert Path("run.sheet.png").stat().st_size > room
    command = "piglet play test.gb --agent random --frames 100 --out new.piglet --json"
    done = subprocess.run(
        [sys.executable, "-B", "-m", *command.split()],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        check=True,
    )
    summary = json.loads(done.stdout)
    assert (summary["frames"], summary["contact_sheet"]) == (100, None)
    assert "cannot write new.sheet.png" in done.stderr
    assert len(piglet.open_session("new.piglet").timeline) == 100
