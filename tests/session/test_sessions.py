"""Recording, verifying and resuming."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from cartridges import KINDS, as_rom, cartridge, crasher, written
from surroundings import files_limited_to, racing_clock

import piglet
from piglet import Brain, PigletError, Press, Settings, open_session, verify
from piglet.agent import Agent
from piglet.gameboy import load_rom
from piglet.gameboy.buttons import START, UP, A
from piglet.learner import Learner
from piglet.media.achievements import quick_frames
from piglet.session import chunks
from piglet.session.playback import Playback
from piglet.session.recording import Recording

REPOSITORY = Path(__file__).parents[2]


def record(data=None, frames=600, out="a.piglet", agent="wideeyes", **options):
    piglet.play(written(data), Settings(agent=agent), frames=frames, out=out, **options)
    return open_session(out)


class Reckless(Brain):
    def choose(self, machine):
        return Press(START | UP if self.rng.random() < 0.05 else A, 4)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("portable_first", [False, True])
def test_a_session_verifies_on_the_other_implementation(kind, portable_first, monkeypatch):
    monkeypatch.setenv("PIGLET_PORTABLE", "1" if portable_first else "")
    # A whole play would also study the game and draw a sheet, which takes seconds with no engine.
    rom, agent = load_rom(written(KINDS[kind])), Agent(Settings(agent="wideeyes"))
    with Recording.begin(rom, agent, Path("a.piglet")) as recording:
        recording.run(330)
    session = open_session("a.piglet")
    monkeypatch.setenv("PIGLET_PORTABLE", "" if portable_first else "1")
    verify(session)
    assert len(session.timeline) == 330
    assert len(session.checksums) >= 5


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("faketime"), reason="needs faketime")
@pytest.mark.parametrize("portable", ["", "1"])
def test_a_cartridge_with_a_clock_verifies_a_day_later(portable):
    record(KINDS["clock"], agent="go-explore")
    command = [sys.executable, "-m", "piglet", "replay", "a.piglet", "--verify"]
    environment = os.environ | {"PIGLET_PORTABLE": portable, "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
    output = subprocess.check_output(["faketime", "-f", "+1d", *command], env=environment)
    assert output.startswith(b"Verified 600 frames")


def test_a_crash_replays_and_is_never_in_the_best_run():
    session = record(crasher(), brain=Reckless)
    verify(session)
    best = {index + 1 for stretch in session.timeline.run(session.best) for index in stretch}
    assert session.crashes
    assert best and best.isdisjoint(session.crashes)


def test_verify_names_the_first_frame_that_differs():
    session = record(agent="random")
    session.timeline.buttons[130] ^= A
    with pytest.raises(piglet.Divergence) as caught:
        verify(session)
    assert 130 < caught.value.frame <= 190


def test_a_wrong_rom_gets_both_titles_and_hashes(refusal):
    session = record()
    other = written(cartridge(title=b"OTHER"), "other.gb")
    line = refusal("replay", "a.piglet", "--verify", "--rom", other)
    for fact in ("TEST", "OTHER", session.header.rom_sha256, as_rom(other.read_bytes()).sha256):
        assert fact in line


def test_a_moved_rom_is_asked_for_and_then_accepted(piglet_command, refusal):
    record()
    Path("test.gb").rename("moved.gb")
    assert "--rom" in refusal("replay", "a.piglet", "--verify")
    assert piglet_command("replay", "a.piglet", "--verify", "--rom", "moved.gb")[0] == 0


def test_a_session_is_never_overwritten_unasked(refusal):
    record()
    before = Path("a.piglet").read_bytes()
    assert "--overwrite" in refusal("play", "test.gb", "--out", "a.piglet")
    assert "ROM itself" in refusal("play", "test.gb", "--out", "test.gb", "--overwrite")
    assert Path("a.piglet").read_bytes() == before
    assert len({piglet.play("test.gb", frames=1).session for _ in range(3)}) == 3


def test_two_writers_on_one_file_are_refused(refusal):
    with Recording.begin(as_rom(cartridge()), Agent(Settings()), Path("a.piglet")):
        assert "another Piglet" in refusal("play", "--resume", "a.piglet")
        assert "another Piglet" in refusal("play", "--out", "a.piglet", "--overwrite")


@pytest.mark.parametrize("agent", ["wideeyes", "random", "explorer", "go-explore"])
def test_resuming_plays_as_if_it_had_never_stopped(agent):
    first, rest = (6501, 3999) if agent == "explorer" else (1501, 499)
    settings = Settings(agent=agent, seed=3)
    piglet.play(settings=settings, frames=first + rest, out="whole.piglet")
    piglet.play(settings=settings, frames=first, out="parts.piglet")
    summary = piglet.resume("parts.piglet", frames=rest)
    whole, parts = open_session("whole.piglet"), open_session("parts.piglet")
    assert (summary.frames, summary.total_frames) == (rest, first + rest)
    assert (parts.timeline, parts.best) == (whole.timeline, whole.best)
    verify(parts)


def test_a_file_cut_before_its_knowledge_resumes_to_the_same_play():
    whole = record(frames=900, out="whole.piglet")
    with racing_clock():
        record(frames=600)
    data = Path("a.piglet").read_bytes()
    Path("a.piglet").write_bytes(data[: len(data) // 2])
    kept = len(open_session("a.piglet").timeline)
    piglet.resume("a.piglet", frames=900 - kept)
    assert 0 < kept < 600
    assert open_session("a.piglet").timeline == whole.timeline


def test_a_damaged_end_is_set_aside_and_not_lost():
    record()
    with Path("a.piglet").open("ab") as file:
        file.write(b"torn")
    piglet.resume("a.piglet", frames=10)
    assert Path("a.piglet.damaged-1").read_bytes() == b"torn"
    assert not open_session("a.piglet").notices


def test_a_plug_in_brain_must_be_given_again(refusal):
    record(brain=Reckless)
    assert "--brain" in refusal("play", "--resume", "a.piglet")
    assert piglet.resume("a.piglet", frames=5, brain=Reckless).total_frames == 605


def test_a_full_disk_leaves_a_session_that_resumes():
    rom, settings = written(), Settings(agent="wideeyes")
    with pytest.raises(PigletError, match="cannot write"), racing_clock(), files_limited_to(3000):
        piglet.play(rom, settings, frames=600, out="a.piglet")
    kept = len(open_session("a.piglet").timeline)
    assert piglet.resume("a.piglet", frames=100).total_frames == kept + 100 > 100
    verify(open_session("a.piglet"))


def frames_on_disk(path):
    try:
        return len(open_session(path).timeline)
    except PigletError:  # It has no header yet.
        return 0


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_play_ended_by_a_signal_verifies_and_resumes(ending, piglet_command):
    command = ["play", written(), "--agent", "wideeyes", "--forever", "--out", "a.piglet", "--json"]
    with subprocess.Popen(
        [sys.executable, "-m", "piglet", *command], stdout=subprocess.PIPE
    ) as run:
        try:
            while not frames_on_disk("a.piglet"):
                assert run.poll() is None
                time.sleep(0.05)
        finally:
            run.send_signal(ending)
        output = run.communicate()[0]
    frames = len(open_session("a.piglet").timeline)
    if ending != signal.SIGKILL:
        assert (run.returncode, json.loads(output)["frames"]) == (0, frames)
    assert piglet_command("replay", "a.piglet", "--verify")[0] == 0
    assert piglet.resume("a.piglet", frames=10).total_frames == frames + 10 > 10


def test_a_session_carries_its_state_its_save_and_its_inputs():
    piglet.export(record(KINDS["mbc1"]), "a.state")
    Path("a.sav").write_bytes(b"\x42" * 0x8000)
    Path("a.txt").write_text("...R...A\n" * 100)
    starts = [{"start_from": "a.state"}, {"save": "a.sav"}, {"start_from": "a.txt"}]
    sessions = [record(KINDS["mbc1"], 200, f"{n}.piglet", **s) for n, s in enumerate(starts)]
    for name in ("a.state", "a.sav", "a.txt"):
        Path(name).unlink()
    for session in sessions:
        verify(session)
        assert session.describe()["frames"] == 200
    assert len({int(session.checksums["value"][-1]) for session in sessions}) == 3
    assert sessions[2].timeline.inputs(sessions[2].best).startswith(b"\x88" * 100)


@pytest.mark.parametrize("as_played", [False, True])
def test_seeking_shows_what_playing_through_shows(as_played):
    with Playback(record(frames=2000), as_played=as_played) as playback:
        checksums = [playback.step() and playback.machine.checksum() for _ in range(len(playback))]
        playback.seek(0)
        playback.prepare_seeking()
        for position in (len(playback) - 1, 0, len(playback) // 2, 77):
            playback.seek(position)
            playback.step()
            assert playback.machine.checksum() == checksums[position]


def test_a_newer_format_is_refused_by_name(refusal):
    record()
    data = bytearray(Path("a.piglet").read_bytes())
    data[len(chunks.SIGNATURE)] = 7
    Path("a.piglet").write_bytes(data)
    assert "version 7" in refusal("info", "a.piglet")


@pytest.mark.parametrize("name", ["tests/data/version-1.piglet", "savestates/sample.piglet"])
def test_stored_sessions_open_verify_and_resume(name, piglet_command):
    Path("a.piglet").write_bytes((REPOSITORY / name).read_bytes())
    facts = json.loads(piglet_command("info", "a.piglet", "--json")[1])
    assert (facts["format_version"], facts["rom"], facts["notices"]) == (1, "truffle-trot", [])
    assert piglet.resume("a.piglet", frames=100).total_frames == facts["frames"] + 100
    verify(open_session("a.piglet"))


def test_a_number_that_began_whole_is_recalled_with_its_fraction():
    class Counter(Learner):
        learned = ("total",)
        total = 0

    taught, fresh = Counter(), Counter()
    taught.total += 2.5
    fresh.recall(taught.knowledge())
    assert fresh.total == 2.5


@pytest.mark.slow
def test_with_no_engine_a_summary_reads_only_the_start_of_the_run(monkeypatch):
    monkeypatch.setenv("PIGLET_PORTABLE", "1")
    assert quick_frames() == 3600
    monkeypatch.setattr(
        "piglet.api.playing.quick_frames", lambda: 120
    )  # Even a game-minute is slow.
    summary = piglet.play(written(), piglet.Settings(agent="random"), frames=300)
    assert summary.milestone_frames == 120 < summary.best_run_frames
