"""Places where the player is alive and in control, and can get no further."""

from pathlib import Path

import pytest
from PIL import Image
from planted import checked, kinds
from programs_in_c import built

from piglet.gameboy import has_fast_path, load_rom, power_on
from piglet.session.inputs import parse_inputs
from piglet.settings import Settings

pytestmark = pytest.mark.skipif(not has_fast_path(), reason="it needs the compiled engine")

ROOM, ROW, HAS_KEY, IS_BLOCKED = 0xC001, 0xC003, 0xD000, 0xD002
# In the order of the cartridge's flaws, each with what holds once the player has run into it.
FLAWS = {
    "a pit": lambda memory: memory[ROOM] == 1 and memory[ROW] > 48,
    "a missing exit": lambda memory: memory[ROOM] == 5,
    "a wasted key": lambda memory: memory[ROOM] < 3 and not memory[HAS_KEY],
    "a door that shuts": lambda memory: memory[ROOM] == 2 and not memory[HAS_KEY],
    "a blocked way": lambda memory: memory[ROOM] < 2 and memory[IS_BLOCKED],
}


def dungeon(flaw, is_sound, crashes_in_cellar=False):
    rules = list(FLAWS).index(flaw), is_sound, crashes_in_cellar
    rom = built(Path(__file__).with_name("dungeon.c"), b"DUNGEON", rules=rules)
    Path("game.gb").write_bytes(rom.data)
    return Path("game.gb")


def check(rom, folder="out", seed=0, **plan):
    quick = {"frames": 40_000, "dead_end_share": 2.5, "probe_share": 0, "draws_map": False}
    return checked(rom, folder, **quick | plan, tap_share=0, settings=Settings(seed=seed))


def first_to_find(rom, folder="out"):
    """A search may miss the way into a dead end, so a few seeds are tried."""
    return next(result for seed in range(4) if (result := check(rom, folder, seed)).findings)


@pytest.mark.slow
@pytest.mark.parametrize("flaw", FLAWS)
def test_each_kind_is_found_with_a_short_way_there_and_its_picture(flaw):
    result = first_to_find(rom := dungeon(flaw, False))
    assert (kinds(result), result.verdict) == ([("dead-end", False)], "clean")
    evidence = result.findings[0].evidence
    with power_on(load_rom(rom)) as machine:
        machine.run(parse_inputs(evidence.inputs.read_bytes(), evidence.inputs))
        assert FLAWS[flaw](machine.memory) and evidence.frame < 600
        machine.tick(0, render=True)
        assert (
            Image.open(evidence.screenshot).convert("RGB").tobytes() == machine.picture().tobytes()
        )


@pytest.mark.parametrize("flaw", FLAWS)
def test_the_sound_twins_are_not_accused(flaw):
    assert check(dungeon(flaw, True)).findings == []


@pytest.mark.slow
def test_a_baseline_says_whether_a_dead_end_is_still_there():
    first_to_find(dungeon("a missing exit", False), "old/game")

    def status(is_sound, **plan):
        result = check(dungeon("a missing exit", is_sound), baseline=Path("old"), **plan)
        return [(old.kind, old.status) for old in result.baseline], len(result.findings)

    assert status(False, dead_end_share=0.01) == ([("dead-end", "still there")], 1)
    assert status(True, dead_end_share=0.01) == ([("dead-end", "not reproduced")], 0)
    assert status(False, frames=100) == ([("dead-end", "not tested")], 0)

    # Standing still in the cellar now crashes the game, which must not spoil the check.
    result = check(dungeon("a missing exit", False, True), baseline=Path("old"))
    assert [old.status for old in result.baseline] == ["not reproduced"]
    assert result.verdict != "error" and "dead-end" not in dict(kinds(result))


def test_they_are_not_sought_if_they_are_ignored():
    assert check(dungeon("a pit", False), ignore=("dead-end",)).findings == []
