"""How the explorer judges runs, on steps that are made up."""

from collections import Counter
from itertools import count
from random import Random

import numpy as np
import pytest

from piglet import Settings
from piglet.agent.explorer import sharing
from piglet.agent.explorer.keys import CELLS, SCENES
from piglet.agent.explorer.search import Search
from piglet.agent.explorer.step import Step
from piglet.agent.explorer.tree import ROOT

RAM, NO_BITS = np.zeros(32, np.uint8), np.zeros(1000, np.uint8).data
KEY, WOUND = range(100, 164), range(200, 264)  # Bursts of marks.


class World:
    """A corridor of cells, 16 pixels apart. The player may be put in any of them."""

    def __init__(self, **settings):
        self.search, self._numbers = Search(Settings(**settings), Random(0)), count(1)
        self.feedback = self.search.feedback
        self.feedback.watch_ram(len(RAM))
        self.tree, self._step = self.feedback.tree, Step(RAM, range(len(RAM)))
        self.tree.add(ROOT, 0, 0.0)

    def walk(self, node, cells, showing=(), scene=0, title=False, lives=-1):
        """One rollout. Each of its steps shows these marks too. In cell 0 she is out of sight."""
        self.feedback.restored(node)
        for cell in cells:
            step, number = self._step, next(self._numbers)
            step.end()
            step.add_marks(np.array(showing, np.uint32).data, NO_BITS, NO_BITS)
            step.shows_title, step.lives, step.x = title, lives, 16 * cell
            if scene:
                step.add_scene(SCENES + scene)
            if cell:
                step.add_cell(CELLS + 1000 * scene + cell)
            node = self.feedback.filer.file(step, node, 8 * number, 0.0, number)
        return node

    def starts(self, stage="exploring"):
        return Counter(getattr(self.search, stage).choose() for _ in range(300))

    def best(self):
        self.search.update()
        return self.search.best_node()


def test_what_can_happen_anywhere_is_worth_far_less_than_what_happens_in_one_place():
    world = World()
    for cell in range(20):
        with_key = world.walk(world.walk(ROOT, [50]), [50], KEY)
        wounded = world.walk(world.walk(ROOT, [cell]), [cell], WOUND)
    world.feedback.update()
    assert world.tree.progress[with_key] > 10 * world.tree.progress[wounded] > 0


@pytest.mark.parametrize("told", [False, True], ids=["alone", "told by another worker"])
def test_the_shortest_run_to_a_place_is_still_tried_after_a_better_one_came_by(told):
    world = World()
    baseline = sharing.Baseline(world.search)
    direct = world.walk(ROOT, [1, 2])
    slower = world.walk(ROOT, [1, 1, 1, 2])
    better = world.walk(world.walk(ROOT, [1, 1, 1], KEY), [2])
    if told:
        changes, world = baseline.changes(list), World()
        sharing.merge(world.search, changes, list)
    assert {direct, slower, better} & world.starts().keys() == {direct, better}


def test_a_run_that_starts_again_and_picks_up_small_change_does_not_take_the_lead():
    world, corridor = World(), range(1, 200)
    furthest = world.walk(world.walk(ROOT, corridor), [200], KEY)
    at_title = world.walk(furthest, [0], title=True)
    again = world.walk(world.walk(at_title, corridor[:100]), [100], range(300, 308))
    assert world.best() == furthest
    assert 0 < world.tree.progress[again] < world.tree.progress[furthest]


@pytest.mark.parametrize(("sources", "died"), [([20], False), ([20, 30, 40], True)])
def test_a_warp_back_is_a_death_only_if_it_happens_from_all_over(sources, died):
    world = World()
    entrance = world.walk(ROOT, [1, 2])
    for source in sources:
        far = world.walk(world.walk(entrance, range(3, source)), [source], KEY)
        back = world.walk(far, [2])
    assert world.feedback.filer.died == died
    assert world.tree.progress[back] == world.tree.progress[entrance if died else far]


def test_a_menu_that_opens_anywhere_loses_nothing():
    world = World()
    node = world.walk(ROOT, [1])
    for cell in range(2, 40):
        node = world.walk(node, [cell], KEY if cell == 30 else ())
        node = world.walk(world.walk(node, [100]), [cell])
    world.feedback.update()
    assert world.tree.progress[node] > 0.9


def test_a_lost_life_is_a_death_unless_she_is_told_not_to_mind():
    for deaths in True, False:
        world = World(deaths=deaths)
        node = world.walk(ROOT, [1, 2], lives=3)
        assert not world.feedback.filer.died
        world.walk(node, [3], lives=2)
        assert world.feedback.filer.died == deaths


def test_a_run_that_has_lost_its_last_life_cannot_lead():
    world = World()
    alive = world.walk(world.walk(ROOT, [1, 2], lives=1), [3], KEY, lives=1)
    world.walk(world.walk(alive, [3], lives=0), [3], range(300, 316), lives=3)
    assert world.best() == alive


def test_a_long_cutscene_that_leads_nowhere_new_does_not_outrank_a_new_level():
    world, scenes = World(), [range(first, first + 64) for first in range(1000, 1500, 100)]
    node = world.walk(ROOT, [1])
    for scene in scenes:
        node = world.walk(node, [0], scene)
    watched = world.walk(node, [2, 3])
    door = world.walk(ROOT, [1, 2, 3])
    onward = world.walk(world.walk(world.walk(door, [4], KEY), [5], WOUND), range(6, 20))
    assert world.tree.progress[watched] > world.tree.progress[onward]
    assert world.tree.cell[world.best()] > CELLS + 5


def test_the_best_run_has_the_ending_though_another_saw_more():
    world = World()
    hall = world.walk(world.walk(ROOT, [1] * 150, scene=1), range(1, 30), scene=2)
    ending = world.walk(world.walk(hall, range(1, 30), scene=3), [0] * 5, scene=9)
    tour = hall
    for scene in 4, 5, 6, 2:
        tour = world.walk(tour, range(1, 30), scene=scene)
    best = world.best()
    assert world.tree.merit(world.feedback.leader) > world.tree.merit(ending)
    assert world.tree.shown[best] == SCENES + 9


def test_a_last_screen_stays_the_best_however_often_it_is_reached():
    world, credits = World(), range(500, 564)
    node = world.walk(ROOT, [1])
    for level in range(10):
        node = world.walk(
            node, range(2 + 5 * level, 7 + 5 * level), range(1000 + 64 * level, 1064 + 64 * level)
        )
    for goal in range(100):
        world.walk(world.walk(node, [52, 53, 54 + goal % 3]), [0] * 3, credits)
    world.walk(world.walk(node, [52], range(300, 310)), range(53, 56))
    best = world.best()
    assert not world.tree.has_player[best] and world.tree.depth[best] > world.tree.depth[node]


def test_the_frontier_is_the_far_end_of_the_newest_scene():
    world = World()
    world.walk(world.walk(ROOT, range(1, 60), scene=1), range(1, 40), scene=2)
    starts = list(world.starts("frontier").elements())
    assert np.mean(world.tree.scene[starts] == SCENES + 2) > 0.6
    assert np.median(world.tree.x[starts]) > 16 * 30
