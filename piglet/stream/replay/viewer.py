"""The replay window: a session with sound, pause, speed, single steps and seeking."""

import time
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from piglet.gameboy import FRAME_RATE
from piglet.gameboy.buttons import LETTERS
from piglet.gameboy.machine import HEIGHT, WIDTH
from piglet.media.achievements import chronicled, quick_frames
from piglet.media.soundtrack import Soundtrack
from piglet.milestones import Milestone
from piglet.pictures.lettering import clock, width_of, write
from piglet.pictures.style import FAINT, INK, PANEL, PAPER, SERIES
from piglet.session.playback import Playback, Progress
from piglet.stream.outputs.window import Click, Key, Window
from piglet.stream.pace import Pace
from piglet.stream.replay.helping import Help, take_controls

_SCREEN = (WIDTH * 4, HEIGHT * 4)
SIZE = (_SCREEN[0], _SCREEN[1] + 84)
KEYS = (
    "Space pause   Left/Right seek   N/P milestone   Up/Down speed   Tab play it yourself   Q quit"
)

_SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8, 16)
_AUDIBLE_SPEEDS = (0.25, 4)
_SEEK_SECONDS = {"left": -5, "right": 5, "pageup": -60, "pagedown": 60}
_STEPS = {",": -1, ".": 1}
_REWIND_FRAMES = 20  # For which a backtrack is announced.
_MILESTONE_FRAMES = 150
_BAR_LEFT, _BAR_WIDTH, _BAR_TOP, _BAR_HEIGHT = 12, SIZE[0] - 24, _SCREEN[1] + 8, 22


