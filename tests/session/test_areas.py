"""Areas and endings, told from made-up glances with no game running."""

import pytest

from piglet.milestones import Milestone, Story
from piglet.milestones.areas import Areas, find_areas
from piglet.milestones.control import Control
from piglet.milestones.ending import last_look, last_screens
from piglet.milestones.glances import Glance, frame_of
from piglet.milestones.highlights import highlights
from piglet.milestones.story import area_milestones


def glances(*scenes):
    """Each scene is new, and is given as the control of its glances. A dot is control in a fade."""
    found = []
    for text in scenes:
        scene = len(found)
        for mark in text:
            control, contrast = (Control.STEERING, 0) if mark == "." else (Control(int(mark)), 255)
            cut = len(found) == scene
            found.append(Glance(control, cut, False, contrast, 0, scene, (0, 0), 1.0, scene, False))
    return found


def test_a_milestone_waits_for_the_fade_and_a_menu_is_none():
    run = glances("0", "11444", "0", "....." + "4" * 90, "0", "4" + "3" * 40 + "4")
    assert [each.frame for each in area_milestones(run, find_areas(run))] == [frame_of(12)]


def test_an_area_is_marked_at_its_first_visit_however_brief():
    run = glances("4" * 20, "0", "..", "0", "4" * 20, "0", "4" * 20)
    run[45:] = [each._replace(unseen=0.0, first_seen=21) for each in run[45:]]
    marks = [each.frame for each in area_milestones(run, find_areas(run))]
    assert marks == [frame_of(2), frame_of(22), frame_of(26)]


@pytest.mark.parametrize(("speed", "areas"), [(0, 2), (50, 1)])
def test_a_road_that_is_drawn_as_it_comes_is_one_area(speed, areas):
    run = glances("4" * 20, "4" * 20)
    run = [each._replace(shift=(speed * (at - each.scene), 0)) for at, each in enumerate(run)]
    assert len(find_areas(run).visits) == areas


@pytest.mark.parametrize(("by_start", "areas"), [(False, 2), (True, 1)])
def test_a_room_that_she_falls_through_is_an_area_and_a_pause_menu_is_not(by_start, areas):
    run = glances("4" * 40, "1" * 6)
    run[40] = run[40]._replace(may_pause=by_start)
    assert len(find_areas(run).visits) == areas


def test_a_background_that_goes_round_is_no_distance():
    run = [each._replace(shift=(0, 40 * at)) for at, each in enumerate(glances("4" * 40))]
    assert [each.value for each in area_milestones(run, find_areas(run))] == [None, 9]
    run[7:] = [each._replace(fresh=False) for each in run[7:]]
    assert [each.kind for each in area_milestones(run, find_areas(run))] == ["play"]


@pytest.mark.parametrize(("between", "is_candidate"), [("0", True), ("01111", False)])
def test_a_screen_behind_a_menu_is_no_ending(between, is_candidate):
    run = glances(*["0", "4" * 20] * 3, between, "0" * 9)
    assert any(last_screens(run, find_areas(run))) == is_candidate


@pytest.mark.parametrize(("areas", "is_candidate"), [(1, False), (2, True)])
def test_a_game_of_two_areas_can_end(areas, is_candidate):
    run = glances(*["0", "4" * 20] * areas, "0" * 9)
    assert any(last_screens(run, find_areas(run))) == is_candidate


@pytest.mark.parametrize(("goes_on_in", "screens"), [(0, [44]), (21, [])])
def test_the_last_area_may_be_played_again_after_an_ending_and_a_new_start(goes_on_in, screens):
    run = glances("4" * 20, "0", "4" * 20, "0" * 9, "4", "4" * 20)
    run[50:] = [each._replace(unseen=0.0, first_seen=21) for each in run[50:]]
    run[50] = run[50]._replace(first_seen=goes_on_in)
    assert list(last_screens(run, find_areas(run))) == screens


@pytest.mark.parametrize(("shown", "last"), [(5, 24), (50, 32)])
def test_highlights_stop_on_an_ending_before_the_run_leaves_it(shown, last):
    run = glances("4" * 20, "0" * shown, "4" * 20)
    assert last_look(23, run) == last
    ending = Milestone(frame_of(23), "ending", None, "")
    story = Story((ending,), frame_of(len(run)), (range(400),), None, frame_of(last))
    assert highlights(story, 3400)[-1].stop == frame_of(last)


def test_a_setback_lasts_from_an_early_area_until_one_of_the_last_two():
    visits = [[[0], [40], [90]], [[10], [50]], [[20], [60]], [[30]], [[70]]]
    assert Areas(Control.STEERING, visits).setbacks == [range(40, 60)]
