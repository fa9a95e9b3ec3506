"""Steering a play from outside its agent."""

from cartridges import crasher, written
from surroundings import racing_clock

import piglet
from piglet.agent import Pilot
from piglet.gameboy.buttons import START, UP, A

RANDOM = piglet.Settings(agent="random")


def test_a_rejected_frame_is_backed_away_from():
    class Wary(Pilot):
        def rejects(self, play):
            return play.frames > 80 and play.timeline.buttons[-1] == A

    summary = piglet.play(written(), RANDOM, frames=3000, listeners=[Wary()])
    timeline = piglet.open_session(summary.session).timeline
    assert {timeline.buttons[after - 1] for after, _ in timeline.jumps()} == {A}


def test_a_pilot_that_crashes_the_game_leaves_a_sound_best_run():
    class Reckless(Pilot):
        def take_controls(self, play):
            return UP | START if play.frames == 99 else A

    with racing_clock():
        summary = piglet.play(written(crasher()), RANDOM, frames=100, listeners=[Reckless()])
    session = piglet.open_session(summary.session)
    assert (summary.crashes, session.notices) == (1, [])
    assert session.timeline.inputs(session.best) == bytes([A]) * 99
