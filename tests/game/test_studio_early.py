"""The reader for GB Studio 1 and 2, on cartridges that imitate a few of their instructions."""

import pytest
from cartridges import BOOT_FRAMES, as_rom, cartridge

from piglet.game.facts import Facts
from piglet.game.lab import Lab, hold
from piglet.game.senses import Senses
from piglet.game.studio_early import read_engine
from piglet.game.trials import try_buttons
from piglet.gameboy import power_on
from piglet.gameboy.buttons import DOWN, RIGHT

RUNNING, NEXT_SCENE, SCENE, SCRIPT, DIALOGUE, X = 0xC010, 0xC012, 0xC014, 0xC020, 0xC021, 0xC030
Y = {1: X + 1, 2: X + 2}
ENGINE = "GB Studio 1 or 2"

# The reader looks for these instructions. The cartridge jumps over them.
VERSION_1 = """
    21 10 C0 77 21 12 C0 2A 5E 21 14 C0 22 73 01 30 C0 0A 11 40 C0 12 01 41 C0 11 2F C0 21 02 00 19
    AF 21 20 C0 B6 CA 00 02 AF 21 42 C0 B6 C2 00 02 C3 00 02 21 00 00
"""
VERSION_2 = """
    21 10 C0 36 01 21 12 C0 2A 5E 21 14 C0 22 73 21 40 C0 36 00 23 36 C0 21 42 C0 36 10
    21 38 C0 36 00 21 37 C0 36 01 21 3F C0 36 00 21 40 C0 36 02 11 00 00
"""
EARLY_LOCK = (
    "CD 00 02 21 20 C0 4E 79 B7 C2 00 02 21 21 C0 7E B7 20 00 AF F5 33 CD 00 02 33 21 21 C0"
)
LATE_LOCK = "CD 00 02 FA 20 C0 B7 20 00 FA 21 C0 B7 20 00 AF F5 33 CD 00 02 33 FA 21 C0"
BUILDS = {
    "1": (1, VERSION_1),
    "2, early": (2, VERSION_2 + EARLY_LOCK),
    "2, late": (2, VERSION_2 + LATE_LOCK),
}
each_build = pytest.mark.parametrize(("version", "marks"), BUILDS.values(), ids=BUILDS)


def imitation(marks, x, y):
    """The pad moves one sprite, whose place is kept at x and y."""
    x, y = (address.to_bytes(2, "little").hex(" ") for address in (x, y))
    return cartridge(f"""
        3E 93 E0 40 3E E4 E0 48 3E FF EA 10 80         ; show sprites, and draw tile 1
        21 {x} CB 40 28 01 34 CB 48 28 01 35 7E EA 01 FE  ; Right and Left
        21 {y} CB 58 28 01 34 CB 50 28 01 35 7E EA 00 FE  ; Down and Up
        3E 01 EA 02 FE
        18 {len(marks.split()):02X} {marks}
    """)


def read(marks, x, y, memory=None, moments=6):
    """Reads the engine from trials along a walk through scene 300."""
    with power_on(as_rom(imitation(marks, x, y))) as machine:
        machine.run(bytes(BOOT_FRAMES + 5))
        scene = {SCENE: 44, SCENE + 1: 1, NEXT_SCENE: 44, NEXT_SCENE + 1: 1, RUNNING: 1}
        lab, trials = Lab(machine), []
        lab.fork(machine.snapshot(), b"", {x: 30, y: 30, **scene, **(memory or {})})
        for _ in range(moments):
            lab.run(hold(RIGHT | DOWN, 15))
            snapshot = machine.snapshot()
            trials.append(try_buttons(lab, snapshot))
            machine.restore(snapshot)
        return read_engine(lab, trials)


def sensed(facts, memory):
    """The scene, the place and the lock that the facts give when memory holds these bytes."""
    with power_on(as_rom(cartridge())) as machine:
        machine.run(bytes(BOOT_FRAMES + 5))
        Lab(machine).fork(machine.snapshot(), b"", memory)
        senses = Senses(facts)
        return senses.scene(machine), *senses.places(machine), senses.locked(machine)


def test_version_1_is_read():
    facts = read(VERSION_1, X, Y[1])
    assert facts.engine == ENGINE
    assert {each.source for each in (facts.scene, facts.player_x, facts.locked)} == {"engine"}
    assert sensed(facts, {NEXT_SCENE + 1: 1, SCENE + 1: 1, X: 48, Y[1]: 8}) == (256, (40, 0), 0)
    # The engine spoils its own index during a fade, and y wraps in the last row of a tall scene.
    assert sensed(facts, {NEXT_SCENE: 5, SCENE: 6, X: 8, Y[1]: 0, SCRIPT: 7}) == (5, (0, 248), 1)


@pytest.mark.parametrize("lock", [EARLY_LOCK, LATE_LOCK], ids=["early", "late"])
def test_version_2_is_read(lock):
    facts = read(VERSION_2 + lock, X, Y[2])
    assert facts.engine == ENGINE
    memory = {SCENE + 1: 1, NEXT_SCENE: 9, X: 44, X + 1: 1, Y[2]: 0xFE, Y[2] + 1: 0xFF}
    assert sensed(facts, memory) == (256, (300, -2), 0)
    assert [sensed(facts, {address: 7})[-1] for address in (SCRIPT, DIALOGUE)] == [1, 1]


def test_another_engine_is_not_read():
    assert read("", X, Y[1]) is None


@each_build
def test_nothing_is_stated_without_trials(version, marks):
    assert read(marks, X, Y[version], moments=0) == Facts(engine=ENGINE)


@each_build
def test_a_player_who_is_kept_elsewhere_is_left_out(version, marks):
    facts = read(marks, X + 0x30, Y[version] + 0x30)
    assert facts.scene
    assert (facts.player_x, facts.player_y, facts.locked) == (None, None, None)


def test_a_player_whom_no_figure_follows_is_left_out():
    facts = read(VERSION_1, Y[1], X + 0x30)  # Right and Left change what should be y.
    assert (facts.player_x, facts.player_y) == (None, None)


@each_build
def test_a_lock_that_is_held_during_play_is_left_out(version, marks):
    facts = read(marks, X, Y[version], {SCRIPT: 7})
    assert facts.player_x
    assert facts.locked is None


@pytest.mark.parametrize("memory", [{RUNNING: 0}, {NEXT_SCENE: 3}])
def test_a_scene_that_the_game_does_not_keep_is_left_out(memory):
    facts = read(VERSION_2, X, Y[2], memory)
    assert facts.player_x
    assert facts.scene is None
