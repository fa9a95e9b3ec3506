"""Sums trials up: a row for each game, the indexes, and paired comparisons.

A standard error is taken over games, so it says how much would change with other games like them.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, geometric_mean, median, stdev

from piglet.bench.games import Game
from piglet.bench.trials import Checkpoint, Result

POOR_RATIO = 0.9
READINGS = "judged", "best_run", "anywhere"


@dataclass(frozen=True)
class Row:
    """One agent on one game. Scores are medians over the seeds."""

    game: str
    group: str | None
    random: float | None
    anywhere: float
    best_run: float
    ratio: float | None  # None for a game with no yardstick.
    anywhere_ratio: float | None
    seeds: list[int]  # The best run's score with each.
    endings: int  # Best runs that reach the game's ending.
    out_of_play: float


@dataclass(frozen=True)
class Index:
    index: float
    error: float | None  # One game gives none.


@dataclass(frozen=True)
class Stage:
    """A group's indexes after so many frames."""

    frames: int
    judged: Index
    best_run: Index
    anywhere: Index


@dataclass(frozen=True)
class Group:
    games: int
    judged: Index  # Each game by its `judged_by`.
    best_run: Index
    anywhere: Index
    kept: float  # In `max` games, the best run's index over that of anywhere.
    poor: float  # The share of games whose judged ratio is under `POOR_RATIO`.
    checkpoints: list[Stage]


@dataclass(frozen=True)
class Summary:
    """One agent on all games."""

    index: float | None
    games: list[Row]
    groups: dict[str, Group]
    endings: int
    endings_anywhere: int  # Trials in which any run reached the ending.
    scenes: (
        float | None
    )  # The mean share that was reached, in the games that say how many they have.
    out_of_play: float  # Of the median game.
    worst_out_of_play: float
    processor_seconds: float


@dataclass(frozen=True)
class Change:
    """In log ratio, from a base to a variant."""

    mean: float
    error: float | None
    verdict: str  # "better" or "worse" by over twice the error, or else "unclear".
    games_up: int
    games_down: int


def summarise(games: Sequence[Game], results: Sequence[Result]) -> Summary:
    """`results` are one agent's. A game that has none is left out."""
    trials = {game: own for game in games if (own := [r for r in results if r.game == game.slug])}
    rows = [_row(game, own) for game, own in trials.items()]
    groups = {
        name: _group({game: trials[game] for game in members})
        for name, members in _groups([game for game in trials if game.random is not None])
    }
    shares = [
        min(row.anywhere / game.scenes, 1)
        for game, row in zip(trials, rows, strict=True)
        if game.scenes
    ]
    return Summary(
        index=groups["all"].judged.index if groups else None,
        games=rows,
        groups=groups,
        endings=sum(row.endings for row in rows),
        endings_anywhere=sum(result.ended_after is not None for result in results),
        scenes=fmean(shares) if shares else None,
        out_of_play=median(row.out_of_play for row in rows),
        worst_out_of_play=max(row.out_of_play for row in rows),
        processor_seconds=sum(result.processor_seconds for result in results),
    )


def compare(
    games: Sequence[Game], base: Sequence[Result], variant: Sequence[Result]
) -> dict[str, dict[str, Change]]:
    """By group, then for each of `READINGS`. A pair has the same game and seed."""
    partners = {(result.game, result.seed): result for result in base}
    pairs = {
        game: own
        for game in games
        if (
            own := [
                (partners[result.game, result.seed], result)
                for result in variant
                if result.game == game.slug and (result.game, result.seed) in partners
            ]
        )
    }

    def changes(game: Game, score: str) -> list[float]:
        ratios = ([game.ratio(_score(game, each, score)) for each in pair] for pair in pairs[game])
        return [math.log(after / before) for before, after in ratios]

    return {
        name: {score: _change([changes(game, score) for game in members]) for score in READINGS}
        for name, members in _groups(list(pairs))
    }


def _score(game: Game, scores: Result | Checkpoint, reading: str) -> int:
    return int(getattr(scores, game.judged_by if reading == "judged" else reading))


def _groups(games: list[Game]) -> Iterator[tuple[str, list[Game]]]:
    for name in ("level", "score", "all"):
        if members := [game for game in games if name in (game.group, "all")]:
            yield name, members


def _row(game: Game, results: list[Result]) -> Row:
    seeds = [result.best_run for result in results]
    anywhere = median(result.anywhere for result in results)
    return Row(
        game=game.slug,
        group=game.group,
        random=game.random,
        anywhere=anywhere,
        best_run=median(seeds),
        ratio=None if game.random is None else game.ratio(median(seeds)),
        anywhere_ratio=None if game.random is None else game.ratio(anywhere),
        seeds=seeds,
        endings=sum(result.ended for result in results),
        out_of_play=median(result.out_of_play for result in results),
    )


def _group(trials: dict[Game, list[Result]]) -> Group:
    def ratios(stage: int, score: str) -> list[float]:
        return [
            game.ratio(median(_score(game, result.checkpoints[stage], score) for result in own))
            for game, own in trials.items()
        ]

    stages = [
        Stage(point.frames, *(_index(ratios(at, reading)) for reading in READINGS))
        for at, point in enumerate(next(iter(trials.values()))[0].checkpoints)
    ]
    last = stages[-1]
    pairs = zip(trials, ratios(-1, "best_run"), ratios(-1, "anywhere"), strict=True)
    kept = [best / anywhere for game, best, anywhere in pairs if not game.distinct]
    return Group(
        games=len(trials),
        judged=last.judged,
        best_run=last.best_run,
        anywhere=last.anywhere,
        kept=geometric_mean(kept or [1]),
        poor=fmean(ratio < POOR_RATIO for ratio in ratios(-1, "judged")),
        checkpoints=stages,
    )


def _index(ratios: list[float]) -> Index:
    index, error = geometric_mean(ratios), _standard_error(list(map(math.log, ratios)))
    return Index(index, error and index * error)


def _change(by_game: list[list[float]]) -> Change:
    # A game's seeds rise and fall together, so they count as one, unless they are all there is.
    means = list(map(fmean, by_game))
    mean, error = fmean(means), _standard_error(means if len(means) > 1 else by_game[0])
    clear = error is not None and abs(mean) > 2 * error + 1e-9
    verdict = "unclear" if not clear else "better" if mean > 0 else "worse"
    return Change(mean, error, verdict, sum(m > 1e-9 for m in means), sum(m < -1e-9 for m in means))


def _standard_error(values: list[float]) -> float | None:
    return stdev(values) / math.sqrt(len(values)) if len(values) > 1 else None
