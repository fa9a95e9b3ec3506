"""Locks that the system lets go of when their process dies, however it dies."""

import errno
import os
import sys
from contextlib import suppress
from pathlib import Path


def lock(descriptor: int) -> bool:
    """False if someone else holds it. It never waits."""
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


def acquire(path: Path) -> int | None:
    """Creates and locks a lock file. Gives its descriptor, or None if someone else holds it."""
    while True:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o666)
        if not lock(descriptor):
            os.close(descriptor)
            return None
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(descriptor), path.stat()):
                return descriptor
        os.close(descriptor)  # Its last holder deleted it in between, so it guards nothing.


def release(path: Path, descriptor: int) -> None:
    """Deletes the lock file while it is still held, except on Windows, which forbids that."""
    if sys.platform == "win32":
        os.close(descriptor)
    with suppress(OSError):
        path.unlink()
    if sys.platform != "win32":
        os.close(descriptor)
