"""Holds the show to real time, and turns each frame of the game into a scene for every output."""

import math
import time
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from piglet.agent.backtracker import Status
from piglet.errors import printable
from piglet.gameboy import FRAME_RATE, Machine
from piglet.gameboy.machine import HEIGHT, WIDTH
from piglet.pictures.lettering import clock
from piglet.session.soundtrack import Soundtrack
from piglet.stream.gauges import Curve, Discoveries, MemoryMap
from piglet.stream.opinions import Opinions
from piglet.stream.pace import Pace
from piglet.stream.rewind import Rewind
from piglet.stream.scene import Board, Mood, Output, Scene

_CATCH_UP_SECONDS = 3
_STALLED_SECONDS = 10
_BANNER_FRAMES = 24  # After the rewind itself.
_EXCITED_FRAMES = 90
_RECORD_FRAMES = 240
_SHORTEST_MOOD = 75  # Frames. Her mind changes faster than anyone can read.


class Thoughts(NamedTuple):
    """What the player has to say about a frame."""

    status: Status
    totals: dict[str, str]
    opinions: Opinions = Opinions()
    mood: Mood | None = None  # None leaves it to what viewers see.
    board: Board | None = None


class Stage:
    def __init__(self, seconds: float | None = None) -> None:
        """The show ends after `seconds`."""
        self.outputs: list[Output] = []
        self.frames = 0  # Scenes so far.
        self.game_frames = 0  # Those in which the game ran.
        self.rewinds = 0
        self.discoveries = Discoveries()
        self._last_frame = math.inf if seconds is None else seconds * FRAME_RATE
        self._stopping = False
        self._pace, self._soundtrack = Pace(FRAME_RATE, _CATCH_UP_SECONDS), Soundtrack()
        self._first_at = self._latest_at = time.monotonic()
        self._picture = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
        self._banner, self._arrows, self._banner_until = "", 0, 0
        self._mood: tuple[Mood, str] = ("curious", "")
        self._mood_until = 0
        self.introduce("", "")

    @property
    def over(self) -> bool:
        closed = any(output.closed for output in self.outputs)
        return self._stopping or closed or self.frames >= self._last_frame

    @property
    def rewinding(self) -> bool:
        return self._rewind.running

    def stop(self) -> None:
        """Safe from a signal handler or another thread."""
        self._stopping = True

    def introduce(self, title: str, subtitle: str) -> None:
        """A game begins."""
        self._title, self._subtitle = printable(title), printable(subtitle)
        self._curve, self._memory, self._rewind = Curve(), MemoryMap(), Rewind()
        self.discoveries.forget()
        self._banner_until = 0

    def rewind(self, depth: int, frames: int) -> None:
        """The game goes back to this depth. The effect lasts for `frames`."""
        self.rewinds += 1
        self._memory.rebase()
        self._rewind.begin(depth, frames)
        self.announce(f"Rewind to {clock(depth / FRAME_RATE)}", -1, frames + _BANNER_FRAMES)

    def skip(self) -> None:
        """The game went on unseen."""
        self._memory.rebase()
        self.announce("Skipping ahead", 1, 2 * _BANNER_FRAMES)

    def announce(self, words: str, arrows: int, frames: int) -> None:
        self._banner, self._arrows, self._banner_until = words, arrows, self.frames + frames

    def celebrate(self, record: str) -> None:
        self.announce(f"New record: {record}", 0, _RECORD_FRAMES)
        self._mood = "excited", "She has never done better in this game"
        self._mood_until = self._banner_until

    def discover(self, depth: int) -> None:
        """The last picture is of a new scene."""
        self.discoveries.add(self._picture, depth)

    def pin(self, label: str) -> None:
        """Adds the last picture to the milestones."""
        self.discoveries.pin(self._picture, label)

    def show(
        self, machine: Machine | None, buttons: int, interest: float, depth: int, thoughts: Thoughts
    ) -> None:
        """Waits until the machine's last frame is due, and shows it. None is one that crashed."""
        self._curve.add(interest, thoughts.status.threshold)
        sound = self._soundtrack.frame(machine.sound() if machine else None)
        if machine:
            self._picture = machine.picture()
            self._memory.add(machine.memory)
            self.discoveries.frames_since += 1
        self._feel(thoughts, crashed=machine is None)
        scene = Scene(
            number=self.frames,
            sound=sound * np.float32(0.3) if self._rewind.running else sound,
            picture=self._rewind.filter(self._picture, depth),
            banner=self._banner if self.frames < self._banner_until else "",
            arrows=self._arrows,
            title=self._title,
            subtitle=self._subtitle,
            mood=self._mood[0],
            line=self._mood[1],
            buttons=buttons,
            values=thoughts.opinions.values,
            moves=thoughts.opinions.moves,
            curve=self._curve.points,
            threshold=self._curve.threshold,
            heat=self._memory.heat,
            saved=int(thoughts.status.saved),
            discoveries=self.discoveries.pinned if thoughts.board else self.discoveries.latest,
            board=thoughts.board,
            totals={
                "this run": clock(depth / FRAME_RATE),
                **thoughts.totals,
                "on air": clock(self.frames / FRAME_RATE),
            },
        )
        late = self._pace.wait()
        self._latest_at = time.monotonic()
        if not self.frames:
            self._first_at = self._latest_at
        self.frames += 1
        self.game_frames += machine is not None
        for output in self.outputs:
            output.send(scene, late)

    def _feel(self, thoughts: Thoughts, crashed: bool) -> None:
        mood, line = thoughts.mood, thoughts.status.doing
        if crashed:
            mood, line = "dizzy", "the game crashed, so she is backing up"
        elif self.frames < self._mood_until and mood != "watching":
            return
        is_new = self.discoveries.latest and self.discoveries.frames_since < _EXCITED_FRAMES
        if mood is None:
            if self._rewind.running:
                mood = "determined"
            elif is_new and not thoughts.board:
                mood, line = "excited", "she has not been here before"
            elif thoughts.status.threshold is None:
                mood = "bored" if self._curve.flat else "curious"
            else:  # She judges boredom herself, and her face must agree with her words.
                mood = "bored" if "bored" in line else "curious"
        feeling = (mood, printable(line[:1].upper() + line[1:]))
        if feeling != self._mood:
            self._mood, self._mood_until = feeling, self.frames + _SHORTEST_MOOD

    def health(self) -> dict[str, object]:
        """Safe from any thread."""
        facts: dict[str, object] = {
            "playing": time.monotonic() - self._latest_at < _STALLED_SECONDS,
            "title": self._title,
            "seconds": round(self._latest_at - self._first_at, 3),
            "game_frames": self.game_frames,
            "rewinds": self.rewinds,
            "discoveries": self.discoveries.count,
        }
        for output in self.outputs:
            facts |= output.health()
        return facts


def describe(parts: Iterable[object]) -> str:
    return "  ·  ".join(map(str, parts))


def rewind_frames(distance: int) -> int:
    """A short effect for a short way back, since some agents go back twice a second."""
    return min(8 + abs(distance) // 30, 24)
