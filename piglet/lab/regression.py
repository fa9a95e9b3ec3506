"""Symbolic regression: formulas are evolved from their values at 1 to 100."""

import operator
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from piglet.evolution.breeding import Breeder
from piglet.evolution.pictures import tree_picture
from piglet.evolution.selection import ranked, tournament
from piglet.lab.report import Progress, Report, Table, quiet
from piglet.pictures.layout import beside, stacked
from piglet.pictures.plot import line_plot
from piglet.trees import Language, Primitive, Tree, write_tree
from piglet.trees.language import NUMBER
from piglet.trees.primitives import function, method, whole_numbers
from piglet.trees.simplify import simplify
from piglet.trees.variation import Trees

INPUTS = range(1, 101)

_XS = np.array(INPUTS, float)
_POPULATION, _MAX_SIZE = 200, 60
_PATIENCE, _GAIN = 20, 0.97  # A population that gains less for so many generations starts again.
_ROUNDING = 1e-12


class Target(NamedTuple):
    name: str
    formula: Callable[[Any], Any]
    tolerance: float = 0  # Of the mean relative error.


TARGETS = (
    Target("x^2 + x + 1", lambda x: x**2 + x + 1),
    Target("4x^3 + 2x - 27", lambda x: 4 * x**3 + 2 * x - 27),
    Target("sqrt(x)", np.sqrt, 0.01),
)


def _algebra(kind: Callable[[Any], Any]) -> Language:
    whole = replace(whole_numbers(1, 9, (-999, 999)), write="{:g}".format)
    return Language(
        [
            function("+", 2, operator.add),
            function("-", 2, operator.sub),
            function("*", 2, operator.mul),
            function("/", 2, operator.truediv, 0.5),
            method("x", 0, lambda x: x),
            Primitive(NUMBER, 0, lambda value: lambda x: kind(value), whole, pure=True),
        ]
    )


ALGEBRA, _FRACTIONS = _algebra(float), _algebra(Fraction)


def error_of(tree: Tree, wanted: NDArray[np.float64]) -> float:
    """The mean relative error, which is infinite for a tree that divides by zero."""
    try:
        with np.errstate(all="raise"):
            return float(np.abs(ALGEBRA.compile(tree)(_XS) / wanted - 1).sum()) / len(_XS)
    except ArithmeticError:
        return float("inf")


def is_exact(tree: Tree, target: Target) -> bool:
    """In fractions. Small trees have low degrees, so agreeing 100 times is being the same."""
    code = _FRACTIONS.compile(tree)
    try:
        return all(code(Fraction(x)) == target.formula(x) for x in INPUTS)
    except ZeroDivisionError:
        return False


class Found(NamedTuple):
    tree: Tree
    error: float
    exact: bool
    programs: int
    restarts: int


def evolve(target: Target, rng: Random, budget: int, progress: Progress = quiet) -> Found:
    """Until a tree is good enough, or the budget is spent."""
    wanted = target.formula(_XS)

    def good(tree: Tree) -> bool:
        near = error_of(tree, wanted) < (target.tolerance or _ROUNDING)
        return near and (bool(target.tolerance) or is_exact(tree, target))

    species = Trees(ALGEBRA, (2, 4), _MAX_SIZE)
    breeder = Breeder(species, _POPULATION, tournament(4), crossover=0.4)
    trees, leaders = breeder.first(rng), []
    programs = restarts = stalled = 0
    mark = float("inf")
    while programs + len(trees) <= budget:
        progress(f"evolving {target.name}", programs, budget)
        programs += len(trees)
        # Rounded, or a larger tree would win by the last bit of a float.
        scored = [breeder.scored(tree, [-round(error_of(tree, wanted), 12)]) for tree in trees]
        leaders.append(leader := ranked(scored)[0])
        if good(leader.genome):
            leaders = [leader]
            break
        mark, stalled = (
            (-leader.fitness, 0) if -leader.fitness < _GAIN * mark else (mark, stalled + 1)
        )
        if stalled > _PATIENCE:
            trees, mark, restarts = breeder.first(rng), float("inf"), restarts + 1
        else:
            trees = breeder.next(scored, rng)
    tree = ranked(leaders)[0].genome
    if good(tree):
        tree = simplify(ALGEBRA, tree, good)
    exact = is_exact(tree, target)
    return Found(tree, 0.0 if exact else error_of(tree, wanted), exact, programs, restarts)


def run(seed: int, progress: Progress, programs: int) -> Report:
    """Each formula may take that many programs."""
    results = {
        target: evolve(target, Random(f"{seed} {target.name}"), programs, progress)
        for target in TARGETS
    }
    rows = [
        (
            target.name,
            "exact" if found.exact else f"{found.error:.2%}",
            *(f"{count:,}" for count in (len(found.tree), found.programs, found.restarts)),
        )
        for target, found in results.items()
    ]
    formulas = {
        target.name: {
            **{name: value for name, value in found._asdict().items() if name != "tree"},
            "program": " ".join(write_tree(ALGEBRA, found.tree).split()),
        }
        for target, found in results.items()
    }
    return Report(
        "Formulas from + - * / and the inputs 1 to 100",
        [
            Table(("formula", "mean error", "nodes", "programs", "restarts"), rows),
            *(f"{t.name}:\n{write_tree(ALGEBRA, found.tree)}" for t, found in results.items()),
        ],
        {"formulas": formulas},
        beside([_picture(target, found) for target, found in results.items()]),
    )


def _picture(target: Target, found: Found) -> Image.Image:
    evolved = np.broadcast_to(ALGEBRA.compile(found.tree)(_XS), _XS.shape)
    series = {
        name: list(zip(INPUTS, values.tolist(), strict=True))
        for name, values in (("wanted", target.formula(_XS)), ("evolved", evolved))
    }
    verdict = "exact" if found.exact else f"mean error {found.error:.2%}"
    return stacked(
        [
            line_plot(f"{target.name}: {verdict}", series, "x", (420, 300)),
            tree_picture("", ALGEBRA, found.tree),
        ]
    )
