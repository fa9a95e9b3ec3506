"""The explorer in a game whose engine she can read."""

from pathlib import Path

import pytest
from plays import furthest, run
from programs_in_c import built, studio_table

from piglet.gameboy import power_on
from piglet.session import payloads
from piglet.session.revival import recalled

ROOM = "[$C001]"


@pytest.fixture(scope="module")
def manor():
    return built(Path(__file__).with_name("manor.c"), b"MANOR", table=studio_table())


@pytest.mark.slow
def test_she_fetches_keys_sooner_by_her_map_than_without_it(manor):
    walking, without = (
        [furthest(run(manor, 60_000, seed=seed, walking=walks), ROOM) for seed in range(3)]
        for walks in (True, False)
    )
    assert sum(walking) >= 5 > sum(without)


def test_stopping_in_the_middle_of_a_walk_changes_no_play(manor):
    parts = run(manor, 12_003)
    for frames in (1001, 2002, 3003, 4004):
        knowledge = payloads.decode_knowledge(payloads.encode_knowledge(parts.knowledge()))
        parts = recalled(power_on(manor), parts.agent.anew(), parts.timeline, knowledge)
        parts.run(frames)
    whole = run(manor, parts.frames)
    assert (parts.timeline, parts.best) == (whole.timeline, whole.best)


def test_a_lesson_is_counted_apart_from_the_frames_of_the_play(manor):
    taught, untaught = (run(manor, 20_000, lessons=lessons) for lessons in (True, False))
    assert (taught.frames, untaught.frames, untaught.experiment_frames) == (20_000, 20_000, 0)
    assert 0 < taught.experiment_frames < 20_000
