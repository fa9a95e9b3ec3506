"""The experiment's picture: each brain's median game, and how all its games went."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean

from PIL import Image, ImageDraw

from piglet.gameboy.machine import HEIGHT, WIDTH
from piglet.lab.snake.exam import Result
from piglet.lab.snake.rules import MOST_APPLES
from piglet.pictures import style
from piglet.pictures.fonts import font
from piglet.pictures.lettering import write
from piglet.pictures.plot import line_plot

_GAP, _TOP, _PLOTS = 12, 72, 360
_COLOURS = (*style.SERIES, style.INK)


def draw(title: str, results: Mapping[str, Sequence[Result]]) -> Image.Image:
    width, plots_top = len(results) * (WIDTH + _GAP) + _GAP, _TOP + HEIGHT + 36
    image = Image.new("RGB", (width, plots_top + _PLOTS), style.PAPER)
    pen = ImageDraw.Draw(image)
    write(image, (_GAP, 14), f"{title}: the end of each brain's median game", 18, style.INK)
    curves = {}
    for column, (name, games) in enumerate(results.items()):
        game = sorted(games, key=lambda game: (game.apples, game.moves))[len(games) // 2]
        left = _GAP + column * (WIDTH + _GAP)
        pen.text((left, _TOP - 22), name, _COLOURS[column], font(14))
        image.paste(Image.fromarray(game.screen), (left, _TOP))
        caption = f"{game.apples} apples, {game.moves:,} moves"
        pen.text((left, _TOP + HEIGHT + 4), caption, style.FAINT, font(12))
        if game.ending != "stopped":  # The explorer's records come from different tries.
            curves[name] = [(move, eaten) for eaten, move in enumerate((0, *game.meals))]
    size = (width // 2, _PLOTS)
    image.paste(_dots(results, size), (0, plots_top))
    image.paste(line_plot("Apples in those games", curves, "moves", size), (size[0], plots_top))
    return image


def _dots(results: Mapping[str, Sequence[Result]], size: tuple[int, int]) -> Image.Image:
    image = Image.new("RGB", size, style.PAPER)
    pen, small = ImageDraw.Draw(image), font(12)
    left, top, right, bottom = 130, 30, size[0] - 12, size[1] - 24
    pen.text((left, 8), "Apples in every game, and their mean", style.INK, font(14))
    pen.rectangle((left, top, right, bottom), style.PANEL)

    def across(apples: float) -> float:
        return left + 8 + apples * (right - left - 16) / MOST_APPLES

    for apples in (0, 15, 30, 60, 90, MOST_APPLES):
        pen.line([(across(apples), top), (across(apples), bottom)], style.PAPER)
        pen.text((across(apples), bottom + 6), str(apples), style.FAINT, small, "mt")
    height = (bottom - top) / len(results)
    for row, (name, games) in enumerate(results.items()):
        middle, mean = top + (row + 0.5) * height, across(fmean(game.apples for game in games))
        pen.text((left - 8, middle), name, _COLOURS[row], small, "rm")
        pen.line([(mean, middle - height / 2 + 3), (mean, middle + height / 2 - 3)], style.FAINT)
        for apples, count in Counter(game.apples for game in games).items():
            for place in range(count):
                x = across(apples)
                y = middle + (place - (count - 1) / 2) * min(6, (height - 12) / count)
                pen.ellipse((x - 2, y - 2, x + 2, y + 2), _COLOURS[row])
    return image
