"""The summaries as text."""

from collections.abc import Iterator, Mapping, Sequence

from piglet.bench.games import YARDSTICK
from piglet.bench.summary import POOR_RATIO, Change, Index, Summary
from piglet.errors import printable


def game_table(agent: str, summary: Summary) -> Iterator[str]:
    rows = [[agent, "group", "random", "anywhere", "best run", "ratio", "out of play", "seeds"]]
    for row in summary.games:
        scores = map(_score, (row.random, row.anywhere, row.best_run))
        seeds = "; ".join(map(_score, row.seeds)) + (" (ending)" if row.endings else "")
        share = f"{row.out_of_play:.0%}"
        rows.append([row.game, row.group or "", *scores, f"{row.ratio:.2f}", share, seeds])
    return _aligned(rows)


def index_table(agent: str, summary: Summary) -> Iterator[str]:
    rows = [[f"index of {agent}", "games", "best run", "anywhere", "kept", f"under {POOR_RATIO}"]]
    for name, group in summary.groups.items():
        indexes = _index(group.best_run), _index(group.anywhere)
        rows.append([name, str(group.games), *indexes, f"{group.kept:.2f}", f"{group.poor:.0%}"])
    yield from _aligned(rows)
    if len(stages := summary.groups["all"].checkpoints) > 1:
        rows = [["by frames", *(f"{stage.frames:,}" for stage in stages)]]
        for name, group in summary.groups.items():
            points = group.checkpoints
            rows.append([f"{name}, best run", *(f"{at.best_run.index:.2f}" for at in points)])
            rows.append([f"{name}, anywhere", *(f"{at.anywhere.index:.2f}" for at in points)])
        yield from _aligned(rows)
    yield (
        f"out of play: {summary.out_of_play:.0%} of the best run in the median game, "
        f"{summary.worst_out_of_play:.0%} in the worst"
    )
    yield f"endings: {summary.endings} of {sum(len(row.seeds) for row in summary.games)} best runs"
    yield f"processor time: {summary.processor_seconds:,.0f} s"
    yield ""


def comparison_table(
    base: str, variant: str, groups: Mapping[str, Mapping[str, Change]]
) -> Iterator[str]:
    yield printable(f"{variant}, against {base}")
    rows = [["change in log ratio", "mean", "games up", "down", "verdict"]]
    for name, changes in groups.items():
        for score, change in changes.items():
            mean = f"{change.mean:+.3f}" + _error(change.error, 3)
            counts = str(change.games_up), str(change.games_down)
            rows.append([f"{name}, {score.replace('_', ' ')}", mean, *counts, change.verdict])
    yield from _aligned(rows)


def method(frames: int) -> str:
    return (
        f"Each trial had {frames:,} frames. Random had {YARDSTICK['frames']:,} "
        "(median of seeds 0 to 2). +- is one standard error."
    )


def _score(score: float) -> str:
    return f"{score:,.1f}".removesuffix(".0")


def _index(index: Index) -> str:
    return f"{index.index:.2f}" + _error(index.error, 2)


def _error(error: float | None, digits: int) -> str:
    return "" if error is None else f" +- {error:.{digits}f}"


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        yield printable("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))
    yield ""
