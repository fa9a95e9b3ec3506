"""The inputs file: one line a frame from power-on. BizHawk's input log is read too."""

import io
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

from piglet.errors import PigletError, printable
from piglet.files import MIB, decode_text
from piglet.gameboy.buttons import LETTERS, NAMES, spell
from piglet.gameboy.unpack import unpacking

MAX_INPUTS = 128 * MIB

_SPELLINGS = [spell(buttons) for buttons in range(256)]
_BUTTONS = {spelling: buttons for buttons, spelling in enumerate(_SPELLINGS)}
_BIZHAWK_LOG = "Input Log.txt"


def format_inputs(inputs: bytes, comments: Iterable[str] = ()) -> str:
    lines = [f"# {printable(comment)}" for comment in comments]
    return "\n".join([*lines, *(_SPELLINGS[buttons] for buttons in inputs), ""])


def parse_inputs(data: bytes, path: Path) -> bytes:
    if data.startswith(b"PK\x03\x04"):
        data = _unzip_log(data, path)
    inputs = bytearray()
    columns = list(NAMES)
    for number, whole_line in enumerate(io.StringIO(decode_text(data)), 1):
        line = whole_line.strip()
        if line.startswith("LogKey:"):
            names = re.split(r"[#|]+", line.removeprefix("LogKey:").lower())
            columns = [name.removeprefix("p1 ") for name in names if name]
            continue
        line = line.partition("#")[0].strip()
        if line in ("", "[Input]", "[/Input]"):
            continue
        buttons = _bizhawk_row(line, columns) if line[0] == "|" else _BUTTONS.get(line)
        if buttons is None:
            raise PigletError(
                f"{path}, line {number}: expected {LETTERS} with a dot for each released button, "
                f"not {line[:40]!r}"
            )
        if buttons < 0 and inputs:
            raise PigletError(f"{path}, line {number}: Piglet cannot press the power button")
        inputs.append(max(buttons, 0))
    return bytes(inputs)


def _bizhawk_row(line: str, columns: list[str]) -> int | None:
    """The buttons, -1 for the power button, or None for nonsense."""
    marks = line.replace("|", "")
    if columns == list(NAMES) and len(marks) == len(NAMES) + 1:
        columns = [*columns, "power"]
    if len(marks) != len(columns):
        return None
    held = {name for name, mark in zip(columns, marks, strict=True) if mark not in ". "}
    return -1 if "power" in held else sum(1 << bit for bit, n in enumerate(NAMES) if n in held)


def _unzip_log(data: bytes, path: Path) -> bytes:
    with unpacking(path), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if _BIZHAWK_LOG not in archive.namelist():
            raise PigletError(f"{path} is a zip archive, but not a BizHawk movie")
        with archive.open(_BIZHAWK_LOG) as file:
            log = file.read(MAX_INPUTS + 1)
    if len(log) > MAX_INPUTS:
        raise PigletError(f"{path} unpacks to over {MAX_INPUTS // MIB} MiB of inputs")
    return log
