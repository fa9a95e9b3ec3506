"""A person takes the controls, and hands them back."""

from pathlib import Path

import numpy as np
import pytest
from cartridges import as_rom, cartridge, written
from screens import eventually, health, hurried_stage, rig, running, virtual_display

import piglet
from piglet.agent import Agent
from piglet.agent.backtracker import Verdict
from piglet.gameboy import power_on
from piglet.gameboy.buttons import LEFT, RIGHT, START, A
from piglet.stream import takeover
from piglet.stream.director import Director, Game, Programme
from piglet.stream.live import Live
from piglet.stream.shelf import Shelf


def typist(keyboard, script):
    def react(scene):
        for name, down in script.get(scene.number, ()):
            keyboard.key(name, down)

    return react


TAB = [("tab", True), ("tab", False)]
SCRIPT = {99: [*TAB, ("right", True), ("x", True)], 399: TAB}


@pytest.mark.parametrize("agent", ["wideeyes", "explorer"])
def test_a_persons_play_is_recorded_never_rewound_and_can_be_resumed(agent):
    keyboard = takeover.Keyboard()
    stage, scenes = hurried_stage(react=typist(keyboard, SCRIPT))
    settings, listeners = piglet.Settings(agent=agent, seed=1), [Live(stage, keyboard)]
    path = piglet.play(written(), settings, frames=900, listeners=listeners).session
    timeline = piglet.open_session(path).timeline
    assert set(timeline.buttons[100:400]) == {RIGHT | A}
    assert len(set(timeline.buttons[400:])) > 3
    assert not [after for after, _ in timeline.jumps() if 100 < after <= 400]
    assert scenes[200].mood == "watching"
    piglet.resume(path, frames=300)
    piglet.verify(piglet.open_session(path))


def test_an_untouched_keyboard_changes_nothing():
    settings, listeners = piglet.Settings(seed=1), [Live(hurried_stage()[0], takeover.Keyboard())]
    watched = piglet.play(written(), settings, frames=700, listeners=listeners).session
    alone = piglet.play(written(), settings, frames=700).session
    assert piglet.open_session(watched).timeline == piglet.open_session(alone).timeline


@pytest.mark.slow
def test_taking_over_from_a_search_begins_at_what_viewers_see():
    keyboard = takeover.Keyboard()
    stage, scenes = hurried_stage(7, typist(keyboard, SCRIPT))
    game = Game(str(written()), piglet.Settings(seed=1))
    programme = Programme(games=[game], ahead=True, shelf=Shelf(Path("kept")))
    Director(stage, programme, keyboard, lambda notice: None).run()
    sessions = map(piglet.open_session, Path("kept").iterdir())
    (by_hand,) = [session for session in sessions if session.header.settings["seed"] == 2]
    assert by_hand.timeline.inputs(by_hand.best) == bytes([RIGHT | A]) * 300
    with piglet.gameboy.power_on(by_hand.find_rom()) as unbroken:
        for scene in scenes[:400]:
            unbroken.tick(scene.buttons)
        assert unbroken.checksum() == by_hand.checksums["value"][-1]


def test_a_tap_between_two_frames_is_one_press():
    keyboard = takeover.Keyboard()
    keyboard.key("return", True)
    keyboard.key("return", False)
    assert (keyboard.read(), keyboard.read()) == (START, 0)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["play", "stream"])
def test_the_window_has_picture_sound_and_a_keyboard(command):
    port = rig.free_port()
    more = ["--forever"] if command == "play" else ["--port", port, "--sessions", "savestates"]
    arguments = [command, written(), "--window", "--agent", "random", *more]
    speaker = {"SDL_AUDIODRIVER": "disk", "SDL_DISKAUDIOFILE": "heard.raw"}

    def recorded():
        paths = list(Path("savestates").glob("*.piglet"))
        return piglet.open_session(paths[0]).timeline.buttons

    with virtual_display() as display, running(*arguments, DISPLAY=display.name, **speaker) as run:
        display.focus()
        eventually(lambda: np.fromfile("heard.raw", np.float32).std() > 0.01)
        before = display.photograph()[:, :800]
        eventually(lambda: not np.array_equal(before, display.photograph()[:, :800]))
        display.xdotool("key", "Tab", "keydown", "Left", "keydown", "Right")
        eventually(lambda: bytes([LEFT | RIGHT]) * 30 in recorded())  # No brain holds both.
        display.xdotool("key", "Tab")
        eventually(lambda: recorded()[-1] != LEFT | RIGHT)
        assert command == "play" or health(port)["playing"]
        display.xdotool("key", "Escape")
        assert run.wait(60) == 0
    (path,) = Path("savestates").glob("*.piglet")
    piglet.verify(piglet.open_session(path))


def test_a_person_cuts_into_the_inputs_of_a_verdict():
    keyboard = takeover.Keyboard()
    with power_on(as_rom(cartridge())) as machine:
        play = piglet.Play(machine, Agent(piglet.Settings()), [Live(hurried_stage()[0], keyboard)])
        play.run(5)
        play.obey(Verdict(play.timeline.now, inputs=bytes(400)))
        play.run(5)
        keyboard.key("tab", down=True)
        keyboard.key("x", down=True)
        play.run(5)
    assert play.timeline.buttons[5:] == bytes(5) + bytes([A]) * 5
