"""The tree of inputs, and going back through it."""

import numpy as np
import pytest
from cartridges import as_rom, cartridge
from hypothesis import given, settings
from hypothesis import strategies as st

from piglet import PigletError
from piglet.gameboy import power_on
from piglet.replay.history import History
from piglet.replay.timeline import Timeline

# Bytes are played, and a fraction is a jump that far through the moments so far.
scripts = st.lists(st.binary(max_size=40) | st.floats(0, 1), max_size=20)


def follow(script):
    """The timeline, and for each moment the inputs that lead to it."""
    timeline, runs, run = Timeline(), [b""], b""
    for action in script:
        if isinstance(action, float):
            moment = round(action * len(timeline))
            timeline.jump(moment)
            run = runs[moment]
        for buttons in action if isinstance(action, bytes) else ():
            timeline.buttons.append(buttons)
            run += bytes([buttons])
            runs.append(run)
        assert runs[timeline.now] == run
    return timeline, runs


@given(scripts)
def test_every_moment_knows_its_own_run(script):
    timeline, runs = follow(script)
    for moment, run in enumerate(runs):
        assert (timeline.inputs(moment), timeline.depth(moment)) == (run, len(run))
        assert not moment or runs[timeline.parent(moment)] == run[:-1]


@given(scripts, st.floats(0, 1))
def test_an_ancestor_is_the_moment_so_many_frames_into_the_run(script, share):
    timeline, runs = follow(script)
    for moment, run in enumerate(runs):
        depth = round(share * len(run))
        assert runs[timeline.ancestor(moment, depth)] == run[:depth]


@settings(max_examples=10)
@given(scripts)
def test_a_moment_without_a_snapshot_is_rebuilt_from_inputs(script):
    timeline, runs = follow([bytes(80), *script])
    with power_on(as_rom(cartridge())) as machine:
        power = machine.snapshot()
        history = History(machine, timeline, megabytes=0)
        for moment in (*range(len(timeline), 70, -23), len(timeline)):
            history.visit(moment)
            visited = machine.checksum()
            machine.restore(power)
            for buttons in runs[moment]:
                machine.tick(buttons)
            assert machine.checksum() == visited


def thin(timeline, fractions, recent):
    """Drops dead ends, and gives the moments that must remain, worked out a frame at a time."""
    played = len(timeline)
    wanted = [round(fraction * played) for fraction in fractions]
    horizon = max(played - recent, timeline.spans.last)
    targets = [to for after, to in timeline.jumps() if after >= horizon]
    needed = {0}
    for moment in (*wanted, *targets, *range(horizon + 1, played + 1)):
        while timeline.has(moment).all() and moment not in needed:
            needed.add(moment)
            moment = timeline.parent(moment)
    timeline.drop_dead_ends(wanted, recent)
    return needed


drops = st.lists(st.tuples(st.lists(st.floats(0, 1), max_size=4), st.integers(1, 60)), max_size=3)


@given(scripts, drops)
def test_dropping_dead_ends_keeps_what_is_needed_under_its_number_and_nothing_else(script, drops):
    timeline, runs = follow(script)
    whole = timeline.until(len(timeline))
    for fractions, recent in drops:
        needed = thin(timeline, fractions, recent)
        assert set(np.flatnonzero(timeline.has(range(len(runs) + 1)))) == needed
        assert (len(timeline), timeline.now) == (len(whole), whole.now)
        assert (timeline.jump_count, len(timeline.kept)) == (whole.jump_count, len(needed) - 1)
        for moment, run in enumerate(runs):
            if moment in needed:
                assert (timeline.inputs(moment), timeline.depth(moment)) == (run, len(run))
                assert not moment or timeline.buttons[moment - 1] == run[-1]
                continue
            for use in (timeline.inputs, timeline.jump, lambda m: timeline.buttons[m - 1]):
                with pytest.raises(PigletError, match="dropped as a dead end"):
                    use(moment)
        for each in (timeline, whole):
            each.buttons.append(7)
            each.buttons += b"ab"
        runs += [whole.inputs(len(whole) - back) for back in (2, 1, 0)]
        assert (timeline.buttons[-3:], timeline.buttons[-3]) == (b"\7ab", 7)


@given(scripts, drops, st.floats(0, 1))
def test_a_timeline_without_its_dead_ends_is_copied_whole(script, drops, fraction):
    timeline, _ = follow(script)
    for fractions, recent in drops:
        thin(timeline, fractions, recent)
    grown = timeline.until(round(fraction * len(timeline)))
    grown.catch_up(timeline, len(timeline))
    built = Timeline.of(timeline.kept, timeline.spans, *timeline.jump_columns())
    built.dropped_jumps = timeline.dropped_jumps
    assert grown == built == timeline == timeline.until(len(timeline), timeline.jump_count)
