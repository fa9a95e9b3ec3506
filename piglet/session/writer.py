"""Appends chunks to a session file, as its only writer, and gets them onto the disk."""

import errno
import os
import shutil
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count
from pathlib import Path

from piglet.errors import PigletError
from piglet.files import explained
from piglet.session import chunks


class Writer:
    def __init__(self, path: Path, flags: int = 0) -> None:
        """Opens and locks the file, and changes nothing in it."""
        self.path = path
        self._end = chunks.End()
        with explained(path, "write"):
            descriptor = os.open(path, os.O_RDWR | getattr(os, "O_BINARY", 0) | flags, 0o666)
            self._file = os.fdopen(descriptor, "r+b", buffering=0)
        if not _lock(descriptor):
            self._file.close()
            raise PigletError(f"{path} is being written by another Piglet")
        self._syncer = ThreadPoolExecutor(1, "sync")  # A slow disk must not slow the play.
        self._syncing: Future[None] | None = None

    @classmethod
    def create(cls, path: Path, overwrite: bool) -> "Writer":
        with explained(path, "write"):
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_dir():
                raise PigletError(f"{path} is a folder; name a file for the session")
            if path.exists() and not overwrite:
                cls(path).close()  # Being in use is the better thing to report.
                raise PigletError(f"{path} exists; add --overwrite, or go on with --resume")
            writer = cls(path, os.O_CREAT if overwrite else os.O_CREAT | os.O_EXCL)
            writer._file.truncate(0)
            writer._write(chunks.PREAMBLE)
        return writer

    def continue_from(self, end: chunks.End) -> Path | None:
        """Cuts off what is not whole. It is first copied to a file, whose path is returned."""
        aside = None
        with explained(self.path, "write"):
            if os.fstat(self._file.fileno()).st_size > end.offset:
                names = (self.path.with_name(f"{self.path.name}.damaged-{n}") for n in count(1))
                aside = next(name for name in names if not name.exists())
                self._file.seek(end.offset)
                with aside.open("xb") as copy:
                    shutil.copyfileobj(self._file, copy)
                self._file.truncate(end.offset)
            self._file.seek(end.offset)
        self._end = end
        return aside

    @property
    def size(self) -> int:
        return self._end.offset

    def append(self, kind: bytes, payload: bytes, effort: int = 6) -> None:
        data, end = chunks.encode(kind, payload, self._end, effort)
        with explained(self.path, "write"):
            self._write(data)
            self._end = end
            if self._syncing is not None and self._syncing.done():
                self._syncing.result()
            if self._syncing is None or self._syncing.running() or self._syncing.done():
                self._syncing = self._syncer.submit(os.fsync, self._file.fileno())

    def close(self) -> None:
        self._syncer.shutdown()
        self._file.close()

    def _write(self, data: bytes) -> None:
        view = memoryview(data)
        while view:
            view = view[self._file.write(view) :]


def _lock(descriptor: int) -> bool:
    """The system lets go of this lock when the process dies, however it dies."""
    try:
        if sys.platform == "win32":
            import msvcrt

            # Windows' locks bar readers too, so lock a byte far past the end.
            os.lseek(descriptor, 2**31 - 2, os.SEEK_SET)
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            os.lseek(descriptor, 0, os.SEEK_SET)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno not in (errno.EAGAIN, errno.EACCES)  # Some file systems have no locks.
    return True
