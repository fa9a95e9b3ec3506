"""Ways to breed a player. Each yields its generations without end, and none asks the examiner."""

from collections.abc import Callable, Iterator
from itertools import count
from random import Random
from typing import NamedTuple

import numpy as np

from piglet.evolution.breeding import Breeder
from piglet.evolution.selection import ranked, tournament
from piglet.lab.tictactoe.games import Results, each_its_own, fixtures, legal_turns, play
from piglet.lab.tictactoe.programs import LANGUAGE, Moves, moves_of, moves_of_rules
from piglet.lab.tictactoe.rulebooks import Rulebooks, as_program
from piglet.trees import Tree
from piglet.trees.variation import Trees

GAMES = 400  # For each program, wherever luck makes games differ.

_TREES = Trees(LANGUAGE, (2, 4))
_RULEBOOKS, _TURN = 20, 10  # A population, and the generations in its turn.
_SLIPS = 0.7
_KEPT, _KEPT_A_GENERATION = GAMES // 2, 2
# In lost games. Wins count for little, or risks would pay.
_WORTH_OF_A_WIN, _COST_OF_A_RULE = 0.02, 0.15


class Generation(NamedTuple):
    players: list[Moves]
    results: Results
    leader: int
    program: Callable[[int], Tree]  # Of a player.
    crowned: bool  # Whether the leader becomes its population's champion, which ends its turn.


Method = Callable[[Random], Iterator[Generation]]


def against_random(rng: Random, games: int = GAMES, population: int = 100) -> Iterator[Generation]:
    """Fitness is the share of games won against a random legal player."""
    breeder, dice = Breeder(_TREES, population, tournament(4)), dice_from(rng)
    trees = breeder.first(rng)
    while True:
        players = [moves_of(tree) for tree in trees]
        # With few games and the same luck for all, the population would chase that luck.
        luck = each_its_own(games, dice, population) if games < GAMES else fixtures(games, dice)
        results = play(players, luck)
        shares = (results.outcomes > 0).mean(axis=1).tolist()
        scored = [breeder.scored(t, [share]) for t, share in zip(trees, shares, strict=True)]
        yield Generation(players, results, scored.index(ranked(scored)[0]), trees.__getitem__, True)
        trees = breeder.next(scored, rng)


def taking_turns(rng: Random) -> Iterator[Generation]:
    """Each population evolves until it beats the other's best, over a game as each side.

    Two games make many ties. Whoever made more moves wins them, or the first turn may never end.
    """
    breeder = Breeder(_TREES, 100, tournament(4))
    trees, waiting = breeder.first(rng), breeder.first(rng)
    rival, games = moves_of(waiting[0]), fixtures(2, dice_from(rng), slips=0)
    while True:
        players = [moves_of(tree) for tree in trees]
        results = play(players, games, [rival])
        margins = results.outcomes.sum(axis=1).tolist()
        merits = (margins + legal_turns(players, results) / 100).tolist()
        scored = [breeder.scored(t, [merit]) for t, merit in zip(trees, merits, strict=True)]
        leader = scored.index(ranked(scored)[0])
        yield Generation(players, results, leader, trees.__getitem__, margins[leader] > 0)
        trees = breeder.next(scored, rng)
        if margins[leader] > 0:
            trees, waiting, rival = waiting, trees, players[leader]


def hall_of_fame(rng: Random, remembers: bool = True) -> Iterator[Generation]:
    """Two populations of rulebooks take turns against every champion so far.

    Champions slip, so that their games differ, and a game that beat a leader is played again.
    Without memory there is only the last champion, and every game is new.
    """
    species, dice = Rulebooks(), dice_from(rng)
    breeder = Breeder(species, _RULEBOOKS, tournament(5), elites=1, crossover=0.1)
    books, waiting = breeder.first(rng), breeder.first(rng)
    hall, kept = [moves_of_rules(waiting[0])], fixtures(0, dice)
    for number in count(1):
        players = [moves_of_rules(book) for book in books]
        games = kept.joined(fixtures(GAMES - len(kept.opens), dice, len(hall), _SLIPS))
        results = play(players, games, hall)
        lost, won = results.outcomes < 0, results.outcomes > 0
        merits = (_WORTH_OF_A_WIN * won.sum(axis=1) - lost.sum(axis=1)).tolist()
        scored = [
            breeder.scored(book, [merit - _COST_OF_A_RULE * len(book)])
            for book, merit in zip(books, merits, strict=True)
        ]
        leader, crowned = scored.index(ranked(scored)[0]), number % _TURN == 0
        yield Generation(players, results, leader, _programs(books), crowned)
        if remembers:
            new = np.flatnonzero(lost[leader, len(kept.opens) :]) + len(kept.opens)
            kept = games.only(new[:_KEPT_A_GENERATION]).joined(kept).only(slice(_KEPT))
        species.witness(books, results)
        books = breeder.next(scored, rng)
        if crowned:
            hall = [*hall, players[leader]] if remembers else [players[leader]]
            books, waiting = waiting, books


def _programs(books: list[tuple[Tree, ...]]) -> Callable[[int], Tree]:
    return lambda index: as_program(books[index])


def dice_from(rng: Random) -> np.random.Generator:
    return np.random.default_rng(rng.getrandbits(64))
