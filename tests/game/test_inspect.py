"""`piglet inspect`, and the function behind it."""

import json
import re
import tomllib
from contextlib import chdir, redirect_stdout
from io import StringIO
from pathlib import Path

import numpy as np
import pytest
from cartridges import IDLE, cartridge, written
from games import TROT, WIN, garden, is_same_number, truth
from PIL import Image

import piglet
from piglet import goals
from piglet.cli import app
from piglet.game import Fact, facts_for

NAMES = ["player_x", "player_y", "scene", "score", "lives", "health"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Where the bundled game was inspected."""
    folder = tmp_path_factory.mktemp("inspected")
    with chdir(folder), redirect_stdout(StringIO()) as output:
        assert app.run(["inspect", "--json", "--out", "a.toml", "--sym", "a.sym"]) == 0
    (folder / "a.json").write_text(output.getvalue())
    return folder


@pytest.fixture(scope="module")
def told(folder):
    return json.loads((folder / "a.json").read_text())


def expressions(told):
    return {name: fact["expression"] for name, fact in told["facts"].items() if fact}


@pytest.mark.slow
def test_the_json_has_its_keys(told):
    assert (told["title"], told["sha256"], told["engine"]) == (TROT.title, TROT.sha256, None)
    assert list(told["facts"]) == NAMES
    assert told["facts"]["health"] is None
    assert told["facts"]["score"].keys() == {"expression", "confidence", "source"}
    assert told["modes"][0].keys() == {"start", "end", "mode", "confidence"}
    assert told["scenes"][0].keys() == {"scene", "frame", "confidence"}
    assert told["doors"][0].keys() == {"frame", "scene", "exit", "to_scene", "entry"}
    for event in told["events"]:  # Her best run may have no death.
        assert event.keys() == {"frame", "kind", "confidence", "scene", "place"}
    assert told["game_over"]["expression"] and told["opening_frames"] > 0
    assert "PRESS START" in [line["text"] for line in told["text"]]
    assert 0 < told["run_frames"] < told["experiment_frames"]
    assert [told[key] for key in ("out", "sym", "picture")] == [
        "a.toml",
        "a.sym",
        "truffle-trot.facts.png",
    ]


@pytest.mark.parametrize(
    ("name", "true", "slack"),
    [
        ("player_x", "word(wPlayerX)", 4),
        ("player_y", "[wPlayerY]", 4),
        ("score", "word(wScore)", 0),
        ("lives", "[wLives]", 0),
    ],
)
def test_from_the_rom_alone_she_finds_the_truth(told, name, true, slack):
    assert is_same_number(TROT, WIN, Fact(expressions(told)[name]), true, slack=slack)


def test_the_file_of_facts_gives_the_same_expressions(folder, told):
    facts = facts_for(TROT, folder / "a.toml").named()
    assert {name: fact.expression for name, fact in facts.items() if fact} == expressions(told)


def test_the_symbol_file_labels_each_address(folder, told):
    symbols = goals.symbols_for(TROT.path, folder / "a.sym")
    labelled = {goals.parse(name, symbols).text.strip("[]") for name in symbols}
    assert labelled == set(re.findall(r"\$\w{4}", " ".join(expressions(told).values())))
    assert goals.parse("[piglet_lives]", symbols).text == truth(TROT, "[wLives]")


def test_the_picture_has_rows_of_the_games_screens(folder):
    picture = np.asarray(Image.open(folder / "truffle-trot.facts.png").convert("RGB"))
    assert picture.shape[0] > 4 * 144
    assert picture.shape[1] > 4 * 160
    assert np.mean(picture.max(axis=2) > 150) > 0.3


@pytest.mark.parametrize(("option", "name"), [("--out", "a.toml"), ("--sym", "a.sym")])
def test_an_edited_file_is_not_replaced(folder, option, name, refusal):
    edited = (folder / name).read_text().replace("C0A9", "C0AA")
    Path(name).write_text(edited)
    assert "--overwrite" in refusal("inspect", "--json", option, name)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [(name, edited)]


@pytest.mark.slow
def test_she_keeps_corrections_and_says_what_she_found_in_words(piglet_command):
    rom = written(garden().data)
    Path("b.toml").write_text('lives = "[$C010] + 1"\nscore = false\n')
    Path("a.toml").write_text("# Notes of my own.\n")
    status, output, _ = piglet_command(
        "inspect", rom, "--facts", "b.toml", "--out", "a.toml", "--overwrite"
    )
    said = dict(line.split(None, 1) for line in output.splitlines() if " " in line.strip())
    assert (status, said["score"], said["health"]) == (0, "none", "unknown")
    assert re.fullmatch(r"\[\$C010\] \+ 1 +\(as given\)", said["lives"])
    assert "by experiment" in said["player_x"]
    assert re.fullmatch(r"[2-4], with \d+ doors?", said["Scenes"])
    kept = tomllib.loads(Path("a.toml").read_text())
    assert (kept["lives"], kept["score"]) == ("[$C010] + 1", False)


@pytest.mark.slow
def test_the_function_writes_nothing_unless_asked_and_unknown_is_an_answer():
    found = piglet.inspect(written(cartridge(IDLE)))
    assert found.describe()["facts"] == dict.fromkeys(NAMES)
    assert found.reading.visits == []
    assert list(Path().iterdir()) == [Path("test.gb")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("gone.gb", "gone.gb"),
        ("notes.txt", "notes.txt"),
        ("test.gb --out test.gb --overwrite", "test.gb"),
        ("test.gb --picture notes.txt", "notes.txt"),
        ("test.gb --facts notes.txt", "notes.txt"),
        ("test.gb --out a.toml --sym a.toml", "a.toml"),
        ("test.gb --set engine_readers=perhaps", "engine_readers"),
    ],
)
def test_a_bad_choice_is_refused_and_changes_no_file(arguments, cause, refusal):
    written()
    Path("notes.txt").write_text("Buy apples.\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in refusal("inspect", "--json", *arguments.split())
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
