"""Taking out the presses that a game ignores."""

from random import Random

import pytest
from cartridges import as_rom, cartridge
from runs import ROM, WALKTHROUGH, standing

from piglet.game.lab import Lab
from piglet.gameboy import power_on
from piglet.gameboy.buttons import SELECT, UP
from piglet.shortening.budget import Budget, Limits
from piglet.shortening.cost import changes
from piglet.shortening.tidying import tidy


def tidied(rom, inputs):
    with power_on(rom) as machine:
        lab = Lab(machine)
        return tidy(lab, inputs, Budget(lab, Limits(), lambda: False))


@pytest.mark.parametrize("seed", range(2))
def test_stray_presses_go_and_the_game_comes_out_the_same(seed):
    rng, plain = Random(seed), WALKTHROUGH[:900]
    strays = b"".join(bytes([rng.choice((0, UP, SELECT))]) * 5 for _ in range(180))
    inputs = bytes(buttons | stray for buttons, stray in zip(plain, strays, strict=True))
    found = tidied(ROM, inputs)
    assert len(found) == len(inputs)
    assert changes(found) < changes(plain) + 10 < changes(inputs) / 2
    assert standing(found) == standing(inputs)


def test_presses_that_the_game_remembers_stay():
    inputs = bytes(100) + (bytes([UP]) * 3 + bytes(3)) * 20 + bytes(40)
    assert tidied(as_rom(cartridge()), inputs) == inputs
