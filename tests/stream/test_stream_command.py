"""What `piglet stream` reads, and what it refuses."""

import resource
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from cartridges import cartridge, written
from hypothesis import given
from hypothesis import strategies as st
from screens import rig, running

import piglet
from piglet.stream.outputs.address import KEY_VARIABLE, read_address
from piglet.stream.playlist import read_playlist


@pytest.fixture(autouse=True)
def no_key(monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE, raising=False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--rtmp", "http://127.0.0.1/live/SECRET"], "needs a URL such as rtmp://"),
        (["--rtmp", "rtmp:///live/SECRET"], "needs a URL"),
        (["--rtmp", ""], "needs a URL"),
        (["--rtmp", "rtmp://127.0.0.1:SECRET/live/x"], "host or port is not valid"),
        (["--rtmp", "rtmp://127.0.0.1/live/SECRET x=1"], "no spaces"),
        (["--rtmp", "rtmp://127.0.0.1/SECRET"], "needs an application and a key"),
        (["--rtmp", "rtmp://127.0.0.1/live", "--key-file", "SECRET"], "cannot read the file at"),
        (["rtmp://127.0.0.1/live/SECRET"], "give a server with --rtmp"),
        (["--rtmp", "rtmp://127.0.0.1/live2?SECRET=1"], "needs an application and a key"),
        (["--rtmp", "rtmp://127.0.0.1/app/{stream_key}"], "needs an application and a key"),
        (["--key-file", "key"], "needs --rtmp"),
        (["--record", "show.avi"], "must end in .mp4"),
        (["--fps", "25"], "30 or 60"),
        (["--disk", "lots"], "--disk must be a size"),
        (["--each", "soon"], "a time looks like"),
        (["--agent", "wideyes"], "did you mean wideeyes"),
        (["missing.gb"], "missing.gb"),
        (["run.piglet"], "--replay"),
        (["--replay", "run.piglet", "--seed", "1"], "--seed cannot go with --replay"),
        (["--campaign", "c", "--live"], "cannot go with --live"),
        (["--campaign", "c", "--disk", "2MB"], "4MB or more"),
        (["--chat", "two words"], "name of a Twitch channel"),
        (["--chat", "a", "--chat-server", "http://127.0.0.1/SECRET"], "wss:// or ws://"),
        (["--chat-plays"], "need --chat"),
        (["--replay", "run.piglet", "--chat", "a"], "--chat cannot go with --replay"),
        (["--loop"], "need --replay"),
    ],
)
def test_bad_input_gets_one_line_without_the_key(refusal, arguments, cause):
    line = refusal("stream", *arguments)
    assert cause in line and "SECRET" not in line
    assert not list(Path().iterdir())


def test_a_port_in_use_gets_one_line(refusal):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: address already in use" in refusal("stream", "--port", port)


def test_a_game_that_crashes_by_itself_is_blamed(piglet_command):
    status, _, errors = piglet_command("stream", written(cartridge("FC")), "--port", 0)
    assert status == 2 and "the game crashes on frame" in errors and "inputs" not in errors


def test_a_recording_is_not_replaced_unasked(refusal):
    Path("show.mp4").write_text("precious")
    assert "--overwrite" in refusal("stream", "--record", "show.mp4")
    assert Path("show.mp4").read_text() == "precious"


@pytest.mark.parametrize("command", ["stream", "play"])
def test_no_display_gets_one_line(command):
    with running(command, "--window", DISPLAY="", WAYLAND_DISPLAY="none") as process:
        (line,) = process.communicate(timeout=60)[0].splitlines()
    assert process.returncode == 2 and "no display" in line
    assert not list(Path().iterdir())


