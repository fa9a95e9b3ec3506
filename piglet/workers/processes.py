"""Worker processes. They are spawned, since machines run threads and Windows cannot fork."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.context import SpawnContext, SpawnProcess

from piglet.sdl import withhold_sdl

MAX_WORKERS = 256
STOP_SIGNALS = [
    number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")
]

# What must be done even by a process that ends without unwinding, such as deleting scratch files.
clean_ups: set[Callable[[], None]] = set()

_GRACE_SECONDS = 1


def clean_up() -> None:
    for action in list(clean_ups):
        action()


@contextmanager
def _signals_held() -> Iterator[None]:
    """A child inherits the mask, which covers the time that it spends importing.

    The mask is one thread's. A signal that another takes would still run its handler in the main
    thread, so the handlers wait too.
    """
    heard: list[int] = []
    swapped = STOP_SIGNALS if threading.current_thread() is threading.main_thread() else []
    handlers = {each: signal.signal(each, lambda got, _: heard.append(got)) for each in swapped}
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for got in heard:
            signal.raise_signal(got)


class Sheltered(SpawnProcess):
    """A process that leaves Ctrl-C and SIGTERM to its parent.

    A terminal, `timeout` and systemd signal every process, and only the parent can stop in order.
    """

    def start(self) -> None:
        if sys.platform == "win32":
            super().start()
            return
        resource_tracker.ensure_running()  # Its own start would undo the mask.
        try:
            with _signals_held():
                super().start()
        except BaseException:
            if self.pid:  # The caller will not know of it, and it would wake to find us gone.
                self.kill()
            raise

    def run(self) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        withhold_sdl()
        super().run()


class Worker(Sheltered):
    """A process that cleans up and ends as soon as its parent dies, or calls `terminate`."""

    def start(self) -> None:
        self._theirs, ours = SPAWN.Pipe(duplex=False)
        super().start()
        self._theirs.close()
        self._ours = ours  # Only now, or the child would get a copy and hold the pipe open.

    def run(self) -> None:
        threading.Thread(target=self._follow_parent, daemon=True).start()
        super().run()

    def terminate(self) -> None:
        self._ours.close()
        self.join(_GRACE_SECONDS)
        self.kill()

    def _follow_parent(self) -> None:
        with suppress(EOFError, OSError):
            self._theirs.recv_bytes()
        try:
            clean_up()
        finally:
            os._exit(1)


SPAWN = SpawnContext()


def every_core() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MAX_WORKERS)


def pool_size(wanted: int | None = None) -> int:
    """One worker a core by default."""
    return min(wanted or every_core(), MAX_WORKERS)
