from random import Random

import numpy as np
import pytest
from cartridges import as_rom, cartridge, crasher

from piglet.agent import Agent, Play
from piglet.brains.adaptive import Judgement, Strategies, Strategy, opposite
from piglet.brains.network import Chooser, Network, WiredNetwork, Wiring, forward
from piglet.brains.playout import PlayoutBrain, tally_playouts
from piglet.evolution.breeding import Breeder
from piglet.evolution.networks import Networks
from piglet.evolution.selection import ranked
from piglet.gameboy import power_on
from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, START, UP, A, B
from piglet.settings import Settings

NEGATIVE, NEUTRAL, POSITIVE = Judgement
COUNTS_LEFT = "CB 48 28 08 21 20 C0 34 20 02 23 34"  # The word at $C020 counts frames of Left.
LIST = [100, 101, 102, 103]


def judged(before, now, seed, commands=LIST):
    pool = Strategies(1, 10, Random(seed))
    pool.members[0] = Strategy(list(commands), before)
    return pool.judge(0, now), pool.members[0].commands


def test_two_negatives_running_replace_a_list():
    action, commands = judged(NEGATIVE, NEGATIVE, 0)
    assert action == "replaced"
    assert max(commands) < 10


@pytest.mark.parametrize("pair", [(NEGATIVE, POSITIVE), (NEUTRAL, NEGATIVE), (None, NEGATIVE)])
def test_one_negative_shrinks_a_list_or_adds_several(pair):
    assert {len(judged(*pair, seed)[1]) for seed in range(60)} == {1, 2, 3, 6, 7, 8}


@pytest.mark.parametrize("pair", [(NEUTRAL, POSITIVE), (POSITIVE, NEUTRAL), (NEUTRAL, NEUTRAL)])
def test_a_neutral_adds_one_command_or_none_at_an_end(pair):
    lists = [judged(*pair, seed)[1] for seed in range(30)]
    assert all([c for c in commands if c >= 100] == LIST for commands in lists)
    assert {(len(commands), commands.index(100)) for commands in lists} == {(4, 0), (5, 0), (5, 1)}


def test_a_list_that_is_too_long_shrinks_even_when_praised():
    assert all(len(judged(POSITIVE, POSITIVE, seed, range(13))[1]) <= 12 for seed in range(20))


def test_a_praised_list_is_unchanged_and_reproduces():
    pool = Strategies(2, 10, Random(0))
    pool.members[0] = Strategy(list(LIST), POSITIVE)
    successors = []
    for _ in range(20):
        assert pool.judge(0, POSITIVE) == "unchanged"
        if pool.judge(1, NEGATIVE) == "replaced":
            successors.append(list(pool.members[1].commands))
    assert pool.members[0].commands == LIST
    assert LIST in successors


def test_opposites():
    assert [opposite(b) for b in (UP, RIGHT | A, B, START)] == [DOWN, LEFT | B, A, 0]


def played(settings, frames, data=None, brain=None):
    with power_on(as_rom(data or cartridge(COUNTS_LEFT))) as machine:
        play = Play(machine, Agent(settings.updated({"backtrack": "none"}), brain))
        play.lead_in(bytes(80))
        play.run(frames)
    return play


def share_of_left(inputs):
    return np.mean([buttons & LEFT != 0 for buttons in inputs])


def test_the_adaptive_brain_learns_what_pays():
    plays = [
        played(Settings(brain="adaptive", goal="word($C020)", seed=s), 12_000) for s in range(3)
    ]
    shares = [share_of_left(play.timeline.buttons[-6000:]) for play in plays]
    assert np.mean(shares) > 0.4  # Two of its 13 presses hold Left.


def test_playouts_find_the_best_move_and_are_undone():
    class Quick(PlayoutBrain):
        depth = 1

    play = played(Settings(goal="word($C020)"), 3000, brain=Quick)
    run = play.timeline.inputs(play.best)[80:]
    assert 64 <= len(run) < 150
    assert share_of_left(run) == 1
    table = play.agent.brain.move_values()
    assert table["left"] > table["right"]
    assert play.agent.brain.button_values()[2] == 1


def test_playouts_avoid_a_move_that_crashes():
    class Risky(PlayoutBrain):
        moves, rounds, depth = (UP | START, DOWN), 1, 0

    play = played(Settings(interest="changes"), 150, crasher(), Risky)
    assert play.crashes > 2
    assert set(play.timeline.inputs(play.best)[80:]) == {DOWN}


def test_a_tally_needs_no_game_boy():
    rng = Random(0)
    tally = tally_playouts([0.2, 0.8, 0.5], lambda odds: rng.random() < odds, 300)
    assert tally.values() == pytest.approx([0.2, 0.8, 0.5], abs=0.08)
    assert tally.best(rng) == 1


def test_a_network_scales_its_bytes_and_picks_the_highest_output():
    layers = [(np.array([[1.0], [-1.0]]), np.zeros(2)), (np.eye(2), np.array([0.0, 0.5]))]
    wired = WiredNetwork(Wiring(((7, 100, 10),), (A, B)), Network.from_layers(layers))
    presses = [Chooser(wired).decide(np.full(8, value, np.uint8)) for value in (0, 104, 106)]
    assert presses == [B, B, A]


def test_the_genetic_algorithm_learns_exclusive_or():
    cases = [(np.array([a, b], float), a ^ b) for a in (0, 1) for b in (0, 1)]
    breeder, rng = Breeder(Networks((2, 4, 1)), 40), Random(0)
    networks = breeder.first(rng)
    for _ in range(40):
        scored = [
            breeder.scored(network, [-((forward(layers, x)[0] - y) ** 2) for x, y in cases])
            for network in networks
            for layers in [network.layers()]
        ]
        networks = breeder.next(scored, rng)
    assert ranked(scored)[0].fitness > -0.05  # No straight line passes -0.25.
