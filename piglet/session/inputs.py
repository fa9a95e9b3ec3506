"""The inputs file: one line a frame from power-on. BizHawk's input log is read too."""

import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from piglet.errors import PigletError, printable
from piglet.files import MIB, decode_text
from piglet.gameboy import Model
from piglet.gameboy.buttons import LETTERS, spell
from piglet.session import bizhawk

MAX_INPUTS = bizhawk.MAX_LOG

_SPELLINGS = [spell(buttons) for buttons in range(256)]
_BUTTONS = {spelling: buttons for buttons, spelling in enumerate(_SPELLINGS)}


class Needs(NamedTuple):
    """What the `# Needs` comments of an inputs file say that its run began with."""

    model: Model | None
    save: bool
    earlier: str | None  # A state or frames that came before it, in the comment's words.


def read_needs(data: bytes) -> Needs:
    text = decode_text(data[:MIB])
    model = re.search(r"(?m)^# Needs the model (dmg|cgb)\b", text)
    earlier = re.search(r"(?m)^# Needs (the (starting )?state|the \d{1,12} frames) that", text)
    return Needs(
        ("cgb" if model[1] == "cgb" else "dmg") if model else None,
        re.search(r"(?m)^# Needs the battery save that", text) is not None,
        earlier[1] if earlier else None,
    )


def format_inputs(inputs: bytes, comments: Iterable[str] = ()) -> str:
    lines = [f"# {printable(comment)}" for comment in comments]
    return "\n".join([*lines, *(_SPELLINGS[buttons] for buttons in inputs), ""])


def parse_inputs(data: bytes, path: Path) -> bytes:
    if data.startswith(bizhawk.SIGNATURE):
        data = bizhawk.read_movie(data, path).log
    inputs = bytearray()
    log = bizhawk.InputLog()
    for number, whole_line in enumerate(io.StringIO(decode_text(data)), 1):
        try:
            buttons = _parse_line(whole_line.strip(), log, is_first_frame=not inputs)
        except PigletError as error:
            raise PigletError(f"{path}, line {number}: {error}") from None
        if buttons is not None:
            inputs.append(buttons)
    return bytes(inputs)


def _parse_line(line: str, log: bizhawk.InputLog, is_first_frame: bool) -> int | None:
    """The buttons, or None for a line that is no frame."""
    if line.startswith("LogKey:"):
        log.name_columns(line.removeprefix("LogKey:"))
        return None
    line = line.partition("#")[0].strip()
    if line in ("", "[Input]", "[/Input]"):
        return None
    buttons = log.buttons(line, is_first_frame) if line[0] == "|" else _BUTTONS.get(line)
    if buttons is None:
        raise PigletError(
            f"expected {LETTERS} with a dot for each released button, not {line[:40]!r}"
        )
    return buttons
