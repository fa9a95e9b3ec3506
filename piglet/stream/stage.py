"""Holds the show to real time, and turns each frame of the game into a scene for every output."""

import math
import time
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from piglet.agent.backtracker import Status
from piglet.errors import printable
from piglet.gameboy import FRAME_RATE, Machine
from piglet.gameboy.machine import HEIGHT, WIDTH, Bytes
from piglet.media.soundtrack import Soundtrack
from piglet.pictures.lettering import clock
from piglet.stream.chat.crowd import Crowd
from piglet.stream.gauges import Curve, Discoveries, MemoryMap
from piglet.stream.opinions import Opinions
from piglet.stream.pace import Pace
from piglet.stream.rewind import Rewind
from piglet.stream.scene import Board, Discovery, Output, Remark, Scene

_INTRODUCTION = "Piglet is a computer program. She plays by trial and error."
_REPLAY_INTRODUCTION = "This is a replay. Piglet is a computer program."
_CATCH_UP_SECONDS = 3
_STALLED_SECONDS = 10
_BANNER_FRAMES = 24  # After the rewind itself.
_EXCITED_FRAMES = 90
_RECORD_FRAMES, _ENDING_FRAMES = 240, 480
_SHORTEST_MOOD = 75  # Frames. Her mind changes faster than anyone can read.


class Thoughts(NamedTuple):
    """What the player has to say about a frame."""

    status: Status
    totals: dict[str, str]
    opinions: Opinions = Opinions()
    remark: Remark | None = None  # None leaves it to the status, and to what viewers see.
    board: Board | None = None
    map: Image.Image | None = None
    dialogue: str = ""
    is_urgent: bool = False  # Whether the remark replaces the last one at once.


