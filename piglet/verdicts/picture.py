"""The picture that goes with a verdict: the ending, or the place beyond which she has not got."""

from PIL import Image

from piglet.agent.history import History
from piglet.gameboy.machine import HEIGHT, WIDTH, Bytes
from piglet.pictures.lettering import write
from piglet.pictures.style import FAINT, PAPER, SERIES
from piglet.verdicts.judgement import Judgement

_SCREEN = 4 * WIDTH, 4 * HEIGHT
_CAPTION_HEIGHT = 72


def screen_at(history: History, moment: int) -> Bytes:
    """It moves the history's machine. Power-on has no picture, so it gets the next frame's."""
    timeline = history.timeline
    history.visit(timeline.parent(moment) if moment else 0)
    history.machine.tick(timeline.buttons[moment - 1] if moment else 0, render=True)
    return history.machine.picture()


def verdict_picture(screen: Bytes, judgement: Judgement) -> Image.Image:
    image = Image.new("RGB", (_SCREEN[0], _SCREEN[1] + _CAPTION_HEIGHT), PAPER)
    image.paste(Image.fromarray(screen).resize(_SCREEN, Image.Resampling.NEAREST))
    write(image, (16, _SCREEN[1] + 10), judgement.headline, 24, SERIES[2])
    write(image, (16, _SCREEN[1] + 44), judgement.details, 15, FAINT)
    return image
