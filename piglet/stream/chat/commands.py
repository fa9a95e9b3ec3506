"""What viewers may type. Nothing else that they write is kept."""

import re
from typing import Literal, NamedTuple

from piglet.gameboy.buttons import DOWN, LEFT, NAMES, RIGHT, SELECT, START, UP

# Twitch refuses a repeated message, so clients add one of these to disguise it.
_DISGUISES = re.compile("[\u034f\U000e0000]")
_ACTION_OR_REPLY = re.compile(r"^\x01action |\x01$|^@\w+ ")
_GAME = re.compile(r"(?:!|!?(?:game|next|vote) )([1-9])")
_BUTTONS = {name: 1 << bit for bit, name in enumerate(NAMES)}
_MOST_BUTTONS = 3


class Press(NamedTuple):
    buttons: int
    is_tap: bool = False

    def __str__(self) -> str:
        held = (name for name, button in _BUTTONS.items() if self.buttons & button)
        return "tap " * self.is_tap + "+".join(
            name.upper() if len(name) == 1 else name for name in held
        )


class Choice(NamedTuple):
    """A vote for the next game."""

    number: int  # From 1.

    def __str__(self) -> str:
        return f"game {self.number}"


# The streamer gives chat the controls for good with the first, and takes them back with the second.
Order = Literal["!chat", "!piglet"]
Command = Press | Choice | Order


def read_command(text: str) -> Command | None:
    """A message counts only if all of it is a command, so that ordinary talk presses nothing."""
    text = _ACTION_OR_REPLY.sub("", _DISGUISES.sub("", text).strip().lower())
    match " ".join(text.replace("+", " ").split()):
        case "!chat" | "!piglet" as order:
            return order
        case words if game := _GAME.fullmatch(words):
            return Choice(int(game[1]))
        case words:
            return _press(words.removeprefix("!"))


def _press(words: str) -> Press | None:
    names = words.removeprefix("tap ").split()
    if not 0 < len(names) <= _MOST_BUTTONS or not all(name in _BUTTONS for name in names):
        return None
    buttons = sum(_BUTTONS[name] for name in set(names))
    # No pad can hold opposite directions, and Start with other buttons resets many games.
    is_impossible = any(buttons & pair == pair for pair in (UP | DOWN, LEFT | RIGHT))
    if is_impossible or (buttons & (START | SELECT) and buttons.bit_count() > 1):
        return None
    return Press(buttons, words.startswith("tap ") and not buttons & (START | SELECT))
