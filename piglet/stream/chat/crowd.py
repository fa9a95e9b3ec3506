"""Turns what viewers type into buttons and choices, a frame of the show at a time."""

from collections import Counter, deque
from collections.abc import Sequence
from typing import Literal, NamedTuple

from piglet.gameboy import FRAME_RATE
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, SELECT, START, UP
from piglet.pictures.lettering import clock
from piglet.stream.chat.commands import Choice, Command, Press
from piglet.stream.scene import ChatCard

_SECOND = round(FRAME_RATE)
ROUND_FRAMES = 30
ASKING_FRAMES, HELPING_FRAMES = 45 * _SECOND, 60 * _SECOND
START_FRAMES = 5 * _SECOND  # Between two presses of Start, or a few viewers could pause for ever.

_TAP_FRAMES = 6
_RELEASE_FRAMES = 4  # At the end of a round, so that the same button is a new press in the next.
_THANKS_FRAMES = 15 * _SECOND
_GAMES_OFFERED, _NAMES_THANKED, _FEED = 3, 3, 3
_MOST_WAITING = 20_000  # Messages. They wait only while the show is between two games.
_HOW = "Type up, down, left, right, a, b or start. Try right+a, or tap left for a small step."


class Said(NamedTuple):
    login: str
    name: str
    command: Command


class Withdrawn(NamedTuple):
    """A moderator has banned a viewer or deleted a message. With no login, all chat is cleared."""

    login: str | None


class Crowd:
    """`hear` and `health` are safe from any thread, and the rest is for the show's own."""

    def __init__(self, has_controls: bool = False) -> None:
        self.is_connected = False
        self.has_controls = has_controls  # For good.
        self.phase: Literal["watching", "asked", "helping"] = "watching"
        self._commands = 0
        self._inbox = deque[Said | Withdrawn](maxlen=_MOST_WAITING)
        self._frame = self._phase_ends = self._thanks_end = self._start_allowed = 0
        self._winner = Press(NONE)  # Of the last round.
        self._games: Sequence[str] = ()
        # These are by login, so that one viewer has one vote, and can be taken out.
        self._presses: dict[str, Press] = {}
        self._choices: dict[str, int] = {}
        self._helpers: dict[str, str] = {}
        self._tally = Counter[int]()  # Of the choices.
        self._feed = deque[Said](maxlen=_FEED)

    def hear(self, news: Said | Withdrawn) -> None:
        self._commands += isinstance(news, Said)
        self._inbox.append(news)

    def health(self) -> dict[str, object]:
        return {"connected": self.is_connected, "commands": self._commands}

    @property
    def is_playing(self) -> bool:
        return self.has_controls or self.phase == "helping"

    @property
    def buttons(self) -> int:
        """For the next frame. A direction is held for the whole round, so a walk has no breaks."""
        (buttons, is_tap), frame = self._winner, self._frame % ROUND_FRAMES
        if is_tap or buttons & (START | SELECT):
            return buttons if frame < _TAP_FRAMES else NONE
        is_late = frame >= ROUND_FRAMES - _RELEASE_FRAMES
        return buttons & (UP | DOWN | LEFT | RIGHT) if is_late else buttons

    def ask(self) -> None:
        """She is stuck. The first vote begins chat's turn."""
        self.phase, self._phase_ends = "asked", self._frame + ASKING_FRAMES
        self._helpers.clear()

    def dismiss(self) -> None:
        self.phase = "watching"

    def thank(self) -> None:
        """The thanks are shown once chat's turn is over."""
        self._thanks_end = (
            self._phase_ends if self.phase == "helping" else self._frame
        ) + _THANKS_FRAMES

    def offer(self, games: Sequence[str]) -> None:
        """Begins a vote among the first of these titles. One alone leaves nothing to choose."""
        self._games = games[:_GAMES_OFFERED] if len(games) > 1 else ()
        self._choices.clear()
        self._tally.clear()

    @property
    def chosen(self) -> int:
        """The index of the game with most votes. A tie goes to the one that has waited longest."""
        return max(range(len(self._games)), key=lambda at: self._tally[at + 1], default=0)

    def tick(self) -> None:
        """Call it once for each frame of the show."""
        for _ in range(len(self._inbox)):
            if isinstance(news := self._inbox.popleft(), Said):
                self._take(news)
            else:
                self._withdraw(news.login)
        self._frame += 1
        if self._frame >= self._phase_ends:
            self.dismiss()
        if self._frame % ROUND_FRAMES == 0:
            self._end_round()

    def _take(self, said: Said) -> None:
        login, name, command = said
        if isinstance(command, str):
            self.has_controls, self.phase = command == "!chat", "watching"
        elif isinstance(command, Choice):
            if command.number <= len(self._games):
                self._tally[self._choices.get(login, 0)] -= 1
                self._tally[command.number] += 1
                self._choices[login] = command.number
                self._feed.append(said)
        elif command.buttons == START and self._frame < self._start_allowed:
            return
        elif self.is_playing or self.phase == "asked":
            self._presses[login] = command
            self._feed.append(said)
            if not self.has_controls:
                self._helpers[login] = name

    def _withdraw(self, login: str | None) -> None:
        for by_login in self._presses, self._choices, self._helpers:
            by_login.pop(login, None) if login else by_login.clear()
        self._tally = Counter(self._choices.values())
        self._feed = deque((said for said in self._feed if login and said.login != login), _FEED)

    def _end_round(self) -> None:
        """A tie goes to the buttons that were asked for first."""
        ((self._winner, votes),) = Counter(self._presses.values()).most_common(1) or [
            (Press(NONE), 0)
        ]
        self._presses.clear()
        if self._winner.buttons == START:
            self._start_allowed = self._frame + START_FRAMES
        if votes and self.phase == "asked":
            self.phase, self._phase_ends = "helping", self._frame + HELPING_FRAMES

    def card(self) -> ChatCard:
        feed = tuple(f"{said.name}: {said.command}" for said in reversed(self._feed))
        left = clock(max(self._phase_ends - self._frame, 0) / FRAME_RATE)
        if not self.is_connected:
            return ChatCard("Chat is not connected", "", "", (), False)
        if self.is_playing:
            heading = "Chat has the controls" + f" for {left}" * (not self.has_controls)
            how = f"{_HOW} {self._ballot()}" if self.has_controls else _HOW
            return ChatCard(heading, str(self._winner), how, feed, True)
        if self.phase == "asked":
            return ChatCard("She is stuck. Can you help?", left, _HOW, (), True)
        if self._frame < self._thanks_end:
            return ChatCard("Thank you, chat!", "", self._thanks(), (), True)
        return ChatCard(
            "Chat", "", self._ballot() or "When she is stuck, she asks you for help.", feed, False
        )

    def _ballot(self) -> str:
        games = [
            f"!{at} {title:.24} ({self._tally[at]:,})" for at, title in enumerate(self._games, 1)
        ]
        return f"Vote for the next game: {', '.join(games)}" if games else ""

    def _thanks(self) -> str:
        names, others = list(self._helpers.values()), len(self._helpers) - _NAMES_THANKED
        who = ", ".join(names[:_NAMES_THANKED]) + f" and {others:,} more" * (others > 0)
        return f"{who or 'You'} got her further."
