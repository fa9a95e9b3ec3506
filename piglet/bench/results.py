"""The results file: a line of JSON for each finished trial, so that none is played twice."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from piglet.bench.provenance import Provenance
from piglet.bench.trials import Result, Trial
from piglet.errors import PigletError
from piglet.files import MIB, kinds, read_bytes
from piglet.files.output import Output
from piglet.settings import Settings

_LIMIT = 256 * MIB
_OPENING = b'{"format":"piglet-trial",'
_MEASURE = ("slug", "kind", "terms", "guard", "in_play", "bcd", "digit0")


@dataclass(frozen=True)
class _Line:
    format: str
    trial: dict[str, Any]
    result: Result
    code: str | None = None  # The fingerprint of what played it, if that is known.
    later_files: tuple[str, ...] = ()  # Those that the agent first read after its rehearsal.


class Results:
    """The trials that have been played, each of which is in the file as soon as it is added.

    A trial that other code played stays in the file, but is no result of today's code.
    """

    def __init__(self, output: Output, trials: Sequence[Trial]) -> None:
        """`trials` are those that may be asked for or added."""
        self._output = output
        self._known: dict[str, dict[str | None, _Line]] = {}  # By trial, and then by code.
        path = output.path
        data = read_bytes(path, _LIMIT, "a results file") if _has_content(path) else b""
        *lines, last = data.split(b"\n")
        self._end = len(data)
        self._separator = b"\n" if last else b""
        for number, text in enumerate([*lines, last], 1):
            try:
                if text.strip():
                    line = msgspec.json.decode(text, type=_Line)
                    self._note(line)
            except (ValueError, RecursionError) as error:
                if number <= len(lines) or not _OPENING.startswith(text[: len(_OPENING)]):
                    raise PigletError(
                        f"{path} is not a results file: line {number} is not a trial"
                    ) from error
                self._end, self._separator = len(data) - len(last), b""  # It was cut short.
        self._provenance = Provenance(trials)

    def get(self, trial: Trial) -> Result | None:
        for code, line in self._lines(trial).items():
            if code and code == self._provenance.today(trial, line.later_files):
                return replace(line.result, agent=trial.agent)
        return None

    def by_code(self, trial: Trial) -> dict[str | None, Result]:
        """Its result under each fingerprint in the file."""
        return {code: line.result for code, line in self._lines(trial).items()}

    def add(self, trial: Trial, result: Result) -> None:
        code, later_files = self._provenance.of_played(trial)
        line = _Line("piglet-trial", _describe(trial), result, code, tuple(later_files))
        text = self._separator + msgspec.json.encode(line) + b"\n"
        with self._output.explained(), self._output.target.open("ab") as file:
            file.truncate(self._end)
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        self._end, self._separator = self._end + len(text), b""
        self._note(line)

    def _lines(self, trial: Trial) -> dict[str | None, _Line]:
        return self._known.get(_key(_describe(trial)), {})

    def _note(self, line: _Line) -> None:
        self._known.setdefault(_key(line.trial), {})[line.code] = line


@contextmanager
def open_results(path: Path, trials: Sequence[Trial]) -> Iterator[Results]:
    with Output(path, kinds.RESULTS, resume=True) as output:
        yield Results(output, trials)


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _describe(trial: Trial) -> dict[str, Any]:
    """All that decides its result, but for the code. A game's unit and yardstick only scale it."""
    endings = [name for name in ("ending", "ends_when") if getattr(trial.game, name) is not None]
    names = (*_MEASURE, *endings)
    return {
        "game": {name: getattr(trial.game, name) for name in names},
        "rom": trial.rom.sha256,
        "settings": _changed(asdict(trial.settings), asdict(Settings())),
        "frames": trial.frames,
    }


def _changed(values: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    """Defaults are left out, since they are part of the code."""
    return {
        name: _changed(value, defaults[name]) if isinstance(value, dict) else value
        for name, value in values.items()
        if value != defaults[name]
    }


def _key(description: dict[str, Any]) -> str:
    return json.dumps(description, sort_keys=True)
