"""Fingerprints the code that plays a trial, so that a kept result is reused only for that code."""

import hashlib
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from piglet.bench.reads import PACKAGE, ReadWatch
from piglet.bench.trials import Trial, run_trial
from piglet.workers.pool import Pool

_LIBRARIES = ("pyboy", "numpy")  # The emulator, and the source of some random numbers.
_REHEARSAL_FRAMES = 200


class Provenance:
    """The fingerprint of each trial's code: Piglet herself, and the files of the agent's parts.

    A short rehearsal finds most of those files before any trial is played. One that a part first
    reads later is known only from the trial, so its name is kept with the result.
    """

    def __init__(self, trials: Iterable[Trial]) -> None:
        by_parts: dict[object, dict[str, Trial]] = {}
        for trial in trials:
            by_parts.setdefault(_parts(trial), {})[trial.rom.sha256] = trial
        self._files = {
            parts: _files_of_parts(list(by_rom.values())) if parts else []
            for parts, by_rom in by_parts.items()
        }
        self._at_start = {parts: _fingerprint(files) for parts, files in self._files.items()}

    def today(self, trial: Trial, later_files: Sequence[str]) -> str | None:
        """None if it is not known which files the agent reads, or if one of them is gone."""
        code = self._at_start[_parts(trial)]
        with suppress(OSError):
            paths = [path for name in later_files if (path := _find(name))]
            if code and len(paths) == len(later_files):
                return "+".join([code, *(_digest(path).hex() for path in paths)])
        return None

    def of_played(self, trial: Trial) -> tuple[str | None, list[str]]:
        """The fingerprint, and the names of the later files.

        It is None too if a file was edited meanwhile, as either version may have played the trial.
        """
        parts, read = _parts(trial), trial.files_read
        rehearsed = self._files[parts]
        if rehearsed is None or _fingerprint(rehearsed) != self._at_start[parts]:
            return None, []
        if read is None:
            return None if parts else self.today(trial, []), []
        session = trial.session and trial.session.absolute()  # Piglet reads it as she records.
        later = [path for path in read.paths if path not in (*rehearsed, session)]
        with suppress(OSError):
            names = [name for path in later if (name := _name(path))]
            code = self.today(trial, names)
            if len(names) == len(later) and all(p.stat().st_ctime < read.since for p in later):
                return code, names
        return None, []


def _parts(trial: Trial) -> object:
    """The settings that may name a file or a package. It is None if none of them is set."""
    return repr((trial.parts, trial.settings.parameters)) if any(trial.parts) else None


def _fingerprint(files: Sequence[Path] | None) -> str | None:
    """It depends on what the files hold, and not on where they lie."""
    if files is None:
        return None
    digest = hashlib.sha256(repr([sys.version_info[:2], *map(version, _LIBRARIES)]).encode())
    try:
        for path in (*_own_files(), *files):
            digest.update(_digest(path))
    except OSError:
        return None
    return digest.hexdigest()


def _own_files() -> list[Path]:
    """Games files are left out, since a trial records its own measure."""
    return sorted(
        path
        for path in PACKAGE.rglob("[!.]*")
        if path.is_file()
        and path.parent.name != "__pycache__"
        and (path.parent.name, path.suffix) != ("bench", ".json")
    )


def _files_of_parts(trials: Sequence[Trial]) -> list[Path] | None:
    """The rehearsal needs a new process, where none of the parts' modules is imported yet."""
    with suppress(BrokenExecutor), Pool(1) as process:
        return process.submit(_rehearse, trials).result()
    return None


def _rehearse(trials: Sequence[Trial]) -> list[Path] | None:
    """Plays the start of each trial, and gives the files that were read, in their order."""
    watch = ReadWatch()
    try:
        for trial in trials:
            settings = replace(trial.settings, avoid=None)  # It may not count this early.
            frames = min(trial.frames, _REHEARSAL_FRAMES)
            run_trial(replace(trial, settings=settings, frames=frames, sessions=None))
    except Exception:  # The trial itself will report it.
        return None
    return watch.files().paths


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _folders() -> list[Path]:
    """Later files are named from these, so that a results file tells nobody the user's folders."""
    return [Path(folder).absolute() for folder in (".", *sys.path)]


def _find(name: str) -> Path | None:
    return next((folder / name for folder in _folders() if (folder / name).is_file()), None)


def _name(path: Path) -> str | None:
    """The shortest by which it will be found again, if it has any."""
    names = [path.relative_to(each).as_posix() for each in _folders() if path.is_relative_to(each)]
    return min((name for name in names if _find(name) == path), key=len, default=None)
