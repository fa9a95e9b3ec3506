"""Exports, and the inputs file in both directions."""

import io
import zipfile
from pathlib import Path

import av
import numpy as np
import pytest
from cartridges import KINDS, cartridge, written
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import piglet
from piglet import PigletError, Settings, export, open_session
from piglet.gameboy import FRAME_RATE, addresses
from piglet.gameboy.buttons import NAMES, RIGHT, START, UP, A
from piglet.gameboy.emulator import pyboy
from piglet.milestones import Chronicle
from piglet.session.inputs import format_inputs, parse_inputs
from piglet.session.playback import Playback


def record(data=None, **options):
    piglet.play(written(data), Settings(agent="go-explore"), frames=900, out="a.piglet", **options)
    return open_session("a.piglet")


def at_frame(session, frame=None):
    with Playback(session) as playback:
        playback.advance((frame or len(playback)) - 1)
        playback.step(render=True)
        return playback.machine.memory[addresses.WORK_RAM].tolist(), playback.machine.picture()


def stock_pyboy():
    return pyboy.PyBoy(io.BytesIO(Path("test.gb").read_bytes()), window="null")


@pytest.mark.parametrize("kind", KINDS)
def test_the_inputs_reproduce_the_best_run_on_stock_pyboy(kind):
    session = record(KINDS[kind])
    export(session, "a.txt")
    stock = stock_pyboy()
    for line in Path("a.txt").read_text().splitlines():
        if not line.startswith("#"):
            for name, mark in zip(NAMES, line, strict=True):
                (stock.button_release if mark == "." else stock.button_press)(name)
            stock.tick(1, False, False)
    assert session.timeline.jump_count
    assert stock.memory[addresses.WORK_RAM] == at_frame(session)[0]


def test_the_state_opens_in_stock_pyboy():
    session = record()
    export(session, "a.state", end=100)
    stock = stock_pyboy()
    stock.load_state(io.BytesIO(Path("a.state").read_bytes()))
    assert stock.memory[addresses.WORK_RAM] == at_frame(session, 100)[0]


def test_a_frame_or_a_run_may_be_any_whole_number():
    session = record()
    export(session, "a.txt", start=np.uint8(20), end=100.0, run=1.0)
    assert len(parse_inputs(Path("a.txt").read_bytes(), Path("a.txt"))) == 80
    with pytest.raises(PigletError, match="whole number"):
        export(session, "a.txt", end=100.5)


def test_the_inputs_say_what_else_the_run_needs():
    Path("a.sav").write_bytes(b"saved")
    export(record(KINDS["mbc1"][:-5], model="cgb", save="a.sav"), "a.txt")
    needs = " ".join(line for line in Path("a.txt").read_text().splitlines() if "Needs" in line)
    assert all(need in needs for need in ("model cgb", "battery save", "mended ROM"))


@pytest.mark.parametrize("speed", [0.5, 1, 3])
def test_the_mp4_has_sound_as_long_as_its_picture(speed):
    export(record(), "a.mp4", start=80, end=200, speed=speed, as_played=True)
    with av.open("a.mp4") as file:
        codecs = [stream.codec_context.name for stream in file.streams]
        frames = sum(1 for _ in file.decode(video=0))
    with av.open("a.mp4") as file:
        sound = np.hstack([frame.to_ndarray() for frame in file.decode(audio=0)])
    assert codecs == ["h264", "aac"]
    assert frames == 120 / speed
    assert sound.shape[1] / 48_000 == pytest.approx(frames / FRAME_RATE, abs=0.03)
    assert sound.std() > 0.01


def test_the_gif_shows_the_exact_pixels():
    session = record()
    export(session, "a.gif", start=99, end=100)
    shown = np.asarray(Image.open("a.gif").convert("RGB"))[::2, ::2]
    assert np.array_equal(shown, at_frame(session, 100)[1])


def test_the_png_is_a_contact_sheet(piglet_command):
    record()
    assert piglet_command("export", "a.piglet", "A.PNG")[0] == 0
    assert Image.open("A.PNG").width > 6 * 160


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a.avi"], ".mp4"),
        (["a.gif", "--start", 5000], "no frames"),
        (["a.gif", "--speed", 0], "speed"),
        (["a.gif", "--speed", "nan"], "speed"),
        (["a.txt", "--as-played"], "unbroken"),
        (["test.gb/a.txt"], "cannot write"),
    ],
)
def test_a_bad_export_is_refused_and_leaves_nothing(arguments, cause, refusal):
    record(cartridge())
    before = set(Path().iterdir())
    assert cause in refusal("export", "a.piglet", *arguments)
    assert set(Path().iterdir()) == before


@given(inputs=st.binary(max_size=50), encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_inputs_survive_any_editor(inputs, encoding):
    text = format_inputs(inputs, ["a\ncomment é"]).replace("\n", " \r\n\r\n")
    assert parse_inputs(text.encode(encoding), Path("a.txt")) == inputs


@given(st.text("UDLRSsBA.|#\n LogKey:", max_size=60))
def test_any_text_is_inputs_or_names_its_bad_line(text):
    try:
        assert len(parse_inputs(text.encode(), Path("a.txt"))) <= text.count("\n") + 1
    except PigletError as error:
        assert "a.txt, line" in str(error)


def test_a_bizhawk_movie_is_read():
    log = "[Input]\r\nLogKey:#Up|Down|Left|Right|Start|Select|B|A|Power|\r\n"
    log += "|...R...A.|\r\n|U...S....|\r\n[/Input]\r\n"
    with zipfile.ZipFile("a.bk2", "w") as movie:
        movie.writestr("Input Log.txt", log)
    Path("log.txt").write_text(log)
    expected = bytes([RIGHT | A, UP | START])
    for path in (Path("a.bk2"), Path("log.txt")):
        assert parse_inputs(path.read_bytes(), path) == expected


def test_captions_of_a_short_clip_do_not_read_the_whole_run(monkeypatch):
    piglet.play(written(), Settings(agent="random"), frames=12_000, out="long.piglet")
    totals = []
    session = piglet.open_session("long.piglet")
    assert session.timeline.depth(session.best) > 11_000
    real = Chronicle.read

    def noting(chronicle, *arguments):
        done = real(chronicle, *arguments)
        totals.append(chronicle.frames)
        return done

    monkeypatch.setattr(Chronicle, "read", noting)
    piglet.export(session, "clip.gif", end=30, captions=True)
    assert 30 <= max(totals) < 6000
