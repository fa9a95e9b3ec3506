"""The summaries as text."""

from collections.abc import Iterator, Mapping, Sequence

from piglet.bench.games import YARDSTICK
from piglet.bench.summary import POOR_RATIO, READINGS, Change, Index, Summary
from piglet.errors import printable


def game_table(agent: str, summary: Summary) -> Iterator[str]:
    rows = [[agent, "group", "random", "anywhere", "best run", "ratio", "out of play", "seeds"]]
    for row in summary.games:
        scores = map(_score, (row.random, row.anywhere, row.best_run))
        seeds = "; ".join(map(_score, row.seeds)) + (" (ending)" if row.endings else "")
        share = f"{row.out_of_play:.0%}"
        ratio = "" if row.ratio is None else f"{row.ratio:.2f}"
        rows.append([row.game, row.group or "", *scores, ratio, share, seeds])
    return _aligned(rows)


def index_table(agent: str, summary: Summary) -> Iterator[str]:
    readings = (reading.replace("_", " ") for reading in READINGS)
    rows = [[f"index of {agent}", "games", *readings, "kept", f"under {POOR_RATIO}"]]
    for name, group in summary.groups.items():
        indexes = (_index(getattr(group, reading)) for reading in READINGS)
        rows.append([name, str(group.games), *indexes, f"{group.kept:.2f}", f"{group.poor:.0%}"])
    yield from _aligned(rows) if summary.groups else [printable(agent)]
    if summary.groups and len(stages := summary.groups["all"].checkpoints) > 1:
        rows = [["judged, by frames", *(f"{stage.frames:,}" for stage in stages)]]
        for name, group in summary.groups.items():
            rows.append([name, *(f"{at.judged.index:.2f}" for at in group.checkpoints)])
        yield from _aligned(rows)
    yield (
        f"out of play: {summary.out_of_play:.0%} of the best run in the median game, "
        f"{summary.worst_out_of_play:.0%} in the worst"
    )
    trials = sum(len(row.seeds) for row in summary.games)
    anywhere = summary.endings_anywhere
    yield f"endings: {summary.endings} of {trials} best runs, and {anywhere} on any run"
    if summary.scenes is not None:
        yield f"scenes reached: {summary.scenes:.1%} in the mean game"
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


def _score(score: float | None) -> str:
    return "" if score is None else f"{score:,.1f}".removesuffix(".0")


def _index(index: Index) -> str:
    return f"{index.index:.2f}" + _error(index.error, 2)


def _error(error: float | None, digits: int) -> str:
    return "" if error is None else f" +- {error:.{digits}f}"


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        yield printable("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))
    yield ""
