"""Turns parts of a playback into the shots of a video."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from piglet.gameboy import FRAME_RATE, Crash, Machine
from piglet.gameboy.buttons import NONE
from piglet.gameboy.machine import HEIGHT, WIDTH, Bytes
from piglet.media.soundtrack import Soundtrack
from piglet.milestones import Milestone
from piglet.pictures.captions import strip
from piglet.pictures.lettering import clock
from piglet.session.playback import Playback, Progress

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
    holds: Mapping[int, int] = {}  # The extra frames for which some frames stay on the screen.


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
    machine, coda = playback.machine, len(playback)
    for clip in film.clips:
        playback.advance(min(clip.start, len(playback)), lambda done, _: progress(done, last))
        for _ in range(coda, clip.start):
            _idle(machine, False, False)
        coda = max(coda, clip.stop)
        for frame in clip:
            hold, snapshot, buttons = film.holds.get(frame, 0), None, NONE
            for held in range(hold + 1):
                played += 1
                due = max(round(played * shots_a_frame), 1) - shown
                render = not held and bool(due or hold)
                if held == 1:  # The game plays on unseen, so that its music does not stop.
                    snapshot, buttons = machine.snapshot(), NONE
                if held or frame >= len(playback):
                    whole = _idle(machine, render, audible)
                else:
                    whole, buttons = playback.step(render, audible), playback.buttons
                heard.append(soundtrack.frame(machine.sound() if whole and audible else None))
                if whole and render:
                    picture = machine.picture()
                for _ in range(due):
                    yield Shot(picture, np.concatenate(heard), _caption(film, frame + 1, buttons))
                    heard = [heard[0][:0]]
                shown += due
            if snapshot:
                machine.restore(snapshot)
            progress(frame + 1, last)


def _idle(machine: Machine, render: bool, sound: bool) -> bool:
    """Plays a frame with no button held. False if the game crashed."""
    try:
        machine.tick(NONE, render, sound)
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
