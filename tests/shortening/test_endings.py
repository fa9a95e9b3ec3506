"""Shortening a session whose play found the game's ending."""

from pathlib import Path

import pytest
from cartridges import written
from programs_in_c import built, studio_table

import piglet
from piglet.agent import Agent
from piglet.api.finishing import end_with
from piglet.game import Fact, Facts
from piglet.game.lab import hold
from piglet.gameboy import load_rom, power_on
from piglet.gameboy.buttons import LEFT, RIGHT, START
from piglet.session.recording import Recording
from piglet.verdicts.judgement import Judgement
from piglet.verdicts.judging import LINGER_FRAMES

ROOM, ENDING = 0xC001, 7
X, Y = Fact("word($C101) / 16"), Fact("word($C103) / 16")
DAWDLE = bytes(300) + hold(START, 4) + bytes(100) + (hold(RIGHT, 100) + hold(LEFT, 30)) * 20


def rooms(rom, inputs):
    with power_on(rom) as machine:
        return [machine.tick(buttons) or machine.view()[ROOM] for buttons in inputs]


@pytest.mark.slow
@pytest.mark.parametrize("scene", [None, Fact("word($C0B0, 3)")], ids=["unknown", "named"])
def test_the_short_session_is_finished_too(scene):
    source = Path(__file__).parents[1] / "verdicts" / "tale.c"
    rom = load_rom(written(built(source, b"TALE", rules=(0, 0), table=studio_table()).data))
    ending = rooms(rom, DAWDLE).index(ENDING) + 12  # Its screen has only just been drawn.
    with Recording.begin(rom, Agent(piglet.Settings()), Path("run.piglet")) as recording:
        recording.keep_facts(Facts(player_x=X, player_y=Y, scene=scene))
        end_with(recording, DAWDLE[:ending])
        best = recording.play.best
        places = {"best": best, "played": best, "moment": best - LINGER_FRAMES}
        recording.keep_judgement(Judgement(verdict="finished", scenes=8, **places))
    piglet.shorten(piglet.open_session("run.piglet"), "short.piglet", frames=30_000)
    short = piglet.open_session("short.piglet")
    judged, run = short.present_judgement, short.timeline.inputs(short.best)
    assert (judged.verdict, judged.scenes) == ("finished", 8)
    assert len(run) - LINGER_FRAMES == judged.moment < 0.8 * ending
    assert set(rooms(rom, run)[judged.moment - 1 :]) == {ENDING}
    assert piglet.resume("short.piglet", frames=100).verdict == "finished"
