"""Other people's interests and backtrackers, and the parameters of any part."""

import re
from pathlib import Path

import pytest
from cartridges import crasher, written

import piglet
from piglet import PigletError, Settings
from piglet.agent import Agent
from piglet.settings import read_settings

MANUAL = Path(__file__).parents[2] / "docs/reference/parts.md"
EXAMPLES = "\n".join(re.findall(r"(?s)```python\n(.*?)```", MANUAL.read_text()))
MINE = ("--interest", "mine.py", "--backtrack", "mine.py:Retry")


def mine(base, body):
    lines = "".join(f"    {line}\n" for line in body.split("\n"))
    Path("mine.py").write_text(f"import random\nfrom piglet import *\nclass Mine({base}):\n{lines}")
    return "mine.py:Mine"


def scoring(answer):
    return "Interest", f"def score(self, machine): return {answer}"


def reviewing(answer):
    return "Backtracker", f"def review(self, history, interest): return {answer}"


def check(base, body):
    flag = "--check-interest" if base == "Interest" else "--check-backtrack"
    return "brains", flag, mine(base, body), "--rom", written()


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (("Interest", "pass"), "add `def score(self, machine):`"),
        (("Interest", "def score(self): pass"), "define it as score(self, machine)"),
        (scoring("None"), "one finite number"),
        (scoring("float('nan')"), "one finite number"),
        (scoring("machine.memory[:2]"), "one finite number"),
        (scoring("1 / 0"), "the interest mine.py:Mine failed in score at mine.py, line 4"),
        (scoring("1 + random.random() / 1e6"), "played differently"),
        (scoring("machine.tick(0) or 1"), "never tick or restore"),
        (("Brain", "pass"), "inherits piglet.Backtracker"),
        (reviewing("5"), "return Verdict(moment)"),
        (reviewing("Verdict(10**9)"), "history.keep()"),
        (reviewing("Verdict(0, paid=7)"), "from 0 to 1"),
        (reviewing("Verdict(0) if random.random() < 0.1 else None"), "from self.rng"),
        (("Backtracker", "def best(self): return 10**9"), "never played"),
        (("Backtracker", "def best(self): pass"), "return a moment"),
        (("Backtracker", "def status(self): pass"), "wrong status"),
    ],
)
def test_the_checker_says_how_to_mend_a_part(part, message, refusal):
    assert message in refusal(*check(*part))


@pytest.mark.parametrize(
    ("part", "advice"),
    [
        (scoring("1"), "the same score"),
        (("Interest", "n = 0\ndef score(self, _):\n    self.n += 1\n    return self.n"), "forgets"),
        (reviewing("None"), "best run is empty"),
    ],
)
def test_the_checker_advises(part, advice, piglet_command):
    status, output, errors = piglet_command(*check(*part))
    assert status == 0 and "works" in output and advice in errors


def test_parts_may_answer_with_floats_that_are_whole():
    class Floating(piglet.Brain):
        def choose(self, machine):
            return piglet.Press(128.0, 2.0)

    class Returning(piglet.Backtracker):
        def review(self, history, interest):
            return piglet.Verdict(10.0) if history.timeline.now == 50 else None

        def best(self):
            return 20.0

    summary = piglet.play(written(), frames=60, brain=Floating, backtracker=Returning)
    session = piglet.open_session(summary.session)
    assert (summary.backtracks, session.timeline.inputs(session.best)) == (1, bytes([128]) * 20)


def test_a_backtracker_must_leave_a_crash():
    stay = mine("Backtracker", "def escape(self, history): return Verdict(history.timeline.now)")
    with pytest.raises(PigletError, match="stayed at a dead end"):
        piglet.play(written(crasher()), Settings(agent="random", backtrack=stay), frames=20_000)


