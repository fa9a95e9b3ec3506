"""The workers of a Dask scheduler, as an executor. Each needs the same Piglet installed."""

import re
import socket
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from importlib import import_module
from typing import NamedTuple

from piglet.errors import PigletError

_CONNECT_SECONDS = 10


class Cluster(NamedTuple):
    """Dask gives the task of a worker that dies to another."""

    executor: Executor
    size: int  # Worker processes when it was reached, and at least 1.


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
    with client:
        if not (size := len(client.nthreads())):
            notify("the cluster has no workers yet, so Piglet will wait for one")
        try:
            # Unless told that they are impure, Dask merges equal calls.
            yield Cluster(client.get_executor(pure=False), max(size, 1))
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
