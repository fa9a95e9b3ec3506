"""`piglet shorten`, as a user meets it."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from runs import FACTS, PAUSED, ROM, ever_holds, standing

import piglet
from piglet.agent import Agent
from piglet.media.movie import encode_movie
from piglet.session.inputs import format_inputs
from piglet.session.recording import Recording
from piglet.shortening import shorten_run

QUICK = "--frames", 35_000, "--workers", 1


def record(inputs, **settings):
    agent = Agent(piglet.Settings(**settings))
    with Recording.begin(ROM, agent, Path("run.piglet"), lead_in=inputs) as recording:
        recording.keep_facts(FACTS)
        recording.run(frames=0)


def best_run(path):
    session = piglet.open_session(path)
    return session.timeline.inputs(session.best)


def test_the_short_session_verifies_exports_and_resumes(piglet_command):
    record(PAUSED)
    status, out, _ = piglet_command("shorten", "run.piglet", "--out", "a.piglet", "--json", *QUICK)
    said, short = json.loads(out), best_run("a.piglet")
    assert status == 0
    assert said["frames"] == len(short) < said["frames_before"] == len(PAUSED)
    assert said["changes"] < said["changes_before"]
    assert best_run("run.piglet") == PAUSED
    assert piglet.open_session("a.piglet").facts == FACTS
    assert piglet_command("replay", "a.piglet", "--verify")[0] == 0
    assert piglet_command("export", "a.piglet", "a.txt")[0] == 0
    assert piglet_command("play", "--resume", "a.piglet", "--frames", 100)[0] == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "data", [format_inputs(PAUSED, []).encode(), encode_movie(ROM, "cgb", PAUSED, None)], ids=len
)
def test_inputs_and_movies_are_shortened_with_no_facts_given(piglet_command, data):
    Path("mine").write_bytes(data)
    status, out, _ = piglet_command(
        "shorten", "truffle-trot", "--from", "mine", "--out", "a.piglet", *QUICK
    )
    short = best_run("a.piglet")
    assert status == 0
    assert f"After    {len(short):,} frames" in out
    assert len(short) < len(PAUSED) - 300
    assert standing(short)[-1] >= standing(PAUSED)[-1]


def test_a_goal_is_kept():
    record(PAUSED, goal="[$C0A7] + word($C0AB)")
    piglet.shorten(piglet.open_session("run.piglet"), "a.piglet", frames=35_000)
    assert piglet.open_session("a.piglet").header.settings["goal"] == "[$C0A7] + word($C0AB)"
    assert standing(best_run("a.piglet"))[3] >= standing(PAUSED)[3]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run.piglet --out run.piglet --overwrite", "is one of the inputs"),
        ("run.piglet --out taken.piglet", "add --overwrite"),
        ("run.piglet --out a.piglet --model dmg", "keeps its own start"),
        ("run.piglet --out a.piglet --run 7", "has no run 7"),
        ("run.piglet --out a.piglet --time soon", "a time looks like"),
        ("absent.piglet --out a.piglet", "cannot read absent.piglet"),
        ("truffle-trot --out a.piglet", "with --from"),
        ("truffle-trot --from empty.txt --out a.piglet", "empty.txt"),
        ("truffle-trot --from mine.txt --out mine.txt --overwrite", "is one of the inputs"),
        ("truffle-trot --from mine.txt --out a.piglet --run 1", "are for a session"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(refusal, arguments, cause):
    record(PAUSED)
    Path("taken.piglet").write_bytes(Path("run.piglet").read_bytes())
    Path("mine.txt").write_text(format_inputs(PAUSED, []))
    Path("empty.txt").write_text("# Nothing yet.\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in refusal("shorten", *arguments.split())
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_sigterm_keeps_the_best_so_far():
    record(PAUSED)
    command = [sys.executable, "-m", "piglet", "shorten", "run.piglet", "--out", "a.piglet"]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--workers", "1"], **pipes) as process:
        assert any("best so far" in line for line in process.stderr)
        process.send_signal(signal.SIGTERM)
        assert process.wait(20) == 0
    assert len(best_run("a.piglet")) < len(PAUSED)


def test_a_sessions_avoid_holds_for_the_short_run_too():
    sets_off_early = "word($C0AD) > 60 and word($C0C4) < $0908"  # The second is the tune's place.
    record(PAUSED, avoid=sets_off_early)
    piglet.shorten(piglet.open_session("run.piglet"), "a.piglet", frames=35_000)
    careless = shorten_run(ROM, None, FACTS, PAUSED, frames=35_000).inputs
    ever = [ever_holds(sets_off_early, run) for run in (best_run("a.piglet"), careless)]
    assert ever == [False, True]
