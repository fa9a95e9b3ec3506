"""The workers of a Dask scheduler, as an executor. Each needs the same Piglet installed."""

import re
import socket
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

from piglet.errors import PigletError

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.5

_Result = TypeVar("_Result")


class Cluster(NamedTuple):
    """Dask gives the task of a worker that dies to another."""

    executor: Executor
    size: int  # Worker processes when it was reached, and at least 1.
    hire: Callable[[], list[Executor]]  # One for each worker that has come since the last call.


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
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")  # A search, for a new worker.
        if not (size := len(client.nthreads())):
            notify("the cluster has no workers yet, so Piglet will wait for one")
        try:
            hired: set[str] = set()

            def hire() -> list[Executor]:
                new = sorted(client.nthreads().keys() - hired)
                hired.update(new)
                return [_Pinned(distributed, client, worker) for worker in new]

            # Unless told that they are impure, Dask merges equal calls.
            yield Cluster(client.get_executor(pure=False), max(size, 1), hire)
        except (distributed.KilledWorker, CancelledError, ImportError, OSError) as error:
            raise PigletError(
                f"the cluster failed ({error!r:.200}); mend it, and {remedy}"
            ) from error


def _knock(address: str) -> None:
    """Dask takes half a minute to give up on a wrong address, and starts a cluster for none."""
    parts = re.fullmatch(r"(?:(?:tcp|tls|wss?)://)?\[?([\w.:-]+?)\]?:([0-9]{1,5})", address)
    if not parts or int(parts[2]) > 0xFFFF:
        raise PigletError("--cluster needs a scheduler's address, such as tcp://127.0.0.1:8786")
    socket.create_connection((parts[1], int(parts[2])), _CONNECT_SECONDS).close()
