"""The workers of a Dask scheduler, as an executor. Each needs the same Piglet installed."""

import logging
import re
import socket
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    InvalidStateError,
    ThreadPoolExecutor,
)
from contextlib import contextmanager, suppress
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

from piglet.errors import PigletError

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.5
_DASK_LOGGERS = (
    *("distributed", "distributed.client", "tornado.application"),
    *("asyncio", "concurrent.futures"),  # These report the errors of Dask's callbacks.
)

_Result = TypeVar("_Result")


class Cluster(NamedTuple):
    """Dask gives the task of a worker that dies to another."""

    executor: Executor
    size: int  # Worker processes when it was reached, and at least 1.
    hire: Callable[[], list[Executor]]  # One for each worker that has come since the last call.


class _Shared(Executor):
    """Runs each call on any worker. If the cluster fails, the call's future raises `PigletError`.

    Dask's own executor leaves a future pending for ever if the scheduler dies while its result is
    being fetched, so a thread watches the connection.
    """

    def __init__(self, distributed: ModuleType, client: Any, remedy: str) -> None:
        self._client, self._remedy = client, remedy
        self._failures = (distributed.KilledWorker, CancelledError, ImportError, OSError)
        self._executor = client.get_executor(pure=False)  # Otherwise Dask merges equal calls.
        self._pending: set[Future[Any]] = set()
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, fn: Callable[..., _Result], /, *args: Any, **kwargs: Any) -> Future[_Result]:
        with self.explained():
            task = self._executor.submit(fn, *args, **kwargs)
        future: Future[_Result] = Future()
        self._pending.add(future)
        future.add_done_callback(self._pending.discard)
        future.add_done_callback(lambda _: future.cancelled() and task.cancel())
        task.add_done_callback(lambda _: self._settle(future, task))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closed.set()

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turns an error that is the cluster's, and not the work's, into one line."""
        try:
            yield
        except PigletError:
            raise
        except Exception as error:
            if self._is_cut_off():
                raise self._scheduler_lost() from error
            if isinstance(error, self._failures):
                raise self._failure(f"{error!r:.200}") from error
            raise

    def _settle(self, future: Future[_Result], task: Future[_Result]) -> None:
        with suppress(InvalidStateError):  # The caller or the watcher may have settled it.
            try:
                with self.explained():
                    result = task.result()
            except BaseException as error:
                future.set_exception(error)
            else:
                future.set_result(result)

    def _watch(self) -> None:
        while not self._closed.wait(_POLL_SECONDS):
            for future in self._pending.copy() if self._is_cut_off() else ():
                with suppress(InvalidStateError):
                    future.set_exception(self._scheduler_lost())

    def _is_cut_off(self) -> bool:
        return bool(self._client.status != "running")

    def _scheduler_lost(self) -> PigletError:
        return self._failure("its scheduler is gone")

    def _failure(self, cause: str) -> PigletError:
        return PigletError(f"the cluster failed ({cause}); mend it, and {self._remedy}")


class _Pinned(Executor):
    """Runs calls in order on one worker, which can so keep a state. It breaks if that one goes."""

    def __init__(self, distributed: ModuleType, client: Any, worker: str) -> None:
        self._killed, self._client, self._worker = distributed.KilledWorker, client, worker
        self._caller, self._is_gone = ThreadPoolExecutor(1), False

    def submit(self, fn: Callable[..., _Result], /, *args: Any, **kwargs: Any) -> Future[_Result]:
        return self._caller.submit(self._call, fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._caller.shutdown(wait, cancel_futures=cancel_futures)

    def _call(self, fn: Callable[..., _Result], /, *args: Any, **kwargs: Any) -> _Result:
        if not self._is_gone:
            task = self._client.submit(fn, *args, **kwargs, workers=[self._worker], pure=False)
        while not self._is_gone:
            try:
                result: _Result = task.result(_POLL_SECONDS)
            except (TimeoutError, self._killed):  # Dask would wait for ever for it to come back.
                self._is_gone = task.done() and task.status == "error"
                self._is_gone |= self._worker not in self._client.nthreads()
            else:
                return result
        raise BrokenExecutor(f"{self._worker} is gone")


@contextmanager
def connect(
    address: str, notify: Callable[[str], None] = lambda notice: None, remedy: str = "try again"
) -> Iterator[Cluster]:
    """`remedy` tells the user what to do after mending a cluster that failed."""
    try:
        distributed = import_module("distributed")
    except ImportError as error:
        raise PigletError(
            "--cluster needs Dask; in Piglet's folder, run: pip install '.[cluster]'"
        ) from error
    try:
        _knock(address)
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PigletError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with _dask_silenced(), client, _Shared(distributed, client, remedy) as shared:
        hired: set[str] = set()

        def hire() -> list[Executor]:
            new = sorted(client.nthreads().keys() - hired)
            hired.update(new)
            return [_Pinned(distributed, client, worker) for worker in new]

        with shared.explained():
            if not (size := len(client.nthreads())):
                notify("the cluster has no workers yet, so Piglet will wait for one")
            yield Cluster(shared, max(size, 1), hire)


@contextmanager
def _dask_silenced() -> Iterator[None]:
    """Dask logs pages of tracebacks for a lost scheduler, which Piglet reports in one line."""
    levels = {logger: logger.level for logger in map(logging.getLogger, _DASK_LOGGERS)}
    for logger in levels:
        logger.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # A search, for a new worker.
            yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


def _knock(address: str) -> None:
    """Dask takes half a minute to give up on a wrong address, and starts a cluster for none."""
    parts = re.fullmatch(r"(?:(?:tcp|tls|wss?)://)?\[?([\w.:-]+?)\]?:([0-9]{1,5})", address)
    if not parts or int(parts[2]) > 0xFFFF:
        raise PigletError("--cluster needs a scheduler's address, such as tcp://127.0.0.1:8786")
    socket.create_connection((parts[1], int(parts[2])), _CONNECT_SECONDS).close()
