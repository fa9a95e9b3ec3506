"""How the explorer judges runs, on steps that are made up."""

from itertools import count
from random import Random

import numpy as np
import pytest

from piglet import Settings
from piglet.agent.explorer import sharing
from piglet.agent.explorer.feedback import Feedback
from piglet.agent.explorer.keys import CELLS
from piglet.agent.explorer.observers import step_for
from piglet.agent.explorer.scheduler import Scheduler
from piglet.agent.explorer.tree import ROOT
from piglet.agent.explorer.trimming import Trimmer
from piglet.agent.explorer.variables import Variables
from piglet.agent.timeline import Timeline

RAM = np.zeros(8, np.uint8)
KEY, WOUND = range(100, 164), range(200, 264)  # Bursts of marks.


class World:
    """A corridor of cells. The player may be put in any of them."""

    def __init__(self):
        self.feedback, self._numbers = Feedback(Settings(), Random(0)), count(1)
        self.feedback.variables = Variables(len(RAM))
        self.tree, self._step = self.feedback.tree, step_for(RAM)
        self.tree.add(ROOT, 0, 0.0)

    def walk(self, node, cells, showing=()):
        """One rollout. Each of its steps shows these keys too."""
        self.feedback.restored(node)
        for cell in cells:
            step, number = self._step, next(self._numbers)
            step.end()
            step.add_marks(np.array(showing, np.uint32).data)
            step.cell = step.add(CELLS + cell)
            node = self.feedback.add(step, node, 8 * number, 0.0, number).node
        return node

    def starts(self, **settings):
        scheduler = Scheduler(Settings(back_up_probability=0, **settings), Random(0))
        return {scheduler.choose(self.feedback.archive, self.tree, np.ones(8)) for _ in range(300)}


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
    baseline = sharing.Baseline(world.feedback)
    direct = world.walk(ROOT, [1, 2])
    better = world.walk(world.walk(ROOT, [1, 1, 1], KEY), [2])
    if told:
        changes, world = baseline.changes(list), World()
        sharing.merge(world.feedback, changes, list)
    assert {direct, better} & world.starts(leading_share=0) == {direct}
    assert {direct, better} & world.starts(leading_share=1) == {better}


def test_a_run_that_starts_again_and_picks_up_small_change_does_not_take_the_lead():
    world, corridor = World(), range(1, 200)
    furthest = world.walk(world.walk(ROOT, corridor), [200], KEY)
    again = world.walk(world.walk(furthest, corridor[:100]), [100], range(300, 308))
    world.feedback.update()
    assert world.tree.progress[again] > world.tree.progress[furthest]
    assert world.feedback.best() == furthest


@pytest.mark.parametrize("on_the_way", [(), KEY], ids=["idle", "for a key"])
def test_a_detour_is_cut_only_if_it_gained_nothing(on_the_way):
    world, timeline = World(), Timeline()
    aside = world.walk(world.walk(ROOT, [1, 2, 3, 10, 11]), [12], on_the_way)
    end = world.walk(world.walk(aside, [13, 14, 3, 4]), [5], WOUND)
    timeline.buttons += bytes(step for step in range(11) for _ in range(8))
    cut = Trimmer(Random(0), Settings().step_cost).begin(world.tree, timeline, end)
    if on_the_way:
        assert cut is None
    else:
        assert world.tree.depth[cut.start] == 3
        assert cut.inputs == bytes([9] * 8 + [10] * 8)


@pytest.mark.parametrize("still_opens", [True, False])
def test_a_run_without_its_detour_leads_only_if_it_lost_nothing(still_opens):
    world = World()
    fork = world.walk(ROOT, [1, 2, 3])
    long = world.walk(world.walk(fork, [10, 11, 12, 3, 4]), [5], KEY)
    short = world.walk(world.walk(fork, [4]), [5], KEY if still_opens else ())
    world.feedback.update()
    assert world.feedback.best() == (short if still_opens else long)
