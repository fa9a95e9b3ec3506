"""The pool of worker processes that every command uses."""

import pickle
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from queue import SimpleQueue
from threading import Lock
from typing import Any, Literal, TypeVar

from piglet.workers.processes import SPAWN, Worker, pool_size

Progress = Callable[[float], None]  # It is told the share of a task that is done.

_Result = TypeVar("_Result")
_Initializer = Callable[[], None] | None


class WorkerDiedError(BrokenExecutor):
    """The process that had a task is gone, as when the system ran out of memory."""

    def __init__(self, status: int | None) -> None:
        super().__init__(f"a worker's process died with status {status}")
        self.status = status


def ignore(share: float) -> None:
    """A `Progress` for when nobody is told."""


class Pool(Executor):
    """Runs tasks in the order in which they are given. The end of a `with` block stops them all.

    A process that dies costs only its own task, and another takes its place. The standard
    library's pool would fail every task, and can neither stop one nor say how far it has got.
    """

    def __init__(self, size: int, initializer: _Initializer = None, *, reuses: bool = True) -> None:
        """Unless it `reuses` its processes, each task gets a new one."""
        size = pool_size(size)
        self._threads = ThreadPoolExecutor(size)  # Each waits on a process.
        self._slots = [_Slot(initializer, reuses) for _ in range(size)]
        self._idle = SimpleQueue[_Slot]()
        for slot in self._slots:
            self._idle.put(slot)

    def submit(self, fn: Callable[..., _Result], /, *args: Any, **kwargs: Any) -> Future[_Result]:
        return self._send(partial(fn, *args, **kwargs), None)

    def watch(self, task: Callable[[Progress], _Result], progress: Progress) -> Future[_Result]:
        """As `submit`, for a task that tells how far it has got."""
        return self._send(task, progress)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """If it does not `wait`, tasks that have begun are stopped."""
        self._threads.shutdown(wait, cancel_futures=cancel_futures or not wait)
        for slot in self._slots:
            slot.close()
        self._threads.shutdown()

    def __exit__(self, *_: object) -> Literal[False]:
        self.shutdown(wait=False)
        return False

    def _send(self, task: Callable[..., Any], progress: Progress | None) -> Future[Any]:
        # Tasks share objects, and Python 3.11 can crash if two threads pickle the same one at once.
        order = pickle.dumps((task, progress is not None))
        return self._threads.submit(self._run, order, progress or ignore)

    def _run(self, order: bytes, progress: Progress) -> Any:
        slot = self._idle.get()
        try:
            return slot.run(order, progress)
        finally:
            self._idle.put(slot)


class _Slot:
    """A place for one process."""

    def __init__(self, initializer: _Initializer, reuses: bool) -> None:
        self._initializer, self._reuses = initializer, reuses
        self._lock, self._is_closed = Lock(), False
        self._start()

    def run(self, order: bytes, progress: Progress) -> Any:
        with self._lock:
            if not (self._is_running or self._is_closed):
                self._start()
        try:
            self._pipe.send_bytes(order)
            while isinstance(message := self._pipe.recv(), float):
                progress(message)
        except (EOFError, OSError):
            self._stop()
            raise WorkerDiedError(self._process.exitcode) from None
        if not self._reuses:
            self._stop()
        error, result = message
        if error:
            raise error
        return result

    def close(self) -> None:
        self._is_closed = True
        self._stop()

    def _start(self) -> None:
        self._pipe, theirs = SPAWN.Pipe()
        with theirs:
            self._process = Worker(target=_serve, args=(theirs, self._initializer), daemon=True)
            self._process.start()
        self._is_running = True

    def _stop(self) -> None:
        with self._lock:
            self._process.terminate()
            self._process.join()
            self._is_running = False


def _serve(pipe: Connection, initializer: _Initializer) -> None:
    if initializer:
        initializer()
    with suppress(EOFError, ConnectionError):
        while True:
            order = pipe.recv_bytes()
            try:
                task, is_watched = pickle.loads(order)
                result = task(lambda share: pipe.send(float(share))) if is_watched else task()
                answer = pickle.dumps((None, result))
            except Exception as error:
                error.add_note(traceback.format_exc())
                answer = pickle.dumps((error, None))
            sys.stdout.flush()  # The process ends without unwinding, and a user's brain may print.
            pipe.send_bytes(answer)
