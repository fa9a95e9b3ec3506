"""Pig Tac Toe against the model of its rules, and a person against its rivals."""

import json
import sys
from importlib import import_module
from pathlib import Path
from random import Random

import pytest

from piglet.gameboy import Start, load_rom, power_on
from piglet.gameboy.buttons import LEFT, NONE, SELECT, START, UP, A
from piglet.lab.tictactoe import rules
from piglet.lab.tictactoe.cartridge import (
    CROSSES,
    NOUGHTS,
    ROM,
    Rival,
    State,
    button_towards,
    find_mind,
    read_game,
)
from piglet.lab.tictactoe.duel import SIZE, Duel
from piglet.settings import Settings

sys.path.append(str(Path(__file__).parents[1] / "stream"))
screens = import_module("screens")


def wait(machine, *states):
    for _ in range(600):
        if (game := read_game(machine)).state in states:
            return game
        machine.tick(NONE)
    pytest.fail(f"never reached {states}")


def tap(machine, button):
    for buttons in (button, button, NONE, NONE):
        machine.tick(buttons)


def make_move(machine, move):
    while (button := button_towards(read_game(machine).cursor, move)) not in (A, SELECT):
        tap(machine, button)
    tap(machine, button)
    return wait(machine, State.CHOOSING, State.OVER)


def begin(machine):
    wait(machine, State.TITLE, State.OVER)
    tap(machine, START)
    return wait(machine, State.CHOOSING)


@pytest.fixture
def machine():
    with power_on(load_rom(ROM)) as machine:
        yield machine


@pytest.mark.parametrize("model", ["cgb", "dmg"])
def test_the_model_follows_the_cartridge(model):
    rng, scores = Random(0), [0, 0, 0]
    with power_on(load_rom(ROM), Start(model)) as machine:
        for number in range(12):
            game, position = begin(machine), rules.START
            assert game.turn == (CROSSES, NOUGHTS)[number % 2]
            while game.state == State.CHOOSING:
                assert game.position == position
                mover, move = game.turn, rng.choice([*rules.LEGAL[position] * 4, rules.PASS])
                game, position = make_move(machine, move), rules.AFTER[position][move]
            scores[{rules.LOST: mover, rules.DRAWN: 0}[position]] += 1
            assert (game.position, game.scores) == (position, tuple(scores))
    assert all(scores)


def test_every_line_wins(machine):
    for line in rules.LINES:
        game = begin(machine)
        for square in line:
            assert game.state == State.CHOOSING
            if game.turn == NOUGHTS:
                make_move(machine, rules.PASS)
            game = make_move(machine, square)
    assert game.scores == (0, len(rules.LINES), 0)


def test_a_taken_square_and_the_edge_refuse(machine):
    begin(machine)
    before = make_move(machine, 0)
    for button in (A, UP, LEFT, A):
        tap(machine, button)
    assert read_game(machine) == before


def duel_with(machine, name):
    rival = Rival(Settings(), Random(0), find_mind(name))
    return Duel(machine, rival), rival


@pytest.mark.parametrize("name", ["champion", "tree-search"])
def test_a_rival_never_loses_to_someone_who_mashes(machine, name):
    (duel, _), rng = duel_with(machine, name), Random(0)
    for _ in range(2500):
        duel.step(rng.randrange(256) if rng.random() < 0.5 else NONE, render=False)
    drawn, won, lost = read_game(machine).scores
    assert won == 0
    assert drawn + lost >= 3


def test_clicks_start_a_game_and_mark_a_square_and_values_are_shown(machine):
    duel, rival = duel_with(machine, "playouts")
    wait(machine, State.TITLE)
    for x, y in ((5, 5), (900, 128), (480, 128), (480, 128)):
        duel.click(x, y)
        for _ in range(200):
            duel.step(NONE, render=False)
    assert rules.BOARDS[read_game(machine).position] == (0, 0, 1, 0, 2, 0, 0, 0, 0)
    values = rival.move_values()
    assert len(values) == 8 and max(values, key=values.get) == "1,1"
    red, green, _ = duel.picture().getpixel((810, 100))  # An edge, which is a poor answer.
    assert duel.picture().size == SIZE and red > 2 * green


@pytest.mark.slow
def test_the_window_takes_keys_and_reports_the_score():
    with (
        screens.virtual_display() as display,
        screens.running("lab", "versus", "--json", DISPLAY=display.name) as process,
    ):
        display.focus()

        def crossed():
            display.xdotool("key", "x")
            red, green, blue = display.photograph()[360, 472].tolist()  # The centre square.
            return blue > 200 and red < 100 and green < 140

        screens.eventually(crossed)
        display.xdotool("key", "Escape")
        score = json.loads(process.communicate(timeout=60)[0].splitlines()[-1])
        assert score.keys() >= {"rival", "seed", "won", "drawn", "lost"} and score["lost"] == 0
        assert process.returncode == 0
