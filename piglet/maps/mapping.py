"""Makes the map of a search, in a time that does not grow with the search."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from piglet.game import Reader
from piglet.maps.chart import Chart
from piglet.maps.drafting import draft
from piglet.maps.survey import Survey
from piglet.maps.tour import Sights, tour
from piglet.replay.keyframes import shared_frames
from piglet.replay.timeline import Timeline


def make_map(
    reader: Reader,
    timeline: Timeline,
    best: int,
    *,
    sights: Sequence[Sights] = (),
    marked: Sequence[int] = (),
    longest_run: int,
    other_frames: int,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Chart:
    """Maps the run to the moment `best`, and the other runs that show most of the `sights`.

    At most `longest_run` frames of the best run are replayed, as many again to find the chart's
    spots for the `marked` moments, and `other_frames` besides.
    """
    is_cut_short = timeline.depth(best) > longest_run
    end = timeline.run_spans(best).played(longest_run) if is_cut_short else best
    best_run = timeline.inputs(end)
    spotted = list(_within_reach(timeline, marked, best_run, longest_run))
    branches = {}
    for moment in (*spotted, *tour(timeline, sights, [end, *spotted], other_frames)):
        inputs = timeline.inputs(moment)
        fork = shared_frames(inputs, best_run)
        branches[moment] = fork, inputs[fork:]
    survey, whereabouts = Survey(reader), {}
    survey.follow(best_run, is_best=True)
    # This is the order of a walk round the tree of runs, in which no frame is read twice.
    order = sorted(branches, key=lambda moment: (-branches[moment][0], branches[moment][1]))
    for done, moment in enumerate(order):
        progress(done, len(branches))
        fork, rest = branches[moment]
        survey.follow(best_run[:fork] + rest)
        if moment in spotted and (found := survey.whereabouts()):
            whereabouts[moment] = found
    return replace(draft(survey, whereabouts), is_cut_short=is_cut_short)


def _within_reach(
    timeline: Timeline, moments: Sequence[int], best_run: bytes, frames: int
) -> Iterator[int]:
    """Those of the moments, foremost first, whose runs add at most so many frames in all."""
    runs = [best_run]
    for moment in moments:
        if timeline.depth(moment) <= frames + max(map(len, runs)):
            inputs = timeline.inputs(moment)
            if (cost := len(inputs) - max(shared_frames(inputs, run) for run in runs)) <= frames:
                frames -= cost
                runs.append(inputs)
                yield moment
