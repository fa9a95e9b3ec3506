"""The `tictactoe` experiment: programs are bred only to win, and come to obey the rules."""

from itertools import islice
from random import Random

import numpy as np

from piglet.evolution.pictures import tree_picture
from piglet.lab.report import Progress, Report, Table
from piglet.lab.tictactoe.champions import text_of
from piglet.lab.tictactoe.games import fixtures, legal_share, play
from piglet.lab.tictactoe.methods import against_random, dice_from
from piglet.lab.tictactoe.programs import LANGUAGE, moves_of
from piglet.pictures.layout import beside
from piglet.pictures.plot import line_plot
from piglet.trees import Tree
from piglet.trees.simplify import simplify

POPULATION, GAMES = 400, 6
FRESH_GAMES = 1000

_PLAY_OFF_GAMES = 500


def run(seed: int, progress: Progress, generations: int) -> Report:
    rng, history = Random(seed), []
    for generation in islice(against_random(rng, GAMES, POPULATION), generations):
        players, results = generation.players, generation.results
        won = float((results.outcomes > 0).mean())
        history.append({"legal": legal_share(players, results), "won": won})
        progress("evolving", len(history), generations)

    # Six games cannot tell the best from the luckiest, so the last generation plays off.
    wins = (play(players, fixtures(_PLAY_OFF_GAMES, dice_from(rng))).outcomes > 0).sum(axis=1)
    champion = _simplified(generation.program(int(wins.argmax())))
    moves = [moves_of(champion)]
    fresh = play(moves, fixtures(FRESH_GAMES, dice_from(rng)))
    figures = {
        "legal": legal_share(moves, fresh),
        "won": float((fresh.outcomes > 0).mean()),
        "lost": float((fresh.outcomes < 0).mean()),
    }

    shown = sorted({1, *(n for n in (2, 5, 10, 20, 50) if n < generations), generations})
    rows = [(f"generation {n}", history[n - 1]) for n in shown]
    rows.append((f"the champion, in {FRESH_GAMES:,} fresh games", figures))
    series = {
        name: [(number, 100 * row[key]) for number, row in enumerate(history, 1)]
        for name, key in (("turns with a legal move", "legal"), ("games won", "won"))
    }
    return Report(
        "Tic-tac-toe programs, bred against a random player",
        [
            Table(
                ("players", "legal turns", "games won"),
                [(name, f"{row['legal']:.1%}", f"{row['won']:.1%}") for name, row in rows],
            ),
            f"The champion:\n{text_of(champion)}",
        ],
        {"champion": figures | {"program": text_of(champion)}, "history": history},
        beside(
            [
                line_plot(
                    "The whole population, in percent", series, "generations", (640, 440), (0, 100)
                ),
                tree_picture(
                    f"The champion: {figures['legal']:.1%} legal, {figures['won']:.1%} won",
                    LANGUAGE,
                    champion,
                ),
            ]
        ),
    )


def _simplified(program: Tree) -> Tree:
    moves = moves_of(program)
    return simplify(LANGUAGE, program, lambda other: np.array_equal(moves_of(other), moves))
