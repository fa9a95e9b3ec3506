"""What an evolved program senses of the player, and of the sprites and tiles around her."""

import json
from pathlib import Path
from random import Random

import numpy as np
import pytest
from policies import write_policy

import piglet
from piglet.brains.policy import Policy, brain_facts, read_policy
from piglet.brains.senses import LANGUAGE
from piglet.brains.world import World
from piglet.game import Fact, Facts
from piglet.game.body import Axis, Body, find_body
from piglet.game.surroundings import Eyes, Player, other_sprites
from piglet.gameboy import load_rom, power_on
from piglet.gameboy.buttons import RIGHT, START
from piglet.trees import read_tree, write_tree
from piglet.trees.text import TreeError

FACTS = Facts(player_x=Fact("word($C0AD)"), player_y=Fact("[$C0AF]"), score=Fact("word($C0AB)"))
OPENING = bytes(140) + bytes([START]) * 4 + bytes(120)
BODY = Body(Axis(True, 0, 8), Axis(False, 248, 8))
JUMPER = "(do (press right) (when (< (clock 12) 8) (press a)))"


def world():
    """Her middle is at 44, 60 on a screen that has scrolled 16 pixels to the right."""
    memory = np.zeros(0x10000, np.uint8)
    for slot, (right, down, tile) in enumerate([(2, 0, 1), (30, 4, 8), (-20, -40, 20)]):
        memory[0xFE00 + 4 * slot :][:3] = 60 + down + 12, 44 + right + 4, tile
    memory[0x9800 + 32 * 10 :][:32] = 5  # The floor.
    memory[0x9800 + 32 * 3 + 12] = 9
    seen = World()
    seen.show(memory.data, Player(300, 64, 2, -3, 44, 60, 16, 0, 6, 6))
    return seen


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("(- player-x player-y)", 236),
        ("(* speed-x speed-y)", -6),
        ("(sprite-gap right)", 30),
        ("(sprite-gap left)", 160),
        ("(sprite-dx any)", 30),
        ("(sprite-dy 18-21)", -40),
        ("(sprite-dx 99)", 0),
        ("(sprite-at 24 0)", 1),
        ("(sprite-at 0 0)", 0),
        ("(tile-at 0 24)", 5),
        ("(tile-gap down)", 24),
        ("(tile-gap right)", 160),
        ("(tile-dx 9)", 40),
        ("(tile-dy 9)", -32),
    ],
)
def test_each_sense_is_measured_from_her_middle(text, value):
    tree = read_tree(LANGUAGE, text)
    assert LANGUAGE.compile(tree)(world()) == value
    assert write_tree(LANGUAGE, tree) == text


@pytest.mark.parametrize("text", ["(sprite-dx 256)", "(tile-dy 9-3)", "(sprite-gap north)"])
def test_a_wrong_kind_or_direction_is_refused(text):
    with pytest.raises(TreeError, match="expected"):
        read_tree(LANGUAGE, text)


@pytest.mark.parametrize("seed", range(3))
def test_her_own_sprites_are_found_and_followed_as_the_screen_scrolls(seed):
    with power_on(load_rom()) as machine:
        machine.run(OPENING)
        start = machine.snapshot()
        eyes = Eyes(FACTS, find_body(machine, FACTS, [start] * 4, Random(seed)))
        machine.restore(start)
        for _ in range(20):
            machine.run(bytes([RIGHT]) * 4)
            player = eyes.look(machine)
        memory = machine.memory
        camera = memory.item(0xC0B0)
        assert camera > 0 and abs(player.screen_x - (player.x - camera)) <= 4
        assert player.speed_x > 0 == player.speed_y
        assert all(abs(x) + abs(y) > 12 for x, y, _ in other_sprites(memory.data, player))


def policy():
    rom, tree = load_rom(), read_tree(LANGUAGE, JUMPER)
    return Policy(tree, rom.title, rom.sha256, opening=OPENING, facts=brain_facts(FACTS), body=BODY)


def test_a_policy_with_facts_has_version_2_and_reads_back_the_same():
    write_policy(policy(), Path("p.json"))
    assert json.loads(Path("p.json").read_text())["version"] == 2
    assert read_policy("p.json") == policy()


def test_a_champions_play_is_read_with_the_facts_of_its_policy():
    write_policy(policy(), Path("p.json"))
    summary = piglet.play(settings=piglet.Settings(agent="random", brain="p.json"), frames=900)
    assert summary.facts["score"]["expression"] == "word($C0AB)"
    assert "score" in summary.reached
