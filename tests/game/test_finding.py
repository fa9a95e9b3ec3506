"""What the experiments find, judged by the games' own variables."""

import pytest
from cartridges import IDLE, as_rom, cartridge
from games import (
    GARDEN_OPENING,
    GARDEN_WALK,
    TROT,
    WIN,
    garden,
    hold,
    is_same_number,
    read,
    studied,
    tap,
    true_facts,
    truth,
    values,
)

from piglet.game import Fact, Facts
from piglet.game.lab import Lab
from piglet.game.title import find_title_data
from piglet.gameboy import load_rom, power_on
from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, UP, A

SEEDS = (1, 2)  # The tests of `piglet inspect` use 0.
# It ends in the pond, so that lives and y change too.
GARDEN_RUN = GARDEN_WALK + (hold(LEFT | UP, 90) + hold(RIGHT, 90)) * 3 + hold(DOWN, 300)


@pytest.fixture(scope="module", params=SEEDS)
def trot(request):
    """From a run into the third level."""
    return studied(TROT, WIN[:4200], 100_000, seed=request.param)


@pytest.fixture(scope="module", params=SEEDS)
def won(request):
    return studied(TROT, WIN, 100_000, seed=request.param)


@pytest.mark.parametrize(
    ("name", "true"), [("player_x", "word(wPlayerX)"), ("player_y", "[wPlayerY]")]
)
def test_the_position_is_the_players_own_in_the_level(trot, name, true):
    assert is_same_number(TROT, WIN, getattr(trot, name), true, slack=4)


@pytest.mark.slow
def test_the_camera_is_not_taken_for_a_player_who_never_turns_back(won):
    assert is_same_number(TROT, WIN, won.player_x, "word(wPlayerX)", slack=4)


def test_the_score_is_the_games_own(won):
    assert is_same_number(TROT, WIN, won.score, "word(wScore)")


def test_lives_are_found_and_no_health_is_made_up(trot):
    assert is_same_number(TROT, WIN, trot.lives, "[wLives]")
    assert trot.health is None


def test_the_scene_has_one_value_for_each_level(won):
    rows = values(TROT, WIN, "[wState] == 3", won.scene.expression, "[wLevel]")
    pairs = {(scene, level) for is_playing, scene, level in rows if is_playing}
    assert len(pairs) == len({scene for scene, _ in pairs}) == 4


def test_what_experiments_found_says_so_and_is_never_certain(trot):
    found = [fact for fact in trot.named().values() if fact]
    assert {fact.source for fact in found} == {"experiment"}
    assert all(0 < fact.confidence < 1 for fact in found)
    assert trot.engine is None


def test_the_shortest_lesson_gives_the_position():
    facts = studied(TROT, WIN[:2500], 12_000)
    assert is_same_number(TROT, WIN, facts.player_x, "word(wPlayerX)", slack=4)


def test_she_gets_past_the_title_herself_if_the_run_never_did():
    rom, never_began = garden(), bytes(100)
    facts = studied(rom, never_began, 30_000)
    assert is_same_number(rom, GARDEN_RUN, facts.player_y, "word(wY) / 16", slack=4)


def test_the_same_seed_gives_the_same_facts():
    first, second = (studied(garden(health=True), GARDEN_RUN, 40_000, seed=7) for _ in range(2))
    assert first == second != Facts()


@pytest.mark.parametrize(
    ("form", "zeros", "true"),
    [
        ("bcd", 0, "bcd(wScore, 2)"),
        ("bcd", 2, "bcd(wScore, 2) * 100"),
        ("digits", 1, "digits_be(wScore, 4) * 10"),
        ("tiles", 0, "digits_be(wScore, 4) - 48 * 1111"),
    ],
)
def test_a_score_reads_as_it_is_drawn_however_it_is_kept(form, zeros, true):
    rom = garden(form, zeros=zeros)
    assert is_same_number(rom, GARDEN_RUN, studied(rom, GARDEN_RUN, 50_000).score, true)


def test_a_score_that_averages_a_point_a_second_is_no_clock():
    rom = garden(points=3)
    run = GARDEN_WALK + (hold(LEFT, 100) + hold(RIGHT, 100)) * 4
    assert is_same_number(rom, run, studied(rom, run, 50_000).score, "bcd(wScore, 2)")


