"""Whole passes: kept results, comparisons, checkpoints and failures."""

import json
import multiprocessing
import shutil
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest
from PIL import Image

import piglet
from piglet.bench import trials
from piglet.bench.games import BUNDLED_GAMES, read_games
from piglet.bench.reads import FilesRead
from piglet.bench.results import open_results
from piglet.gameboy import load_rom
from piglet.goals import symbols_for
from piglet.settings import Settings

X = symbols_for(load_rom().path)["wPlayerX"].address
GAME = {"slug": "truffle-trot", "bundled": True, "kind": "max", "terms": [[X, 1], [X + 1, 256]]}
GAME |= {"unit": 50, "random": 100}
KEPT = ("--results", "results.jsonl")
RELEASED = Path(__file__).parents[1] / "data" / "released-1196615" / "trials.jsonl"
BRAIN = """
from pathlib import Path
import piglet

class Mine(piglet.Brain):
    frames = 0

    def choose(self, machine):
        self.frames += 1
        if self.frames < 250:
            return piglet.Press(Path("weights").read_bytes()[0])
        import my_buttons
        return piglet.Press(my_buttons.BUTTONS | Path("later").read_bytes()[0])
"""


@pytest.fixture
def bench(piglet_command, monkeypatch):
    """Runs a pass, and gives its report with the seeds that it really played."""
    played, run_trial = [], trials.run_trial

    def noting(trial):
        played.append(trial.settings.seed)
        return run_trial(trial)

    def run(*flags, status=0, **game):
        played.clear()
        Path("games.json").write_text(json.dumps([GAME | game]))
        usual = "bench --games games.json --set agent=wideeyes --frames 100 --seeds 0 --workers 1"
        outcome = piglet_command(*usual.split(), "--json", *flags)
        assert outcome[0] == status
        return json.loads(outcome[1]) | {"played": list(played)}

    monkeypatch.setattr(trials, "run_trial", noting)
    return run


def test_a_kept_trial_is_not_played_again(bench):
    first = bench(*KEPT)
    second = bench(*KEPT, "--seeds", "0,1", "--set", "hold=3", random=7)
    assert second["played"] == [1]
    assert second["trials"][0] == first["trials"][0]


def test_another_measure_setting_or_budget_is_another_trial(bench):
    bench(*KEPT)
    assert bench(*KEPT, kind="distinct")["played"]
    assert bench(*KEPT, ending=9)["played"]
    for flags in (["--frames", 101], ["--set", "hold=4"], ["--guided"]):
        assert bench(*KEPT, *flags)["played"]
    first = json.loads(Path("results.jsonl").read_text().splitlines()[0])
    assert first["trial"]["settings"] == {"agent": "wideeyes"}


