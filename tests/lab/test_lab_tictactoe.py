"""The fast tables and programs, against rules and an interpreter written the plain way."""

from collections import Counter
from fractions import Fraction
from itertools import islice
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from piglet.lab.tictactoe import coevolution, examiner, games, methods, playouts, rules, search
from piglet.lab.tictactoe.champions import read_champion
from piglet.lab.tictactoe.examiner import examine, perfect_play, random_play
from piglet.lab.tictactoe.programs import LANGUAGE, moves_of, moves_of_rules
from piglet.lab.tictactoe.rulebooks import Rulebooks, as_program
from piglet.lab.tictactoe.rules import AFTER, BOARDS, LEGAL, PASS, START, position_of
from piglet.trees import Language, read_tree
from piglet.trees.primitives import CONTROL, LOGIC, constants, method, whole_numbers
from piglet.trees.variation import Trees

seeds = st.integers(0, 10**6)


class Moved(Exception):
    pass


def read(board, x, y):
    return board[3 * y + x] if x < 3 and y < 3 else 0


def move(board, x, y):
    if x < 3 and y < 3 and not board[3 * y + x]:
        raise Moved(3 * y + x)
    return 0


PLAIN = Language(
    [
        *CONTROL,
        *LOGIC,
        constants(whole_numbers(0, 3)),
        method("read", 2, read),
        method("move", 2, move),
    ]
)


def plain_move(code, board):
    try:
        code(board)
    except Moved as moved:
        return moved.args[0]
    return PASS


def at(sketch):
    """x is the player to move."""
    return position_of([".xo".index(sign) for sign in sketch.replace(" ", "")])


def player(text):
    return moves_of(read_tree(LANGUAGE, text))


def test_the_rules_give_the_known_numbers_of_games():
    ends, layer = Counter(), Counter([START])
    for ply in range(9):
        layer, before = Counter(), layer
        for position, ways in before.items():
            for after in (AFTER[position][square] for square in LEGAL[position]):
                if rules.is_over(after):
                    ends["draw" if after == rules.DRAWN else "xo"[ply % 2]] += ways
                else:
                    layer[after] += ways
    assert ends == {"x": 131_184, "o": 77_904, "draw": 46_080}
    assert len(playouts.reachable()) == 4520
    assert examiner.worth(START) == 0


@given(seeds)
def test_a_program_moves_as_it_would_on_one_board(seed):
    rng = Random(seed)
    program = Trees(LANGUAGE, (3, 6)).spawn(rng)
    moves, code = moves_of(program), PLAIN.compile(program)
    for position in rng.sample(range(len(BOARDS)), 40):
        assert moves[position] == plain_move(code, BOARDS[position])


def test_off_the_board_is_blank_and_an_illegal_move_does_nothing():
    assert set(player("(when (read 3 0) (move 1 1))")) == {PASS}
    moves = player("(do (move 3 3) (do (move 0 0) (move 2 1)))")
    assert [moves[at(s)] for s in ("... ... ...", "o.. ... ...", "o.. ..x ...")] == [0, 5, PASS]


@given(seeds)
def test_a_rulebook_moves_as_its_program(seed):
    book = Rulebooks().spawn(Random(seed))
    assert np.array_equal(moves_of_rules(book), moves_of(as_program(book)))


def test_sampled_games_agree_with_the_examiner():
    moves = player("(do (move 1 1) (do (move 0 0) (do (move 2 2) (move 2 0))))")
    dice = np.random.default_rng(0)
    for fixtures in (games.fixtures(20_000, dice), games.each_its_own(20_000, dice, 1)):
        outcomes = games.play([moves], fixtures).outcomes
        sampled = [(outcomes == result).mean() for result in (1, 0, -1)]
        assert sampled == pytest.approx(examine(moves.item, random_play), abs=0.015)


def test_legal_turns_are_counted_and_two_who_pass_draw():
    once, never = player("(move 1 1)"), player("0")
    results = games.play([once, never], games.fixtures(2, np.random.default_rng(0), 1, 0), [never])
    assert results.outcomes.tolist() == [[0, 0], [0, 0]]
    assert games.legal_turns([once, never], results).tolist() == [2, 0]
    assert games.legal_share([once, never], results) == 2 / (4 * games.ROUNDS)


def test_the_examiner_fails_a_weak_player_and_passes_a_perfect_one():
    assert examine(lambda position: LEGAL[position][0], perfect_play).lost > 0.5
    assert examine(lambda position: perfect_play(position)[0], perfect_play) == (0, 1, 0)


def test_the_shipped_champion_cannot_be_beaten():
    code = PLAIN.compile(read_champion())
    record = examine(lambda position: plain_move(code, BOARDS[position]), random_play)
    assert record.lost == 0
    assert record.won > 0.75


def test_legal_play_emerges():
    history = islice(methods.against_random(Random(0), 6, 100), 20)
    shares = [games.legal_share(generation.players, generation.results) for generation in history]
    assert shares[0] < 0.3 and shares[-1] > 0.6


def test_a_turn_ends_only_when_the_rival_is_beaten():
    generations = list(islice(methods.taking_turns(Random(0)), 20))
    champions = [g.players[g.leader] for g in generations if g.crowned]
    lineage = lineage_of(champions)
    assert len(champions) > 3
    assert (np.diagonal(lineage.margins, -1) > 0).all()


def lineage_of(players):
    champions = [coevolution.Champion(0, (), moves) for moves in players]
    return coevolution.Lineage(champions, champions[-1], 0, 0)


def test_circles_and_relapses_are_counted():
    lineage = lineage_of([player("0")] * 3)
    assert (lineage.circles, lineage.relapses) == (0, 0)
    vars(lineage)["margins"] = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]])
    assert (lineage.circles, lineage.relapses) == (1, 1 / 3)


def test_the_hall_of_fame_learns_without_the_examiner():
    examiner.worth.cache_clear()
    lineage = coevolution.breed(coevolution.BEST, Random(0), 2500)
    assert examiner.worth.cache_info().misses == 0
    assert lineage.programs == 2500
    assert examine(lineage.final.moves.item, random_play).lost < 0.15


@pytest.mark.parametrize("think", search.SEARCHES.values())
def test_both_searches_take_the_centre_a_win_and_a_plain_block(think):
    positions = [START, at("xx. oo. ..."), at("oo. .x. ...")]
    assert [think(position, Random(0), 4000).move for position in positions] == [4, 2, 2]


def test_playouts_cannot_tell_this_block_from_a_blunder_and_tree_search_can():
    position = at("... x.o ..o")
    assert (playouts.forced_block(position), playouts.best_blunder(position)) == (2, 0)
    assert {search.limit_of_playouts(AFTER[position][s]) for s in (0, 2)} == {Fraction(-4, 15)}
    assert {search.by_playouts(position, Random(seed), 3000).move for seed in range(8)} >= {0, 2}
    assert {search.by_tree_search(position, Random(seed), 1000).move for seed in range(8)} == {2}