class Viewer:
    """What the keys do. The playback must be prepared for seeking."""

    def __init__(self, playback: Playback, milestones: Sequence[Milestone] = ()) -> None:
        self.playback = playback
        self._milestones = milestones
        self.paused = False
        self.speed: float = 1
        self.picture = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
        self._owed = 0.0  # A part of a frame, at slow speeds.
        self._soundtrack = Soundtrack()
        self._rewound_at = -_REWIND_FRAMES
        self._heights = _outline(playback.interest)

    @property
    def ended(self) -> bool:
        return self.playback.position >= len(self.playback)

    def press(self, key: str) -> None:
        position = self.playback.position
        if key == "space" and self.ended:
            self.paused = False
            self.go_to(1)
        elif key == "space":
            self.paused = not self.paused
        elif key in _STEPS:
            self.paused = True
            self.go_to(position + _STEPS[key])
        elif key in _SEEK_SECONDS:
            self.go_to(position + round(_SEEK_SECONDS[key] * FRAME_RATE))
        elif key == "n":
            self.go_to(next((m.frame for m in self._milestones if m.frame > position), position))
        elif key == "p":  # Not the one that was just passed, or it could never get further back.
            passed = [m.frame for m in self._milestones if m.frame < position - FRAME_RATE]
            self.go_to(max(passed, default=1))
        elif key in ("home", "end"):
            self.go_to(len(self.playback) * (key == "end"))
        elif len(key) == 1 and key in "0123456789":
            self.go_to(len(self.playback) * int(key) // 10)
        elif key in ("up", "down"):
            index = _SPEEDS.index(self.speed) + (1 if key == "up" else -1)
            self.speed = _SPEEDS[min(max(index, 0), len(_SPEEDS) - 1)]
            self._soundtrack = Soundtrack(self.speed)

    def click(self, x: int, y: int) -> None:
        if y >= _SCREEN[1]:
            self.go_to(round((x - _BAR_LEFT) / _BAR_WIDTH * len(self.playback)))

    def go_to(self, position: int) -> None:
        """Shows this frame, counted from 1."""
        self.playback.seek(min(position, len(self.playback)) - 1)
        self._step(render=True, sound=False)

    def beat(self) -> NDArray[np.float32]:
        """Plays what is due in one frame of real time, and gives its sound."""
        heard = [np.zeros((0, 2), np.float32)]
        audible = _AUDIBLE_SPEEDS[0] <= self.speed <= _AUDIBLE_SPEEDS[1]
        self._owed += 0 if self.paused or self.ended else self.speed
        while self._owed >= 1:
            self._owed -= 1
            last = self._owed < 1 or self.playback.position == len(self.playback) - 1
            if not self.ended and self._step(last, audible) and audible:
                heard.append(self._soundtrack.frame(self.playback.machine.sound()))
        return np.concatenate(heard)

    def _step(self, render: bool, sound: bool) -> bool:
        whole = self.playback.step(render, sound)
        if whole and render:
            self.picture = self.playback.machine.picture()
        if self.playback.rewound:
            self._rewound_at = self.playback.position
        return whole

    def draw(self) -> Image.Image:
        image = Image.new("RGB", SIZE, PAPER)
        image.paste(Image.fromarray(self.picture).resize(_SCREEN, Image.Resampling.NEAREST))
        draw = ImageDraw.Draw(image)
        position, length = self.playback.position, len(self.playback)
        bottom, played = _BAR_TOP + _BAR_HEIGHT, _BAR_LEFT + _BAR_WIDTH * position // length
        draw.rectangle((_BAR_LEFT, _BAR_TOP, _BAR_LEFT + _BAR_WIDTH, bottom), PANEL)
        for index, height in enumerate(self._heights):
            x = _BAR_LEFT + 4 * index
            draw.rectangle((x, bottom - height, x + 2, bottom), SERIES[0] if x < played else FAINT)
        for milestone in self._milestones:
            x = _BAR_LEFT + _BAR_WIDTH * milestone.frame // length
            draw.polygon(
                [(x - 4, _BAR_TOP - 6), (x + 4, _BAR_TOP - 6), (x, _BAR_TOP + 3)], SERIES[2]
            )
        draw.rectangle((played - 1, _BAR_TOP - 3, played + 1, bottom + 3), INK)
        state = "the end" if self.ended else "paused" if self.paused else "playing"
        place = f"{clock(position / FRAME_RATE)} of {clock(length / FRAME_RATE)}"
        write(image, (12, bottom + 8), f"{place}    frame {position:,}", 15, INK)
        write(image, (330, bottom + 8), f"{state} at {self.speed:g}x", 15, INK)
        for bit, letter in enumerate(LETTERS):
            colour = SERIES[0] if self.playback.buttons >> bit & 1 else "#4a4458"
            write(image, (SIZE[0] - 140 + 16 * bit, bottom + 8), letter, 15, colour)
        write(image, (12, bottom + 32), KEYS, 13, FAINT)
        news = [m.words for m in self._milestones if 0 <= position - m.frame < _MILESTONE_FRAMES]
        news += ["<< REWIND"] if 0 <= position - self._rewound_at < _REWIND_FRAMES else []
        if news:
            draw.rounded_rectangle((12, 12, 36 + width_of(news[-1], 19), 46), 8, PAPER)
            write(image, (24, 18), news[-1], 19, SERIES[2])
        return image


def _outline(interest: NDArray[np.float16]) -> list[int]:
    """The interest along the bar, in pixels."""
    parts = np.array_split(interest, _BAR_WIDTH // 4)
    means = np.array([part.mean(dtype=float) if len(part) else 0 for part in parts])
    heights = np.log1p(means.clip(0))
    return [round(height) for height in heights / max(heights.max(), 1e-9) * _BAR_HEIGHT]


class _Closed(Exception):
    """The window was closed while the session was opening."""


def prepare(
    playback: Playback, window: Window, progress: Progress, rom: str | None, as_played: bool
) -> Sequence[Milestone] | None:
    """Makes seeking quick and finds the milestones. None if the window was closed meanwhile."""
    drawn_at = 0.0

    def report(done: int, total: int) -> None:
        nonlocal drawn_at
        progress(done, total)
        if time.monotonic() - drawn_at > 0.1:
            drawn_at = time.monotonic()
            image = Image.new("RGB", SIZE, PAPER)
            write(image, (SIZE[0] // 2, 300), f"Opening: {done / total:.0%}", 24, INK, "centre")
            window.show(image)
            if Key("q", True) in list(window.events()) or window.closed:
                raise _Closed

    try:
        playback.prepare_seeking(report)
        if as_played:
            return ()
        with chronicled(playback.session, rom, quick_frames(), report) as chronicle:
            return chronicle.story().milestones
    except _Closed:
        return None


def watch(viewer: Viewer, window: Window, may_help: Callable[[], bool]) -> Help | None:
    """Shows the playback until the window is closed, or a person has played on from it."""
    playback = viewer.playback
    pace, drawn_at = Pace(FRAME_RATE, patience=0.25), 0.0
    while not window.closed:
        late = pace.wait()
        click, is_helping = None, False
        for event in window.events():
            if isinstance(event, Click):
                click = event  # Only the last of a drag is worth a seek.
            elif event == Key("q", True):
                return None
            elif event == Key("tab", True):
                is_helping = True
            elif event.down:
                viewer.press(event.name)
        if click:
            viewer.click(*click)
        window.play(viewer.beat())
        # On a slow display, pictures are dropped so that time and sound go on.
        if late < 1 / FRAME_RATE or time.monotonic() - drawn_at > 0.1:
            window.show(viewer.draw())
            drawn_at = time.monotonic()
        if is_helping and playback.moment not in playback.session.crashes and may_help():
            before = playback.session.timeline.inputs(playback.moment)
            given = take_controls(playback.machine, before, window, SIZE)
            if given.route != before:
                return given
            viewer.go_to(playback.position)
    return None
