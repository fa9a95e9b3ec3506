"""What she says happened on scripted runs, judged by the games' own states."""

from itertools import pairwise

import pytest
from cartridges import as_rom, cartridge
from games import (
    GARDEN_OPENING,
    GARDEN_WALK,
    TROT,
    WIN,
    garden,
    hold,
    read,
    tap,
    true_facts,
    values,
)

from piglet.game import SAMPLE_FRAMES, Facts, Reader, Senses, frame_of, is_in_control
from piglet.gameboy import power_on
from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, SELECT, START, UP

TITLE, PLAYING, PAUSED, DYING, CLEARED, GAME_OVER, ENDING = 1, 3, 4, 5, 6, 7, 8
POSITION = true_facts(TROT, player_x="word(wPlayerX)", player_y="[wPlayerY]")
ALL = POSITION.corrected(true_facts(TROT, score="word(wScore)", lives="[wLives]"))

WON = WIN + bytes(240)
# She pauses in the first level. In the second she walks blindly on until the game is over, and
# then begins again.
LOST = WIN[:2000] + tap(START) + hold(LEFT, 200) + tap(START)
LOST += hold(RIGHT, 2200) + tap(START) + bytes(200)


def column(rom, run, text):
    return [value for (value,) in values(rom, run, text)]


def beginnings(states, state):
    """The frames of the samples at which the game had just come into a state."""
    changes = enumerate(pairwise(states), 1)
    return [frame_of(at) for at, (before, after) in changes if before != after == state]


def frames_of(reading, kind):
    return [event.frame for event in reading.events if event.kind == kind]


@pytest.fixture(scope="module")
def won():
    return read(TROT, WON, ALL)


@pytest.fixture(scope="module")
def lost():
    return read(TROT, LOST, ALL)


@pytest.fixture(scope="module")
def states():
    return {run: column(TROT, run, "[wState]") for run in (WON, LOST)}


def test_play_is_when_the_game_says_so(won, lost, states):
    for reading, run in ((won, WON), (lost, LOST)):
        pairs = list(zip(reading.modes, states[run], strict=True))
        wrong = sum((mode == "play") != (state == PLAYING) for mode, state in pairs)
        assert wrong <= 0.05 * len(pairs)


@pytest.mark.parametrize(("state", "mode"), [(TITLE, "title"), (PAUSED, "pause")])
def test_a_title_and_a_pause_are_named(lost, states, state, mode):
    said = [each for each, true in zip(lost.modes, states[LOST], strict=True) if true == state]
    assert said.count(mode) >= 0.8 * len(said) > 0
    assert "play" not in said


