"""The model during a recorded play, and its facts in the session."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from cartridges import written
from games import TROT, WIN, garden, is_same_number, values
from msgspec import to_builtins
from plays import run
from programs_in_c import studio_table

import piglet
from piglet import Brain, Press, Settings, open_session
from piglet.game import Fact
from piglet.game.model import allowance
from piglet.gameboy.buttons import A
from piglet.milestones import Chronicle
from piglet.session import chunks
from piglet.session.payloads import FACTS

DATA = Path(__file__).parents[1] / "data"
FRAMES = 20_000  # Enough for a lesson to fall in the middle of the play.


@pytest.fixture(scope="module")
def summary(tmp_path_factory):
    out = tmp_path_factory.mktemp("facts") / "a.piglet"
    return piglet.play(settings=Settings(seed=3), frames=FRAMES, out=out)


def test_the_session_holds_the_facts_that_the_play_found(summary, piglet_command):
    stored = open_session(summary.session).facts
    assert is_same_number(TROT, WIN, stored.player_y, "[wPlayerY]", slack=4)
    assert to_builtins(stored.named()) == summary.facts
    assert (
        json.loads(piglet_command("info", summary.session, "--json")[1])["facts"] == summary.facts
    )


def test_no_experiment_reaches_the_recorded_run(summary):
    session, unrecorded = open_session(summary.session), run(TROT, FRAMES, seed=3)
    assert summary.experiment_frames > 10_000
    assert (session.timeline, session.best) == (unrecorded.timeline, unrecorded.best)
    piglet.verify(session)


def test_the_same_seed_stores_the_same_facts(summary):
    again = piglet.play(settings=Settings(seed=3), frames=FRAMES, out="b.piglet")
    assert open_session("b.piglet").facts == open_session(summary.session).facts
    assert again.experiment_frames == summary.experiment_frames


def test_experiments_keep_to_their_allowance_over_a_resume(summary):
    def studied_frames(play):
        """A play's count also has the probes with which its best run was read for milestones."""
        session = open_session(play.session)
        with Chronicle(TROT, facts=session.facts) as chronicle:
            chronicle.read(session.timeline.inputs(session.best))
            chronicle.story()
            return play.experiment_frames - chronicle.experiment_frames

    # An experiment that has begun is finished, so a lesson may run a little over.
    searching = run(TROT, FRAMES, seed=summary.seed).experiment_frames  # The search's own lessons.
    assert 0.5 < (studied_frames(summary) - searching) / allowance(FRAMES) < 1.15
    later = piglet.resume(shutil.copyfile(summary.session, "a.piglet"), frames=100)
    assert studied_frames(later) <= allowance(FRAMES + 100) - allowance(FRAMES)
    assert later.facts == summary.facts


def test_a_long_play_allows_a_tenth_of_itself_at_most():
    assert allowance(2_160_000) <= 216_000


def test_a_users_facts_are_stored_and_outlast_their_file():
    rom = written(garden().data)
    Path("a.toml").write_text('lives = "[$C010]"\nscore = false\n')
    piglet.play(rom, frames=100, facts="a.toml", out="a.piglet")
    Path("a.toml").write_text('health = "[$C018]"\n')
    piglet.resume("a.piglet", frames=100, facts="a.toml")
    Path("a.toml").unlink()
    piglet.resume("a.piglet", frames=100)
    facts = open_session("a.piglet").facts
    assert (facts.lives, facts.health) == (Fact("[$C010]"), Fact("[$C018]"))
    assert facts.absent == ("score",)


@pytest.mark.parametrize(("setting", "source"), [("true", "engine"), ("false", "experiment")])
def test_a_play_may_be_told_to_read_no_engine(setting, source, piglet_command):
    rom = written(garden(table=studio_table()).data)
    arguments = "--frames", 2000, "--set", f"engine_readers={setting}", "--seed", 0, "--json"
    summary = json.loads(piglet_command("play", rom, *arguments)[1])
    assert summary["facts"]["player_x"]["source"] == source


def test_facts_survive_a_compaction():
    class Hoarder(Brain):
        """What it learns is so large that the session is soon rewritten without the old copies."""

        learned = ("noise",)
        noise = np.random.default_rng(0).integers(256, size=3 * 2**20, dtype=np.uint8)

        def choose(self, machine):
            return Press(A)

    Path("a.toml").write_text('lives = "[$C010]"')
    piglet.play(written(), frames=10, brain=Hoarder, facts="a.toml", out="a.piglet")
    for _ in range(3):
        piglet.resume("a.piglet", frames=10, brain=Hoarder)
    assert Path("a.piglet").stat().st_size < 4 * Hoarder.noise.size
    assert open_session("a.piglet").facts.lives == Fact("[$C010]")


@pytest.mark.parametrize(
    "nonsense",
    [
        b"\xff\x00",
        b"[]",
        b'{"score": 3}',
        b'{"score": {"expression": "word("}}',
        b'{"score": {"expression": "wScore"}}',
        b'{"score": {"expression": "1\\n\\u001b[2J"}}',
        b'{"score": {"expression": "1", "confidence": 7}}',
        b'{"score": {"expression": "' + b"(" * 5000 + b'"}}',
        b'{"other_positions": [{}, {}, {}, {}, {}]}',
        b'{"new": ' + b"[" * 100_000,
        b" " * 2**21 + b"{}",
    ],
    ids=lambda nonsense: repr(nonsense[:40]),
)
def test_a_session_with_nonsense_for_facts_is_refused_in_one_line(summary, nonsense, refusal):
    added, _ = chunks.encode(FACTS, nonsense, open_session(summary.session).end)
    Path("a.piglet").write_bytes(forged := summary.session.read_bytes() + added)
    for command in (["info"], ["play", "--resume"]):
        line = refusal(*command, "a.piglet")
        assert "a.piglet" in line
        assert line.isprintable()
    assert Path("a.piglet").read_bytes() == forged


@pytest.mark.parametrize("release", ["released", "released-1196615"])
def test_a_released_session_gets_milestones_and_stays_unchanged(release, piglet_command):
    path = Path(shutil.copyfile(DATA / release / "explorer.piglet", "a.piglet"))
    session = open_session(path)
    assert session.facts is None
    told = json.loads(piglet_command("info", path, "--json")[1])["milestones"]
    assert told[0]["kind"] == "play"
    best = session.timeline.inputs(session.best)
    levels = {level for (level,) in values(session.find_rom(), best, "[wLevel] * ([wState] == 3)")}
    assert sum(each["kind"] in ("play", "area") for each in told) == len(levels - {0})
    assert "distance" in [each["kind"] for each in told]
    assert path.read_bytes() == (DATA / release / "explorer.piglet").read_bytes()
