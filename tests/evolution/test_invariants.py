"""Which bytes are chosen to tell play from menus."""

import numpy as np
import pytest

from piglet.evolution.invariants import choose_invariants
from piglet.evolution.menus import Screen
from piglet.evolution.survey import PLACES

HIGH_SCORE, MODE, PAUSED = 0xC010, 0xC020, 0xC030
PLAY = {MODE: 2}
TITLE, GAME_OVER, PAUSE = {HIGH_SCORE: 9}, {MODE: 3, HIGH_SCORE: 9}, {MODE: 2, PAUSED: 1}


def rows(values):
    memory = np.zeros((10, len(PLACES)), np.uint8)
    memory[:, PLACES.searchsorted(list(values))] = list(values.values())
    return memory


def chosen(menus, has_pulse=True, is_harmless=lambda tried: True):
    """Each menu is seen twice, and leads back to play with its high score."""
    screens = [Screen(b"", rows(menu), False, has_pulse) for menu in 2 * menus]
    after = np.array([rows(PLAY | {HIGH_SCORE: menu.get(HIGH_SCORE, 0)}) for menu in 2 * menus])
    return choose_invariants(rows(PLAY), after, screens, is_harmless)


def test_a_byte_that_never_comes_back_is_no_invariant():
    assert chosen([TITLE, GAME_OVER]) == ((MODE, 2),)
    assert chosen([PLAY | {HIGH_SCORE: 9}]) == ()


@pytest.mark.parametrize(("has_pulse", "more"), [(True, ((PAUSED, 0),)), (False, ())])
def test_a_second_is_added_only_for_a_menu_that_would_pass_for_play(has_pulse, more):
    assert chosen([TITLE, GAME_OVER, PAUSE], has_pulse) == ((MODE, 2), *more)


def test_one_that_costs_the_champion_its_score_is_left_out():
    assert chosen([TITLE, GAME_OVER], is_harmless=lambda tried: False) == ()
