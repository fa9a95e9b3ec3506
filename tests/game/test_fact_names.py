"""The facts' names in `--goal` and `--avoid`."""

from pathlib import Path

import pytest
from cartridges import IDLE, cartridge, written
from games import GARDEN_WALK, garden, is_same_number, values

import piglet
from piglet import Settings, open_session
from piglet.game import Fact


@pytest.fixture
def rom():
    Path("test.facts.toml").write_text('scene = "[$C001]"\nlives = "[$C010] - 1"\nscore = false\n')
    return written(garden().data)


def stored_settings(piglet_command, *arguments):
    status, _, errors = piglet_command("play", *arguments, "--frames", 600, "--out", "a.piglet")
    assert status == 0, errors
    return open_session("a.piglet").header.settings


def means(text, true):
    return {a == b for a, b in values(garden(), GARDEN_WALK, text, true)} == {True}


def test_names_are_stored_as_addresses_so_a_resume_needs_no_file(rom, piglet_command):
    stored = stored_settings(
        piglet_command, rom, "--goal", "scene + 2 * lives", "--avoid", "lives == 1"
    )
    assert means(stored["goal"], "[wRoom] + 2 * ([wLives] - 1)")
    assert means(stored["avoid"], "[wLives] == 2")
    Path("test.facts.toml").unlink()
    assert piglet.resume("a.piglet", frames=10).total_frames == 610


def test_the_games_own_symbol_of_the_same_name_wins(rom, piglet_command):
    Path("test.sym").write_text("00:c042 scene\n")
    stored = stored_settings(piglet_command, rom, "--goal", "[scene] + lives")
    assert means(stored["goal"], "[wTicks] + [wLives] - 1")


@pytest.mark.slow
def test_a_name_that_no_file_gives_is_found_by_experiment():
    rom = garden()
    piglet.play(written(rom.data), Settings(goal="score"), frames=10, out="a.piglet")
    goal = Fact(open_session("a.piglet").header.settings["goal"])
    assert is_same_number(rom, GARDEN_WALK, goal, "bcd(wScore, 2)")


@pytest.mark.parametrize(("option", "text"), [("--goal", "score"), ("--avoid", "score == 0")])
def test_a_fact_that_the_game_is_said_to_lack_is_refused(rom, option, text, refusal):
    assert "score is unknown" in refusal("play", rom, option, text, "--frames", 10)


@pytest.mark.slow
def test_a_fact_that_she_cannot_find_is_refused_with_what_to_do(refusal):
    line = refusal("play", written(cartridge(IDLE)), "--goal", "player_x", "--frames", 10)
    assert "player_x is unknown" in line
    assert "piglet inspect" in line
    assert not list(Path().glob("*.piglet"))


def test_a_slip_in_a_name_is_named(rom, refusal):
    assert "playerx" in refusal("play", rom, "--goal", "playerx", "--frames", 10)
