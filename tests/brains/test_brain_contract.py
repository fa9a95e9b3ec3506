"""What every brain must do, whoever wrote it."""

import re
from pathlib import Path
from random import Random

import pytest
from cartridges import as_rom, cartridge, crasher, written
from policies import write_policy

import piglet
from piglet.agent import Agent, Play
from piglet.agent.agents import BACKTRACKERS
from piglet.brains.bred import PolicyBrain
from piglet.brains.network import Network, WiredNetwork, Wiring
from piglet.brains.policy import Policy
from piglet.brains.registry import BRAINS
from piglet.brains.senses import LANGUAGE
from piglet.evolution.contract import check_brain
from piglet.gameboy import power_on
from piglet.settings import Settings
from piglet.trees import read_tree

MANUAL = Path(__file__).parents[2] / "docs/reference/brains.md"
PROGRAM = """
(do (set 0 (+ (get 0) (change $C002)))
    (if (< (% (get 0) 7) (clock 5)) (press up+start) (press right+a)))
"""


@pytest.fixture(params=[*BRAINS, "tree.json", "net.json", "my_brain.py:Restless"])
def brain(request):
    write_policy(Policy(read_tree(LANGUAGE, PROGRAM), pulse=(0xC000,)), Path("tree.json"))
    wiring = Wiring(((0xC000, 128, 20), (0xC002, 128, 20)), (1, 8, 128))
    network = WiredNetwork(wiring, Network.random((2, 4, 3), Random(3)))
    write_policy(Policy(network), Path("net.json"))
    Path("my_brain.py").write_text(re.search(r"(?s)```python\n(.*?)```", MANUAL.read_text())[1])
    return request.param


def test_it_passes_the_checker_with_no_advice(brain):
    assert check_brain(brain, as_rom(cartridge())) == []


@pytest.mark.parametrize("backtrack", BACKTRACKERS)
def test_it_plays_with_any_backtracker_within_its_budget(brain, backtrack):
    frames = 4000 if brain == "playout" else 800  # Most of its frames are trials.
    with power_on(as_rom(cartridge())) as machine:
        play = Play(machine, Agent(Settings(brain=brain, backtrack=backtrack)))
        play.run(frames)
        reached = machine.checksum()
    assert play.frames == frames
    assert backtrack != "archive" or play.agent.backtracker.status().saved > 1
    with power_on(as_rom(cartridge())) as machine:
        for buttons in play.timeline.inputs(play.timeline.now):
            machine.tick(buttons)
        assert machine.checksum() == reached


def test_a_resumed_session_equals_an_unbroken_one(brain):
    rom, settings = written(), Settings(agent="wideeyes", brain=brain, seed=5)
    piglet.play(rom, settings, frames=1100, out="whole.piglet")
    piglet.play(rom, settings, frames=611, out="parts.piglet")
    piglet.resume("parts.piglet", frames=489, brain=brain)
    whole, parts = map(piglet.open_session, ["whole.piglet", "parts.piglet"])
    assert parts.timeline == whole.timeline
    piglet.verify(parts)


@pytest.mark.parametrize("seed", range(3))
def test_a_policy_varies_a_try_only_after_one_that_failed(seed):
    brain = PolicyBrain(Settings(), Random(seed), Policy(read_tree(LANGUAGE, "(press select)")))
    with power_on(as_rom(cartridge())) as machine:
        for paid, varies in ((1, False), (0, True)):
            brain.begin_try(paid)
            assert (len({brain.choose(machine) for _ in range(25)}) > 1) == varies


def test_it_plays_on_after_the_game_crashes():
    write_policy(Policy(read_tree(LANGUAGE, "(press up+start)")), Path("p.json"))
    summary = piglet.play(written(crasher()), Settings(brain="p.json"), frames=150)
    assert summary.frames == 150
    assert summary.crashes > 0
