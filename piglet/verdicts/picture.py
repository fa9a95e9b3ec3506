"""The picture that goes with a verdict: the ending, or the place beyond which she has not got."""

from contextlib import suppress

from PIL import Image

from piglet.gameboy import Crash
from piglet.gameboy.buttons import NONE
from piglet.gameboy.machine import HEIGHT, WIDTH, Bytes
from piglet.pictures.lettering import write
from piglet.pictures.style import FAINT, PAPER, SERIES
from piglet.replay.history import History
from piglet.verdicts.judgement import Judgement

_SCREEN = 4 * WIDTH, 4 * HEIGHT
_CAPTION_HEIGHT = 72
_FADE_FRAMES, _FADED = 30, 0.7  # A screen with less than this share of its contrast is in a fade.


def screen_at(history: History, moment: int) -> Bytes:
    """It moves the history's machine. Power-on has no picture, so it gets the next frame's.

    A screen that is still fading in is shown as it will be half a second later.
    """
    timeline = history.timeline
    history.visit(timeline.parent(moment) if moment else 0)
    history.machine.tick(timeline.buttons[moment - 1] if moment else 0, render=True)
    first = later = history.machine.picture()
    with suppress(Crash):
        history.machine.run(bytes(_FADE_FRAMES - 1))
        history.machine.tick(NONE, render=True)
        later = history.machine.picture()
    return later if first[..., 1].std() < _FADED * later[..., 1].std() else first


def verdict_picture(screen: Bytes, judgement: Judgement) -> Image.Image:
    image = Image.new("RGB", (_SCREEN[0], _SCREEN[1] + _CAPTION_HEIGHT), PAPER)
    image.paste(Image.fromarray(screen).resize(_SCREEN, Image.Resampling.NEAREST))
    write(image, (16, _SCREEN[1] + 10), judgement.headline, 24, SERIES[2])
    write(image, (16, _SCREEN[1] + 44), judgement.details, 15, FAINT)
    return image
