"""Fingerprints the code that plays a trial, so that a kept result is reused only for that code."""

import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from piglet.bench.trials import Trial, run_trial
from piglet.processes import pool

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = ("pyboy", "numpy")  # The emulator, and the source of some random numbers.
_REHEARSAL_FRAMES = 200


class Provenance:
    """The fingerprint of each trial's code: Piglet herself, and the files of the agent's parts."""

    def __init__(self, trials: Iterable[Trial]) -> None:
        by_parts: dict[object, dict[str, Trial]] = {}
        for trial in trials:
            by_parts.setdefault(_parts(trial), {})[trial.rom.sha256] = trial
        self._files = {
            parts: _files_of_parts(list(by_rom.values())) if parts else []
            for parts, by_rom in by_parts.items()
        }
        self._at_start = {parts: _fingerprint(files) for parts, files in self._files.items()}

    def at_start(self, trial: Trial) -> str | None:
        """None if it is not known which files the agent reads."""
        return self._at_start[_parts(trial)]

    def if_unchanged(self, trial: Trial) -> str | None:
        """None too if a file has been edited since, as either version may have played the trial."""
        now = _fingerprint(self._files[_parts(trial)])
        return now if now == self.at_start(trial) else None


def _parts(trial: Trial) -> object:
    """The settings that may name a file or a package. It is None if none of them is set."""
    settings = trial.settings
    names = settings.brain, settings.interest, settings.backtrack
    return repr((names, settings.parameters)) if any(names) else None


def _fingerprint(files: Sequence[Path] | None) -> str | None:
    """It depends on what the files hold, and not on where they lie."""
    if files is None:
        return None
    digest = hashlib.sha256(repr([sys.version_info[:2], *map(version, _LIBRARIES)]).encode())
    try:
        for path in (*_own_files(), *files):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    except OSError:
        return None
    return digest.hexdigest()


def _own_files() -> list[Path]:
    """Games files are left out, since a trial records its own measure."""
    return sorted(
        path
        for path in _PACKAGE.rglob("[!.]*")
        if path.is_file()
        and path.parent.name != "__pycache__"
        and (path.parent.name, path.suffix) != ("bench", ".json")
    )


def _files_of_parts(trials: Sequence[Trial]) -> list[Path] | None:
    """The rehearsal needs a new process, where none of the parts' modules is imported yet."""
    with suppress(BrokenExecutor), pool(1) as process:
        return process.submit(_rehearse, trials).result()
    return None


def _rehearse(trials: Sequence[Trial]) -> list[Path] | None:
    """Plays the start of each trial, and gives the files that were read, in their order.

    A part may import modules and load weights by any means, so Python's audit events are the only
    full account.
    """
    names: list[str] = []

    def listen(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            if not arguments[2] & os.O_WRONLY:
                names.append(os.fsdecode(arguments[0]))
        elif event == "import" and arguments[1]:  # Only a compiled module has its file here.
            names.append(arguments[1])

    sys.addaudithook(listen)
    try:
        for trial in trials:
            settings = replace(trial.settings, avoid=None)  # It may not count this early.
            frames = min(trial.frames, _REHEARSAL_FRAMES)
            run_trial(replace(trial, settings=settings, frames=frames, sessions=None))
    except Exception:  # The trial itself will report it.
        return None
    return [path for path in dict.fromkeys(map(_source, names[:])) if _is_a_parts(path)]


def _source(name: str) -> Path:
    """An imported module is read from its cache, which changes only at the next import."""
    with suppress(ValueError):
        name = source_from_cache(name)
    return Path(name).absolute()


def _is_a_parts(path: Path) -> bool:
    """Python's library, the system's files and the lists of installed packages are no part's."""
    if "site-packages" not in path.parts and path.is_relative_to(sysconfig.get_path("stdlib")):
        return False
    if path.is_relative_to(_PACKAGE) or path.parent.suffix in (".dist-info", ".egg-info"):
        return False
    return path.is_file() and path.parts[1] not in ("proc", "sys")
