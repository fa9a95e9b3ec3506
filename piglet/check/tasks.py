"""A part of a check that any worker can do."""

from collections.abc import Callable
from typing import Any

from piglet.errors import PigletError
from piglet.workers.pool import Progress, WorkerDiedError

Task = Callable[[Progress], Any]


def explain(error: Exception) -> str:
    if isinstance(error, WorkerDiedError):
        return f"the emulator's process died with status {error.status}"
    if isinstance(error, PigletError):
        return str(error)
    return f"the check itself failed: {error!r:.300}"