class Stage:
    def __init__(self, seconds: float | None = None, crowd: Crowd | None = None) -> None:
        """The show ends after `seconds`."""
        self.crowd = crowd
        self.outputs: list[Output] = []
        self.frames = 0  # Scenes so far.
        self.game_frames = 0  # Those in which the game ran.
        self.rewinds = self._celebrations = 0
        self.discoveries = Discoveries()
        self._last_frame = math.inf if seconds is None else seconds * FRAME_RATE
        self._stopping = False
        self._pace, self._soundtrack = Pace(FRAME_RATE, _CATCH_UP_SECONDS), Soundtrack()
        self._first_at = self._latest_at = time.monotonic()
        self._picture = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
        self._banner, self._arrows, self._banner_until = "", 0, 0
        self._moment: Discovery | None = None  # Of the record that is being celebrated.
        self._remark, self._remark_until = Remark("curious", ""), 0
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

    def introduce(self, title: str, credit: str, is_replay: bool = False) -> None:
        """A game begins."""
        self._title, self._credit = printable(title), printable(credit)
        self._subtitle = _REPLAY_INTRODUCTION if is_replay else _INTRODUCTION
        self._curve, self._memory, self._rewind = Curve(), MemoryMap(), Rewind()
        self.discoveries.forget()
        self._banner_until = self._remark_until = 0

    def rewind(self, depth: int, frames: int, landing: int | None = None) -> None:
        """The pictures run back to this depth, for `frames`. The game may land at another."""
        self.rewinds += 1
        self._memory.rebase()
        self._rewind.begin(depth, frames)
        time = clock((depth if landing is None else landing) / FRAME_RATE)
        self.announce(f"Rewind to {time}", -1, frames + _BANNER_FRAMES)

    def skip(self, is_announced: bool) -> None:
        """The game went on unseen."""
        self._memory.rebase()
        if is_announced:
            self.announce("Skipping ahead", 1, 2 * _BANNER_FRAMES)

    def announce(self, words: str, arrows: int, frames: int) -> None:
        """It gives way to a record."""
        if not self._is_celebrating:
            self._banner, self._arrows, self._banner_until = words, arrows, self.frames + frames
            self._moment = None

    def celebrate(self, banner: str, line: str, picture: Bytes, is_ending: bool) -> None:
        self._banner, self._arrows = banner, 0
        self._banner_until = self.frames + (_ENDING_FRAMES if is_ending else _RECORD_FRAMES)
        self._remark, self._remark_until = Remark("excited", line), self._banner_until
        self._celebrations += 1
        self._moment = Discovery(-self._celebrations, picture, "")

    @property
    def _is_celebrating(self) -> bool:
        return self._moment is not None and self.frames < self._banner_until

    def show(
        self, machine: Machine | None, buttons: int, interest: float, depth: int, thoughts: Thoughts
    ) -> None:
        """Waits until the machine's last frame is due, and shows it. None is one that crashed."""
        self._curve.add(interest, thoughts.status.threshold)
        if machine:
            self._picture = machine.picture()
            self.discoveries.frames_since += 1
            self.game_frames += 1
            if not thoughts.map:
                self._memory.add(machine.memory)
        self._feel(thoughts, crashed=machine is None)
        self._send(
            self._soundtrack.frame(machine.sound() if machine else None), buttons, depth, thoughts
        )

    def hold(self, depth: int, thoughts: Thoughts) -> None:
        """Shows the last picture for another frame, in silence."""
        self._feel(thoughts, crashed=False)
        self._send(self._soundtrack.frame(None), 0, depth, thoughts)

    def _send(
        self, sound: NDArray[np.float32], buttons: int, depth: int, thoughts: Thoughts
    ) -> None:
        if self.crowd:
            self.crowd.tick()
        scene = Scene(
            number=self.frames,
            sound=sound * np.float32(0.3) if self._rewind.running else sound,
            picture=self._rewind.filter(self._picture, depth),
            banner=self._banner if self.frames < self._banner_until else "",
            moment=self._moment if self._is_celebrating else None,
            arrows=self._arrows,
            title=self._title,
            subtitle=self._subtitle,
            credit=self._credit,
            mood=self._remark.mood,
            line=self._remark.line,
            buttons=buttons,
            values=thoughts.opinions.values,
            moves=thoughts.opinions.moves,
            curve=self._curve.points,
            threshold=self._curve.threshold,
            heat=self._memory.heat,
            saved=int(thoughts.status.saved),
            discoveries=self.discoveries.latest,
            found=self.discoveries.found,
            board=thoughts.board,
            map=thoughts.map,
            dialogue=thoughts.dialogue,
            chat=self.crowd.card() if self.crowd else None,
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
        for output in self.outputs:
            output.send(scene, late)

    def _feel(self, thoughts: Thoughts, crashed: bool) -> None:
        remark = thoughts.remark or self._remark_on(thoughts.status)
        if crashed:
            remark = Remark("dizzy", "The game crashed, so she is backing up")
        elif self.frames < self._remark_until and (self._is_celebrating or not thoughts.is_urgent):
            return
        if remark != self._remark:
            self._remark, self._remark_until = remark, self.frames + _SHORTEST_MOOD

    def _remark_on(self, status: Status) -> Remark:
        line = printable(status.doing[:1].upper() + status.doing[1:])
        if self._rewind.running:
            return Remark("determined", line)
        if self.discoveries.latest and self.discoveries.frames_since < _EXCITED_FRAMES:
            return Remark("excited", "She has found a place where she had not been")
        # Only a backtracker with a threshold gets bored, and her face must agree with its words.
        is_bored = status.threshold is not None and "bored" in status.doing
        return Remark("bored" if is_bored else "curious", line)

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
        if self.crowd:
            facts["chat"] = self.crowd.health()
        for output in self.outputs:
            facts |= output.health()
        return facts


def rewind_frames(distance: int) -> int:
    """A short effect for a short way back, since some agents go back twice a second."""
    return min(8 + abs(distance) // 30, 24)
