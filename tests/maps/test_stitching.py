"""A chart shows a game's scenery exactly, and what happened in its true place."""

import numpy as np
import park
import pytest
from park import CELLAR, FIELD, HOUSE, chart_of, hold

from piglet.game import Fact, Facts, Reader
from piglet.game.senses import distance
from piglet.gameboy import load_rom, power_on
from piglet.gameboy.buttons import LEFT, RIGHT
from piglet.maps import make_map
from piglet.maps.layout import regions
from piglet.replay.timeline import Timeline
from piglet.session.inputs import parse_inputs


def grey(scene):
    return np.asarray(scene.picture)[..., 0]


def with_statue(pixels):
    pixels[park.STATUE] = 0
    return pixels


@pytest.fixture(scope="module")
def chart():
    return chart_of(park.TO_THE_HOUSE, park.THROUGH_THE_CELLAR, park.INTO_THE_POND, marked=[0])


def test_each_scene_is_its_scenery_and_its_statue_and_nothing_that_passed_over_it(chart):
    field, house, cellar = chart.scenes
    assert np.array_equal(grey(field), with_statue(park.scenery(FIELD)))
    assert np.array_equal(grey(house), park.scenery(HOUSE))
    assert np.array_equal(grey(cellar), park.scenery(CELLAR))


def test_a_scene_that_only_another_attempt_reached_has_trails_but_no_path(chart):
    _, house, cellar = chart.scenes
    assert house.path and house.reached > len(park.TO_THE_MIDDLE)
    assert cellar.trails and not cellar.path and cellar.reached is None


def test_the_path_runs_under_the_middle_of_her_figure_from_the_start_to_the_door(chart):
    (line,) = chart.scene(1).path
    assert {y for _, y in line} == {68}
    assert abs(line[0][0] - 28) <= 2 and line[-1][0] >= 500


def test_doors_lead_from_where_she_left_to_where_she_came_in(chart):
    doors = {(door.scene, door.to_scene): door for door in chart.doors}
    truths = {(1, 2): ((508, 68), (8, 68)), (1, 3): ((228, 4), (80, 68))}
    truths[3, 1] = (156, 68), (444, 68)
    assert doors.keys() == truths.keys()
    for scenes, (exit_, entry) in truths.items():
        assert (
            distance(doors[scenes].exit, exit_) <= 8 and distance(doors[scenes].entry, entry) <= 8
        )
    assert [scenes for scenes, door in doors.items() if door.is_best] == [(1, 2)]


def test_a_death_on_another_attempt_is_marked_where_it_happened(chart):
    ((place, is_best),) = chart.scene(1).deaths
    assert distance(place, (228, 124)) <= 4 and not is_best


def test_a_marked_moment_is_placed(chart):
    assert any(
        spot.scene == 1 and distance(spot.place, (244, 68)) <= 4 for spot in chart.spots.values()
    )


def test_text_belongs_to_the_scene_in_which_it_was_read(chart):
    assert [scene.text for scene in chart.scenes] == [[park.WORDS], [], []]


def test_scenes_that_meet_at_their_edges_are_laid_side_by_side(chart):
    (field_and_house, cellar) = regions(chart)
    assert field_and_house == {1: (0, 0), 2: (514, 0)} and cellar.keys() == {3}


@pytest.mark.parametrize("source", ["experiment", "engine", None])
def test_coming_back_by_another_door_does_not_draw_the_scene_twice(source):
    known = park.facts(source) if source else Facts()
    run = park.TO_THE_MIDDLE + hold(RIGHT, 240) + hold(LEFT, 240)
    field = chart_of(run + park.THROUGH_THE_CELLAR[len(park.TO_THE_MIDDLE) :], known=known).scene(1)
    lines = np.r_[:64, 72:128]  # With no position, she cannot be told from a statue as she waits.
    assert np.array_equal(grey(field)[lines], with_statue(park.scenery(FIELD))[lines])


@pytest.mark.parametrize("x", [None, "[$C030] * 37"], ids=["unknown", "wrong"])
def test_without_a_true_position_there_is_scenery_but_no_path(x):
    known = Facts(player_x=Fact(f"{x} + word($C002) * 3"), player_y=Fact(x)) if x else Facts()
    chart = chart_of(park.TO_THE_HOUSE, known=known)
    assert chart.scenes and not any(scene.path for scene in chart.scenes)


def test_a_long_best_run_is_cut_short_and_other_runs_keep_to_their_budget():
    chart = chart_of(park.TO_THE_HOUSE, park.THROUGH_THE_CELLAR, longest_run=400, other_frames=200)
    assert chart.is_cut_short and chart.frames == 400 and len(chart.scenes) == 1


def test_the_bundled_game_loses_its_status_bar_and_keeps_its_distant_clouds_whole(pytestconfig):
    walkthrough = pytestconfig.rootpath / "tests/data/truffle-trot-walkthrough.txt"
    timeline = Timeline()
    timeline.extend(parse_inputs(walkthrough.read_bytes(), walkthrough)[:1200], [])
    known = Facts(player_x=Fact("signed($C0AD, 2)"), player_y=Fact("[$C0AF]"))
    with power_on(load_rom()) as machine:
        reader = Reader(machine, known)
        (meadow,) = make_map(reader, timeline, 1200, longest_run=1200, other_frames=0).scenes
        screen = reader.tracker.visit(1000).picture_without_sprites(0)[16:]
    pixels = np.asarray(meadow.picture)[..., :3]
    assert pixels.shape[0] == 128 and pixels.shape[1] > 1000
    for lines in (
        slice(0, 24),
        slice(40, 128),
    ):  # The sky and the ground scroll at their own speeds.
        views = (pixels[lines, left : left + 160] for left in range(pixels.shape[1] - 160))
        assert any(np.array_equal(view, screen[lines]) for view in views)
