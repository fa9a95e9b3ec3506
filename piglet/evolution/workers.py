"""Plays episodes here, on every core, or on a cluster. The outcomes are the same anywhere."""

import atexit
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager

from piglet.errors import PigletError
from piglet.evolution.arena import Arena, Course, Episode, Outcome
from piglet.workers.cluster import connect
from piglet.workers.pool import Pool
from piglet.workers.processes import pool_size

_POLL_SECONDS = 0.2
_local = threading.local()  # A machine serves one thread.


def _play(key: str, course: Course | None, episode: Episode) -> Outcome | None:
    """None asks for the course, which is too large to send with every episode."""
    arena: Arena | None = getattr(_local, "arena", None)
    if arena is None or arena.course.key != key:
        if course is None:
            return None
        if arena is not None:
            atexit.unregister(arena.close)
            arena.close()
        arena = _local.arena = Arena(course)
        atexit.register(arena.close)  # PyBoy cannot stop itself once Python is shutting down.
    return arena.play(episode)


def play_all(
    arena: Arena,
    episodes: Sequence[Episode],
    executor: Executor | None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Outcome]:
    """Without an executor, the arena plays them itself. `progress` may raise, to give up."""
    outcomes: dict[int, Outcome] = {}
    if executor is None:
        for index, episode in enumerate(episodes):
            progress(index, len(episodes))
            outcomes[index] = arena.play(episode)
        return list(outcomes.values())
    course = arena.course
    pending: dict[Future[Outcome | None], int] = {}
    try:
        for index, episode in enumerate(episodes):
            pending[executor.submit(_play, course.key, None, episode)] = index
        while pending:
            progress(len(outcomes), len(episodes))
            for future in wait(pending, _POLL_SECONDS, FIRST_COMPLETED).done:
                index, outcome = pending.pop(future), future.result()
                if outcome is None:
                    pending[executor.submit(_play, course.key, course, episodes[index])] = index
                else:
                    outcomes[index] = outcome
    except BrokenExecutor as error:
        raise PigletError("a worker was killed; go on with --resume") from error
    finally:
        for future in pending:
            future.cancel()
    return [outcomes[index] for index in range(len(episodes))]


@contextmanager
def processes(count: int | None = None) -> Iterator[Executor | None]:
    """Worker processes, one a core by default. A single worker needs none."""
    count = pool_size(count)
    if count == 1:
        yield None
        return
    with Pool(count) as executor:
        yield executor


@contextmanager
def cluster(
    address: str, notify: Callable[[str], None] = lambda notice: None
) -> Iterator[Executor]:
    """The workers of a Dask scheduler. Each needs the same Piglet installed."""
    with connect(address, notify, "go on with --resume") as reached:
        yield reached.executor
