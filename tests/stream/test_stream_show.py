"""What viewers see, live and in a replay, and what is kept of it."""

import json
import math
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from cartridges import COUNTER, IDLE, cartridge, written
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from screens import hurried_stage

import piglet
from piglet.files import MIB
from piglet.gameboy import FRAME_RATE, Start, load_rom
from piglet.session.playback import Playback
from piglet.stream import pace
from piglet.stream.ahead.campaign import Campaign
from piglet.stream.director import Director, Game, Programme
from piglet.stream.gauges import ROM_COLUMNS, MemoryMap
from piglet.stream.live import rerun
from piglet.stream.opinions import Move, opinions_of
from piglet.stream.outputs.overlay import GAME_SIZE, Overlay
from piglet.stream.rewind import Trail
from piglet.stream.scene import Board, ChatCard
from piglet.stream.shelf import Shelf

WIDEEYES = piglet.Settings(agent="wideeyes", seed=1)
CRASH_ON_A = "78 E6 10 28 01 FC"
RANDOM = piglet.Settings(agent="random", seed=3)


def stream(seconds, *games, react=lambda scene: None, shelf=None, **choices):
    stage, scenes = hurried_stage(seconds, react)
    notices = []
    programme = Programme(games=games, ahead=False, shelf=shelf or Shelf(Path("kept")), **choices)
    Director(stage, programme, None, notices.append).run()
    return scenes, [piglet.open_session(path) for path in sorted(Path("kept").iterdir())], notices


@pytest.mark.slow
def test_live_shows_every_frame_of_the_play_that_the_seed_gives():
    scenes, (session,), _ = stream(15, Game("truffle-trot", WIDEEYES))
    unwatched = piglet.play("truffle-trot", WIDEEYES, frames=len(scenes))
    assert session.timeline == piglet.open_session(unwatched.session).timeline
    assert bytes(scene.buttons for scene in scenes) == session.timeline.buttons
    assert sum(len(scene.sound) for scene in scenes) == round(len(scenes) * 48_000 / FRAME_RATE)
    assert any(scene.values for scene in scenes)
    jumps = [after for after, _ in session.timeline.jumps() if after < len(scenes)]
    assert jumps
    assert all(scenes[after].banner.startswith("Rewind to 0:") for after in jumps)
    assert not any(scene.banner for scene in scenes[: jumps[0]])


def test_a_replay_looks_as_the_live_play_did():
    live, (session,), _ = stream(5, Game(str(written()), WIDEEYES.updated({"boredom_every": 7})))
    assert session.timeline.jump_count
    stage, again = hurried_stage()
    with Playback(session, as_played=True) as playback:
        rerun(stage, playback, as_played=True)
    assert len(again) == len(live)
    assert all(np.array_equal(a.picture, b.picture) for a, b in zip(live, again, strict=True))


def test_a_crash_is_shown_and_survived():
    scenes, (session,), _ = stream(3, Game(str(written(cartridge(CRASH_ON_A))), RANDOM))
    assert scenes[min(session.crashes) - 1].mood == "dizzy"
    assert len(scenes) == math.ceil(3 * FRAME_RATE)


def test_sessions_roll_over_and_the_game_goes_on():
    shelf = Shelf(Path("kept"), session_frames=100)
    scenes, sessions, _ = stream(5, Game(str(written()), RANDOM), shelf=shelf)
    assert [len(session.timeline) for session in sessions] == [100, 100, 99]
    with piglet.gameboy.power_on(load_rom(written())) as unbroken:
        for scene in scenes:
            unbroken.tick(scene.buttons)
        assert unbroken.checksum() == sessions[-1].checksums["value"][-1]
    for session in sessions:
        piglet.verify(session)


@pytest.mark.parametrize("store", [Shelf(megabytes=8), Campaign(Path("c"), 3, None)], ids=type)
def test_a_session_is_full_at_its_part_of_the_disk(store):
    with store.begin(load_rom(written()), RANDOM, Start(), b"", print) as recording:
        sized = (SimpleNamespace(size=size, play=recording.play) for size in (MIB - 1, MIB))
        assert [*map(store.is_full, sized)] == [False, True]


def test_the_oldest_sessions_go_and_no_other_file():
    Path("kept").mkdir()
    old = [Path(f"kept/stream-2020010{day}-000000-000000-test.piglet") for day in range(1, 6)]
    for path in [*old, Path("kept/mine.piglet"), Path("kept/stream-notes.piglet")]:
        path.write_bytes(bytes(300_000))
    notices, shelf = [], Shelf(Path("kept"), megabytes=1)
    shelf.begin(load_rom(written()), RANDOM, Start(), b"", notices.append).close()
    assert sorted(notices) == [f"deleted {path} to stay within --disk" for path in old[:3]]
    assert [path.exists() for path in old] == [False, False, False, True, True]
    assert len(list(Path("kept").iterdir())) == 5


def test_an_exhausted_game_gives_way_and_returns_with_a_new_seed():
    games = [Game(str(written(cartridge(IDLE, title=t), t.decode())), RANDOM) for t in (b"A", b"B")]
    _, sessions, _ = stream(5, *games, patience=2)
    turns = [(session.header.rom_title, session.header.settings["seed"]) for session in sessions]
    assert turns == [("A", 3), ("B", 3), ("A", 4)]


