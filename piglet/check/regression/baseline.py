"""An earlier check's findings and runs, read from its inputs files, to try on a new build."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from piglet.check.detection.faults import DEAD_END, ENDING, KINDS, NEVER, WARNINGS
from piglet.check.regression.waypoints import Waypoint, read_waypoints
from piglet.errors import PigletError
from piglet.files import decode_text, explained
from piglet.session.inputs import MAX_INPUTS, parse_inputs

RUN = "run"
# These comments in an inputs file are written by a check, and read by a later one.
PLACE_COMMENT = "In "
NEEDS_STATE = "Needs the state that the check began from"
NEEDS_SAVE = "Needs the battery save that the check began with"

_NAME = re.compile(rf"({'|'.join((*KINDS, RUN, ENDING))})-(\d+)")
_LATEST_RUNS = 2
_DELAYS = (1, -1, 2, -2, 4, 8, -8, 16, 32, 64)


class OldRun(NamedTuple):
    name: str  # Such as `ff-loop-1`.
    kind: str  # Of its finding, or `RUN` or `ENDING`.
    function: str | None
    inputs: bytes
    words: str | None  # The detail of a `never` or a `dead-end` finding, without its spaces.
    needs_state: bool
    needs_save: bool
    waypoints: tuple[Waypoint, ...] = ()  # Of a way to the ending.

    @property
    def is_finding(self) -> bool:
        return self.kind in KINDS

    def says(self, detail: str) -> bool:
        """Whether it has these words, and so is of the same rule or the same kind of dead end."""
        return self.words == "".join(detail.split())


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
    matches = ((_NAME.fullmatch(path.stem), path) for path in folder.glob("*.txt"))
    files = sorted((match[1], int(match[2]), path) for match, path in matches if match)
    # A folder gathers the findings of many builds. Of those that are alike, the latest stays.
    findings = (_read(path, kind) for kind, _, path in files if kind in KINDS)
    distinct = {_identity(finding): finding for finding in findings}
    runs = [path for kind, _, path in files if kind == RUN][-_LATEST_RUNS:]
    endings = (_read(path, kind) for kind, _, path in reversed(files) if kind == ENDING)
    ending = islice((old for old in endings if old.waypoints), 1)
    return [*distinct.values(), *ending, *(_read(path, RUN) for path in runs)]


def _identity(old: OldRun) -> OldRun:
    """A warning is known by its function, whatever inputs led to it."""
    by_function = old.kind in WARNINGS and old.function
    return old._replace(name="", inputs=b"" if by_function else old.inputs)


def _read(path: Path, kind: str) -> OldRun:
    with explained(path, "read"), path.open("rb") as file:
        data = file.read(MAX_INPUTS + 1)
    if len(data) > MAX_INPUTS:
        raise PigletError(f"{path} is too large for an inputs file")
    comments = re.findall(r"(?m)^# (.*)$", decode_text(data))
    inputs = parse_inputs(data, path)

    def after(opening: str) -> str | None:
        found = (line.removeprefix(opening) for line in comments if line.startswith(opening))
        return next(("".join(rest.split()) for rest in found), None)

    return OldRun(
        name=path.stem,
        kind=kind,
        function=after(PLACE_COMMENT),
        inputs=inputs,
        words=after(f"{kind}: ") if kind in (NEVER, DEAD_END) else None,
        needs_state=NEEDS_STATE in comments,
        needs_save=NEEDS_SAVE in comments,
        waypoints=read_waypoints(comments, len(inputs)),
    )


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
