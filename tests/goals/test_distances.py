"""A condition tells how far it is from true, which steers a search towards it."""

import pytest
from cartridges import as_rom, cartridge

from piglet.gameboy import power_on
from piglet.goals import parse


@pytest.mark.parametrize(
    ("text", "distance"),
    [
        ("[$C000] == 13", 3),
        ("[$C000] == 10", 0),
        ("[$C000] > 12", 3),
        ("[$C000] >= 12", 2),
        ("[$C000] < 8", 3),
        ("[$C000] <= 8", 2),
        ("[$C000] > 9", 0),
        ("[$C000] != 10", 1),
        ("[$C000] == 13 and [$C000] == 15", 8),
        ("[$C000] == 13 or [$C000] == 15", 3),
    ],
)
def test_the_distance_is_the_change_that_would_make_it_true(text, distance):
    with power_on(as_rom(cartridge())) as machine:
        machine.poke(0xC000, 10)
        assert parse(text).distance(machine) == distance