@pytest.mark.parametrize("seed", SEEDS)
def test_a_game_that_counts_coins_and_shows_lives_has_no_score_or_health(seed):
    rom = garden(score=None)
    facts = studied(rom, GARDEN_RUN, 50_000, seed=seed)
    assert (facts.score, facts.health) == (None, None)
    assert is_same_number(rom, GARDEN_RUN, facts.lives, "[wLives]")


def test_a_board_game_has_no_score_lives_or_health():
    moves = b"".join(tap(A) + bytes(40) + tap(way) for way in (RIGHT, DOWN, LEFT, UP, RIGHT) * 6)
    facts = studied(load_rom("pig-tac-toe"), bytes(200) + moves, 40_000)
    assert (facts.score, facts.lives, facts.health) == (None, None, None)


def test_nothing_is_known_of_a_game_that_does_nothing():
    assert studied(as_rom(cartridge(IDLE)), bytes(range(256)) * 3, 30_000) == Facts()


@pytest.mark.parametrize("seed", SEEDS)
def test_health_is_told_from_lives(seed):
    rom = garden(health=True)
    facts = studied(rom, GARDEN_RUN, 60_000, seed=seed)
    assert is_same_number(rom, GARDEN_RUN, facts.health, "[wHealth]")
    assert is_same_number(rom, GARDEN_RUN, facts.lives, "[wLives]")


def test_a_later_level_may_have_another_figure():
    rom = garden(boat=True)
    tacks = (hold(RIGHT | DOWN, n) + hold(RIGHT | UP, n) + hold(LEFT, 2 * n) for n in range(37, 49))
    sailing = b"".join(tacks)
    run = GARDEN_OPENING + hold(RIGHT, 330) + sailing
    on_foot = true_facts(rom, player_x="word(wX) / 16", player_y="word(wY) / 16")
    assert len(read(rom, run, on_foot).first_visits) == 2
    facts = studied(rom, run, 40_000, on_foot)
    (boat,) = facts.other_positions
    afloat = values(rom, run, f"{boat.x.expression} - [wBoatX]")[-len(sailing) // 20 :]
    assert max(afloat)[0] - min(afloat)[0] <= 2
    assert len(read(rom, run, facts).first_visits) == 3


def test_no_experiment_overrules_a_user():
    given = Facts(player_x=Fact("[$C7F0]"), lives=Fact("[$C7F1]"), absent=("score", "scene"))
    facts = studied(garden(), GARDEN_RUN, 50_000, given)
    assert (facts.player_x, facts.lives) == (given.player_x, given.lives)
    assert (facts.score, facts.scene) == (None, None)


@pytest.mark.slow
def test_the_camera_is_not_taken_for_the_player():
    assert is_same_number(
        TROT, WIN, studied(TROT, WIN, 100_000).player_x, "word(wPlayerX)", slack=4
    )


@pytest.mark.slow
def test_a_score_is_not_given_up_for_the_truffles():
    assert is_same_number(TROT, WIN, studied(TROT, WIN[:4200], 100_000).score, "word(wScore)")


def test_a_score_of_about_a_point_a_second_is_no_clock():
    assert studied(TROT, WIN[:2500], 50_000).score.expression == truth(TROT, "word(wScore)")


def test_a_run_on_the_title_gives_no_false_position():
    facts = studied(TROT, bytes(600), 30_000)
    assert not facts.player_y or is_same_number(TROT, WIN, facts.player_y, "[wPlayerY]", slack=4)


def test_the_position_is_not_a_local_variable_on_the_stack():
    assert "$DF" not in studied(garden(), GARDEN_RUN, 30_000).player_x.expression


def test_the_titles_data_is_read_again_after_a_game_over_and_not_in_play():
    with power_on(TROT) as machine:
        start, title = machine.snapshot(), set(find_title_data(Lab(machine)).tolist())
        trace = machine.trace(coverage=True)
        machine.restore(start)
        machine.run(WIN[:300], rebuilding=True)
        first_level = machine.snapshot()
        machine.run(WIN[300:7000])
        assert title and title.isdisjoint(trace.take_marks())
        machine.restore(first_level)
        machine.run((hold(RIGHT, 400) + tap(A)) * 20)
        assert title <= set(trace.take_marks())
