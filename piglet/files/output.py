"""The one way to write a file. docs/reference/commands.md gives the rules."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Self

from piglet.errors import PigletError
from piglet.files import explained, locks, noted_inputs
from piglet.files.kinds import PROTECTED, Kind, recognise
from piglet.workers.processes import clean_ups

_LONGEST_NAME = 200  # Bytes. Most file systems allow 255, and ours add a few.


class WriteError(PigletError):
    """An output was refused, or could not be written."""


class TakenError(WriteError):
    """The name has a file or a writer already."""


class Output:
    """The sole right to write one file, until `close`.

    Make it before the work, so that a refusal comes at once. The file itself is not touched
    until `write`, `replacing` or `open`.
    """

    def __init__(
        self,
        path: Path,
        kind: Kind,
        *,
        overwrite: bool = False,
        resume: bool = False,
        inputs: Iterable[Path] = (),
    ) -> None:
        """`inputs` adds to the files that `noting_inputs` has seen.

        With `resume` the caller reads the file and goes on from it, so its reader judges it.
        """
        self.path, self._kind, self._resume = path, kind, resume
        self._inputs = list(inputs)
        self._seal, self._overwrite = kind.seal(path), overwrite
        self._undo = ExitStack()
        try:
            with self.explained():
                self.target = Path(os.path.realpath(path))  # So that a link stays a link.
                self._check_place()
                self._lock()
                if not resume:
                    self._check_content()
        except BaseException:
            self.close()
            raise

    @classmethod
    def first_free(cls, paths: Iterable[Path], kind: Kind) -> Self:
        """Claims the first of an endless series of names that has no file and no writer."""
        for path in paths:
            if not os.path.lexists(path):
                with suppress(TakenError):
                    return cls(path, kind)
        raise ValueError("the series of names ended")

    def write(self, data: bytes) -> None:
        with self.replacing() as scratch:
            scratch.write_bytes(data)

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """A scratch file that takes this file's place only if the block succeeds."""
        scratch = self._beside("partial")
        with self.explained():
            try:
                scratch.unlink(missing_ok=True)  # Left by a writer that was killed.
                scratch.touch(exist_ok=False)
                self._copy_permissions(scratch)
                yield scratch
                if self._seal:
                    self._seal.add(scratch)
                with scratch.open("r+b") as file:
                    os.fsync(file.fileno())  # Or a power cut could leave the name with no data.
                self._check_not_an_input()  # The work may have read more.
                if self._seal:
                    self._check_content()  # Someone may have saved a file there meanwhile.
                scratch.replace(self.target)
            finally:
                scratch.unlink(missing_ok=True)

    def open(self) -> BinaryIO:
        """The file itself, unbuffered, for a format that is whole after every append."""
        with self.explained():
            file = self._undo.enter_context(self.target.open("r+b", buffering=0))
        if not locks.lock(file.fileno()):  # A hard link is another name for it.
            raise self._busy()
        return file

    def explained(self) -> AbstractContextManager[None]:
        return explained(self.path, "write", WriteError)

    def close(self) -> None:
        self._undo.close()
        clean_ups.discard(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _check_place(self) -> None:
        path, kind = self.path, self._kind
        if path.is_dir():
            raise WriteError(f"{path} is a folder; name a file for the {kind.noun}")
        if path.exists() and not path.is_file():
            raise WriteError(f"{path} is a device or a pipe; name a file for the {kind.noun}")
        self._check_not_an_input()
        if not (kind.any_name or kind.names(path)):
            endings = " or ".join(kind.suffixes)
            raise WriteError(f"a {kind.noun}'s name must end in {endings}, and {path} does not")
        if path.exists() and not os.access(path, os.W_OK):
            raise WriteError(f"cannot write {path}: it is read-only")

    def _check_not_an_input(self) -> None:
        if self._resume or not self.target.exists():
            return
        if any(_holds(self.target, source) for source in (*self._inputs, *noted_inputs())):
            found = recognise(self.target, self._kind)
            known = found in PROTECTED and found is not self._kind
            what = f"the {found.noun} itself" if found and known else "one of the inputs"
            raise self._wrong_file(f"is {what}")

    def _check_content(self) -> None:
        if not self.target.exists():
            return
        kind, found = self._kind, recognise(self.target, self._kind)
        if found is None:
            raise self._wrong_file(f"exists and is not a {kind.noun}")
        if found is not kind and (found in PROTECTED or not kind.precious):
            raise self._wrong_file(f"is a {found.noun}")
        if self._overwrite or kind.managed:
            return
        if kind.precious:
            otherwise = ", or go on with --resume" if found is kind and kind.resumable else ""
            raise TakenError(f"{self.path} exists; add --overwrite to replace it{otherwise}")
        if self.target.stat().st_size and not (self._seal and self._seal.is_intact(self.target)):
            raise TakenError(
                f"{self.path} exists, and may hold someone's work; add --overwrite to replace it"
            )

    def _lock(self) -> None:
        """The lock is a file of its own, since the output may be absent, or replaced meanwhile."""
        clean_ups.add(self.close)
        for folder in reversed(self.target.parents):
            if not folder.exists():
                folder.mkdir(exist_ok=True)
                self._undo.callback(_remove, folder)  # Which fails once it holds anything.
        path = self._beside("lock")
        descriptor = locks.acquire(path)
        if descriptor is None:
            raise self._busy()
        self._undo.callback(locks.release, path, descriptor)
        self._undo.callback(_remove, self._beside("partial"))

    def _copy_permissions(self, scratch: Path) -> None:
        with suppress(OSError):  # There may be no old file, and FAT has no modes.
            shutil.copymode(self.target, scratch)
            if hasattr(os, "chown"):
                old = self.target.stat()
                os.chown(scratch, -1, old.st_gid)
                os.chown(scratch, old.st_uid, -1)  # Last, as only root may.

    def _beside(self, purpose: str) -> Path:
        name = os.fsencode(self.target.name)
        short = hashlib.sha256(name).hexdigest() if len(name) > _LONGEST_NAME else self.target.name
        return self.target.with_name(f".{short}.{purpose}")

    def _wrong_file(self, problem: str) -> WriteError:
        return WriteError(f"{self.path} {problem}; name another file for the {self._kind.noun}")

    def _busy(self) -> TakenError:
        return TakenError(f"{self.path} is already being written, by this or another Piglet")


def _holds(file: Path, source: Path) -> bool:
    """Whether the file is the source under any name, or the archive in `ARCHIVE/NAME`."""
    for place in (source, *source.parents):
        with suppress(OSError, ValueError):
            return file.samefile(place)
    return False


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            path.rmdir()
        else:
            path.unlink()
