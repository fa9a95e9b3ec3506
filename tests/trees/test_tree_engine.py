import operator
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from piglet.brains.senses import LANGUAGE
from piglet.evolution.breeding import Breeder
from piglet.evolution.selection import Scored, lexicase, ranked, tournament
from piglet.trees import Language, TreeError, read_tree, variation, write_tree
from piglet.trees.primitives import constants, function, method, whole_numbers
from piglet.trees.simplify import simplify
from piglet.trees.variation import Trees

ALGEBRA = Language(
    [
        function("+", 2, operator.add),
        function("-", 2, operator.sub),
        function("*", 2, operator.mul),
        method("x", 0, lambda x: x, weight=2),
        constants(whole_numbers(0, 3, (-99, 99))),
    ]
)
XS = np.arange(1.0, 11.0)
seeds = st.integers(0, 10**6)


def values(tree):
    return ALGEBRA.compile(tree)(XS) + 0 * XS


def test_a_program_computes():
    tree = read_tree(ALGEBRA, "(- (* x x) (+ x -2))")
    assert ALGEBRA.compile(tree)(5) == 22
    assert (len(tree), ALGEBRA.depth(tree)) == (7, 3)


@given(seeds, st.sampled_from([ALGEBRA, LANGUAGE]), st.integers(10, 100))
def test_text_reads_back(seed, language, width):
    tree = Trees(language).spawn(Random(seed))
    assert read_tree(language, write_tree(language, tree, width)) == tree


@given(seeds)
def test_children_are_whole_trees_within_the_limits(seed):
    rng, trees = Random(seed), Trees(LANGUAGE, max_size=25, max_depth=6)
    tree = trees.spawn(rng)
    for _ in range(15):
        tree = trees.mutate(trees.cross(tree, trees.spawn(rng), rng), rng)
        assert LANGUAGE.end(tree, 0) == len(tree) <= 25
        assert LANGUAGE.depth(tree) <= 6


def test_the_first_trees_are_ramped():
    rng = Random(0)
    depths = {ALGEBRA.depth(Trees(ALGEBRA, (2, 5)).spawn(rng)) for _ in range(200)}
    assert depths == {1, 2, 3, 4, 5}


@pytest.mark.parametrize("mutation", [kind for kind, _ in variation.MUTATIONS])
def test_each_mutation_changes_trees(mutation):
    tree, rng = read_tree(ALGEBRA, "(+ (* x 3) (- x 1))"), Random(0)
    assert len({mutation(ALGEBRA, tree, rng) for _ in range(40)}) > 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "ends too early"),
        ("(+ x", "ends too early"),
        ("(+ x 1 2)", "takes 2 arguments, not 3"),
        ("(+ x 1) x", "after its end"),
        ("(eval x)", "unknown word"),
        ("+", "needs brackets"),
        ("100", "from -99 to 99"),
        ("(+ 1 " * 10_000, "nested over 64"),
        ("(+ " + "1 " * 100_000, "over 2,000 nodes"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_text_is_explained(text, cause):
    with pytest.raises(TreeError, match=cause):
        read_tree(ALGEBRA, text)


@given(st.lists(st.sampled_from(["(", ")", "if", "press", "a", "byte", "$C000", "7", "é", "set"])))
def test_any_text_is_a_program_or_an_error(words):
    try:
        tree = read_tree(LANGUAGE, " ".join(words))
    except TreeError:
        return
    assert LANGUAGE.end(tree, 0) == len(tree)


def test_simplifying_drops_dead_code_and_folds_constants():
    tree = read_tree(ALGEBRA, "(+ (* (+ 2 3) x) (* (- x x) (* x x)))")
    simple = simplify(ALGEBRA, tree, lambda other: (values(other) == values(tree)).all())
    assert write_tree(ALGEBRA, simple) == "(* 5 x)"


def test_lexicase_keeps_specialists_that_tournaments_lose():
    population = [Scored("a", (9, 0)), Scored("b", (0, 9)), *[Scored("c", (5, 5))] * 5]
    rng = Random(0)
    assert {lexicase(population)(rng) for _ in range(50)} == {0, 1}
    assert min(tournament(30)(population)(rng) for _ in range(50)) >= 2


def test_the_smaller_of_two_equals_ranks_first():
    population = [Scored("large", (1,), 9), Scored("small", (1,), 3), Scored("bad", (0,), 1)]
    assert [scored.genome for scored in ranked(population)] == ["small", "large", "bad"]


@pytest.mark.parametrize("selection", [tournament(5), lexicase])
def test_it_finds_a_polynomial_and_never_loses_its_best(selection):
    breeder, rng = Breeder(Trees(ALGEBRA, max_size=30), 150, selection), Random(1)
    trees, best = breeder.first(rng), []
    while len(best) < 30 and 0 not in best:
        scored = [breeder.scored(t, (-abs(values(t) - (XS**2 + XS + 1))).tolist()) for t in trees]
        best.append(ranked(scored)[0].fitness)
        trees = breeder.next(scored, rng)
    assert best == sorted(best)
    assert best[-1] == 0
