"""The reader of GB Studio 3 and 4, on a cartridge of ours that has that engine's table."""

import pytest
from games import GARDEN_WALK, garden, hold, is_same_number, read, studied, values
from programs_in_c import studio_table

from piglet.game import Fact, Facts
from piglet.gameboy.buttons import DOWN, UP

RUN = GARDEN_WALK + hold(DOWN, 40) + hold(UP, 40) + hold(DOWN, 200)
LESSON = 12_000


def sources(facts):
    return [each and each.source for each in (facts.player_x, facts.player_y)]


def finds_the_player(rom, facts, slack):
    axes = (facts.player_x, "word(wX) / 16"), (facts.player_y, "word(wY) / 16")
    return all(is_same_number(rom, RUN, fact, true, slack=slack) for fact, true in axes)


@pytest.mark.parametrize("row_end", [b"", b"\x01"], ids=["before 4.3", "from 4.3"])
def test_the_engines_variables_are_read_exactly(row_end):
    rom = garden(table=studio_table(row_end=row_end))
    facts = studied(rom, RUN, LESSON)
    assert "GB Studio" in facts.engine
    exact = facts.player_x, facts.player_y, facts.scene, facts.locked
    assert {(fact.source, fact.confidence) for fact in exact} == {("engine", 1)}
    assert finds_the_player(rom, facts, slack=0)
    rows = values(rom, RUN, "[wState] == 2", facts.locked.expression)[10:]
    assert set(rows) == {(1, 0), (0, 1)}
    rooms = [room for (room,) in values(rom, RUN, "[wRoom]")]
    pairs = zip(read(rom, RUN, facts).scenes, rooms, strict=True)
    assert {pair for pair in pairs if pair[0] is not None} == {(0, 0), (1, 1), (2, 2)}


def test_with_readers_off_the_table_makes_no_difference():
    facts = studied(garden(table=studio_table()), RUN, LESSON, engine_readers=False)
    assert facts == studied(garden(), RUN, LESSON)
    assert (facts.engine, sources(facts)) == (None, ["experiment"] * 2)


def test_experiments_find_a_player_that_the_table_misplaces():
    rom = garden(table=studio_table(actors=0xC600))
    facts = studied(rom, RUN, LESSON)
    assert sources(facts) == ["experiment"] * 2
    assert finds_the_player(rom, facts, slack=4)
    assert facts.scene.source == "engine"


def test_a_scene_and_a_lock_that_do_not_hold_are_not_believed():
    facts = studied(garden(table=studio_table(scene=0xC0C0, lock=0xC010)), RUN, LESSON)
    assert sources(facts) == ["engine"] * 2
    assert facts.scene is None or facts.scene.source == "experiment"
    assert facts.locked is None


def test_a_users_fact_wins_over_the_engines():
    given = Facts(scene=Fact("[$C001]"))
    facts = studied(garden(table=studio_table()), RUN, LESSON, given)
    assert (facts.scene, sources(facts)) == (given.scene, ["engine"] * 2)
