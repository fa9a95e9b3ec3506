"""Several workers search as one explorer, into one session."""

from pathlib import Path

import warm_up
from cartridges import crasher, written
from piglet.agent.explorer.leads import Lead

import piglet
from piglet import Play, Settings
from piglet.agent import Agent
from piglet.gameboy import load_rom, power_on
from piglet.gameboy.buttons import RIGHT, START, A
from piglet.session.playback import verify
from piglet.session.reader import open_session


def test_two_workers_repeat_themselves_and_their_session_verifies_and_resumes():
    rom = written(crasher())
    summaries = [
        piglet.play(rom, Settings(seed=3), frames=41_001, out=name, workers=2)
        for name in ("a.piglet", "b.piglet")
    ]
    first, second = open_session("a.piglet"), open_session("b.piglet")
    assert (first.timeline, first.best) == (second.timeline, second.best)
    assert len(first.timeline) == len(first.interest) == summaries[0].frames == 41_001
    assert len(first.crashes) == summaries[0].crashes > 0
    piglet.resume("a.piglet", frames=5000, workers=3)
    assert piglet.resume("a.piglet", frames=1000).total_frames == 47_001
    verify(open_session("a.piglet"))


def test_each_worker_plays_differently():
    piglet.play(written(), frames=warm_up.FRAMES, out="a.piglet")
    piglet.resume("a.piglet", frames=4096, workers=2)
    buttons = open_session("a.piglet").timeline.buttons[warm_up.FRAMES :]
    assert buttons[:2048] != buttons[2048:]


def test_a_time_limit_ends_every_worker():
    summary = piglet.play(written(), frames=None, seconds=1, out="a.piglet", workers=2)
    assert len(open_session("a.piglet").timeline) == summary.frames > 0


def test_she_plays_a_better_run_through_and_ignores_a_worse_or_dearer_one():
    inputs = (bytes([START]) * 8 + bytes(8)) * 20 + (bytes([RIGHT | A]) * 24 + bytes(8)) * 40
    with power_on(load_rom("truffle-trot")) as machine:
        play = Play(machine, Agent(Settings(seed=2)))
        play.run(19_000)
        archive = play.agent.backtracker
        assert archive.follow(play.history, Lead(inputs, 0, 0)) is None
        assert archive.follow(play.history, Lead(inputs * 10, 1000, 0)) is None
        verdict = archive.follow(play.history, Lead(inputs, 1000, 0))
        play.obey(verdict)
        play.run(len(verdict.inputs))
        assert play.timeline.inputs(play.timeline.now) == inputs
        play.run(2000)
        assert not archive.attempt.led
        # She now holds that run, so only its end and what is new need playing.
        assert len(archive.follow(play.history, Lead(inputs + bytes(80), 1000, 0)).inputs) < 600


def test_only_the_explorer_takes_workers(refusal):
    line = refusal("play", "--agent", "random", "--workers", 2, "--out", "a.piglet")
    assert "--workers needs the explorer" in line
    assert not Path("a.piglet").exists()
    assert "--window cannot go with --workers" in refusal("play", "--window", "--workers", 2)
