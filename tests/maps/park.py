"""The game in park.c, runs of it, and its true scenery."""

from pathlib import Path

import numpy as np
from programs_in_c import built

from piglet.game import Fact, Facts, Reader
from piglet.gameboy import power_on
from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, UP, A
from piglet.maps import make_map
from piglet.maps.tour import attempts
from piglet.replay.timeline import Timeline

FIELD, HOUSE, CELLAR = range(3)
WORDS = 'Mind the pond, said <b onclick="run()">the old gardener</b> to her as she went on her way'
STATUE = slice(32, 40), slice(300, 308)


def hold(buttons, frames):
    return bytes([buttons]) * frames


OPENING = bytes(240)
TO_THE_MIDDLE = OPENING + hold(RIGHT, 200)  # She then stands at 224, 64.
TO_THE_HOUSE = TO_THE_MIDDLE + hold(A, 60) + hold(RIGHT, 400) + bytes(60)
TO_THE_CELLAR = TO_THE_MIDDLE + hold(UP, 70) + bytes(160)
THROUGH_THE_CELLAR = TO_THE_CELLAR + hold(RIGHT, 80) + bytes(120) + hold(LEFT, 200)
INTO_THE_POND = TO_THE_MIDDLE + hold(DOWN, 60) + bytes(200)


def rom(title=b"PARK"):
    return built(Path(__file__).with_name("park.c"), title, table=WORDS.encode() + b"\0")


def facts(source="user"):
    texts = {"player_x": "word($C002)", "player_y": "[$C004]", "lives": "[$C010]"}
    texts |= {"scene": "[$C000]"} if source == "engine" else {}
    return Facts(**{name: Fact(text, source=source) for name, text in texts.items()})


def scenery(scene):
    """In shades of grey."""
    tiles = np.zeros((16, 64 if scene == FIELD else 20), np.uint8)
    for column in range(tiles.shape[1]):
        noise = column * 4 + scene
        for row in range(16):
            noise = (noise * 5 + column + 1) % 256
            tiles[row, column] = 64 + 32 * scene + noise // 8
    stripes = np.unpackbits(tiles, axis=1).repeat(8, axis=0)
    return np.array([255, 153, 85])[stripes * np.resize([1, 2], (len(stripes), 1))]


def chart_of(best, *others, known=None, marked=(), **limits):
    """Each of the other runs forks from the best one. `marked` numbers some of them."""
    timeline, ends = Timeline(), []
    timeline.extend(best, [])
    for run in others:
        fork = next(at for at, (a, b) in enumerate(zip(run, best, strict=False)) if a != b)
        timeline.extend(run[fork:], [(len(timeline), fork)])
        ends.append(len(timeline))
    with power_on(rom()) as machine:
        return make_map(
            Reader(machine, facts() if known is None else known),
            timeline,
            len(best),
            sights=[attempts(timeline)],
            marked=[ends[number] for number in marked],
            **{"longest_run": 10_000, "other_frames": 10_000} | limits,
        )
