"""Shortening a run that must fetch a key, in a game where that looks like a needless loop."""

from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from programs_in_c import built, studio_table

from piglet.game import Fact, Facts
from piglet.game.lab import hold
from piglet.gameboy import power_on
from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, UP, A
from piglet.shortening import shorten_run
from piglet.shortening.blame import culprits
from piglet.shortening.budget import Budget, Limits
from piglet.shortening.polisher import Aim, Polisher, Round

ROOM, KEYS = 0xC001, 0xD000
FACTS = Facts(
    player_x=Fact("word($C101) / 16"),
    player_y=Fact("word($C103) / 16"),
    scene=Fact("word($C0B0, 3)"),
    locked=Fact("[$C0A0]"),
)


def walk(*ways):
    """Each way is held until she has long stood at a wall."""
    return b"".join(hold(way, 180 if way in (LEFT, RIGHT) else 40) for way in ways)


OPENING = bytes(120) + walk(RIGHT, LEFT, RIGHT, LEFT)
FETCH = walk(*2 * (RIGHT, DOWN, LEFT, DOWN), RIGHT) + hold(RIGHT | A, 4) + bytes(40)
FETCH += walk(*2 * (LEFT, UP, RIGHT, UP), LEFT)
LEAVE = hold(RIGHT, 4) + bytes(12) + hold(UP, 4) + bytes(40) + walk(RIGHT)
FETCH_FRAMES = 2 * 8 * (5 * 17 + 8)  # There and back, at 8 a tile.


@pytest.fixture(scope="module", params=[b"", studio_table()], ids=["unknown", "studio"])
def manor(request):
    return built(Path(__file__).parents[1] / "agent" / "manor.c", b"MANOR", table=request.param)


def room_and_keys(rom, inputs):
    with power_on(rom) as machine:
        machine.run(inputs)
        return machine.view()[ROOM], machine.view()[KEYS]


def test_a_key_that_was_never_used_is_still_fetched(manor):
    inputs = OPENING + FETCH + walk(RIGHT)
    found = shorten_run(manor, None, FACTS, inputs, frames=40_000).inputs
    assert room_and_keys(manor, found) == room_and_keys(manor, inputs) == (0, 1)
    assert len(found) < FETCH_FRAMES + 300 < len(inputs) - 1000


def test_a_locked_door_teaches_that_the_key_is_needed(manor):
    with power_on(manor) as first, power_on(manor) as second:
        student, polisher = Polisher(first), Polisher(second)
        task, run = student.study(
            FACTS, Aim(None, None), OPENING + FETCH + LEAVE, _unlimited(student)
        )
        # As in a game that uses a key up, nothing at the end says that there was one.
        task = task._replace(destination=replace(task.destination, gains={}))
        found = polisher.improve(Round(task, run._replace(needs=()), 2, "0"), _unlimited(polisher))
    assert [need.address for need in found.needs] == [KEYS]
    assert room_and_keys(manor, found.inputs) == (1, 1)
    assert len(found.inputs) < len(run.inputs) - 1000


def _unlimited(polisher):
    return Budget(polisher.lab, Limits(), lambda: False)


@pytest.mark.parametrize("seed", range(10))
def test_the_culprits_are_just_those_that_must_be_mended(seed):
    rng = Random(seed)
    suspects = rng.sample(range(1000), rng.randint(3, 200))
    guilty = set(rng.sample(suspects, rng.randint(1, 3)))
    assert set(culprits(suspects, guilty.issubset)) == guilty
    assert culprits(suspects, {-1, *guilty}.issubset) == []
