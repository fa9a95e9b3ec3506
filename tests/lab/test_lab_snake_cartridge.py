"""Apple Snake as a game, and the model of its rules against it."""

import re
from pathlib import Path
from random import Random

import numpy as np
import pytest

from piglet.gameboy import Start, power_on
from piglet.gameboy.buttons import LEFT, NONE, RIGHT, START, UP, A, B
from piglet.lab.snake.cartridge import ADDRESSES, ROM, SENSES, Speed, State, deal, read
from piglet.lab.snake.planners import AStar, Shortcuts
from piglet.lab.snake.rules import CELLS, COLUMNS, MOST_APPLES, NEIGHBOURS, PAD, Game


@pytest.fixture
def machine():
    with power_on(ROM) as machine:
        yield machine


def begin(machine, speed, seed=200):
    machine.restore(*deal(machine, speed, [seed]))


def hold(machine, buttons, frames):
    for _ in range(frames):
        machine.tick(buttons)


def planned(planner, game):
    return PAD[NEIGHBOURS[game.body[-1]].index(planner.step(game.body, game.apple))]


def assert_same(machine, game):
    memory = machine.memory
    board = memory[ADDRESSES["wBoard"] :][:CELLS]
    assert set(np.flatnonzero(board)) == set(game.body)
    names = ("wHead", "wTail", "wHeading", "wApple", "wApples", "wHunger")
    assert [read(machine, name) for name in names] == [
        *(game.body[-1], game.body[0], game.heading, game.apple, game.apples, game.hunger)
    ]
    assert read(machine, "wMoves", 2) == game.moves
    assert (read(machine, "wState") == State.BUMPED) == game.crashed
    assert game.crashed or tuple(memory[list(SENSES)]) == game.senses()


def assert_screen_shows(machine, game):
    """The middle of a cell is lawn or a spot, so this looks between it and the outline."""
    machine.tick(START)  # A pause holds the picture still.
    machine.tick(NONE, render=True)
    picture = machine.picture()
    machine.tick(START)
    lawn = tuple(picture[14, 8])
    for cell in set(range(CELLS)) - {game.apple, game.body[0], game.body[-1]}:
        y, x = divmod(cell, COLUMNS)
        assert (tuple(picture[18 + 12 * y, 12 + 12 * x]) != lawn) == (cell in game.body), cell


def test_the_model_follows_the_cartridge_through_careless_games(machine):
    rng, seeds, endings = Random(0), range(130, 430, 10), set()
    for seed, start in zip(seeds, deal(machine, Speed.TURBO, seeds), strict=True):
        machine.restore(start)
        game = Game(seed)
        while not game.over:
            careless = rng.random() < 0.15
            buttons = rng.choice((*PAD, NONE, A, B, A | B)) if careless else planned(AStar, game)
            game.press(buttons)
            machine.tick(buttons)
            assert_same(machine, game)
        endings.add(NEIGHBOURS[game.body[-1]][game.heading] in game.body)
    assert endings == {True, False}  # Into itself, and into the hedge.


@pytest.mark.parametrize("model", ["cgb", "dmg"])
def test_a_full_game_is_drawn_as_modelled_and_never_lags(model):
    with power_on(ROM, Start(model)) as machine:
        begin(machine, Speed.TURBO)
        game = Game(200)
        while not game.over:
            buttons = planned(Shortcuts, game)
            game.press(buttons)
            machine.tick(buttons)
            assert_same(machine, game)
            if game.moves % 250 == 0 and game.hunger > 12:  # By then the sparkle has gone.
                here = machine.snapshot()
                assert_screen_shows(machine, game)
                machine.restore(here)
        assert (game.apples, read(machine, "wState")) == (MOST_APPLES, State.FULL)
        assert read(machine, "wLagFrames") == 0


@pytest.mark.parametrize(("speed", "frames"), [(0, 8), (1, 4), (2, 1)])
def test_select_sets_the_frames_in_a_move(machine, speed, frames):
    begin(machine, Speed(speed))
    hold(machine, NONE, 5 * frames)
    assert read(machine, "wMoves") == 5


@pytest.mark.parametrize("wait", range(8))
def test_a_tap_turns_once_whenever_it_falls(machine, wait):
    begin(machine, Speed.EASY)
    hold(machine, NONE, 1 + wait)
    hold(machine, B, 6)
    hold(machine, NONE, 20)
    assert PAD[read(machine, "wHeading")] == UP


def test_it_cannot_turn_back_on_itself(machine):
    begin(machine, Speed.EASY)
    hold(machine, LEFT, 24)
    assert (PAD[read(machine, "wHeading")], read(machine, "wMoves")) == (RIGHT, 3)


def test_start_pauses_and_a_bump_leads_back_to_the_title(machine):
    begin(machine, Speed.BRISK)
    hold(machine, START, 100)
    assert (read(machine, "wState"), read(machine, "wMoves")) == (State.PAUSED, 0)
    machine.tick(NONE)
    hold(machine, START, 60)
    assert (read(machine, "wState"), read(machine, "wMoves")) == (State.BUMPED, 8)
    hold(machine, NONE, 250)
    assert read(machine, "wState") == State.TITLE


def test_music_plays(machine):
    begin(machine, Speed.EASY)
    hold(machine, NONE, 2)
    machine.tick(NONE, sound=True)
    assert np.ptp(machine.sound()) > 0


def test_a_game_that_has_passed_is_not_dealt(machine):
    with pytest.raises(ValueError, match="too late"):
        deal(machine, Speed.TURBO, [200, 150])


def test_the_manual_gives_every_address():
    manual = (Path(__file__).parents[2] / "tools/carts/README.md").read_text(encoding="utf-8")
    manual = manual.partition("## Apple Snake")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `(\w{4})` \| `(w\w+)` \|", manual, re.MULTILINE)
    assert {name: int(address, 16) for address, name in rows} == ADDRESSES
