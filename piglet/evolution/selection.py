"""Ways to choose a parent. Higher scores are better, and the smaller of two equals wins."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from statistics import fmean, median
from typing import Any, Generic, TypeVar

G = TypeVar("G")


@dataclass(frozen=True)
class Scored(Generic[G]):
    genome: G
    scores: tuple[float, ...]  # One for each case, in an order that the population shares.
    size: int = 0

    @cached_property
    def fitness(self) -> float:
        return fmean(self.scores)

    @property
    def merit(self) -> tuple[float, int]:
        return self.fitness, -self.size


# Prepared once a generation, and then asked for the index of each parent.
Selection = Callable[[Sequence[Scored[Any]]], Callable[[Random], int]]


def ranked(population: Sequence[Scored[G]]) -> list[Scored[G]]:
    """The best first."""
    return sorted(population, key=lambda scored: scored.merit, reverse=True)


def tournament(entrants: int) -> Selection:
    """The best of a few drawn at random."""

    def prepare(population: Sequence[Scored[Any]]) -> Callable[[Random], int]:
        merits = [scored.merit for scored in population]
        return lambda rng: max(rng.choices(range(len(merits)), k=entrants), key=merits.__getitem__)

    return prepare


def lexicase(population: Sequence[Scored[Any]]) -> Callable[[Random], int]:
    """Cases in random order each keep those near the best, which lets specialists breed.

    Near is within the case's median absolute deviation, as in epsilon-lexicase.
    """
    cases = list(zip(*(scored.scores for scored in population), strict=True))
    tolerances = [_deviation(case) for case in cases]

    def select(rng: Random) -> int:
        left = list(range(len(population)))
        for index in rng.sample(range(len(cases)), len(cases)):
            case = cases[index]
            enough = max(case[member] for member in left) - tolerances[index]
            left = [member for member in left if case[member] >= enough]
            if len(left) == 1:
                break
        return min(rng.choices(left, k=2), key=lambda member: population[member].size)

    return select


def _deviation(scores: Sequence[float]) -> float:
    finite = [score for score in scores if abs(score) != float("inf")] or [0.0]
    middle = median(finite)
    return median(abs(score - middle) for score in finite)
