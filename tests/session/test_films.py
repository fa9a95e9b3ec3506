"""Videos wait for their dialogue to be read, and highlights end on a picture worth seeing."""

from pathlib import Path

import av
import numpy as np
import pytest
from cartridges import written
from programs_in_c import built

from piglet import Settings, export, open_session
from piglet.agent import Agent
from piglet.game import Fact, Facts
from piglet.game.lab import hold
from piglet.gameboy import FRAME_RATE, load_rom, power_on
from piglet.gameboy.buttons import RIGHT, START, A
from piglet.media.film import Film, shots
from piglet.milestones import Chronicle
from piglet.milestones.dialogue import Page, find_pages
from piglet.milestones.finale import finale
from piglet.milestones.highlights import reel
from piglet.session.inputs import parse_inputs
from piglet.session.playback import Playback
from piglet.session.recording import Recording

LINES = (
    b"Please fetch my umbrella from the garden",
    b"WHY, THANK YOU SO MUCH",
    b"Please fetch my umbrella from the garden",
)
HASTY = bytes(200) + (hold(A, 2) + bytes(70)) * 3

WALKTHROUGH = Path(__file__).parents[1] / "data/truffle-trot-walkthrough.txt"
WIN = parse_inputs(WALKTHROUGH.read_bytes(), WALKTHROUGH)
STATE, LIVES, PLAYING = 0xC0A7, 0xC0A9, 3
FACTS = Facts(player_x=Fact("word($C0AD)"), player_y=Fact("[$C0AF]"), lives=Fact("[$C0A9]"))


def speaker(in_window=True, key=0):
    table = b"".join(bytes(letter ^ key for letter in line).ljust(64, b"\0") for line in LINES)
    rom = built(Path(__file__).with_name("speaker.c"), b"TALK", rules=(in_window, key), table=table)
    return load_rom(written(rom.data))


def pages_of(rom, inputs):
    with power_on(rom) as machine:
        return find_pages(machine, inputs)


def record(rom, inputs):
    agent = Agent(Settings(agent="random"))
    with Recording.begin(rom, agent, Path("a.piglet"), lead_in=inputs) as recording:
        recording.run(frames=0)
    return open_session("a.piglet")


@pytest.mark.parametrize(("in_window", "key"), [(True, 0), (True, 0x80), (False, 0)])
def test_each_page_gets_time_for_its_letters(in_window, key):
    pages = pages_of(speaker(in_window, key), HASTY)
    assert [page.is_repeat for page in pages] == [False, False, True]
    for page, line in zip(pages, LINES, strict=True):
        assert 8 < len(line) / (len(page.frames) + page.hold) * FRAME_RATE < 20


def test_a_page_that_was_up_for_long_is_not_held():
    pages = pages_of(speaker(), bytes(400) + hold(A, 2) + bytes(50))
    assert [page.hold > 0 for page in pages] == [False, True]


def test_play_is_never_held():
    held = [page.complete for page in pages_of(load_rom(), WIN[:4000]) if page.hold]
    with power_on(load_rom()) as machine:
        states = [machine.tick(buttons) or machine.view()[STATE] for buttons in WIN[:4000]]
    assert PLAYING not in {states[frame] for frame in held}


def test_a_hold_shows_the_whole_page_and_leaves_the_game_as_it_was():
    rom, rest = speaker(), lambda *_: None
    session, page = record(rom, HASTY), pages_of(rom, HASTY)[1]
    films = []
    for holds in {}, {page.complete: 50}:
        with Playback(session) as playback:
            film = Film([range(len(HASTY))], 1, holds=holds)
            films.append([each.picture for each in shots(playback, film, FRAME_RATE, True, rest)])
            assert playback.checked
    plain, held = films
    wanted = [*plain[: page.complete], *[plain[page.complete]] * 50, *plain[page.complete :]]
    assert np.array_equal(held, wanted)
    assert np.array_equal(plain[page.complete], plain[270])  # Just before A wipes it.


def test_a_video_is_longer_by_its_holds_unless_told_otherwise(piglet_command):
    def seconds(*options):
        assert piglet_command("export", "a.piglet", "a.gif", *options)[0] == 0
        with av.open("a.gif") as file:
            return sum(1 for _ in file.decode(video=0)) / 25

    record(speaker(), HASTY)
    assert seconds("--no-holds") == pytest.approx(len(HASTY) / FRAME_RATE, abs=0.05)
    assert seconds("--speed", 2) == pytest.approx(len(HASTY) / FRAME_RATE / 2, abs=0.05)
    assert 1 < seconds() - len(HASTY) / FRAME_RATE < 3


@pytest.mark.parametrize(
    "inputs",
    [WIN[:300] + hold(RIGHT, 500), WIN[:500] + hold(START, 4) + bytes(200), WIN[:1890]],
    ids=["death", "pause", "between levels"],
)
def test_highlights_end_in_play(inputs):
    with Chronicle(load_rom(), facts=FACTS) as chronicle:
        chronicle.read(inputs)
        end = finale(chronicle, chronicle.story(), [], False)
        assert chronicle.visit(len(inputs)).view()[STATE] != PLAYING or chronicle.story().deaths
        assert end >= 300
        assert [chronicle.visit(end + later).view()[STATE] for later in (0, 20)] == [PLAYING] * 2


def test_highlights_give_a_page_its_time_or_cut_it_out():
    with Chronicle(load_rom(), facts=FACTS) as chronicle:
        chronicle.read(WIN[:1000])
        story, reading = chronicle.story(), chronicle.reading()
    first, second = (Page(range(at, at + 30), at + 25, 100, False) for at in (400, 600))
    clips, holds = reel(story, reading, [first, second], 900, 1000, 120)
    shown = set(np.concatenate(clips))
    assert holds == {425: 100, 999: 120}
    assert shown >= {*first.frames, 999}
    assert shown.isdisjoint(second.frames)
    assert 800 < len(shown) + 220 <= 900


def test_highlights_that_are_exported_stay_on_their_last_picture():
    session = record(load_rom(), WIN[:400])
    export(session, "a.gif", highlights=True, speed=4)
    with av.open("a.gif") as file:
        pictures = [frame.to_ndarray(format="rgb24")[:288] for frame in file.decode(video=0)]
    assert [np.array_equal(pictures[-back], pictures[-1]) for back in (45, 70)] == [True, False]
