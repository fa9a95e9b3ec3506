"""Wasteful runs of the bundled game, and a judge that knows its memory."""

from pathlib import Path

from piglet.game import Fact, Facts
from piglet.game.lab import hold
from piglet.gameboy import load_rom, power_on
from piglet.gameboy.buttons import START, UP
from piglet.goals import parse
from piglet.session.inputs import parse_inputs

STATE, LEVEL, LIVES, SCORE, PLAYER_X = 0xC0A7, 0xC0A8, 0xC0A9, 0xC0AB, 0xC0AD
ROM = load_rom("truffle-trot")
FACTS = Facts(
    player_x=Fact("signed($C0AD, 2)"),
    player_y=Fact("[$C0AF]"),
    score=Fact("word($C0AB)"),
    lives=Fact("[$C0A9]"),
)
_PATH = Path(__file__).parents[1] / "data" / "truffle-trot-walkthrough.txt"
WALKTHROUGH = parse_inputs(_PATH.read_bytes(), _PATH)
PAUSE = hold(START, 4) + bytes(300) + hold(START, 4)
FIDGETING = (hold(UP, 10) + bytes(10)) * 10
PAUSED = WALKTHROUGH[:150] + FIDGETING + PAUSE + WALKTHROUGH[150:600]


def standing(inputs):
    """The state, the level, the lives, the score and the player's x, after these inputs."""
    with power_on(ROM) as machine:
        machine.run(inputs)
        memory = machine.view()
        words = (int.from_bytes(memory[at : at + 2], "little") for at in (SCORE, PLAYER_X))
        return memory[STATE], memory[LEVEL], memory[LIVES], *words


def ever_holds(condition, inputs):
    holds, seen = parse(condition), False
    with power_on(ROM) as machine:
        for buttons in inputs:
            machine.tick(buttons)
            seen |= bool(holds(machine))
    return seen
