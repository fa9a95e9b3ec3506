"""The `coevolution` experiment: four methods on one budget, judged by the examiner."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from piglet.files.output import Output
from piglet.lab.report import Progress, Report, Table, quiet
from piglet.lab.tictactoe import methods
from piglet.lab.tictactoe.boards import colour_of
from piglet.lab.tictactoe.champions import encode_champion, text_of
from piglet.lab.tictactoe.examiner import examine, perfect_play, random_play
from piglet.lab.tictactoe.games import fixtures, play
from piglet.lab.tictactoe.programs import Moves
from piglet.pictures import style
from piglet.pictures.layout import beside, heading, stacked
from piglet.pictures.plot import line_plot
from piglet.trees import Tree

BEST = "hall of fame"
METHODS: dict[str, methods.Method] = {
    "random rival": methods.against_random,
    "taking turns": methods.taking_turns,
    "rules, no hall": partial(methods.hall_of_fame, remembers=False),
    BEST: methods.hall_of_fame,
}

_FINALISTS, _PLAY_OFF_GAMES, _PLAY_OFF_SLIPS = 20, 10_000, 0.7
_COMPARED = 60  # Champions in a table of all against all.
_EXAMS = 40  # Points on a curve.
_SIDE = 300


class Champion(NamedTuple):
    programs: int  # Scored before it was crowned.
    program: Tree
    moves: Moves


@dataclass(frozen=True)
class Lineage:
    champions: Sequence[Champion]
    final: Champion
    programs: int
    games: int

    @cached_property
    def margins(self) -> NDArray[np.int32]:
        """Wins less losses over a game as each side: a row's champion against a column's."""
        players = [champion.moves for champion in _spread(self.champions, _COMPARED)]
        games = fixtures(2, np.random.default_rng(0), slips=0)
        return np.array([play(players, games, [p]).outcomes.sum(axis=1) for p in players]).T

    @property
    def relapses(self) -> float:
        """Of the pairs of champions in which one beats the other, those that the older wins."""
        later = np.tril(self.margins)
        return int((later < 0).sum()) / max(int((later != 0).sum()), 1)

    @property
    def circles(self) -> int:
        """Trios in which each beats the next."""
        beats = (self.margins > 0).astype(int)
        return int(np.trace(beats @ beats @ beats)) // 3


def breed(name: str, rng: Random, budget: int, progress: Progress = quiet) -> Lineage:
    champions: list[Champion] = []
    programs = games = 0
    for generation in METHODS[name](rng):
        programs += len(generation.players)
        games += generation.results.outcomes.size
        progress(name, programs, budget)
        spent = programs + len(generation.players) > budget
        if generation.crowned or (spent and not champions):
            leader = generation.leader
            champions.append(
                Champion(programs, generation.program(leader), generation.players[leader])
            )
        if spent:
            break
    finalists = [champion.moves for champion in champions[-_FINALISTS:]]
    play_off = fixtures(_PLAY_OFF_GAMES, methods.dice_from(rng), len(finalists), _PLAY_OFF_SLIPS)
    outcomes = play(finalists, play_off, finalists).outcomes
    best = np.lexsort(((outcomes <= 0).sum(axis=1), (outcomes < 0).sum(axis=1)))[0]
    return Lineage(champions, champions[-_FINALISTS:][best], programs, games + outcomes.size)


def figures_of(lineage: Lineage) -> dict[str, float]:
    player = lineage.final.moves.item
    against_random = examine(player, random_play)
    return {
        "won_against_random": against_random.won,
        "lost_to_random": against_random.lost,
        "lost_to_perfect": examine(player, perfect_play).lost,
        "relapses": lineage.relapses,
        "circles": lineage.circles,
        "champions": len(lineage.champions),
        "programs": lineage.programs,
        "games": lineage.games,
    }


def run(seed: int, progress: Progress, programs: int, save: Output | None = None) -> Report:
    lineages = {name: breed(name, Random(f"{seed} {name}"), programs, progress) for name in METHODS}
    figures = {name: figures_of(lineage) for name, lineage in lineages.items()}
    champion = lineages[BEST].final.program
    if save is not None:
        save.write(encode_champion(champion, {"seed": seed, **figures[BEST]}))
    strengths = [
        (name, *(_share(row[key]) for key in list(row)[:3])) for name, row in figures.items()
    ]
    courses = [
        (
            name,
            *(f"{row[key]:,}" for key in ("games", "champions", "circles")),
            _share(row["relapses"]),
        )
        for name, row in figures.items()
    ]
    return Report(
        f"Coevolution of tic-tac-toe players, {programs:,} programs for each method",
        [
            Table(("method", "beats random", "loses to random", "loses to perfect"), strengths),
            "These shares are exact: they cover every game that the opponent might play.",
            Table(("method", "games", "champions", "circles", "relapses"), courses),
            f"Up to {_COMPARED} champions play each other. A circle is three who each beat the "
            "next.\nA relapse is a pairing won by the older: 0% is steady progress, and 50% none.",
        ],
        {"methods": figures, "program": text_of(champion)},
        _picture(lineages),
    )


def _share(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 else f"{share:.3%}" if share else "0%"


def _spread(champions: Sequence[Champion], count: int) -> list[Champion]:
    places = np.unique(np.linspace(0, len(champions) - 1, count).round().astype(int))
    return [champions[place] for place in places]


def _picture(lineages: dict[str, Lineage]) -> Image.Image:
    plots = []
    for title, rival in (("random", random_play), ("perfect", perfect_play)):
        series = {
            name: [
                (champion.programs, 100 * examine(champion.moves.item, rival).lost)
                for champion in _spread(lineage.champions, _EXAMS)
            ]
            for name, lineage in lineages.items()
        }
        plots.append(line_plot(f"Percent lost to {title} play", series, "programs", span=(0, 100)))
    return stacked(
        [
            beside(plots),
            heading("Champions against their elders: time runs down, and to the right"),
            heading("Green: the younger wins. Red: the elder wins. Grey: level.", 14, style.FAINT),
            beside([_triangle(name, lineage) for name, lineage in lineages.items()]),
        ]
    )


def _triangle(name: str, lineage: Lineage) -> Image.Image:
    cells = Image.new("RGB", lineage.margins.shape, style.PAPER)
    for (row, column), margin in np.ndenumerate(lineage.margins):
        if column <= row:
            cells.putpixel((column, row), colour_of(float(np.sign(margin))))
    panel = Image.new("RGB", (_SIDE + 30, _SIDE + 24), style.PAPER)
    panel.paste(cells.resize((_SIDE, _SIDE), Image.Resampling.NEAREST), (24, 0))
    return stacked([heading(f"{name}: {lineage.relapses:.0%} relapses", 14), panel])
