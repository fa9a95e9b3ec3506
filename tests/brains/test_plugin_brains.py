import json
from pathlib import Path

import numpy as np
import pytest
from cartridges import written

import piglet
from piglet.brains.registry import BRAINS

HEAD = "import random, sys\nfrom piglet import Brain, Press\nclass Mine(Brain):\n"


def mine(body, name="mine.py"):
    Path(name).write_text(HEAD + "".join(f"    {line}\n" for line in body.split("\n")))
    return f"{name}:Mine"


def choosing(answer):
    return f"def choose(self, machine): return {answer}"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("pass", "add `def choose(self, machine):`"),
        ("def choose(self): pass", "define it as choose(self, machine)"),
        ("def choose(self, machine) pass", "SyntaxError"),
        (choosing("None"), "return Press(buttons, frames)"),
        (choosing("Press('A')"), "use whole numbers"),
        (choosing("Press(256)"), "join piglet's buttons with |"),
        (choosing("Press(1, 0)"), "1 frame or more"),
        (choosing("1 / 0"), "mine.py, line 4: ZeroDivisionError"),
        (choosing("sys.exit()"), "SystemExit"),
        (choosing("machine.memory.fill(0)"), "may only look"),
        (choosing("Press(random.randrange(256))"), "from self.rng"),
        (choosing("machine.tick(0) or Press(1)"), "never tick or restore"),
        (choosing("Press(1)") + "\ndef __init__(self): pass", "__init__(self, settings, rng)"),
        (choosing("Press(1)") + "\ndef __init__(self, s, r): pass", "call super().__init__"),
        (choosing("Press(1)") + "\ndef learn(self): pass", "learn(self, buttons, interest)"),
        (choosing("Press(1)") + "\ndef button_values(self): return [2]", "return 8 numbers"),
        (choosing("Press(1)") + "\nlearned = ('x',)\nx = {}", "only numbers"),
    ],
)
def test_the_checker_says_how_to_mend_a_brain(body, message, refusal):
    assert message in refusal("brains", "--check", mine(body), "--rom", written())


def test_the_checker_advises_a_brain_that_forgets(piglet_command):
    name = mine(
        "n = 0\ndef choose(self, machine):\n    self.n += 1\n    return Press(self.n % 251)"
    )
    status, output, errors = piglet_command("brains", "--check", name, "--rom", written())
    assert (status, output) == (0, "The brain mine.py:Mine works\n")
    assert "name what it keeps in `learned`" in errors


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent.py:Mine", "cannot read absent.py"),
        ("mine.py:Other", "one of the brains in mine.py: Mine"),
        ("mine.py:random", "inherits piglet.Brain"),
        ("playuot", "did you mean playout?"),
        ("absent.json", "cannot read absent.json"),
    ],
)
def test_a_wrong_name_is_explained(name, message, refusal):
    mine(choosing("Press(1)"))
    assert message in refusal("play", written(), "--brain", name, "--out", "s.piglet")
    assert not Path("s.piglet").exists()


def test_a_lone_brain_needs_no_class_name_and_may_answer_in_numpy():
    mine(choosing("Press(machine.memory[0xC000], 2.0)"))
    piglet.play(written(), piglet.Settings(agent="random", brain="mine.py"), frames=200, out="s")
    assert len(set(piglet.open_session("s").timeline.buttons)) > 50


@pytest.mark.parametrize("number", [np.uint8, np.float32, float])
def test_a_parameter_takes_a_whole_number_of_any_type(number):
    name = mine("step = 1\n" + choosing("Press(self.step * 2 // 4)"))
    settings = piglet.Settings(agent="random", brain=name, parameters={"brain.step": number(200)})
    piglet.play(written(), settings, frames=10, out="s")
    assert set(piglet.open_session("s").timeline.buttons) == {100}


def test_a_brain_that_raises_loses_no_session(piglet_command):
    name = mine(choosing("Press(8, 10) if machine.memory[0xC000] // 10 != 10 else [][0]"))
    status, _, errors = piglet_command(
        *("play", written(), "--agent", "random", "--brain", name, "--out", "s.piglet")
    )
    assert status == 2
    assert "line 4: IndexError" in errors
    session = piglet.open_session("s.piglet")
    piglet.verify(session)
    played = len(session.timeline)
    assert played > 100
    mine(choosing("Press(8, 10)"))
    assert piglet.resume("s.piglet", frames=50, brain=name).total_frames == played + 50


def test_a_session_never_loads_the_file_that_it_names(refusal, piglet_command):
    name = mine("open('ran', 'w').close()\n" + choosing("Press(1)"))
    piglet.play(written(), piglet.Settings(brain=name), frames=20, out="s.piglet")
    Path("ran").unlink()
    assert "give it with --brain" in refusal("play", "--resume", "s.piglet")
    assert piglet_command("info", "s.piglet")[0] == 0
    assert not Path("ran").exists()


def test_an_entry_point_is_listed_and_played(tmp_path, monkeypatch, piglet_command, refusal):
    mine(choosing("Press(64, 3)"), "their_package.py")
    info = tmp_path / "their_package-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: their-package\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[piglet.brains]\ntheirs = their_package:Mine\n")
    monkeypatch.syspath_prepend(tmp_path)
    listing = json.loads(piglet_command("brains", "--json")[1])
    assert {*BRAINS, "theirs", "truffle-trot-champion"} <= set(listing)
    assert all(listing.values())
    piglet.play(written(), piglet.Settings(brain="theirs"), frames=30, out="s.piglet")
    assert set(piglet.open_session("s.piglet").timeline.buttons) == {64}
    assert "give it with --brain" in refusal("play", "--resume", "s.piglet")
