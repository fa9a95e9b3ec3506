"""Turns parts of a playback into the shots of a video."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from piglet.gameboy import FRAME_RATE, Crash
from piglet.gameboy.buttons import NONE
from piglet.gameboy.machine import HEIGHT, WIDTH, Bytes
from piglet.milestones import Milestone
from piglet.pictures.captions import strip
from piglet.pictures.lettering import clock
from piglet.session.playback import Playback, Progress
from piglet.session.soundtrack import Soundtrack

CARD_SECONDS = 2.5

_AUDIBLE_SPEEDS = (0.25, 4)  # Like a tape, the pitch follows the speed. Beyond these it is silent.
_FRESH_SECONDS = 2.5


class Shot(NamedTuple):
    picture: Bytes | None  # The game's, to be enlarged.
    sound: NDArray[np.float32]  # All that sounds until the next shot.
    lettering: Image.Image | None = None  # Under the picture, or in its place; at four times.


class Film(NamedTuple):
    clips: Sequence[range]  # Of frames, in order. Past the playback's end no button is held.
    speed: float
    milestones: Sequence[Milestone] | None = None  # With these, it has captions.
    card: Image.Image | None = None


def shots(
    playback: Playback, film: Film, rate: float, with_sound: bool, progress: Progress
) -> Iterator[Shot]:
    if film.card is not None:
        silence = Soundtrack()
        for _ in range(int(CARD_SECONDS * rate)):
            yield Shot(None, silence.frame(None), film.card)
    audible = with_sound and _AUDIBLE_SPEEDS[0] <= film.speed <= _AUDIBLE_SPEEDS[1]
    soundtrack = Soundtrack(film.speed)
    shots_a_frame, last = rate / FRAME_RATE / film.speed, film.clips[-1].stop
    picture, heard, played, shown = np.zeros((HEIGHT, WIDTH, 3), np.uint8), [], 0, 0
    for clip in film.clips:
        playback.advance(clip.start, lambda done, _: progress(done, last))
        for frame in clip:
            played += 1
            due = max(round(played * shots_a_frame), 1) - shown
            whole = _step(playback, due > 0, audible)
            buttons = playback.buttons if frame < len(playback) else NONE
            heard.append(soundtrack.frame(playback.machine.sound() if whole and audible else None))
            if whole and due:
                picture = playback.machine.picture()
            for _ in range(due):
                yield Shot(picture, np.concatenate(heard), _caption(film, frame + 1, buttons))
                heard = [heard[0][:0]]
            shown += due
            progress(frame + 1, last)


def _step(playback: Playback, render: bool, sound: bool) -> bool:
    if playback.position < len(playback):
        return playback.step(render, sound)
    try:
        playback.machine.tick(NONE, render, sound)
    except Crash:
        return False
    return True


def _caption(film: Film, frame: int, buttons: int) -> Image.Image | None:
    if film.milestones is None:
        return None
    words, fresh = "", False
    for milestone in film.milestones:
        if milestone.frame > frame:
            break
        fresh = frame - milestone.frame < _FRESH_SECONDS * FRAME_RATE * film.speed
        if fresh or milestone.kind != "score":  # The score on the screen soon moves on.
            words = milestone.words
    return strip(clock(frame / FRAME_RATE), words, fresh, buttons)