def test_a_game_that_vanishes_is_passed_over_until_it_is_back():
    def react(scene):
        if scene.number == 0:
            Path("B").rename("away")
        elif scene.number == 150:
            Path("away").rename("B")

    games = [Game(str(written(cartridge(title=t), t.decode())), RANDOM) for t in (b"A", b"B")]
    _, sessions, notices = stream(3.5, *games, each=1, react=react)
    assert [session.header.rom_title for session in sessions] == ["A", "A", "A", "B"]
    assert sum(notice.startswith("passing over") for notice in notices) == 1


def test_the_stream_ends_when_no_game_can_be_played():
    with pytest.raises(piglet.PigletError, match=r"b\.gb"):
        stream(5, Game("a.gb", RANDOM), Game("b.gb", RANDOM))


def test_viewers_do_not_see_the_folder_of_a_brain():
    brain = Path("private/mine.py").absolute()
    brain.parent.mkdir()
    brain.write_text("""
from piglet.brains import Brain, Press
class Still(Brain):
    def choose(self, machine):
        return Press(0, 1)
""")
    scenes, _, _ = stream(0.1, Game(str(written()), RANDOM.updated({"brain": f"{brain}:Still"})))
    assert "computer program" in scenes[-1].subtitle and "private" not in repr(scenes[-1])


def test_a_brains_odd_numbers_are_made_plain():
    brain = SimpleNamespace(
        button_values=lambda: np.array([np.nan, np.inf, -7, 0.5, 0, 0, 0, 0], np.float32),
        move_values=lambda: {"a": np.float32(1), "b": np.nan, "up\n": 5, "left": 2},
    )
    values, moves = json.loads(json.dumps(opinions_of(brain), allow_nan=False))
    assert values == [0, 1, -1, 0.5, 0, 0, 0, 0]
    assert moves == [["up?", "5", 1], ["left", "2", 0.25], ["a", "1", 0]]


def test_the_map_lights_the_byte_that_changed_and_not_a_restore():
    memory, heat_map = np.zeros(0x10000, np.uint8), MemoryMap()
    heat_map.add(memory)
    memory[COUNTER + 9] = 1
    heat_map.add(memory)
    heat_map.rebase()
    heat_map.add(~memory)
    assert np.argwhere(heat_map.heat).tolist() == [[2, ROM_COLUMNS + 0x40]]


def test_the_overlay_keeps_pixels_sharp_and_forgets_earlier_scenes():
    scenes, _, _ = stream(8, Game(str(written()), WIDEEYES))
    overlay = Overlay()
    for scene in scenes[::40]:
        overlay.draw(scene)
    last = replace(
        scenes[-1], banner="New record", title="W" * 500 + "\u732b", line="long " * 99, saved=10**9
    )
    image = np.asarray(overlay.draw(last))
    assert np.array_equal(image, np.asarray(Overlay().draw(last)))
    assert np.array_equal(image[:, : GAME_SIZE[0]], last.picture.repeat(5, 0).repeat(5, 1))


@pytest.mark.parametrize(
    "change",
    [
        {"title": "OTHER"}, {"mood": "dizzy"}, {"line": "Other"}, {"buttons": 255}, {"saved": 77},
        {"values": [1.0] * 8}, {"curve": (1.0, 0.0) * 50}, {"threshold": 0.9},
        {"banner": "Rewind"}, {"moves": (Move("a", "1", 1),)}, {"totals": {"other": "1"}},
        {"board": Board("2nd area", "set just now", "Other")}, {"credit": "by Ann"}, {"found": 9},
        {"chat": ChatCard("Chat", "", "", (), False)},
        {"map": Image.new("RGB", (9, 9)), "board": Board("", "", "")},
    ],
    ids=lambda change: next(iter(change)),
)  # fmt: skip
def test_the_overlay_shows_each_part_of_her_mind(change):
    scene, overlay = stream(0.1, Game(str(written()), WIDEEYES))[0][-1], Overlay()
    assert overlay.draw(scene).tobytes() != overlay.draw(replace(scene, **change)).tobytes()


@given(st.integers(1, 3000))
def test_a_trail_keeps_its_size_its_start_and_its_recent_part(length):
    trail = Trail(20)
    for depth in range(length):
        trail.add(depth, depth)
    assert trail.items == trail.depths == sorted(trail.depths)
    assert (len(trail.items), trail.items[0]) == (min(length, 20), 0)
    assert trail.items[-8:] == list(range(length))[-8:]


def test_the_pace_makes_up_for_a_hiccup_but_not_for_a_night_asleep(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(pace.time, "monotonic", lambda: now[0])
    monkeypatch.setattr(pace.time, "sleep", lambda seconds: now.append(now.pop() + seconds))
    beat = pace.Pace(10, patience=3)
    for number in range(101):
        beat.wait()
        now[0] += 2 * (number == 20)
    assert now[0] == pytest.approx(10)
    now[0] = 30_000
    beat.wait()
    beat.wait()
    assert now[0] == pytest.approx(30_000.1)
