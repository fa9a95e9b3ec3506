"""What a person plays joins the session, and she searches on from it."""

import time
from pathlib import Path

import pytest
from cartridges import crasher, written
from screens import eventually, running, virtual_display
from tales import ENDING, GATE_ROOM, OPENING, PASSWORD, best_run, room_after, tale

import piglet
from piglet.gameboy import power_on
from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, START, UP
from piglet.media.judging import judgement_of
from piglet.session.inputs import format_inputs
from piglet.stream.replay.helping import Turn


@pytest.fixture
def gated():
    return tale(gate=True)


def stuck(rom, seed=0):
    summary = piglet.play(rom, piglet.Settings(seed=seed), frames=50_000)
    return piglet.open_session(summary.session)


def as_file(run):
    Path("route.txt").write_text(format_inputs(run))
    return "route.txt"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_help_that_changes_nothing_in_sight_takes_her_to_the_ending(gated, seed):
    session = stuck(gated, seed)
    before = best_run(session.path)
    route = session.timeline.inputs(judgement_of(session).moment) + bytes([LEFT]) * 30 + PASSWORD
    assert room_after(gated, route) == GATE_ROOM
    assert (
        piglet.resume(session.path, start_from=as_file(route), frames=100_000).verdict == "finished"
    )
    helped = piglet.open_session(session.path)
    assert room_after(gated, best_run(session.path)) == ENDING
    assert [helped.timeline.inputs(run.moment) for run in helped.best_runs[:-1]] == [before]
    piglet.verify(helped)


@pytest.mark.slow
def test_she_searches_on_from_given_inputs(gated):
    given = as_file(OPENING + PASSWORD + bytes([RIGHT]) * 400)
    assert piglet.play(gated, piglet.Settings(seed=0), start_from=given).verdict == "finished"


@pytest.mark.parametrize("route", [True, False])
def test_she_goes_back_into_given_inputs_unless_they_are_no_route(gated, route):
    into_the_pit = OPENING + bytes([RIGHT]) * 200 + bytes([DOWN]) * 200
    settings = piglet.Settings(seed=0, route=route)
    summary = piglet.play(gated, settings, frames=30_000, start_from=as_file(into_the_pit))
    jumps = piglet.open_session(summary.session).timeline.jumps()
    assert any(0 < to < len(into_the_pit) for _, to in jumps) == route


def test_a_route_that_crashes_the_game_is_cut_with_a_notice(piglet_command):
    session = piglet.play(written(crasher()), piglet.Settings(seed=0), frames=10).session
    route = as_file(bytes(200) + bytes([UP | START]) * 20)
    status, _, errors = piglet_command("play", "--resume", session, "--from", route, "--frames", 9)
    assert (status, "the route crashes the game" in errors) == (0, True)
    piglet.verify(piglet.open_session(session))


def test_only_the_explorer_takes_a_route(refusal):
    session = piglet.play(written(), piglet.Settings(agent="random"), frames=10).session
    assert "only the explorer" in refusal("play", "--resume", session, "--from", as_file(bytes(50)))
    assert len(piglet.open_session(session).timeline) == 10


def test_a_person_can_take_back_what_they_played():
    with power_on(tale()) as machine, power_on(tale()) as straight:
        machine.run(OPENING)
        turn = Turn(machine, OPENING)
        for _ in range(300):
            turn.play(RIGHT)
        turn.undo()
        assert 120 <= len(OPENING) + 300 - len(turn.route) <= 150
        straight.run(bytes(turn.route))
        assert machine.checksum() == straight.checksum()
        turn.undo()
        turn.undo()
        assert turn.route == OPENING


@pytest.mark.slow
def test_one_command_opens_the_window_where_she_is_stuck_and_she_goes_on(gated):
    session = stuck(gated)
    with (
        virtual_display() as display,
        running(
            "replay", session.path, "--stuck", DISPLAY=display.name, SDL_AUDIODRIVER="dummy"
        ) as process,
    ):

        def changed_by(*arguments):
            before = display.photograph()
            display.xdotool(*arguments)
            eventually(lambda: (before != display.photograph()).any())

        assert any("press Tab" in line for line in process.stdout)
        display.focus()
        time.sleep(0.3)
        changed_by("key", "Tab")
        for key in ["Up", "Up", "Down", "Down", "Right", "Left", "Right", "Left"]:
            display.xdotool("keydown", key, "sleep", 0.15, "keyup", key, "sleep", 0.15)
        display.xdotool("key", "Tab")
        assert "finished" in process.communicate(timeout=120)[0]
    assert room_after(gated, best_run(session.path)) == ENDING
