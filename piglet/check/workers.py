"""Processes that tell how far their tasks have got. One that dies costs only its own task."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from threading import Lock
from typing import Any

from piglet.errors import PigletError
from piglet.processes import SPAWN

Progress = Callable[[float], None]
Task = Callable[[Progress], Any]


def ignore(share: float) -> None:
    """A `Progress` for when nobody is told."""


def explain(error: Exception) -> str:
    return (
        str(error) if isinstance(error, PigletError) else f"the check itself failed: {error!r:.300}"
    )


class Workers:
    """A `ProcessPoolExecutor` would fail every task when the emulator kills one process."""

    def __init__(self, count: int) -> None:
        self._threads = ThreadPoolExecutor(count)  # Each waits on a process.
        self._all = [_Worker() for _ in range(count)]
        self._idle: SimpleQueue[_Worker] = SimpleQueue()
        for worker in self._all:
            self._idle.put(worker)

    def submit(self, task: Task, progress: Progress) -> Future[Any]:
        return self._threads.submit(self._run, task, progress)

    def _run(self, task: Task, progress: Progress) -> Any:
        worker = self._idle.get()
        try:
            return worker.run(task, progress)
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._all:
            worker.close()
        self._threads.shutdown()


class _Worker:
    def __init__(self) -> None:
        self._lock, self._closed = Lock(), False
        self._begin()

    def _begin(self) -> None:
        self._pipe, theirs = SPAWN.Pipe()
        self._process = SPAWN.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()

    def run(self, task: Task, progress: Progress) -> Any:
        try:
            self._pipe.send(task)
            while isinstance(message := self._pipe.recv(), float):
                progress(message)
        except (EOFError, OSError):
            with self._lock:
                self._process.terminate()
                self._process.join()
                status = self._process.exitcode
                if not self._closed:
                    self._begin()
            raise PigletError(f"the emulator's process died with status {status}") from None
        problem, answer = message
        if problem:
            raise PigletError(problem)
        return answer

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._process.terminate()
            self._process.join()


def _serve(pipe: Connection) -> None:
    with suppress(EOFError, ConnectionError):
        while True:
            task = pipe.recv()
            try:
                message = None, task(lambda share: pipe.send(float(share)))
            except Exception as error:
                pipe.send((explain(error), None))
            else:
                pipe.send(message)
