"""`piglet play` and its settings."""

import io
import json
from pathlib import Path

import pytest
from cartridges import written
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import piglet
from piglet import PigletError, Settings, open_session
from piglet.api.finishing import Budget
from piglet.cli.dashboard import Dashboard
from piglet.cli.options import parse_time
from piglet.settings import read_settings


def test_json_is_one_object_on_standard_output(piglet_command):
    status, output, _ = piglet_command(
        "play", "--agent", "wideeyes", "--frames", 700, "--seed", 5, "--json"
    )
    summary = json.loads(output)
    assert (status, summary["frames"], summary["seed"], summary["fast_path"]) == (0, 700, 5, True)
    assert summary["backtracks"] == open_session(summary["session"]).timeline.jump_count
    assert Path(summary["session"]).parent == Path("savestates")
    assert Image.open(summary["contact_sheet"]).height > 144


def test_a_pipe_gets_plain_lines(piglet_command):
    output = piglet_command("play", "--frames", 100)[1]
    assert "100 frames" in output
    assert "\x1b" not in output


def test_time_ends_the_play(piglet_command):
    assert json.loads(piglet_command("play", "--time", "0.2s", "--json")[1])["seconds"] >= 0.2


def test_the_slow_path_is_announced_once(piglet_command, monkeypatch):
    monkeypatch.setenv("PIGLET_PORTABLE", "1")
    _, output, errors = piglet_command("play", "--frames", 20, "--json")
    assert json.loads(output)["fast_path"] is False
    assert errors.count("C compiler") == 1


def test_the_dashboard_shows_the_picture_and_the_figures(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm-256color")
    screen = io.StringIO()
    with Dashboard(screen, Budget.of(300, None)) as dashboard:
        piglet.play(settings=Settings(agent="wideeyes"), frames=300, listeners=[dashboard])
    for part in ("▀", "interest", "Start", "stack", "backtracks", "speed", "300"):
        assert part in screen.getvalue()


def test_flags_win_over_assignments_which_win_over_the_file(piglet_command):
    Path("a.toml").write_text('agent = "wideeyes"\nseed = 1\nhold = 5\nvoters = 3\n', "utf-8-sig")
    flags = ["--settings", "a.toml", "--set", "hold=7", "--set", "seed=2", "--seed", 3]
    flags += ["--brain", "random", "--interest", "novelty", "--memory", "1.5GB", "--model", "cgb"]
    piglet_command("play", written(), "--frames", 1, "--out", "a.piglet", *flags)
    header = open_session("a.piglet").header
    assert [header.settings[key] for key in ("voters", "hold", "seed", "memory")] == [3, 7, 3, 1536]
    assert (header.parts, header.model) == (["novelty", "random", "stack"], "cgb")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--agent", "wideyes"], "did you mean wideeyes"),
        (["--backtrack", "x"], "unknown backtracker"),
        (["--frames", 0], "--frames"),
        (["--frames", 5, "--forever"], "--forever"),
        (["--time", "soon"], "soon"),
        (["--model", "gba"], "dmg or cgb"),
        (["--memory", "lots"], "512MB"),
        (["--set", "entropi=1"], "did you mean entropy"),
        (["--set", "entropy=2"], "entropy must be a number from 0 to 1"),
        (["--set", "hold=true"], "hold must be a whole number"),
        (["--settings", "absent.toml"], "absent.toml"),
        (["--goal", "wScor"], "did you mean wScore"),
        (["--interest", "goal"], "needs --goal"),
        (["--resume", "a.piglet", "--seed", 1], "--seed cannot go with --resume"),
        (["--resume", "absent.piglet"], "absent.piglet"),
        (["--from", "absent.txt"], "absent.txt"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(arguments, cause, refusal):
    assert cause in refusal("play", *arguments)
    assert not list(Path().iterdir())


def test_an_empty_settings_file_changes_nothing():
    Path("a.toml").touch()
    assert read_settings(Path("a.toml")) == {}


@given(st.text('seed hold agent=[]"\n.-0123e', max_size=30))
def test_any_settings_file_is_read_or_named(text):
    Path("a.toml").write_text(text)
    try:
        assert isinstance(Settings().updated(read_settings(Path("a.toml"))), Settings)
    except PigletError as error:
        assert "a.toml" in str(error)


@pytest.mark.parametrize(("text", "seconds"), [("90", 90), ("1.5m", 90), ("1h 30m", 5400)])
def test_times(text, seconds):
    assert parse_time(text) == seconds
