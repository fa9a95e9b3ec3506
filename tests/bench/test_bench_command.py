"""The benchmark from end to end, on the bundled game."""

import json
from pathlib import Path

import pytest
from plays import furthest, run

from piglet.bench.games import read_games
from piglet.bench.replay import judge_run
from piglet.gameboy import load_rom
from piglet.goals import symbols_for

GAME = {"slug": "truffle-trot", "bundled": True, "kind": "max", "unit": 50, "random": 100}


@pytest.mark.slow
def test_the_bench_scores_the_best_run_as_a_replay_does(piglet_command):
    x = symbols_for(load_rom().path)["wPlayerX"].address
    game = GAME | {"terms": [[x, 1], [x + 1, 256]], "ending": 1}
    Path("games.json").write_text(json.dumps([game]))
    flags = ["--agent", "wideeyes,random", "--seeds", "4", "--frames", 3000, "--workers", 2]
    report = json.loads(piglet_command("bench", "--games", "games.json", *flags, "--json")[1])
    for trial in report["trials"]:
        play = run(load_rom(), 3000, agent=trial["agent"], seed=4)
        assert trial["best_run"] == pytest.approx(furthest(play, "word(wPlayerX)"), abs=3)
        assert trial["best_run"] <= trial["anywhere"] == trial["curve"][-1][1]
        best = play.timeline.inputs(play.best)
        judged = judge_run(read_games(Path("games.json"))[0], load_rom(), best)
        assert (trial["out_of_play"], trial["ended"]) == (judged.out_of_play, True)
        assert report["agents"][trial["agent"]]["endings"] == 1
        index = report["agents"][trial["agent"]]["index"]
        assert index == pytest.approx((trial["best_run"] + 50) / 150)
    assert Path("bench.png").exists()


def test_the_bench_compares_brains_on_the_bundled_game_by_default(piglet_command):
    flags = ["--brain", "random", "--seeds", "0", "--frames", 300, "--workers", 1, "--json"]
    report = json.loads(piglet_command("bench", *flags)[1])
    assert list(report["agents"]) == ["explorer", "explorer with random"]
    assert {trial["game"] for trial in report["trials"]} == {"truffle-trot"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[", "not JSON"),
        (json.dumps([GAME]), "missing required field terms"),
        (json.dumps([GAME | {"terms": [[70000, 1]]}]), "<= 65535"),
        (
            json.dumps([GAME | {"terms": [[1, 1]], "bundled": False, "file": "a", "sha256": ""}]),
            "clone",
        ),
    ],
)
def test_a_bad_games_file_is_explained(text, cause, refusal):
    Path("games.json").write_text(text)
    assert cause in refusal("bench", "--games", "games.json")
