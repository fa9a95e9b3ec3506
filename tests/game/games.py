"""The games on which the model is tested, and their truths, which it cannot see."""

import re
from pathlib import Path

import numpy as np
from programs_in_c import built

from piglet import goals
from piglet.game import Fact, Facts, GameModel, Reader
from piglet.gameboy import load_rom, power_on
from piglet.gameboy.buttons import LEFT, RIGHT, START
from piglet.session.inputs import parse_inputs

_WALKTHROUGH = Path(__file__).parents[1] / "data/truffle-trot-walkthrough.txt"
WIN = parse_inputs(_WALKTHROUGH.read_bytes(), _WALKTHROUGH)
TROT = load_rom()
PLAYING = {"TRUFFLE TROT": 3, "GARDEN": 2}  # The value of `wState`.

_GARDEN = Path(__file__).with_name("garden.c")
_VARIABLES = re.findall(r"__at\(0x(\w+)\) \w+ (\w+)", _GARDEN.read_text())
_SCORE_FORMS = (None, "bcd", "digits", "tiles")


def hold(buttons, frames):
    return bytes([buttons]) * frames


def tap(buttons):
    return hold(buttons, 4) + bytes(4)


GARDEN_OPENING = bytes(140) + tap(START) + bytes(32)
# Through the three rooms, back to the second, and into the third again.
GARDEN_WALK = GARDEN_OPENING + hold(RIGHT, 400) + hold(LEFT, 220) + hold(RIGHT, 200)


def garden(score="bcd", *, points=13, zeros=0, health=False, boat=False, table=b""):
    """One variety of the game in garden.c. `table` is data that the game itself never reads."""
    rules = _SCORE_FORMS.index(score), zeros, health, boat, points
    return built(_GARDEN, b"GARDEN", rules=rules, table=table)


def truth(rom, text):
    """An expression in the game's own symbols, with its addresses written out."""
    if rom.title != "GARDEN":
        return goals.parse(text, goals.symbols_for(rom.path)).text
    addresses = {name: f"${address}" for address, name in _VARIABLES}
    return re.sub(r"\bw[A-Z]\w*", lambda name: addresses[name[0]], text)


def true_facts(rom, **texts):
    return Facts(**{name: Fact(truth(rom, text)) for name, text in texts.items()})


def values(rom, run, *texts, every=20):
    """A row of the expressions' values after every so many frames of a run."""
    expressions = [goals.parse(truth(rom, text)) for text in texts]
    rows = []
    with power_on(rom) as machine:
        for frame in range(0, len(run) - every + 1, every):
            machine.run(run[frame : frame + every])
            rows.append(tuple(expression(machine) for expression in expressions))
    return rows


def studied(rom, run, frames, known=None, **options):
    with power_on(rom) as machine:
        model = GameModel(machine, known, **options)
        model.study(run, frames)
    return model.facts


def read(rom, run, facts):
    with power_on(rom) as machine:
        return Reader(machine, facts).read(run)


def is_same_number(rom, run, fact, true, *, slack=0):
    """Whether a fact reads as the truth does in nearly all of a run's play.

    With `slack` it is a coordinate, which may have an origin of its own and trail by so much.
    """
    playing = f"[wState] == {PLAYING[rom.title]}"
    rows = values(rom, run, playing, fact.expression, true) if fact else []
    errors = np.array([found - wanted for is_playing, found, wanted in rows if is_playing])
    if not len(errors):
        return False
    return np.mean(abs(errors - (np.median(errors) if slack else 0)) <= slack) >= 0.95
