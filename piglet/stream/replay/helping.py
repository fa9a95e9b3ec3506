"""A person plays on from a moment of a replay, in its window."""

from collections import deque
from typing import NamedTuple

from PIL import Image

from piglet.gameboy import FRAME_RATE, Crash, Machine
from piglet.gameboy.machine import HEIGHT, WIDTH, Bytes
from piglet.media.soundtrack import Soundtrack
from piglet.pictures.lettering import write
from piglet.pictures.style import FAINT, INK, PAPER, SERIES
from piglet.stream.outputs.window import Key, Window
from piglet.stream.pace import Pace
from piglet.stream.takeover import Keyboard

_KEYS = "Arrows move   X is A   Z is B   Enter is Start   Backspace is Select"
_OWN_KEYS = "R takes back two seconds   Tab hands the controls back   Escape quits"
_MARK_FRAMES, _MOST_MARKS, _UNDO_FRAMES = 30, 240, 120  # Two minutes can be taken back, bit by bit.


class Help(NamedTuple):
    route: bytes  # From power-on to the last frame that the person played.
    handed_back: bool  # If not, the window was closed.


class _Mark(NamedTuple):
    frames: int
    snapshot: bytes
    picture: Bytes


class Turn:
    """The frames that a person has played. The machine must stand after `before`."""

    def __init__(self, machine: Machine, before: bytes) -> None:
        self.route = bytearray(before)
        self.picture = machine.picture()
        self._machine = machine
        self._first, self._marks = self._mark(), deque[_Mark](maxlen=_MOST_MARKS)

    def _mark(self) -> _Mark:
        return _Mark(len(self.route), self._machine.snapshot(), self.picture)

    def play(self, buttons: int) -> bool:
        """False if that crashed the game, and was taken back."""
        try:
            self._machine.tick(buttons, True, True)
        except Crash:
            self.undo()
            return False
        self.route.append(buttons)
        self.picture = self._machine.picture()
        if len(self.route) % _MARK_FRAMES == 0:
            self._marks.append(self._mark())
        return True

    def undo(self) -> None:
        wanted = len(self.route) - _UNDO_FRAMES
        while self._marks and self._marks[-1].frames > wanted:
            self._marks.pop()
        frames, snapshot, self.picture = self._marks[-1] if self._marks else self._first
        self._machine.restore(snapshot)
        del self.route[frames:]


def take_controls(machine: Machine, before: bytes, window: Window, size: tuple[int, int]) -> Help:
    """Lets a person play until Tab, or until the window is closed."""
    turn, keyboard, soundtrack = Turn(machine, before), Keyboard(), Soundtrack()
    pace, is_held = Pace(FRAME_RATE, patience=0.25), True
    keyboard.taken = True
    while keyboard.taken and not window.closed:
        late = pace.wait()
        for event in window.events():
            if event == Key("r", True):
                turn.undo()
                is_held = True
            elif isinstance(event, Key):
                keyboard.key(*event)
        buttons = keyboard.read()
        # The game waits for the first button, so that there is time to see what to do.
        is_held = is_held and not buttons
        if keyboard.taken and not is_held and turn.play(buttons):
            window.play(soundtrack.frame(machine.sound()))
        if late < 1 / FRAME_RATE or len(turn.route) % 6 == 0:
            window.show(_draw(turn, is_held, size))
    return Help(bytes(turn.route), not window.closed)


def _draw(turn: Turn, is_held: bool, size: tuple[int, int]) -> Image.Image:
    image, top = Image.new("RGB", size, PAPER), size[0] * HEIGHT // WIDTH
    image.paste(Image.fromarray(turn.picture).resize((size[0], top), Image.Resampling.NEAREST))
    state = "You have the controls" + ". Press a button to go on." * is_held
    write(image, (12, top + 8), state, 17, SERIES[2])
    write(image, (12, top + 36), _KEYS, 14, INK)
    write(image, (12, top + 58), _OWN_KEYS, 14, FAINT)
    return image
