import json
from pathlib import Path
from random import Random

import numpy as np
import pytest
from cartridges import written
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from policies import write_policy

import piglet
from piglet.agent import Agent, Play
from piglet.brains.network import Network, WiredNetwork, Wiring
from piglet.brains.policy import Policy, read_policy
from piglet.brains.program import Program
from piglet.brains.senses import LANGUAGE, World
from piglet.gameboy import load_rom, power_on
from piglet.gameboy.buttons import LEFT, RIGHT, A
from piglet.trees import read_tree
from piglet.trees.variation import Trees

TEXT = "(if (< (byte $C000) 9) (press right+a) (press left))"
TREE = Policy(read_tree(LANGUAGE, TEXT), "OTHER\x1b[2J", "a" * 64, 3, (0xC000,), {"seed": 1})
NETWORK = Policy(
    WiredNetwork(Wiring(((0xC000, 1.0, 2.0),), (0, A)), Network.random((1, 2, 2), Random(0)))
)
PATH = Path("p.json")


def memory_with(values):
    memory = np.zeros(0x10000, np.uint8)
    memory[list(values)] = list(values.values())
    return memory


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("(/ 7 0)", 0),
        ("(% 7 0)", 0),
        ("(* 16777216 16777216)", 16777216),
        ("(indexed $C000 1)", 5),
        ("(indexed $FFFF 1)", 0),
        ("(indexed $0000 -16383)", 0),
        ("(do (set 2 6) (+ (get 2) (get 1)))", 6),
        ("(sprite-x 1)", 42),
        ("(sprite-y 1)", 24),
        ("(next-sprite 41 30)", 42),
        ("(next-sprite 41 60)", 160),
        ("(next-sprite 42 30)", 160),
        ("(sprite-near 50 30)", 1),
        ("(sprite-near 60 30)", 0),
        ("(tile 1 8)", 77),
        ("(do (press left) (press right))", 0),
    ],
)
def test_the_laws_of_nature(text, value):
    world = World()
    world.memory = memory_with({0xC001: 5, 0xFE04: 40, 0xFE05: 50, 0xFF43: 15, 0x9822: 77}).data
    assert LANGUAGE.compile(read_tree(LANGUAGE, text))(world) == value


def test_an_impossible_press_does_nothing_and_changes_wrap():
    program = Program(
        read_tree(LANGUAGE, "(do (when (= (change $C000) 2) (press left)) (press right+a))")
    )
    presses = [program.decide(memory_with({0xC000: value})) for value in (255, 1, 1)]
    assert presses == [RIGHT | A, LEFT, RIGHT | A]


@given(st.integers(0, 10**6))
def test_no_program_raises(seed):
    program = Program(Trees(LANGUAGE, (4, 7)).spawn(Random(seed)))
    memory = np.random.default_rng(seed).integers(0, 256, 0x10000, np.uint8)
    assert all(0 <= program.decide(memory) < 256 for _ in range(20))


@pytest.mark.parametrize("policy", [TREE, NETWORK])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_policy_reads_back_however_it_was_saved(policy, encoding):
    write_policy(policy, PATH)
    PATH.write_bytes(PATH.read_text().replace("\n", "\r\n").encode(encoding))
    assert read_policy(PATH) == policy


@pytest.mark.parametrize(
    ("policy", "changes", "message"),
    [
        (TREE, {"format": "other"}, "is not a policy"),
        (TREE, {"version": 3}, "version 3, and this Piglet reads up to 2"),
        (TREE, {"program": "__import__('os')"}, "expected a whole number"),
        (TREE, {"program": "(not " * 500}, "nested over 64"),
        (TREE, {"program": "(byte $10000)"}, "an address such as"),
        (TREE, {"program": "(press x)"}, "buttons such as"),
        (TREE, {"hold": 0}, "hold must be"),
        (TREE, {"pulse": [65536]}, "pulse[0] must be a whole number <= 65535"),
        (TREE, {"kind": "network"}, "kind must be tree"),
        (NETWORK, {"weights": [1]}, "need 10 weights, not 1"),
        (NETWORK, {"weights": [float("nan")] * 10}, "not a finite number"),
        (NETWORK, {"hidden": [1] * 9}, "hidden must be a list of length <= 7"),
        (NETWORK, {"inputs": [[0, 0, 0]]}, "inputs[0][2] must be a number >= 1e-06"),
        (NETWORK, {"weights": [10**400] * 10}, "weights[0]"),
        (TREE, {"hold": True}, "hold must be a whole number, not true or false"),
    ],
)
def test_a_bad_policy_is_refused(policy, changes, message, refusal):
    PATH.write_text(json.dumps(policy.as_json() | changes))
    assert message in refusal("info", PATH)


@pytest.mark.parametrize("text", ["[" * 100_000, "{", " " * (9 << 20), ""], ids=len)
def test_other_files_are_refused(text, refusal):
    PATH.write_text(text)
    assert "p.json" in refusal("info", PATH)


atoms = st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "a", "("])
json_values = atoms | st.lists(atoms | st.lists(atoms, max_size=3), max_size=3) | st.just({"a": []})


@given(st.sampled_from([TREE, NETWORK]), st.data())
def test_any_damage_gives_a_policy_or_one_line(policy, data):
    values = policy.as_json()
    values[data.draw(st.sampled_from(sorted(values)))] = data.draw(json_values)
    PATH.write_text(json.dumps(values))
    try:
        assert read_policy(PATH).kind == policy.kind
    except piglet.PigletError as error:
        assert str(error).startswith("p.json")


@pytest.mark.parametrize(("policy", "shown"), [(TREE, TEXT), (NETWORK, "1-2-2, 10 weights")])
def test_info_prints_it_and_export_draws_it(policy, shown, piglet_command, refusal):
    write_policy(policy, PATH)
    output = piglet_command("info", PATH)[1]
    assert shown in output
    assert "\x1b" not in output
    assert json.loads(piglet_command("info", PATH, "--json")[1]) == policy.as_json()
    assert piglet_command("export", PATH, "p.png")[0] == 0
    assert len(Image.open("p.png").getcolors(1 << 16)) > 10
    assert "drawn as a .png" in refusal("export", PATH, "p.mp4")


def test_whole_numbers_may_be_written_as_floats():
    write_policy(TREE, PATH)
    PATH.write_text(json.dumps(json.loads(PATH.read_text(), parse_int=float)))
    assert '"version": 1.0' in PATH.read_text()
    assert read_policy(PATH) == TREE


def test_a_policy_for_another_rom_says_so(caplog):
    write_policy(TREE, PATH)
    piglet.play(written(), piglet.Settings(brain="p.json"), frames=100)
    assert caplog.text.count("made for another ROM (OTHER?[2J)") == 1


def test_the_champion_gets_past_the_title_and_half_of_the_first_level(caplog):
    settings = piglet.Settings(brain="truffle-trot-champion", backtrack="none")
    with power_on(load_rom()) as machine:
        play, furthest = Play(machine, Agent(settings)), 0
        while play.frames < 3000 and furthest < 1300:
            play.run(50)
            furthest = max(furthest, int.from_bytes(machine.memory[0xC0AD:0xC0AF], "little"))
    assert furthest >= 1300
    assert not caplog.text
