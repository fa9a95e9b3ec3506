"""Breeds a network or a tree with the engine of `piglet evolve`, on the model of the rules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from random import Random
from statistics import fmean
from typing import Any

import numpy as np

from piglet.brains.bred import decider
from piglet.brains.network import Wiring
from piglet.brains.policy import Genome, Policy
from piglet.brains.senses import LANGUAGE, game_language, memory_senses
from piglet.evolution.breeding import Breeder
from piglet.evolution.networks import WiredNetworks
from piglet.evolution.selection import Scored, ranked
from piglet.gameboy import addresses
from piglet.gameboy.buttons import NONE, A, B, read_buttons, write_buttons
from piglet.lab.report import Progress, quiet
from piglet.lab.snake.cartridge import BREEDING_SEEDS, SENSE_NAMES, SENSES, as_policy
from piglet.lab.snake.rules import TURNS, Game, Senses
from piglet.trees import Language, Parameter
from piglet.trees.primitives import constants, whole_numbers
from piglet.trees.simplify import simplify
from piglet.trees.variation import Trees

# A sense's middle and spread. Room is up to 11 cells, and the rest are 0 or 1.
_SCALES = [(3.0, 6.0) if name.startswith("wRoom") else (0.5, 0.5) for name in SENSE_NAMES]
WIRING = Wiring(
    tuple((at, *scale) for at, scale in zip(SENSES, _SCALES, strict=True)), (B, NONE, A)
)
_WORDS = ("byte", "if", "when", "do", "and", "or", "not", "<", ">")
_SLOW_MEAL = 40  # Moves. While breeding, a snake that takes this and its length again has lost.


@dataclass(frozen=True)
class Budget:
    population: int
    generations: int
    games: int = 8  # In a generation. All play the first two, and the best quarter the rest.
    final_games: int = 50  # For each of the best ten, to pick the champion.


def breed_network(seed: int, budget: Budget, progress: Progress = quiet) -> Policy:
    breeder = Breeder(WiredNetworks(WIRING), budget.population, elites=3, crossover=0.3)
    champion, _ = _breed("network", breeder, seed, budget, progress)
    return _policy(champion, seed, budget)


def breed_tree(seed: int, budget: Budget, progress: Progress = quiet) -> Policy:
    breeder = Breeder(
        Trees(_language(), max_size=60),
        budget.population,
        elites=3,
        crossover=0.4,
        newcomers=0.05,
        fingerprint=_habits,
    )
    champion, games = _breed("tree", breeder, seed, budget, progress)
    tree = simplify(
        LANGUAGE, champion.genome, lambda tree: fmean(apples(tree, games)) >= champion.fitness
    )
    return _policy(Scored(tree, tuple(apples(tree, games))), seed, budget)


def apples(genome: Genome, seeds: Sequence[int]) -> list[int]:
    """What the genome eats in each game, deciding just as it does on the cartridge."""
    buttons = cache(_reflex(genome))  # Neither kind remembers anything.

    def play(game: Game) -> int:
        while not game.over and game.hunger < _SLOW_MEAL + game.apples:
            game.press(buttons(game.senses()))
        return game.apples

    return [play(Game(seed)) for seed in seeds]


def _reflex(genome: Genome) -> Callable[[Senses], int]:
    decide, memory = decider(genome).decide, np.zeros(addresses.SIZE, np.uint8)
    view, first = memory.data, SENSES[0]

    def buttons(senses: Senses) -> int:
        view[first : first + len(senses)] = bytes(senses)  # They lie side by side.
        return decide(memory)

    return buttons


def _habits(genome: Genome) -> tuple[int, ...]:
    """Most new trees turn just as an old one does, and are not worth a game."""
    return tuple(TURNS.get(buttons, 0) for buttons in map(_reflex(genome), _situations()))


@cache
def _situations() -> list[Senses]:
    """One of each kind that a snake meets when it moves at random."""
    rng, kinds = Random(0), dict[Senses, Senses]()
    for seed in BREEDING_SEEDS[:300]:
        game = Game(seed)
        while not game.over:
            senses = game.senses()
            kinds.setdefault(senses[:3] + senses[6:], senses)
            game.press(rng.choice(WIRING.moves))
    return list(kinds.values())


def _breed(
    kind: str, breeder: Breeder[Any], seed: int, budget: Budget, progress: Progress
) -> tuple[Scored[Any], list[int]]:
    """The champion, and the games on which it was picked."""
    rng = Random(f"snake {kind} {seed}")
    parents: list[Scored[Any]] = []
    for generation in range(budget.generations):
        progress(f"breeding a {kind}", generation, budget.generations)
        games = rng.sample(BREEDING_SEEDS, budget.games)
        genomes = breeder.next(parents, rng) if parents else breeder.first(rng)
        heat = [breeder.scored(genome, apples(genome, games[:2])) for genome in genomes]
        through = heat[: breeder.elites] + ranked(heat[breeder.elites :])[: len(heat) // 4]
        parents = [
            breeder.scored(entrant.genome, [*entrant.scores, *apples(entrant.genome, games[2:])])
            for entrant in through
        ]
    games = rng.sample(BREEDING_SEEDS, budget.final_games)
    finalists = [breeder.scored(f.genome, apples(f.genome, games)) for f in ranked(parents)[:10]]
    return ranked(finalists)[0], games


def _policy(champion: Scored[Any], seed: int, budget: Budget) -> Policy:
    return as_policy(
        champion.genome,
        seed=seed,
        population=budget.population,
        generations=budget.generations,
        trained=round(champion.fitness, 2),
    )


def _language() -> Language:
    """The part of the usual language that reads the senses and turns."""
    usual = game_language(memory_senses(lambda rng: rng.choice(SENSES))).primitives
    turn = Parameter(lambda rng: rng.choice((A, B)), read_buttons, write_buttons)
    return Language(
        [
            *(usual[word] for word in _WORDS),
            replace(usual["press"], parameter=turn, weight=2),
            constants(whole_numbers(0, 3), 0.3),
        ]
    )
