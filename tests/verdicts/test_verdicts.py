"""Whether she says truly that she has finished, is still going, or is stuck."""

import json

import numpy as np
import pytest
from cartridges import written
from PIL import Image
from tales import ENDING, GATE_ROOM, best_run, room_after, tale

import piglet
from piglet.media.judging import judgement_of, picture_of


def play(rom, seed=0, **options):
    return piglet.play(rom, piglet.Settings(seed=seed), **options)


@pytest.mark.slow
@pytest.mark.parametrize(("starts_again", "seed"), [(False, 0), (True, 1)])
def test_with_no_budget_she_plays_to_the_ending_and_stops_there(starts_again, seed):
    rom = tale(starts_again=starts_again)
    summary = play(rom, seed)
    assert (summary.verdict, summary.scene_count) == ("finished", 9)
    assert summary.scenes_reached >= 8
    assert summary.frames < 200_000
    run = best_run(summary.session)
    assert room_after(rom, run) == ENDING
    assert summary.shortening_frames > 0
    assert summary.earlier_best_runs == 0
    piglet.verify(piglet.open_session(summary.session))


@pytest.mark.slow
def test_a_finished_game_stays_finished_and_its_run_gets_no_longer():
    rom = tale()
    first = play(rom)
    for options in {"frames": 5000}, {"frames": 20_000, "keep_searching": True}:
        later = piglet.resume(first.session, **options)
        assert later.verdict == "finished"
        assert later.best_run_frames <= first.best_run_frames
        assert room_after(rom, best_run(later.session)) == ENDING
        assert (later.frames >= 20_000) == ("keep_searching" in options)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_at_a_gate_she_is_stuck_and_a_game_over_is_no_ending(seed):
    rom = tale(gate=True)
    summary = play(rom, seed, frames=100_000)
    assert (summary.verdict, summary.scenes_reached, summary.scene_count) == ("stuck", 5, 9)
    session = piglet.open_session(summary.session)
    moment = judgement_of(session).moment
    assert room_after(rom, session.timeline.inputs(moment)) == GATE_ROOM
    shown = np.asarray(Image.open(summary.verdict_picture).convert("RGB"))[: 4 * 144 : 4, ::4]
    assert np.array_equal(shown, picture_of(session, moment))


@pytest.mark.slow
def test_early_in_a_game_she_is_still_going():
    assert {
        piglet.play(settings=piglet.Settings(seed=seed), frames=4000).verdict for seed in range(3)
    } == {"going"}


@pytest.mark.parametrize("agent", ["explorer", "wideeyes", "random"])
def test_a_game_in_which_nothing_happens_is_not_finished(agent):
    summary = piglet.play(written(), piglet.Settings(agent=agent, seed=0), frames=30_000)
    assert summary.verdict == "stuck"


def test_the_verdict_heads_the_summary_and_is_kept_in_the_session(piglet_command):
    rom = tale(gate=True).path
    _, shown, _ = piglet_command("play", rom, "--frames", 60_000, "--seed", 0, "--out", "a.piglet")
    (headline,) = (line for line in shown.splitlines() if line.startswith("Verdict"))
    assert "stuck" in headline
    assert "piglet replay --stuck a.piglet" in headline
    assert json.loads(piglet_command("info", "a.piglet", "--json")[1])["verdict"] == "stuck"
    resumed = json.loads(piglet_command("play", "--resume", "a.piglet", "--frames", 9, "--json")[1])
    assert (resumed["verdict"], resumed["verdict_picture"]) == ("stuck", "a.verdict.png")
