import time
from pathlib import Path

import numpy as np
import pytest
from cartridges import crasher, written
from screens import eventually, running, virtual_display

import piglet
from piglet.session.playback import Playback
from piglet.stream.replay.viewer import SIZE, Viewer


@pytest.fixture
def session():
    settings = piglet.Settings(agent="wideeyes", seed=1)
    return piglet.open_session(piglet.play(written(), settings, frames=1500).session)


@pytest.fixture
def viewer(session):
    with Playback(session, as_played=True) as playback:
        playback.prepare_seeking()
        yield Viewer(playback)


def test_seeking_and_stepping_show_what_straight_play_shows(viewer):
    pictures = {}
    while not viewer.ended:
        viewer.beat()
        pictures[viewer.playback.position] = viewer.picture
    assert len({picture.tobytes() for picture in pictures.values()}) > 20
    for key, position in [
        ("5", 750), (",", 749), (".", 750), ("right", 1049), ("left", 750), ("pagedown", 1500),
        (".", 1500), ("pageup", 1), (",", 1), ("end", 1500), ("home", 1),
    ]:  # fmt: skip
        viewer.press(key)
        assert viewer.playback.position == position
        assert np.array_equal(viewer.picture, pictures[position])
    viewer.click(SIZE[0] // 2, SIZE[1] - 60)
    assert viewer.playback.position == 750


@pytest.mark.parametrize(("keys", "frames"), [([], 40), (["up"], 80), (["down", "down"], 10)])
def test_sound_lasts_as_long_as_real_time_at_any_speed(viewer, keys, frames):
    viewer.go_to(200)
    for key in keys:
        viewer.press(key)
    sound = np.concatenate([viewer.beat() for _ in range(40)])
    assert viewer.playback.position == 200 + frames
    assert len(sound) == pytest.approx(40 * 48_000 / 59.7275, abs=1)
    assert sound.std() > 0.01


def test_space_pauses_and_at_the_end_starts_again(viewer):
    viewer.press("space")
    assert (len(viewer.beat()), viewer.playback.position) == (0, 0)
    viewer.press("end")
    viewer.press("space")
    viewer.beat()
    assert viewer.playback.position == 2


def test_it_plays_across_crashes():
    summary = piglet.play(written(crasher()), piglet.Settings(agent="random", seed=3), frames=6000)
    session = piglet.open_session(summary.session)
    with Playback(session, as_played=True) as playback:
        playback.prepare_seeking()
        viewer, crash = Viewer(playback), min(session.crashes)
        viewer.go_to(crash)
        viewer.beat()
        assert (playback.position, playback.rewound) == (crash + 1, True)


@pytest.mark.parametrize("display", ["", ":64999"])
def test_no_display_gets_one_line_with_alternatives(session, display):
    with running("replay", session.path, DISPLAY=display, WAYLAND_DISPLAY="none") as process:
        (line,) = process.communicate(timeout=60)[0].splitlines()
    assert process.returncode == 2
    assert all(words in line for words in ("no display", "piglet export", "--verify"))


@pytest.mark.slow
def test_the_window_moves_sounds_pauses_and_quits(session):
    speaker = {"SDL_AUDIODRIVER": "disk", "SDL_DISKAUDIOFILE": "heard.raw"}
    with (
        virtual_display() as display,
        running("replay", session.path, "--as-played", DISPLAY=display.name, **speaker) as process,
    ):

        def moving():
            before = display.photograph()
            time.sleep(0.3)
            return not np.array_equal(before, display.photograph())

        display.focus()
        eventually(lambda: np.fromfile(Path("heard.raw"), np.float32).any())
        eventually(moving)
        display.xdotool("key", "space")
        eventually(lambda: not moving())
        paused = display.photograph()
        display.xdotool("key", "period")
        eventually(lambda: not np.array_equal(paused, display.photograph()))
        display.xdotool("key", "comma")
        eventually(lambda: np.array_equal(paused, display.photograph()))
        display.xdotool("key", "Escape")
        assert process.wait(60) == 0
