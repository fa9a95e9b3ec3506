"""`piglet lab`, on small budgets. tools/benchmarks/lab.py measures the defaults."""

import json
from pathlib import Path
from random import Random

import numpy as np
import pytest
from PIL import Image

from piglet.lab import elements, regression
from piglet.lab.elements import AIR, EARTH, FIRE, WATER
from piglet.lab.tictactoe.champions import SHIPPED, read_champion
from piglet.trees import read_tree

QUICK = {
    "regression": ["--programs", 200],
    "tictactoe": ["--generations", 1],
    "coevolution": ["--programs", 100],
    "playouts": ["--playouts", 10],
    "elements": ["--sets", 8],
}
ELEMENTS = ("lab", "elements", *QUICK["elements"])


@pytest.mark.parametrize("name", QUICK)
def test_a_seed_gives_the_same_figures_as_json_and_a_picture(piglet_command, name):
    runs = []
    for _ in range(2):
        status, output, errors = piglet_command("lab", name, *QUICK[name], "--seed", 3, "--json")
        assert status == 0 and "%" in errors
        runs.append(json.loads(output) | {"playouts_a_second": None})
    pictures = [run.pop("picture") for run in runs]
    assert runs[0] == runs[1]
    assert (runs[0]["experiment"], runs[0]["seed"]) == (name, 3)
    assert pictures == [f"{name}.png", f"{name}-2.png"]
    assert len(Image.open(pictures[0]).getcolors(1 << 24)) > 20


def test_a_table_is_printed(piglet_command):
    lines = piglet_command(*ELEMENTS, "--seed", 3, "--out", "new/e.png")[1].splitlines()
    assert lines[0].endswith("seed 3") and lines[-1] == f"Wrote {Path('new/e.png')}"
    assert "against     points a round  positive sets  if restless" in lines


@pytest.mark.parametrize("name", [*QUICK, "versus"])
def test_help_has_an_example(piglet_command, name):
    assert f"Example: piglet lab {name}" in piglet_command("lab", name, "--help")[1]


def test_a_file_is_replaced_only_on_request(piglet_command, refusal):
    Path("mine.png").write_text("mine")
    assert "--overwrite" in refusal(*ELEMENTS, "--out", "mine.png")
    assert Path("mine.png").read_text() == "mine"
    assert piglet_command(*ELEMENTS, "--out", "mine.png", "--overwrite")[0] == 0
    assert Image.open("mine.png").format == "PNG"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("elements --out .", "is a folder"),
        ("elements --out e.jpg", "must end in .png"),
        ("elements --out file/e.png", "cannot write"),
        ("elements --seed -1", "seed must be"),
        ("elements --players 4", "--players"),
        ("coevolution --champion c.txt", "must end in .json"),
        ("versus --rival playout", "playouts"),
        ("versus --rival missing.json", "cannot read"),
        ("versus --rival ./file", "not JSON"),
        ("chess", "chess"),
    ],
)
def test_bad_input_is_refused_before_any_work(refusal, arguments, cause):
    Path("file").write_text("text")
    assert cause in refusal("lab", *arguments.split())
    assert [path.name for path in Path().iterdir()] == ["file"]


def test_a_champion_is_kept_and_read_back(piglet_command):
    arguments = ("lab", "coevolution", *QUICK["coevolution"], "--champion", "c.json", "--json")
    program = json.loads(piglet_command(*arguments, "--seed", 0)[1])["program"]
    assert json.loads(Path("c.json").read_text())["program"] == program.split("\n")
    assert read_champion(Path("c.json"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "version 2"),
        ({"format": "piglet-policy"}, "not a tic-tac-toe champion"),
        ({"program": [1]}, "program[0] must be text"),
        ({"program": ["(move 4 0)"]}, "from 0 to 3"),
        ({"program": ["(press a)"]}, "unknown word"),
    ],
)
def test_a_bad_champion_is_explained(refusal, change, cause):
    Path("c.json").write_text(json.dumps(json.loads(SHIPPED.read_text()) | change))
    assert cause in refusal("lab", "versus", "--rival", "c.json")


def test_regression_finds_the_quadratic():
    found = regression.evolve(regression.TARGETS[0], Random(0), 20_000)
    assert found.exact
    assert regression.ALGEBRA.compile(found.tree)(1000) == pytest.approx(1_001_001)


@pytest.mark.parametrize(
    ("text", "exact"),
    [
        ("(+ (* x (+ x 1)) (* 49 (/ 1 49)))", True),
        ("(+ (* x (+ x 1)) (+ 1 (/ (/ (/ (/ (/ (/ 1 999) 999) 999) 999) 999) 999)))", False),
        ("(+ (* x (+ x 1)) (/ (- x 5) (- x 5)))", False),
    ],
)
def test_exact_means_exact(text, exact):
    assert regression.is_exact(read_tree(regression.ALGEBRA, text), regression.TARGETS[0]) is exact


def test_the_error_is_relative_and_dividing_by_zero_is_worst():
    wanted = np.arange(1.0, 101)
    errors = [
        regression.error_of(read_tree(regression.ALGEBRA, text), wanted)
        for text in ("(* x (/ 5 4))", "(/ x (- x 7))", "(/ 1 0)")
    ]
    assert errors == pytest.approx([0.25, float("inf"), float("inf")])


def test_the_rules_of_elements():
    popular = elements.most_popular([FIRE, FIRE, WATER, EARTH, AIR])
    assert [elements.points(e, popular) for e in (FIRE, WATER, EARTH, AIR)] == [-1, 1, 0, 0]
    assert elements.points(AIR, EARTH) == 1
    tied = elements.most_popular([FIRE, FIRE, WATER, WATER, AIR])
    assert [elements.points(e, tied) for e in (FIRE, WATER, EARTH, AIR)] == [0] * 4


@pytest.mark.parametrize("crowd", ["fixed", "switching", "cycling"])
def test_adaptive_players_reach_a_lasting_gain(crowd):
    match = elements.play(elements.Content, elements.CROWDS[crowd], 5, 600, Random(0))
    assert match.lasting >= 0.5 and match.positive_sets == 1


@pytest.mark.parametrize("command", range(len(elements.COMMANDS)))
def test_no_single_command_gains_from_the_cycle(command):
    class Stubborn(elements.Content):
        def obey(self, _):
            return super().obey(command)

    assert elements.play(Stubborn, elements.CROWDS["cycling"], 5, 8, Random(0)).lasting == 0
