"""The runs that are chosen for a map show the most for their frames."""

import numpy as np

from piglet.maps.tour import Sights, attempts, tour
from piglet.replay.timeline import Timeline


def forked(*branches):
    """A trunk of 1,000 frames, and branches of some length from some moment."""
    timeline, ends = Timeline(), []
    timeline.extend(bytes(1000), [])
    for origin, length in branches:
        timeline.extend(bytes(length), [(len(timeline), origin)])
        ends.append(len(timeline))
    return timeline, ends


def sights(moments, keys):
    return [Sights(np.array(moments), np.array(keys), np.ones(len(keys)))]


def test_a_thing_is_looked_at_once_by_the_shortest_way_and_not_at_all_if_it_was_seen():
    timeline, (far, near, old) = forked((100, 900), (500, 50), (600, 10))
    assert list(tour(timeline, sights([far, near, old, 300], [1, 1, 2, 2]), [1000], 5000)) == [near]


def test_one_run_serves_for_all_that_lies_along_it():
    timeline, (first, second) = forked((100, 200), (1100, 200))
    assert list(tour(timeline, sights([1095, second], [1, 2]), [1000], 5000)) == [second]
    assert list(tour(timeline, sights([first, second], [1, 2]), [1000], 5000)) == [first, second]


def test_a_small_budget_goes_to_the_run_that_shows_most():
    timeline, (dull, rich) = forked((100, 400), (200, 400))
    seen = sights([dull, rich - 1, rich], [1, 2, 3])
    assert list(tour(timeline, seen, [1000], 700)) == [rich]
    assert list(tour(timeline, seen, [1000], 300)) == []


def test_moments_that_were_dropped_or_never_played_are_passed_over():
    timeline, (lost, kept, last) = forked((100, 200), (200, 200), (300, 20))
    timeline.drop_dead_ends([1000, kept], recent=1)
    assert list(tour(timeline, sights([lost, kept, 10**9, -5], [1, 2, 3, 4]), [1000], 5000)) == [
        kept
    ]
    assert set(tour(timeline, [attempts(timeline)], [1000], 5000)) == {kept, last}


def test_of_attempts_of_one_length_the_most_interesting_comes_first():
    timeline, (_, keen, _) = forked((100, 200), (200, 200), (300, 200))
    interest = np.zeros(len(timeline), np.float16)
    interest[keen - 5] = 1
    assert next(tour(timeline, [attempts(timeline, interest)], [1000], 5000)) == keen
