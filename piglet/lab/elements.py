"""Elements, a game of avoiding the crowd, played by the `adaptive` brain."""

from collections import Counter
from collections.abc import Callable, Sequence
from random import Random
from statistics import fmean
from typing import NamedTuple

from PIL import Image

from piglet.brains.adaptive import ROUNDS, AdaptiveBrain, Judgement, opposite
from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, UP
from piglet.lab.report import Progress, Report, Table
from piglet.pictures.layout import grid, heading, stacked
from piglet.pictures.plot import line_plot
from piglet.settings import Settings

# The brain thinks in buttons, and knows that up opposes down, and left right.
EARTH, AIR, FIRE, WATER = ELEMENTS = DOWN, UP, LEFT, RIGHT
COMMANDS = (
    *("Earth", "Air", "Fire", "Water"),
    *("last popular", "opposite of last popular", "my last", "opposite of my last"),
)
RULES = (
    "Those on the most popular element lose a point, and those on its opposite gain one.\n"
    "If elements tie for most popular, nobody scores."
)

_SATISFYING = ROUNDS / 2  # Points in a set.
_POINTS_ON_A_PLOT = 100

Crowd = Callable[[int, int], int]  # Its element in a round, given the number of rounds.

CROWDS: dict[str, Crowd | None] = {
    "fixed": lambda now, rounds: FIRE,
    "switching": lambda now, rounds: FIRE if 2 * now < rounds else WATER,
    # In quarter turns, so that no command scores by itself.
    "cycling": lambda now, rounds: (EARTH, FIRE, AIR, WATER)[now % 4],
    "each other": None,
}


def most_popular(choices: Sequence[int]) -> int | None:
    (element, count), *others = Counter(choices).most_common(2)
    return None if others and others[0][1] == count else element


def points(choice: int, popular: int | None) -> int:
    return 0 if popular is None else (choice == opposite(popular)) - (choice == popular)


class Restless(AdaptiveBrain):
    """Judges as on a cartridge, where only a set that is better than usual is positive."""

    vocabulary = len(COMMANDS)
    popular = own = EARTH

    def obey(self, command: int) -> int:
        reactions = (self.popular, opposite(self.popular), self.own, opposite(self.own))
        self.own = (*ELEMENTS, *reactions)[command]
        return self.own


class Content(Restless):
    """Keeps a list for as long as it scores well, however usual that has become."""

    def judge(self, interest: float) -> Judgement:
        if interest >= _SATISFYING:
            return Judgement.POSITIVE
        return Judgement.NEUTRAL if interest > 0 else Judgement.NEGATIVE


class Match(NamedTuple):
    scores: list[float]  # For each set, an adaptive player's mean points a round.
    commands: list[str]  # The first adaptive player's last list.

    @property
    def lasting(self) -> float:
        return fmean(self.scores[-len(self.scores) // 4 :])

    @property
    def positive_sets(self) -> float:
        return fmean(score > 0 for score in self.scores[-len(self.scores) // 4 :])


def play(kind: type[Restless], crowd: Crowd | None, players: int, sets: int, rng: Random) -> Match:
    """A third of the players are adaptive, or all of them if there is no crowd."""
    brains = [kind(Settings(), rng) for _ in range(players // 3 if crowd else players)]
    totals = [0] * sets
    for now in range(sets * ROUNDS):
        choices = [brain.next_round() for brain in brains]
        others = [crowd(now, sets * ROUNDS)] * (players - len(brains)) if crowd else []
        popular = most_popular(choices + others)
        for brain, choice in zip(brains, choices, strict=True):
            brain.learn(choice, gain := points(choice, popular))
            brain.popular = popular or brain.popular
            totals[now // ROUNDS] += gain
    scores = [total / ROUNDS / len(brains) for total in totals]
    return Match(scores, [COMMANDS[command] for command in brains[0].commands])


def run(seed: int, progress: Progress, players: int, sets: int) -> Report:
    matches: dict[str, tuple[Match, Match]] = {}
    for name, crowd in CROWDS.items():
        progress("playing", len(matches), len(CROWDS))
        content, restless = (
            play(kind, crowd, players, sets, Random(f"{seed} {name}"))
            for kind in (Content, Restless)
        )
        matches[name] = content, restless
    rows = [
        (name, f"{own.lasting:+.2f}", f"{own.positive_sets:.0%}", f"{restless.lasting:+.2f}")
        for name, (own, restless) in matches.items()
    ]
    figures = {
        name: {
            "score": own.lasting,
            "positive_sets": own.positive_sets,
            "restless_score": restless.lasting,
            "commands": own.commands,
        }
        for name, (own, restless) in matches.items()
    }
    plots = [
        _chart(name, content=own, restless=restless) for name, (own, restless) in matches.items()
    ]
    return Report(
        f"Elements, with {players} players and {sets:,} sets of {ROUNDS} rounds",
        [
            RULES,
            Table(("against", "points a round", "positive sets", "if restless"), rows),
            "Figures are of the last quarter. A content player keeps a list that scores well.\n"
            "A restless one judges as on a cartridge, and keeps it only while it improves.",
            Table(
                ("against", "the last list"),
                [(name, ", ".join(own.commands)) for name, (own, _) in matches.items()],
            ),
        ],
        {"players": players, "sets": sets, "against": figures},
        stacked([heading("An adaptive player's points in 100 rounds"), grid(plots, 2)]),
    )


def _chart(title: str, **matches: Match) -> Image.Image:
    series = {name: _curve(match) for name, match in matches.items()}
    return line_plot(title, series, "sets", (520, 320), (-100, 100))


def _curve(match: Match) -> list[tuple[float, float]]:
    step = -(-len(match.scores) // _POINTS_ON_A_PLOT)
    starts = range(0, len(match.scores), step)
    return [
        (min(start + step, len(match.scores)), 100 * fmean(match.scores[start : start + step]))
        for start in starts
    ]
