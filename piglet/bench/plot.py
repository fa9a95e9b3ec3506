"""Progress against frames: a panel for each game, and a line for each agent's median seed."""

from collections.abc import Sequence

from PIL import Image

from piglet.bench.trials import Result
from piglet.pictures.layout import grid
from piglet.pictures.plot import line_plot


def progress_plot(results: Sequence[Result]) -> Image.Image:
    agents = list(dict.fromkeys(result.agent for result in results))
    panels = []
    for game in dict.fromkeys(result.game for result in results):
        series = {}
        for agent in agents:
            own = [result for result in results if (result.game, result.agent) == (game, agent)]
            median = sorted(own, key=lambda result: result.anywhere)[(len(own) - 1) // 2]
            series[agent] = _steps(median.curve)
        panels.append(line_plot(game, series, "frames", (440, 300)))
    return grid(panels, columns=4)


def _steps(curve: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    points = [curve[0]]
    for frames, score in curve[1:]:
        points += [(frames, points[-1][1]), (frames, score)]
    return points
