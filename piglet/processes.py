"""Worker processes. They are spawned, since machines run threads and Windows cannot fork."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor

MAX_WORKERS = 256
SPAWN = multiprocessing.get_context("spawn")


def every_core() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MAX_WORKERS)


def pool(count: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(count, SPAWN, follow_parent)


def follow_parent() -> None:
    """Ctrl-C is the parent's to handle, and a parent that is killed leaves no workers behind."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait_and_exit() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    threading.Thread(target=wait_and_exit, daemon=True).start()