def test_a_session_keeps_the_parameters_but_never_loads_the_parts(piglet_command, refusal):
    Path("mine.py").write_text(EXAMPLES + "open('ran', 'w').close()")
    play = ("play", written(), "--agent", "random", "--seed", 1, *MINE)
    sets = ("--set", "backtrack.patience=7", "--set", "interest.first=0xC003")
    assert piglet_command(*play, *sets, "--frames", 600, "--out", "whole.piglet")[0] == 0
    assert piglet_command(*play, *sets, "--frames", 301, "--out", "parts.piglet")[0] == 0
    Path("ran").unlink()
    assert "give it with --interest" in refusal("play", "--resume", "parts.piglet")
    assert "give it with --backtrack" in refusal("play", "--resume", "parts.piglet", *MINE[:2])
    assert not Path("ran").exists()
    assert piglet_command("play", "--resume", "parts.piglet", *MINE, "--frames", 299)[0] == 0
    whole, parts = map(piglet.open_session, ["whole.piglet", "parts.piglet"])
    assert parts.timeline == whole.timeline
    assert whole.timeline.jump_count > 10  # With the default patience there would be about five.
    piglet.verify(parts)


def test_the_manuals_backtracker_outwaits_a_still_screen_longer_than_its_patience():
    Path("mine.py").write_text(EXAMPLES)
    parameters = {"backtrack.patience": 30, "interest.first": 0xC000, "interest.size": 1}
    parts = {"interest": "mine.py:Moving", "backtrack": "mine.py:Retry", "parameters": parameters}
    summary = piglet.play(written(), Settings(agent="random", seed=0, **parts), frames=3000)
    assert summary.backtracks and summary.best_run_frames > 200  # The boot ROM stirs nothing there.


def test_a_session_keeps_its_built_in_parts(refusal):
    piglet.play(written(), Settings(agent="random"), frames=10, out="a.piglet")
    assert "which it keeps" in refusal("play", "--resume", "a.piglet", "--interest", "novelty")


@pytest.mark.slow
def test_classes_and_entry_points_play_alike(tmp_path, monkeypatch):
    Path("their_parts.py").write_text(EXAMPLES)
    info = tmp_path / "their_parts-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: their-parts\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[piglet.interests]\nmoving = their_parts:Moving\n"
        "[piglet.backtrackers]\nretry = their_parts:Retry\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    from their_parts import Moving, Retry

    settings = Settings(agent="random", parameters={"backtrack.patience": 5})
    named = settings.updated({"interest": "moving", "backtrack": "retry"})
    classes = {"interest": Moving, "backtracker": Retry}
    piglet.play(written(), named, frames=300, out="named")
    piglet.play(written(), settings, frames=100, out="given", **classes)
    piglet.resume("given", frames=200, **classes)
    assert piglet.open_session("named").timeline == piglet.open_session("given").timeline
    assert piglet.open_session("named").timeline.jump_count
    shared = piglet.play(written(), frames=600, interest=Moving, workers=2)
    piglet.verify(piglet.open_session(shared.session))


def test_a_parameter_is_set_before_init_and_on_that_part_alone():
    class Greedy(piglet.Brain):
        epsilon = 0.5

        def __init__(self, settings, rng):
            super().__init__(settings, rng)
            self.greed = 1 - self.epsilon

        def choose(self, machine):
            return piglet.Press(0)

    assert Agent(Settings(parameters={"brain.epsilon": 0}), Greedy).brain.greed == 1
    assert Agent(Settings(), Greedy).brain.greed == 0.5


@pytest.mark.parametrize(
    "text",
    ["brain.depth = 2", '"brain.depth" = 2', "[brain]\ndepth = 2", "[parameters]\nbrain.depth = 2"],
)
def test_a_settings_file_gives_parameters_in_any_spelling(text):
    Path("a.toml").write_text(text)
    settings = Settings(parameters={"brain.rounds": 1}).updated(read_settings(Path("a.toml")))
    assert {settings} == {Settings(parameters={"brain.rounds": 1, "brain.depth": 2})}


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("brain.dept=2", "no parameter dept; choose from depth, move_frames, rounds"),
        ("brain.learned_version=2", "no parameter learned_version"),
        ("interest.depth=2", "the interest changes has no parameter depth; it has none"),
        ("brain.depth=0.5", "brain.depth must be a whole number"),
        ("brain.rounds=0", "brain.rounds must be a whole number >= 1"),
        ("brain.depth=nan", "a finite number"),
        ("brain.depth=[1]", "a finite number"),
        ("brain.a.b=1", "a parameter is interest.NAME"),
        ("parameters=3", "must be a table"),
        ("brian.depth=1", "unknown setting"),
    ],
)
def test_a_wrong_parameter_is_named(assignment, message, refusal):
    assert message in refusal(
        "play", "--agent", "random", "--brain", "playout", "--set", assignment
    )
