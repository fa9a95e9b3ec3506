"""A run that was the best when a play ended stays in the session, whatever comes after it."""

import json
from pathlib import Path

import pytest
from cartridges import written

import piglet
from piglet import Backtracker, Listener, Settings, Verdict, open_session
from piglet.session import chunks, payloads
from piglet.session.inputs import parse_inputs


class Fickle(Backtracker):
    """It starts again every 200 frames, and always prefers the run that it is on."""

    def review(self, history, interest):
        self._best = played = len(history.timeline)
        return None if played % 200 else Verdict(0)


def best_inputs():
    session = open_session("a.piglet")
    return session.timeline.inputs(session.best)


@pytest.fixture
def runs():
    """The inputs of the best run after each of three plays."""
    piglet.play(written(), Settings(agent="random"), frames=150, out="a.piglet", backtracker=Fickle)
    found = [best_inputs()]
    for earlier, frames in enumerate((170, 170), 1):
        summary = piglet.resume("a.piglet", frames=frames, backtracker=Fickle)
        assert summary.earlier_best_runs == earlier
        found.append(best_inputs())
    assert list(map(len, found)) == [150, 120, 90]
    return found


def test_info_lists_every_best_run_and_export_and_replay_take_any(runs, piglet_command):
    listed = json.loads(piglet_command("info", "a.piglet", "--json")[1])["best_runs"]
    assert [(run["frames"], run["after_frames"], run["is_best"]) for run in listed] == [
        (150, 150, False),
        (120, 320, False),
        (90, 490, True),
    ]
    assert all(run["reached"] for run in listed)
    assert "--run 2  120 frames" in piglet_command("info", "a.piglet")[1]
    for number, inputs in enumerate(runs, 1):
        assert piglet_command("export", "a.piglet", out := Path("a.txt"), "--run", number)[0] == 0
        assert parse_inputs(out.read_bytes(), out) == inputs
        output = piglet_command("replay", "a.piglet", "--verify", "--run", number)[1]
        assert f"Verified {len(inputs)} frames" in output


def test_a_run_that_is_not_listed_is_refused(runs, refusal):
    for number in (0, 4):
        assert f"has no run {number}" in refusal("export", "a.piglet", "a.txt", "--run", number)
    assert "--as-played" in refusal("export", "a.piglet", "a.gif", "--run", 1, "--as-played")


def test_the_best_run_of_a_play_that_was_killed_is_kept(runs):
    class Killing(Listener):
        def on_frame(self, play, buttons, interest):
            if play.frames == 680:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        piglet.resume("a.piglet", backtracker=Fickle, listeners=[Killing()])
    killed = best_inputs()
    piglet.resume("a.piglet", frames=200, backtracker=Fickle)
    session = open_session("a.piglet")
    assert [session.timeline.inputs(run.moment) for run in session.best_runs[:4]] == [*runs, killed]


def test_the_best_runs_are_found_in_a_session_from_before_they_were_listed(runs):
    path, data, end = Path("a.piglet"), chunks.PREAMBLE, chunks.End()
    with path.open("rb") as file:
        for chunk in chunks.read(file, path, path.stat().st_size):
            if chunk.kind != payloads.BEST_RUNS:
                encoded, end = chunks.link(chunk.kind, chunk.packed, end)
                data += encoded
    path.write_bytes(data)
    session = open_session(path)
    assert [session.timeline.inputs(run.moment) for run in session.best_runs] == runs
