"""What is asked of other people's brains."""

from typing import Any

from piglet.brains.brain import Brain, Press
from piglet.files.schema import plain
from piglet.gameboy import Machine
from piglet.plugins import Role, WrongAnswer


def _press(press: Any, machine: Machine) -> Press:
    if not isinstance(press, Press):
        raise WrongAnswer(f"chose {press!r:.60}", "return Press(buttons, frames) from choose")
    press = Press(*map(plain, press))
    if not all(isinstance(value, int) for value in press):
        raise WrongAnswer(f"chose {press!r:.80}", "use whole numbers, such as buttons.A")
    if not 0 <= press.buttons <= 255:
        raise WrongAnswer(f"chose buttons {press.buttons}", "join piglet's buttons with |")
    if not (0 < press.frames < 2**31 and abs(press.trial) < 2**63):
        raise WrongAnswer(f"chose {press!r:.80}", "hold a press for 1 frame or more")
    return Press(*map(int, press))


def _button_values(values: Any) -> list[float] | None:
    try:
        if values is None or (len(values) == 8 and all(-1 <= v <= 1 for v in values)):
            return None if values is None else [float(value) for value in values]
    except (TypeError, ValueError):
        pass
    raise WrongAnswer("gave wrong button_values", "return 8 numbers from -1 to 1, or None")


def _move_values(table: Any) -> dict[str, float]:
    try:
        return {str(move): float(value) for move, value in table.items()}
    except (AttributeError, TypeError, ValueError, OverflowError) as error:
        raise WrongAnswer("gave wrong move_values", "return a dict of numbers") from error


BRAIN: Role[Brain] = Role(
    "brain",
    "brain",
    Brain,  # type: ignore[type-abstract]
    {
        "choose": _press,
        "learn": None,
        "begin_try": None,
        "button_values": _button_values,
        "move_values": _move_values,
    },
)
