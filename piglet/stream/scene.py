"""One frame of the show, and what can be done with it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from piglet.gameboy import FRAME_RATE
from piglet.gameboy.machine import Bytes
from piglet.stream.opinions import Move

Mood = Literal["curious", "excited", "bored", "determined", "thinking", "watching", "dizzy"]
Tell = Callable[[str], None]  # Takes a notice for whoever runs the stream, from any thread.


class Remark(NamedTuple):
    """Her face, and a line about what she is doing."""

    mood: Mood
    line: str


CHAT_PLAYS = Remark("watching", "Chat is playing. The buttons with most votes are pressed.")


class ChatCard(NamedTuple):
    heading: str
    aside: str  # Beside the heading.
    text: str
    feed: tuple[str, ...]  # The latest commands with their names, newest first.
    is_calling: bool  # Whether it asks for attention.


class Discovery(NamedTuple):
    number: int  # Unique in the stream.
    picture: Bytes
    label: str


class Board(NamedTuple):
    record: str
    age: str
    next_game: str  # Empty if there is no other.


@dataclass(frozen=True, kw_only=True)
class Scene:
    """Nothing in it changes afterwards, so any thread may read it."""

    number: int  # From 0, at the Game Boy's frame rate.
    picture: Bytes
    sound: NDArray[np.float32]
    banner: str  # In place of the mood's name, if not empty.
    moment: Discovery | None  # The picture of what the banner is about.
    arrows: int  # Beside the banner: -1 for back, 1 for on, or 0.
    title: str
    subtitle: str
    credit: str
    mood: Mood
    line: str
    buttons: int
    values: list[float] | None  # For each button, from -1 to 1.
    moves: tuple[Move, ...]
    curve: tuple[float, ...]  # From 0 to 1, oldest first.
    threshold: float | None  # On the curve's scale.
    heat: Bytes  # The map of memory.
    saved: int
    discoveries: tuple[Discovery, ...]  # Newest first.
    found: int  # The scenes of this turn.
    board: Board | None  # Only where a search runs ahead.
    map: Image.Image | None  # It takes the place of the memory and the saves.
    dialogue: str  # The last line.
    chat: ChatCard | None  # It takes the place of the controller.
    totals: dict[str, str]

    def pictures_due(self, rate: int) -> range:
        """The frames of a video at this rate that fall on this scene."""
        first, last = (math.ceil(n * rate / FRAME_RATE) for n in (self.number, self.number + 1))
        return range(first, last)


class Output(ABC):
    """Somewhere that the show goes. Use it in a `with` block."""

    closed = False  # By its viewer, which ends the show.

    @abstractmethod
    def send(self, scene: Scene, late: float) -> None:
        """Takes every scene, `late` seconds after it was due. It must never wait for anyone."""

    @abstractmethod
    def close(self) -> None: ...

    def health(self) -> dict[str, object]:
        return {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
