"""A check finishes a game, and the check of the next build follows and mends that way."""

import shutil
from functools import partial
from pathlib import Path

import pytest
from planted import checked, game, kinds
from playhouse import playhouse, story
from test_check_endings import ROM, WALKTHROUGH

from piglet.check import Plan
from piglet.check.regression.baseline import OldRun
from piglet.check.regression.mending import chart_ending, mend
from piglet.check.regression.waypoints import read_waypoints
from piglet.check.target import Target
from piglet.gameboy import Start, has_fast_path, load_rom, power_on
from piglet.gameboy.buttons import DOWN, RIGHT
from piglet.goals import symbols_for
from piglet.session.inputs import format_inputs, parse_inputs
from piglet.workers.pool import ignore

pytestmark = pytest.mark.skipif(not has_fast_path(), reason="it needs the compiled engine")

slow_game = partial(playhouse, loading_frames=180)  # No shorter game is believed to be finished.


def shown_the_way(scenes, folder):
    """The check goes on from a run to the last scene, and is not told that this is the ending."""
    Path("given/game").mkdir(parents=True)
    Path("given/game/run-1.txt").write_text(format_inputs(bytes([DOWN] * 16 + [RIGHT] * 16) * 47))
    # So short a search has had no time to find the player.
    Path("game.facts.toml").write_text(
        'player_x = "word($C101) / 16"\nplayer_y = "word($C103) / 16"'
    )
    plan = {"frames": 5000, "reach": ("ending",), "shrink_frames": 1, "entry_share": 0}
    return checked(slow_game(scenes), folder, baseline=Path("given"), **plan)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        return shown_the_way(story(), folder / "old/game"), folder / "old"


def with_baseline(finished, rom):
    baseline = shutil.copytree(finished[1], Path("old"))
    for run in baseline.glob("*/run-*.txt"):
        run.unlink()
    plan = {"frames": 1, "reach": ("ending",), "probe_share": 0, "draws_map": False}
    result = checked(rom, baseline=baseline, **plan)
    return result, result.baseline[0]


def scene_after(rom, evidence):
    with power_on(load_rom(rom)) as machine:
        machine.run(parse_inputs(evidence.inputs.read_bytes(), evidence.inputs))
        address = int.from_bytes(machine.memory[0xC0B1:0xC0B3], "little")
    return next(name for name, at in symbols_for(rom).items() if at.address == address)


@pytest.mark.slow
def test_the_game_is_finished_and_its_last_scene_is_no_soft_lock(finished):
    result, folder = finished
    assert (result.verdict, kinds(result), list(result.reached)) == ("clean", [], ["ending"])
    assert (result.finish.verdict, result.finish.scene) == ("finished", "scene_end")
    assert scene_after(folder.parent / "game.gb", result.finish.run) == "scene_end"
    assert result.finish.map


@pytest.mark.parametrize("has_seen_all", [True, False])
def test_a_silent_last_scene_may_be_a_soft_lock_while_another_is_unseen(has_seen_all):
    scenes = story(
        scene_end_init=["wait for ever"], **{"scene_shed_init": []} if has_seen_all else {}
    )
    result = shown_the_way(scenes, "out")
    assert result.finish.verdict == "finished"
    assert kinds(result) == ([] if has_seen_all else [("soft-lock", False)])


def test_the_way_still_finishes_a_build_in_which_everything_has_moved(finished):
    result, retest = with_baseline(finished, slow_game(story(), padding=100))
    assert (retest.status, result.verdict) == ("still finishes", "clean")


def test_the_way_is_mended_in_a_build_that_loads_more_slowly(finished):
    rom = slow_game(story(), loading_frames=255)
    result, retest = with_baseline(finished, rom)
    assert (retest.status, result.verdict) == ("mended", "clean")
    assert scene_after(rom, result.finish.run) == "scene_end"


def test_a_way_that_is_barred_is_said_to_be_lost_there(finished, monkeypatch):
    monkeypatch.setattr("piglet.check.regression.mending._LEAST_FRAMES", 10_000)
    result, retest = with_baseline(finished, slow_game(story(scene_4_east=[])))
    assert retest.status == "no longer finishes"
    assert str(retest).endswith("in scene_4") and retest.picture
    assert [finding.detail[:28] for finding in result.findings] == ["the ending was never reached"]


def test_a_way_through_any_game_is_mended_by_what_the_screen_shows():
    inputs = parse_inputs(WALKTHROUGH.read_bytes(), WALKTHROUGH)[:1500]
    target, x = Target(ROM, Plan(), Start(), b"", {}, []), symbols_for(ROM.path)["wPlayerX"].address
    waypoints, _ = chart_ending(target, inputs, ignore)
    assert read_waypoints(map(str, waypoints), len(inputs)) == tuple(waypoints)
    assert read_waypoints(map(str, waypoints), len(inputs) - 1) == ()
    # These inputs are 80 frames too early, as they would be for a build that starts more slowly.
    early = tuple(each._replace(frame=each.frame - 80) for each in waypoints if each.frame > 80)
    mended = mend(target, OldRun("", "", None, inputs[80:], None, False, False, early), ignore)
    places = []
    for run in inputs, mended.inputs, inputs[80:]:
        with power_on(ROM) as machine:
            machine.run(run)
            places.append(int.from_bytes(machine.memory[x : x + 2], "little") // 8)
    assert mended.finishes and mended.edits
    assert places[0] == places[1] != places[2]


def test_a_game_that_is_not_finished_says_how_far_she_got(monkeypatch):
    monkeypatch.setattr("piglet.check.search.campaign.FEWEST_TO_CONCLUDE", 1000)
    rom = playhouse(story(scene_2_east=[]))
    finish = checked(rom, frames=3000, entry_share=0, probe_share=0).finish
    assert (finish.run, finish.scene) == (None, "scene_2")
    assert finish.summary.startswith("No ending was found") and finish.picture


@pytest.mark.parametrize("then", ["Stay: 76 00 18 ~Stay", "FC"])
def test_a_function_named_ending_is_the_ending_even_if_it_crashes(then):
    source = game("CB 61 28 ~Frame", f"CD @ending ending: 76 00 76 00 {then}")
    result = checked(source, frames=500, reach=("ending",), probe_share=0, shrink_frames=1)
    assert (result.finish.verdict, list(result.reached)) == ("finished", ["ending"])
    assert kinds(result) == [("illegal-opcode", True)] * (then == "FC")


def test_a_game_that_crashes_at_once_has_no_ending():
    result = checked("FC", frames=300, reach=("ending",), shrink_frames=1)
    assert kinds(result) == [("illegal-opcode", True), ("unreached", True)]
