"""An earlier check's findings and runs, read from its inputs files, to try on a new build."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from piglet.check.faults import KINDS
from piglet.errors import PigletError
from piglet.files import decode_text, explained
from piglet.session.inputs import MAX_INPUTS, parse_inputs

RUN = "run"
PLACE_COMMENT = "In "

_NAME = re.compile(rf"({'|'.join((*KINDS, RUN))})-\d+")
_FUNCTION = re.compile(rf"(?m)^# {PLACE_COMMENT}(\S+)$")
_DELAYS = (1, -1, 2, -2, 4, 8, -8, 16, 32, 64)


class OldRun(NamedTuple):
    name: str  # Such as `ff-loop-1`.
    kind: str  # Of its finding, or `RUN`.
    function: str | None
    inputs: bytes


def read_baseline(baseline: Path, name: str) -> list[OldRun] | None:
    """Those of the ROM whose folder has this name, or None. A check of one ROM fits any name."""
    with explained(baseline, "read"):
        folders = {path.parent for path in baseline.glob("*/*.txt") if _NAME.fullmatch(path.stem)}
    if baseline / name in folders:
        folder = baseline / name
    elif len(folders) == 1:
        (folder,) = folders
    else:
        return None
    named = ((path, _NAME.fullmatch(path.stem)) for path in sorted(folder.glob("*.txt")))
    return [_read(path, match[1]) for path, match in named if match]


def _read(path: Path, kind: str) -> OldRun:
    # Not noted as an input, so that a check may replace the folder that it began from.
    with explained(path, "read"), path.open("rb") as file:
        data = file.read(MAX_INPUTS + 1)
    if len(data) > MAX_INPUTS:
        raise PigletError(f"{path} is too large for an inputs file")
    function = _FUNCTION.search(decode_text(data))
    return OldRun(path.stem, kind, function[1] if function else None, parse_inputs(data, path))


def nearby(inputs: bytes) -> Iterator[bytes]:
    """The inputs, and then others like them, since timing shifts between builds."""
    yield inputs
    first = len(inputs) - len(inputs.lstrip(b"\0"))
    if first == len(inputs):
        return
    for delay in _DELAYS:
        yield bytes(max(first + delay, 0)) + inputs[first:]
    # Shrinking leaves presses of one frame with no time between them, which a slower build drops.
    for times in (2, 4):
        slower = bytes(buttons for buttons in inputs[first:] for _ in range(times))
        yield bytes(first + 8 * times) + slower
