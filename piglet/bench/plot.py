"""The indexes against frames, and under them a panel for each game. Lines are medians."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import partial
from statistics import median

from PIL import Image

from piglet.bench.summary import Summary
from piglet.bench.trials import Result
from piglet.pictures.layout import grid, heading, stacked
from piglet.pictures.plot import Points, line_plot

_GAME_PANEL, _INDEX_PANEL = (360, 230), (720, 360)
_COLUMNS = 5
_LOG_SPAN = 20  # Budgets further apart than this get a log scale.


def progress_plot(
    summaries: Mapping[str, Summary], results: Sequence[Result], each_game: bool = True
) -> Image.Image:
    budgets = [point.frames for result in results for point in result.checkpoints] or [0]
    log_from = min(budgets) if max(budgets) > _LOG_SPAN * min(budgets) else 0
    plot = partial(line_plot, unit="frames", log_from=log_from)
    indexes = [plot(*panel, size=_INDEX_PANEL) for panel in _index_lines(summaries)]
    parts = []
    if indexes:
        parts += [
            heading("The index, as a percentage of random play's"),
            grid(indexes, len(indexes)),
        ]
    if each_game or not indexes:
        panels = [
            plot(game, game_lines(results, game, list(summaries)), size=_GAME_PANEL)
            for game in dict.fromkeys(result.game for result in results)
        ]
        title = "Each game's score" + (", reached anywhere" if len(summaries) > 1 else "")
        parts += [heading(title), grid(panels, _COLUMNS)]
    return stacked(parts)


def _index_lines(summaries: Mapping[str, Summary]) -> list[tuple[str, dict[str, Points]]]:
    panels: dict[str, dict[str, Points]] = {}
    for agent, summary in summaries.items():
        prefix = f"{agent}: " if len(summaries) > 1 else ""
        for name, group in summary.groups.items():
            lines, stages = panels.setdefault(name, {}), group.checkpoints
            for label, score in (("anywhere", "anywhere"), ("best run", "best_run")):
                line = [(at.frames, 100 * getattr(at, score).index) for at in stages]
                # A single point would not show.
                lines[prefix + label] = line if len(line) > 1 else [(0, line[0][1]), *line]
    if "level" in panels or "score" in panels:
        del panels["all"]
    return [(f"{name} games", lines) for name, lines in panels.items()]


def game_lines(results: Sequence[Result], game: str, agents: Sequence[str]) -> dict[str, Points]:
    """Each line ends at the table's score. One agent leaves room for its best run too."""
    lines: dict[str, Points] = {}
    for agent in agents:
        own = [result for result in results if (result.game, result.agent) == (game, agent)]
        lines[agent if len(agents) > 1 else "anywhere"] = _median_steps([r.curve for r in own])
        if len(agents) == 1:
            lines["best run"] = [(0, 0)] + [
                (points[0].frames, median(point.best_run for point in points))
                for points in zip(*(result.checkpoints for result in own), strict=True)
            ]
    return lines


def _median_steps(curves: Sequence[Sequence[tuple[int, int]]]) -> Points:
    points: list[tuple[float, float]] = [(0, 0)]
    for frames in sorted({frames for curve in curves for frames, _ in curve}):
        scores = (c[bisect_right(c, frames, key=lambda point: point[0]) - 1][1] for c in curves)
        points += [(frames, points[-1][1]), (frames, median(scores))]
    return points
