"""The show in a desktop window."""

import time

from piglet.gameboy import FRAME_RATE
from piglet.stream.outputs.overlay import SIZE, Overlay
from piglet.stream.outputs.window import Key, Window
from piglet.stream.scene import Output, Scene, Tell
from piglet.stream.takeover import Keyboard

_OFFER = "Tab takes the controls"
_KEYS = "Arrows move,  X is A,  Z is B,  Enter is Start,  Backspace is Select.  Tab hands back"
_HINT_FRAMES = 400
_LONGEST_STILL = 0.1  # Seconds. On a slow display pictures are dropped, so that time goes on.


class Desktop(Output):
    def __init__(self, keyboard: Keyboard | None, otherwise: str, tell: Tell) -> None:
        """`otherwise` tells someone who has no display what to do."""
        self._window = Window("Piglet", SIZE, otherwise)
        if not self._window.has_sound:
            tell("there is no sound device, so the window is silent")
        self._keyboard, self._overlay = keyboard, Overlay()
        self._hint_until = _HINT_FRAMES
        self._drawn_at = 0.0

    def send(self, scene: Scene, late: float) -> None:
        keyboard, hint = self._keyboard, ""
        for event in self._window.events():
            if keyboard and isinstance(event, Key):
                keyboard.key(*event)
                if event.name == "tab" or not keyboard.taken:
                    self._hint_until = scene.number + _HINT_FRAMES
        self.closed = self._window.closed
        self._window.play(scene.sound)
        if keyboard and scene.number < self._hint_until:
            hint = _KEYS if keyboard.taken else _OFFER
        if late < 1 / FRAME_RATE or time.monotonic() - self._drawn_at > _LONGEST_STILL:
            self._window.show(self._overlay.draw(scene, hint))
            self._drawn_at = time.monotonic()

    def close(self) -> None:
        self._window.close()