def test_a_replay_is_recorded_to_its_end(piglet_command):
    settings = piglet.Settings(agent="random")
    session = piglet.play(written(rig.clapperboard()), settings, frames=30).session
    arguments = ("--replay", session, "--as-played", "--record", "show.mp4", "--fps", 60)
    assert piglet_command("stream", *arguments)[0] == 0
    assert len(rig.examine(Path("show.mp4")).pictures) == 31  # 30 frames last just over 0.5 s.


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_key_file_wins_over_the_environment(monkeypatch, encoding):
    monkeypatch.setenv(KEY_VARIABLE, "other")
    Path("key").write_text("abc-1?test=true\r\n", encoding)
    address = read_address("RTMPS://me:pw@localhost:443/app/", Path("key"))
    assert address.url == "rtmps://me:pw@localhost:443/app/abc-1?test=true"
    assert repr(address) == "Address(server='rtmps://localhost:443')"
    assert read_address("rtmp://localhost/app", None).url == "rtmp://localhost/app/other"


@pytest.mark.parametrize(
    ("path", "key", "sent"),
    [
        ("/live/test", "KEY", "/live/test"),
        ("/live/test?bandwidthtest=true", "not even a key", "/live/test?bandwidthtest=true"),
        ("/live2?backup=1/own", "KEY", "/live2?backup=1/own"),
        ("/live2?backup=1", "KEY", "/live2?backup=1/KEY"),
        ("/app/{stream_key}", "KEY", "/app/KEY"),
        ("/app/inner/{stream_key}?a=1", "KEY", "/app/inner/KEY?a=1"),
        ("/app?bandwidthtest=true", "KEY", "/app/KEY?bandwidthtest=true"),
        ("/app/?bandwidthtest=true", "KEY?a=1", "/app/KEY?a=1&bandwidthtest=true"),
        ("/app?bandwidthtest=true&a=1", "KEY", "/app?a=1/KEY?bandwidthtest=true"),
    ],
)
def test_the_environments_key_goes_only_where_a_url_has_room_for_it(monkeypatch, path, key, sent):
    monkeypatch.setenv(KEY_VARIABLE, key)
    assert read_address(f"rtmp://localhost{path}", None).url == f"rtmp://localhost{sent}"


def test_a_key_that_would_be_cut_short_is_refused(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "k" * 600)
    with pytest.raises(piglet.PigletError, match="over 900 characters"):
        read_address(f"rtmp://localhost/{'a' * 600}", None)


@pytest.mark.slow
@pytest.mark.parametrize("frames", [140, 100], ids=["midway", "in its last fragment"])
def test_a_recording_that_fills_the_disk_is_an_error_at_the_end(frames):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    session = piglet.play(written(), piglet.Settings(agent="random"), frames=frames).session
    command = [sys.executable, "-Bm", "piglet", "stream", "--replay", session, "--record", "a.mp4"]
    done = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True)
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert "the recording ended early: cannot write a.mp4" in done.stderr.splitlines()[-1]


@given(st.text("rtmps:/@[]#?. a1\n\\é", max_size=12), st.text(max_size=5))
def test_no_url_shows_its_key(middle, end):
    try:
        shown = read_address(f"rtmp://{middle}/live/SECRET{end}", None).server
    except piglet.PigletError as error:
        shown = str(error)
    assert "SECRET" not in shown


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_playlist_is_read_however_it_was_saved(encoding):
    Path("list").mkdir()
    Path("list/a.m3u").write_text('#EXTM3U\r\n\r\n café.gb \r\n"more\\b c.gb"\r\nsnake', encoding)
    assert read_playlist(Path("list/a.m3u")) == ["list/café.gb", "list/more/b c.gb", "snake"]


def test_a_playlist_may_name_the_home_folder(monkeypatch):
    monkeypatch.setenv("HOME", "/home/me")
    Path("list").write_text("~/roms/a.gb\n~\\b.gb\n~odd name.gb")
    assert read_playlist(Path("list")) == ["/home/me/roms/a.gb", "/home/me/b.gb", "~odd name.gb"]


@given(st.binary(max_size=60))
def test_any_playlist_is_read_or_refused(data):
    Path("list").write_bytes(data)
    try:
        assert all(name and "\0" not in name for name in read_playlist(Path("list")))
    except piglet.PigletError as error:
        assert str(error).startswith("list ")


@pytest.mark.slow
def test_a_live_stream_says_once_that_the_game_crashes(piglet_command):
    rom = written(cartridge("FC"))
    status, _, errors = piglet_command("stream", rom, "--live", "--port", 0, "--time", 3)
    assert status == 0 and errors.count("the game crashes on frame") == 1