def test_each_death_is_found_where_it_happened(lost, states):
    true = beginnings(states[LOST], DYING)
    assert len(true) >= 3
    assert frames_of(lost, "death") == pytest.approx(true, abs=2 * SAMPLE_FRAMES)
    across = column(TROT, LOST, "word(wPlayerX)")
    places = [event.place[0] for event in lost.events if event.kind == "death"]
    assert places == pytest.approx([across[frame // SAMPLE_FRAMES - 1] for frame in true], abs=48)


def test_a_game_over_is_followed_by_a_new_start_and_is_no_ending(lost, states):
    kinds = [event.kind for event in lost.events if event.kind != "death"]
    assert kinds == ["game_over", "new_start"]
    assert frames_of(lost, "game_over") == pytest.approx(
        beginnings(states[LOST], GAME_OVER), abs=150
    )
    began = beginnings(states[LOST], PLAYING)[-1]
    assert frames_of(lost, "new_start") == pytest.approx([began], abs=2 * SAMPLE_FRAMES)


def test_a_run_that_stops_at_its_game_over_has_no_ending(states):
    (over,) = beginnings(states[LOST], GAME_OVER)
    for facts in (ALL, POSITION):
        assert not frames_of(read(TROT, LOST[: over + 120], facts), "ending")


def test_a_scene_keeps_its_number_after_a_death_and_a_new_start(lost):
    levels = column(TROT, LOST, "[wLevel]")
    pairs = {pair for pair in zip(lost.scenes, levels, strict=True) if pair[0] is not None}
    assert pairs == {(0, 1), (1, 2)}
    assert lost.visits[-1].scene == 0
    assert [(door.scene, door.to_scene) for door in lost.doors] == [(0, 1)]


def test_a_finished_level_is_a_door_to_the_next(won, states):
    assert [(door.scene, door.to_scene) for door in won.doors] == [(0, 1), (1, 2), (2, 3)]
    cleared = beginnings(states[WON], CLEARED)[:3]
    assert [door.frame for door in won.doors] == pytest.approx(cleared, abs=2 * SAMPLE_FRAMES)
    assert all(door.entry[0] < 80 and door.exit[0] > 2000 for door in won.doors)


def test_the_ending_is_the_only_event_of_a_faultless_run(won, states):
    (event,) = won.events
    assert (event.kind, states[WON][event.frame // SAMPLE_FRAMES - 1]) == ("ending", ENDING)


def test_text_is_what_was_shown_and_not_all_that_the_rom_holds(won, lost, states):
    said = {words: frame for frame, words in won.text}
    assert said["WELL SNIFFED!"] == pytest.approx(beginnings(states[WON], CLEARED)[0], abs=40)
    assert said["TRUFFLES FOR ALL!"] > said["WELL SNIFFED!"] > said["PRESS START"]
    assert "GAME OVER" not in said
    assert "1 CLOVER MEADOW" in said  # The byte before it, which ends a table, reads as a 5.
    other = [words for _, words in lost.text]
    assert "GAME OVER" in other
    assert "TRUFFLES FOR ALL!" not in other


@pytest.mark.parametrize(
    ("run", "state"),
    [(WIN[:110], TITLE), (WIN[:600], PLAYING), (WIN[:600] + tap(START), PAUSED), (WON, ENDING)],
    ids=["title", "play", "pause", "ending"],
)
def test_one_moment_is_tested_for_control_and_left_as_it_was(run, state):
    assert values(TROT, run, "[wState]", every=len(run)) == [(state,)]
    with power_on(TROT) as machine:
        machine.run(run)
        before = machine.memory.copy()
        assert is_in_control(machine, Senses(ALL)) == (state == PLAYING)
        assert (machine.memory == before).all()


def on_foot(rom, **more):
    return true_facts(rom, player_x="word(wX) / 16", player_y="word(wY) / 16", **more)


def test_a_room_is_the_same_scene_from_either_side():
    reading = read(garden(), GARDEN_WALK, on_foot(garden()))
    assert [visit.scene for visit in reading.visits] == [0, 1, 2, 1, 2]
    assert [(door.scene, door.to_scene) for door in reading.first_doors] == [(0, 1), (1, 2), (2, 1)]
    assert reading.events == []


def test_a_menu_is_no_scene():
    browsing = (tap(DOWN) + bytes(30) + tap(UP) + bytes(30)) * 4
    run = GARDEN_OPENING + hold(RIGHT, 80) + tap(SELECT) + browsing + tap(SELECT) + hold(LEFT, 70)
    reading = read(garden(), run, on_foot(garden()))
    in_bag = column(garden(), run, "[wState] == 3")
    said = [mode for mode, is_in_bag in zip(reading.modes, in_bag, strict=True) if is_in_bag]
    assert said.count("menu") >= 0.8 * len(said) > 0
    assert {visit.scene for visit in reading.visits} == {0}
    assert (reading.modes[-1], reading.doors, reading.events) == ("play", [], [])


@pytest.mark.parametrize("counters", [{"health": "[wHealth]"}, {"lives": "[wLives]"}])
def test_a_wound_is_no_death_until_health_runs_out(counters):
    rom, run = garden(health=True), GARDEN_OPENING + bytes(1300)
    assert set(column(rom, run, "[wHealth]")) == set(range(7))
    (death,) = beginnings(column(rom, run, "[wState]"), 4)
    (event,) = read(rom, run, on_foot(rom, **counters)).events
    assert (event.kind, event.frame) == ("death", pytest.approx(death, abs=2 * SAMPLE_FRAMES))


@pytest.mark.parametrize("more", [{}, {"score": "word(wScore)"}])
def test_deaths_and_a_game_over_are_found_with_lives_unknown(more):
    reading = read(TROT, LOST, POSITION.corrected(true_facts(TROT, **more)))
    true = beginnings(column(TROT, LOST, "[wState]"), DYING)
    assert frames_of(reading, "death") == pytest.approx(true, abs=40)
    assert [each.kind for each in reading.events[-2:]] == ["game_over", "new_start"]


def test_play_is_found_on_a_background_that_is_redrawn_all_the_time():
    steering = "21 60 C0 78 E6 0F 86 77 E6 3F C6 20 EA 00 FE EA 01 FE"  # The pad moves a sprite.
    animation = "FA 00 C0 F6 01 EA 00 80"  # Every tile is the first, which changes each frame.
    game = as_rom(cartridge(f"{animation} {steering}"))
    with power_on(game) as machine:
        reading = Reader(machine, Facts()).read(bytes(600))
    assert len(reading.play) > 15
