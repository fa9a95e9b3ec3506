"""What the released Piglet stored opens whole. These files are never recorded again."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

import piglet
from piglet import open_session
from piglet.agent.agents import BACKTRACKERS, INTERESTS
from piglet.brains.registry import BRAINS
from piglet.evolution import run
from piglet.gameboy import bundled, load_rom
from piglet.session.inputs import parse_inputs

RELEASED = Path(__file__).parents[1] / "data/released"
# Frames, and those of the best run.
SESSIONS = {
    "explorer.piglet": (40_000, 4560),
    "two-workers-cut.piglet": (40_000, 2024),
    "go-explore.piglet": (6000, 1224),
    "from-state.piglet": (6000, 5040),
}
SECOND_RELEASE = RELEASED.with_name("released-1196615")
# Frames, those of the best run, and those that were dropped.
SECOND_SESSIONS = {
    "explorer.piglet": (40_000, 4664, 0),
    "two-workers.piglet": (40_000, 3424, 0),
    "dropped-dead-ends.piglet": (4_300_000, 28_600, 1_755_712),
}
WITH_KNOWLEDGE = [name for name in SESSIONS if "cut" not in name]


def copied(name):
    return shutil.copyfile(RELEASED / name, name)


def parts_of(name):
    tables = zip((INTERESTS, BRAINS, BACKTRACKERS), open_session(name).header.parts, strict=True)
    return [table[part] for table, part in tables]


def resume(name, frames, piglet_command):
    """Checks that nothing was lost, and gives the notices."""
    before = open_session(name)
    status, output, errors = piglet_command("play", "--resume", name, "--frames", frames, "--json")
    assert status == 0, errors
    summary, after = json.loads(output), open_session(name)
    assert summary["total_frames"] == len(after.timeline) == len(before.timeline) + frames
    assert after.timeline.until(len(before.timeline), before.timeline.jump_count) == before.timeline
    notices = [line for line in errors.splitlines() if "again" in line]
    if notices:
        assert summary["best_run_frames"] == after.timeline.depth(after.best) >= SESSIONS[name][1]
    return notices


def test_the_files_are_the_released_ones():
    digest = hashlib.sha256()
    for name in (*SESSIONS, "tree.json", "tree.evolution"):
        digest.update((RELEASED / name).read_bytes())
    assert digest.hexdigest() == "3603a5c7ee49d835f7ed51006ae53e4821f1bc1d4b91abcdc70ccdcaa2c63f25"


def test_the_files_of_the_second_release_are_unchanged():
    digest = hashlib.sha256()
    files = (path for path in SECOND_RELEASE.rglob("*") if path.is_file())
    for name in sorted(path.relative_to(SECOND_RELEASE).as_posix() for path in files):
        digest.update(name.encode() + hashlib.sha256((SECOND_RELEASE / name).read_bytes()).digest())
    assert digest.hexdigest() == "d6924fdb1a7cf6cb8ee7f12506410a91a8281be47cd395d2f3c7176d525e30ab"


@pytest.mark.slow
@pytest.mark.parametrize("name", SECOND_SESSIONS)
def test_a_session_of_the_second_release_opens_resumes_and_verifies(name):
    before = open_session(shutil.copyfile(SECOND_RELEASE / name, name))
    facts, frames = before.describe(), len(before.timeline)
    counts = facts["frames"], facts["best_run_frames"], facts["dropped_frames"]
    assert (counts, before.notices) == (SECOND_SESSIONS[name], [])
    assert piglet.resume(name, frames=100).total_frames == frames + 100
    after = open_session(name)
    assert after.timeline.until(frames, before.timeline.jump_count) == before.timeline
    # Every kept frame of the long session would take a minute to replay.
    piglet.verify(after, best_run=bool(facts["dropped_frames"]))
    (number,) = (run["run"] for run in facts["best_runs"] if run["is_best"])
    piglet.export(after, out := Path("run.txt"), run=number)
    assert parse_inputs(out.read_bytes(), out) == before.timeline.inputs(before.best)


@pytest.mark.parametrize("name", SESSIONS)
def test_a_session_opens_resumes_and_verifies(name, piglet_command):
    facts = open_session(copied(name)).describe()
    assert (facts["frames"], facts["best_run_frames"]) == SESSIONS[name]
    recalled = name in WITH_KNOWLEDGE and {part.learned_version for part in parts_of(name)} == {1}
    assert len(resume(name, 100, piglet_command)) == (0 if recalled else 1)
    assert resume(name, 100, piglet_command) == []
    piglet.verify(open_session(name))


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_KNOWLEDGE)
def test_a_session_resumes_into_another_version_of_its_backtracker(
    name, piglet_command, monkeypatch
):
    monkeypatch.setattr(parts_of(copied(name))[2], "learned_version", 1000)
    (notice,) = resume(name, 100, piglet_command)
    assert f"the backtracker {open_session(name).header.parts[2]} " in notice
    assert resume(name, 500, piglet_command) == []
    assert open_session(name).describe()["best_run_frames"] >= SESSIONS[name][1]


@pytest.mark.parametrize(
    ("policy", "digest"),
    [(RELEASED / "tree.json", "cee5004a"), (SECOND_RELEASE / "tree.json", "394cdc23")],
)
def test_a_policy_presses_the_buttons_that_it_did_in_release_1196615(policy, digest):
    game = bundled.name_of(json.loads(policy.read_text())["rom"]["sha256"])
    settings = piglet.Settings(agent="random", brain=str(policy), seed=0)
    buttons = open_session(piglet.play(game, settings, frames=3000).session).timeline.buttons
    assert hashlib.sha256(bytes(buttons)).hexdigest().startswith(digest)


@pytest.mark.slow
def test_a_policy_plays_and_its_checkpoint_resumes(piglet_command):
    for name in ("tree.json", "tree.evolution"):
        copied(name)
    facts = json.loads(piglet_command("info", "tree.json", "--json")[1])
    assert facts == json.loads(Path("tree.json").read_text())
    assert piglet_command("play", "--brain", "tree.json", "--frames", 300)[0] == 0
    state = run.saved(load_rom(bundled.name_of(facts["rom"]["sha256"])), Path("tree.json"))
    assert [generation.best for generation in state.history] == [5925.5, 6577.25]
    assert (state.plan.seed, len(state.parents), len(state.opening)) == (5, 5, 200)
    status, output, _ = piglet_command(
        "evolve", "--out", "tree.json", "--resume", "--generations", 3, "--workers", 1, "--json"
    )
    history = json.loads(output)["history"]
    assert (status, len(history), history[1]["best"]) == (0, 3, 6577.25)