@pytest.mark.slow
def test_a_trial_is_played_again_when_any_file_of_its_brain_changes(bench, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    files = {"mine.py": BRAIN, "my_buttons.py": "BUTTONS = 1\n", "weights": "0", "later": "0"}
    for name, text in files.items():
        Path(name).write_text(text)

    def played():
        flags = "--set=brain=mine.py", "--frames=300", "--sessions=kept", "--overwrite"
        bench(*KEPT, *flags)
        return len(Path("results.jsonl").read_text().splitlines())

    assert (played(), played()) == (1, 1)
    assert str(Path.cwd()) not in Path("results.jsonl").read_text()
    for count, name in enumerate(("weights", "later", "my_buttons.py"), 2):
        Path(name).write_text(f"{files[name]}\n")
        assert played() == count


def test_a_trial_whose_brain_was_edited_meanwhile_is_not_trusted():
    Path("mine.py").write_text(BRAIN.partition("self.frames +=")[0] + "return piglet.Press(0)\n")
    Path("later").write_text("0")
    trial = trials.Trial(read_games(BUNDLED_GAMES)[0], load_rom(), Settings(brain="mine.py"), 10)
    before = Path("mine.py").read_text()
    with open_results(Path("results.jsonl"), [trial]) as results:
        result, later = trials.run_trial(trial), [Path("later").absolute()]
        results.add(replace(trial, files_read=FilesRead(later, since=0)), result)
        Path("mine.py").write_text(before.replace("(0)", "(1)"))
        played = replace(trial, files_read=FilesRead(later, since=time.time()))
        results.add(played, result)
        assert results.get(trial) is None
        Path("mine.py").write_text(before)
        results.add(played, result)
        assert results.get(trial) is not None


@pytest.mark.slow
def test_a_trial_is_played_again_when_piglet_changes(bench):
    bench(*KEPT)
    shutil.copytree(Path(piglet.__file__).parent, "piglet")
    flags = "--games games.json --set agent=wideeyes --frames 100 --seeds 0 --workers 1"
    command = [sys.executable, "-m", "piglet", "bench", *flags.split(), *KEPT]

    def said_by_the_copy():
        return subprocess.run(command, capture_output=True, text=True, check=True).stderr

    assert "in the results file already" in said_by_the_copy()
    with Path("piglet/brains/vote.py").open("a") as source:
        source.write("CHANGED = True\n")
    assert "are played again" in said_by_the_copy()
    assert bench(*KEPT)["played"] == []


def test_released_trials_open_whole_and_are_kept_but_played_again(piglet_command):
    path = Path(shutil.copy(RELEASED, "results.jsonl"))
    game = msgspec.structs.replace(read_games(BUNDLED_GAMES)[0], ending=None)
    trial = trials.Trial(game, load_rom(), Settings(), 5000)
    with open_results(path, [trial]) as results:
        (old,) = results.by_code(trial).values()
        assert results.get(trial) is None
    assert json.loads(msgspec.json.encode(old)) == json.loads(RELEASED.read_text())["result"]
    assert piglet_command("bench", *KEPT, "--frames=5000", "--seeds=0")[0] == 0
    first, _ = path.read_bytes().splitlines(keepends=True)
    assert first == RELEASED.read_bytes()


def test_a_kept_trial_is_played_again_for_a_session_that_it_lacks(bench):
    bench(*KEPT)
    assert [bench(*KEPT, "--sessions", "kept")["played"] for _ in range(2)] == [[0], []]


def test_only_a_plot_that_piglet_drew_is_replaced_unasked(bench, refusal):
    Image.new("L", (1, 1)).save("bench.png")
    before = Path("bench.png").read_bytes()
    assert "add --overwrite" in refusal("bench")
    assert Path("bench.png").read_bytes() == before
    bench("--overwrite")
    first = Path("bench.png").read_bytes()
    bench("--frames", 200)
    assert len({before, first, Path("bench.png").read_bytes()}) == 3


@pytest.mark.parametrize(("lost", "played"), [(1, [2]), (40, [1, 2])])
def test_a_cut_last_line_is_forgiven(lost, played, bench):
    bench(*KEPT, "--seeds", "0,1")
    Path("results.jsonl").write_bytes(Path("results.jsonl").read_bytes()[:-lost])
    assert bench(*KEPT, "--seeds", "0,1,2")["played"] == played
    assert bench(*KEPT, "--seeds", "0,1,2")["played"] == []


@pytest.mark.parametrize("data", [b"my notes", b"[1]\n", b"\xff\n\xfe", load_rom().data], ids=len)
def test_another_file_is_not_taken_for_results(data, refusal):
    Path("results.jsonl").write_bytes(data)
    assert "is not a results file" in refusal("bench", *KEPT)
    assert Path("results.jsonl").read_bytes() == data


def test_a_variant_is_compared_with_its_base_and_kept_under_its_settings(bench):
    report = bench(*KEPT, "--versus", "hold=9,voters=2", "--versus", "goal=max([1],[2]==3)")
    assert [(each["base"], each["variant"]) for each in report["comparisons"]] == [
        ("wideeyes", "wideeyes hold=9,voters=2"),
        ("wideeyes", "wideeyes goal=max([1],[2]==3)"),
    ]
    adopted = bench(*KEPT, "--set", "voters=2", "--set", "hold=9")
    assert not adopted["played"] and list(adopted["agents"]) == ["wideeyes"]


def test_two_agents_are_compared_in_the_tables(piglet_command):
    flags = "bench --agent random,wideeyes --frames 90 --seeds 0 --workers 1 --brief"
    output = piglet_command(*flags.split())[1]
    assert "wideeyes, against random" in output and "Random had 432,000" in output
    assert "truffle-trot" not in output


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hold", "--versus needs KEY=VALUE"),
        ("hold=4,votres=1", "did you mean voters?"),
        ("hold=3", "changes nothing"),
        ("seed=1", "--seeds"),
        ("avoid=lives == 0", "not a name such as lives"),
        ("brain=nobody", "nobody"),
    ],
)
def test_a_wrong_variant_is_refused(text, cause, refusal):
    assert cause in refusal("bench", "--versus", text)


@pytest.mark.parametrize("agent", ["explorer", "wideeyes"])
def test_checkpoints_are_shorter_passes_and_leave_the_play_alone(agent, bench, monkeypatch):
    def trial(frames):
        return bench("--frames", frames, "--set", f"agent={agent}")["trials"][0]

    short, whole = trial(701), trial(1500)
    monkeypatch.setattr(trials, "CHECKPOINTS", (701, 1500, 9000))
    staged = trial(1500)
    assert staged["checkpoints"] == short["checkpoints"] + whole["checkpoints"]
    assert (staged["curve"], staged["best_run_frames"]) == (
        whole["curve"],
        whole["best_run_frames"],
    )
    assert whole["anywhere"] > 0


def test_a_trial_that_fails_costs_no_other_and_is_not_kept(bench, monkeypatch):
    with monkeypatch.context() as patch:
        run_trial = trials.run_trial
        patch.setattr(trials, "run_trial", lambda t: run_trial(t) if t.settings.seed else 1 / 0)
        report = bench(*KEPT, "--seeds", "0,1", status=2)
    assert [trial["seed"] for trial in report["trials"]] == [1]
    assert "seed 0: ZeroDivisionError" in report["failures"][0]
    assert bench(*KEPT, "--seeds", "0,1")["played"] == [0]


@pytest.mark.slow
def test_a_killed_worker_costs_only_its_trial():
    trial = trials.Trial(read_games(BUNDLED_GAMES)[0], load_rom(), Settings(agent="random"), 10)
    others = set(multiprocessing.active_children())

    def kill_the_first():
        while not (workers := set(multiprocessing.active_children()) - others):
            time.sleep(0.01)
        workers.pop().kill()

    threading.Thread(target=kill_the_first, daemon=True).start()
    outcomes = [outcome for _, outcome in trials.run_trials([trial] * 3, workers=2)]
    assert sorted(type(outcome).__name__ for outcome in outcomes) == ["Failure", "Result", "Result"]
