"""The bundled game, played through the RAM that tools/carts/README.md describes."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from enum import IntEnum
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest

from piglet.gameboy import FRAME_RATE, Model, Start, load_rom, power_on
from piglet.gameboy.buttons import LEFT, NONE, RIGHT, START, A, B

ROOT = Path(__file__).parents[2]
SYMBOL_LINES = load_rom().path.with_suffix(".sym").read_text().splitlines()
SYMBOLS = {name: int(place[3:], 16) for place, name in map(str.split, SYMBOL_LINES)}
WORDS = {"wScore", "wPlayerX", "wCameraX", "wCheckpointX"}
LEVELS = (1, 2, 3, 4)


class State(IntEnum):
    BOOT, TITLE, LOADING, PLAYING, PAUSED, DYING, LEVEL_CLEAR, GAME_OVER, ENDING = range(9)


class Game:
    def __init__(self, model: Model = "cgb") -> None:
        self.machine = power_on(load_rom(), Start(model))

    def __getitem__(self, name: str) -> int:
        address, size = SYMBOLS[name], 2 if name in WORDS else 1
        return int.from_bytes(self.machine.memory[address : address + size].tobytes(), "little")

    def hold(self, buttons: int, frames: int) -> None:
        for _ in range(frames):
            self.machine.tick(buttons)

    def reach(self, state: State, buttons: int = NONE) -> None:
        for _ in range(1000):
            if self["wState"] == state:
                return
            self.machine.tick(buttons)
        pytest.fail(f"never reached {state.name}")

    def begin(self, button: int = START) -> None:
        self.reach(State.TITLE)
        self.hold(button, 2)
        self.reach(State.PLAYING)

    def colours(self) -> int:
        self.machine.tick(NONE, render=True)
        return len(np.unique(self.machine.picture().reshape(-1, 3), axis=0))


@pytest.fixture
def game() -> Iterator[Game]:
    game = Game()
    with game.machine:
        yield game


@pytest.fixture(scope="module")
def walkthrough() -> list[int]:
    lines = (ROOT / "tests/data/truffle-trot-walkthrough.txt").read_text().splitlines()
    frames = [line for line in lines if not line.startswith("#")]
    return [sum(1 << bit for bit, sign in enumerate(line) if sign != ".") for line in frames]


@pytest.fixture(scope="module")
def level_inputs(walkthrough: list[int]) -> dict[int, list[int]]:
    """The buttons of each frame that the walkthrough starts in play, by level."""
    game = Game()
    inputs: dict[int, list[int]] = {level: [] for level in LEVELS}
    with game.machine:
        for buttons in walkthrough:
            if game["wState"] == State.PLAYING:
                inputs[game["wLevel"]].append(buttons)
            game.machine.tick(buttons)
    return inputs


def test_the_header_is_sound() -> None:
    rom = load_rom()
    assert (rom.title, len(rom.data), rom.mends) == ("TRUFFLE TROT", 32 * 1024, ())
    assert rom.data[0x143] == 0x80


def test_the_walkthrough_finishes_and_the_ending_stays(game: Game, walkthrough: list[int]) -> None:
    states = []
    for buttons in walkthrough:
        game.machine.tick(buttons)
        states.append(game["wState"])
    course = [state for state, _ in groupby(states) if state != State.LOADING]
    assert course == [
        State.BOOT,
        State.TITLE,
        *[State.PLAYING, State.LEVEL_CLEAR] * 4,
        State.ENDING,
    ]
    assert game["wScore"] >= 4 * 1000 + 50 * game["wTruffles"] > 4 * 1000
    for buttons in (START, NONE, A, NONE) * 5:
        game.hold(buttons, 30)
    assert (game["wState"], game["wLevel"]) == (State.ENDING, 4)


def test_a_level_takes_25_to_40_seconds(level_inputs: dict[int, list[int]]) -> None:
    assert all(25 <= len(inputs) / FRAME_RATE <= 40 for inputs in level_inputs.values())


@pytest.mark.parametrize("model", ["cgb", "dmg"])
def test_both_models_play_alike_without_lag(
    model: Model, level_inputs: dict[int, list[int]]
) -> None:
    game = Game(model)
    with game.machine:
        game.begin()
        for level, inputs in level_inputs.items():
            game.reach(State.PLAYING)
            assert game["wLevel"] == level
            for buttons in inputs:
                game.machine.tick(buttons)
            game.hold(NONE, 2)
            assert game["wState"] == State.LEVEL_CLEAR
            assert game["wCameraX"] > 2000
            assert game.colours() > 10 if model == "cgb" else game.colours() == 4
        game.reach(State.ENDING)
        assert game["wLagFrames"] == 0


def test_the_title_waits_for_start_or_a(game: Game) -> None:
    game.reach(State.TITLE)
    game.hold(B | RIGHT, 300)
    assert game["wState"] == State.TITLE
    game.begin(A)
    assert (game["wLevel"], game["wLives"], game["wScore"]) == (1, 3, 0)


def test_holding_a_jumps_higher(game: Game) -> None:
    game.begin()

    def height(frames_held: int) -> int:
        ground = top = game["wPlayerY"]
        for frame in range(60):
            game.machine.tick(A if frame < frames_held else NONE)
            top = min(top, game["wPlayerY"])
        return ground - top

    assert 16 < height(2) < 32 < height(30) < 48


def test_the_screen_edge_stops_the_piglet(game: Game) -> None:
    game.begin()
    game.hold(LEFT, 120)
    assert (game["wPlayerX"], game["wCameraX"]) == (8, 0)


def test_start_pauses(game: Game) -> None:
    game.begin()
    game.hold(START, 2)
    game.hold(RIGHT, 30)
    assert (game["wState"], game["wPlayerX"]) == (State.PAUSED, 40)
    game.hold(START, 2)
    assert game["wState"] == State.PLAYING


def test_three_mishaps_end_the_game_and_bring_back_the_title(game: Game) -> None:
    game.begin()
    for lives in (2, 1, 0):
        game.reach(State.PLAYING)
        game.hold(RIGHT, 140)
        game.hold(RIGHT | A, 30)  # Over the crate, and on into the first snail.
        game.reach(State.DYING, RIGHT)
        game.hold(NONE, 2)
        assert game["wLives"] == lives
    game.reach(State.GAME_OVER)
    game.begin()
    assert (game["wLevel"], game["wLives"], game["wScore"]) == (1, 3, 0)


def test_a_pit_sends_the_piglet_back_to_the_flag(
    game: Game, level_inputs: dict[int, list[int]]
) -> None:
    game.begin()
    inputs = iter(level_inputs[1])
    while game["wPlayerX"] < 1790:
        game.machine.tick(next(inputs))
    game.reach(State.DYING, RIGHT)
    assert game["wPlayerY"] > 144
    score = game["wScore"]
    game.reach(State.PLAYING)
    assert game["wPlayerX"] == game["wCheckpointX"] > 1000
    assert game["wScore"] == score


def test_music_plays(game: Game) -> None:
    game.reach(State.TITLE)
    game.hold(NONE, 2)
    game.machine.tick(NONE, sound=True)
    assert np.ptp(game.machine.sound()) > 0


def test_the_manual_gives_every_address() -> None:
    manual = (ROOT / "tools/carts/README.md").read_text().partition("## Apple Snake")[0]
    rows = re.findall(r"^\| `(\w{4})` \| `(w\w+)` \|", manual, re.MULTILINE)
    assert {name: int(address, 16) for address, name in rows} == SYMBOLS


@pytest.mark.slow
@pytest.mark.skipif(shutil.which("sdcc") is None, reason="sdcc is not installed")
def test_the_sources_rebuild_the_rom() -> None:
    command = [sys.executable, str(ROOT / "tools/carts/build.py"), "--check"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
