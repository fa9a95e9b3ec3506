"""The indexes against frames, and under them a panel for each game. Lines are medians."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from statistics import median

from PIL import Image

from piglet.bench.summary import Summary
from piglet.bench.trials import Result
from piglet.pictures.layout import grid, heading, stacked
from piglet.pictures.plot import Points, line_plot

_GAME_PANEL, _INDEX_PANEL = (360, 230), (720, 360)
_COLUMNS = 5


def progress_plot(
    summaries: Mapping[str, Summary], results: Sequence[Result], each_game: bool = True
) -> Image.Image:
    parts = [heading("The index, as a percentage of random play's"), _indexes(summaries)]
    if each_game:
        panels = [
            line_plot(game, game_lines(results, game, list(summaries)), "frames", _GAME_PANEL)
            for game in dict.fromkeys(result.game for result in results)
        ]
        title = "Each game's score" + (", reached anywhere" if len(summaries) > 1 else "")
        parts += [heading(title), grid(panels, _COLUMNS)]
    return stacked(parts)


def _indexes(summaries: Mapping[str, Summary]) -> Image.Image:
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
    plots = [
        line_plot(f"{name} games", lines, "frames", _INDEX_PANEL) for name, lines in panels.items()
    ]
    return grid(plots, len(plots))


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
