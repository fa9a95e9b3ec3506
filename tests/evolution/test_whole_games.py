"""A policy plays from power-on with no backtracking, and starts again after a game over."""

import json
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import pytest
from cartridges import as_rom, cartridge, written
from policies import write_policy

import piglet
from piglet.brains.policy import Policy, read_policy
from piglet.brains.senses import LANGUAGE
from piglet.evolution import run
from piglet.evolution.plan import Plan
from piglet.game import Fact, Facts
from piglet.game.openings import shortened
from piglet.gameboy import power_on
from piglet.gameboy.buttons import RIGHT, SELECT, START, A, B
from piglet.trees import read_tree

MODE, PLAYING = 0xC030, 2
# Start leads from the title to the controls, to 256 frames of play, and from game over back again.
SOURCE = """
    FA 31 C0 2F A0 4F 78 EA 31 C0           ; c = the buttons that just went down
    FA 30 C0 3D FE 02 30 0C                 ; in play, and on the controls screen too,
    21 40 C0 34 23 34 23 34 23 34 23 34     ; the hero moves
    FA 30 C0 FE 02 20 15
    21 32 C0 34 20 05 3E 03 EA 30 C0        ; play: count down to game over
    CB 40 28 04 21 20 C0 34 18 0E           ; and score for Right
    CB 79 28 0A 3C E6 03 EA 30 C0 AF EA 20 C0   ; menus: Start leads on
"""
GAME = cartridge(SOURCE)
# In play, each direction moves the player by its own amount, and the screen follows her.
STEERING = "FA 30 C0 FE 02 20 0C 21 60 C0 78 E6 0F 86 77 E6 0F E0 43"
FACTS = Facts(player_x=Fact("[$C060]"))
OPENING = bytes(400) + bytes([START]) * 4 + bytes(90) + bytes([START]) * 4 + bytes(4)


class Modes(piglet.Listener):
    def __init__(self):
        self.seen = []

    def on_frame(self, play, buttons, interest):
        self.seen.append(play.machine.memory[MODE])


def played(policy, delay=0, frames=2500, game=GAME):
    """How many games it began, and its buttons."""
    write_policy(policy, Path("p.json"))
    Path("delay.txt").write_text("........\n" * delay)
    settings, modes = piglet.Settings(brain="p.json", agent="random"), Modes()
    summary = piglet.play(
        *(written(game), settings),
        frames=frames,
        start_from="delay.txt" if delay else None,
        listeners=[modes],
    )
    games = sum(mode == PLAYING for mode, _ in groupby(modes.seen))
    return games, bytes(piglet.open_session(summary.session).timeline.buttons[delay:])


@pytest.mark.slow
@pytest.mark.parametrize("goal", ["[$C020]", None])
def test_a_champion_gets_past_menus_that_look_like_play_again_and_again(goal):
    game = cartridge(SOURCE + STEERING)
    rom, plan = as_rom(game), Plan(goal=goal, population=8, frames=500, starts=2, search=5000)
    state = run.begin(rom, replace(plan, unseen=1), opening=OPENING, facts=FACTS)
    run.evolve(rom, state, Path("bred.json"), generations=1)
    policy = read_policy("bred.json")
    games, buttons = played(policy, game=game)
    assert buttons.startswith(OPENING)
    assert games >= 3 and played(policy, delay=150, game=game)[0] >= 3


def test_a_screen_is_a_menu_while_any_invariant_fails():
    policy = Policy(read_tree(LANGUAGE, "(press right)"), menu=(START,))
    assert played(policy)[0] == 0
    assert played(replace(policy, invariants=((0xC050, 0), (MODE, PLAYING))))[0] >= 3


def test_an_opening_that_wanders_gives_way_to_taps_that_reach_play():
    with power_on(as_rom(cartridge(SOURCE + STEERING))) as machine:
        direct = shortened(machine, bytes([RIGHT]) * 300 + OPENING, FACTS)
        machine.run(direct)
        assert machine.memory[MODE] == PLAYING
    assert len(direct) < 300 and RIGHT not in direct


def test_an_opening_stays_if_taps_do_not_reach_play():
    game = cartridge("78 FE 60 20 05 3E 02 EA 30 C0 " + STEERING)  # Only B with Select begins it.
    opening = bytes(400) + bytes([B | SELECT]) * 4
    with power_on(as_rom(game)) as machine:
        assert shortened(machine, opening, FACTS) == opening


def test_the_opening_is_played_only_from_power_on_of_its_own_rom():
    policy = Policy(read_tree(LANGUAGE, "(press right)"), opening=bytes([A, A, B]))
    assert played(policy, frames=5)[1] == bytes([A, A, B, RIGHT, RIGHT])
    assert played(policy, delay=90, frames=5)[1] == bytes([RIGHT]) * 5
    assert played(replace(policy, sha256="0" * 64), frames=5)[1] == bytes([RIGHT]) * 5


def test_taps_that_lead_nowhere_give_way_to_random_presses():
    policy = Policy(read_tree(LANGUAGE, "0"), pulse=(0xC032,), menu=(A, B))
    games, buttons = played(policy, frames=4000)
    assert [held for held, _ in groupby(buttons[:220]) if held] == [A, B, A, B]
    assert games > 0


def test_a_session_resumes_in_the_middle_of_the_opening():
    write_policy(Policy(read_tree(LANGUAGE, "0"), opening=OPENING), Path("p.json"))
    piglet.play(written(GAME), piglet.Settings(brain="p.json", agent="random"), frames=402, out="s")
    piglet.resume("s", frames=100, brain="p.json")
    assert piglet.open_session("s").timeline.buttons == OPENING


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"opening": [["jump", 1]]}, "each press of the opening must be buttons"),
        ({"opening": [["a", 0]]}, "opening"),
        ({"opening": [["a", 200_000]] * 2}, "over 216,000 frames"),
        ({"menu": ["jump"]}, "each press of the menu must be buttons"),
        ({"invariants": [[49152, 256]]}, "invariants"),
    ],
)
def test_a_wrong_opening_menu_or_invariant_is_named(change, message):
    Path("p.json").write_text(json.dumps(Policy(read_tree(LANGUAGE, "0")).as_json() | change))
    with pytest.raises(piglet.PigletError, match=message):
        read_policy("p.json")
