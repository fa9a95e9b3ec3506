"""A desktop window with a loudspeaker and a keyboard. Use it from the main thread only."""

import ctypes
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from piglet.errors import PigletError, printable
from piglet.gameboy.machine import SAMPLE_RATE

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # PySDL2 announces its binaries on import.
    import sdl2

_UNSEEN_DRIVERS = (b"offscreen", b"dummy", b"evdev")  # What SDL settles for with no display.
_SOUND_BYTES_A_SECOND = SAMPLE_RATE * 2 * 4
_CUSHION = bytes(_SOUND_BYTES_A_SECOND // 20)  # Silence that rides out a late frame.
_LONGEST_QUEUE = _SOUND_BYTES_A_SECOND // 5


class Key(NamedTuple):
    name: str  # SDL's, in lower case: "space", "left", "x".
    down: bool


class Click(NamedTuple):
    """A press or a drag, in the picture's own pixels."""

    x: int
    y: int


class Window:
    """Escape or the close button sets `closed`. F fills the screen and M mutes."""

    def __init__(self, title: str, size: tuple[int, int], otherwise: str) -> None:
        """`otherwise` tells someone who has no display what to do."""
        self.closed = False
        self.muted = False
        self._fullscreen = False
        sdl2.SDL_SetHint(b"SDL_NO_SIGNAL_HANDLERS", b"1")
        with _quietly():
            if not _find_display():
                sdl2.SDL_Quit()
                raise PigletError(f"there is no display for a window; {otherwise}")
            self._speaker = _open_speaker()
            centred, name = sdl2.SDL_WINDOWPOS_CENTERED, printable(title).encode()
            flags = sdl2.SDL_WINDOW_RESIZABLE | sdl2.SDL_WINDOW_ALLOW_HIGHDPI
            self._window = sdl2.SDL_CreateWindow(name, centred, centred, *size, flags)
            self._renderer = self._window and sdl2.SDL_CreateRenderer(self._window, -1, 0)
        if not self._renderer:
            reason = sdl2.SDL_GetError().decode(errors="replace")
            sdl2.SDL_Quit()
            raise PigletError(f"cannot open a window ({reason}); {otherwise}")
        sdl2.SDL_RenderSetLogicalSize(self._renderer, *size)
        sdl2.SDL_StopTextInput()  # Or a held key opens the system's menu of accents.
        self._texture = sdl2.SDL_CreateTexture(
            self._renderer, sdl2.SDL_PIXELFORMAT_RGBA32, sdl2.SDL_TEXTUREACCESS_STREAMING, *size
        )

    @property
    def has_sound(self) -> bool:
        return bool(self._speaker)

    def show(self, image: Image.Image) -> None:
        """Shows an RGB image of the window's size."""
        sdl2.SDL_UpdateTexture(self._texture, None, image.tobytes("raw", "RGBX"), image.width * 4)
        sdl2.SDL_RenderClear(self._renderer)
        sdl2.SDL_RenderCopy(self._renderer, self._texture, None, None)
        sdl2.SDL_RenderPresent(self._renderer)

    def play(self, sound: NDArray[np.float32]) -> None:
        """Queues rows of left and right. The queue stays short, so sound keeps with the picture."""
        if self.muted or not self._speaker:
            return
        queued = sdl2.SDL_GetQueuedAudioSize(self._speaker)
        if queued < _LONGEST_QUEUE:
            data = (b"" if queued else _CUSHION) + sound.tobytes()
            sdl2.SDL_QueueAudio(self._speaker, data, len(data))

    def events(self) -> Iterator[Key | Click]:
        event = sdl2.SDL_Event()
        while sdl2.SDL_PollEvent(ctypes.byref(event)):
            if event.type == sdl2.SDL_QUIT:
                self.closed = True
            elif event.type in (sdl2.SDL_KEYDOWN, sdl2.SDL_KEYUP):
                name = sdl2.SDL_GetKeyName(event.key.keysym.sym).decode(errors="replace").lower()
                key = Key(name, event.type == sdl2.SDL_KEYDOWN)
                if key.down and not event.key.repeat:
                    self._obey(name)
                yield key
            elif event.type == sdl2.SDL_MOUSEBUTTONDOWN:
                yield Click(event.button.x, event.button.y)
            elif event.type == sdl2.SDL_MOUSEMOTION and event.motion.state:
                yield Click(event.motion.x, event.motion.y)

    def _obey(self, name: str) -> None:
        if name == "escape":
            self.closed = True
        elif name == "m":
            self.muted = not self.muted
        elif name == "f":
            self._fullscreen = not self._fullscreen
            mode = sdl2.SDL_WINDOW_FULLSCREEN_DESKTOP if self._fullscreen else 0
            sdl2.SDL_SetWindowFullscreen(self._window, mode)

    def close(self) -> None:
        sdl2.SDL_DestroyRenderer(self._renderer)
        sdl2.SDL_DestroyWindow(self._window)
        sdl2.SDL_Quit()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _find_display() -> bool:
    if sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_VIDEO):
        return False
    return sdl2.SDL_GetCurrentVideoDriver() not in _UNSEEN_DRIVERS


def _open_speaker() -> int:
    """The device's number, or 0 if there is none."""
    if sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_AUDIO):
        return 0
    wanted = sdl2.SDL_AudioSpec(SAMPLE_RATE, sdl2.AUDIO_F32SYS, 2, 512)
    device: int = sdl2.SDL_OpenAudioDevice(None, 0, wanted, None, 0)
    if device:
        sdl2.SDL_PauseAudioDevice(device, 0)
    return device


@contextmanager
def _quietly() -> Iterator[None]:
    """ALSA and Wayland write pages to standard error while SDL tries each in turn."""
    sys.stderr.flush()
    saved, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(nowhere)
