"""Checks many ROMs on every core, or on a cluster. No ROM can stop the others."""

import os
import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from pathlib import Path
from typing import Any

from piglet.check.checker import stages
from piglet.check.plan import Plan
from piglet.check.report.results import Result
from piglet.check.tasks import Task, explain
from piglet.files import noting_inputs
from piglet.workers.cluster import Cluster
from piglet.workers.pool import Pool, Progress, ignore
from piglet.workers.processes import pool_size

_ROM_NAME = re.compile(r"(?is)[^.].*\.((gb|gbc|cgb|sgb|dmg)(\.gz)?|zip)")

SHORTEST_SEARCH = 200_000  # Frames. Many shorter ones would only repeat a game's beginning.
_POLL_SECONDS = 0.2

_Submit = Callable[[Task, Progress], Future[Any]]


def find_roms(places: Iterable[str]) -> list[str]:
    """Replaces each folder by the ROMs under it. One with none stays, to be reported."""
    return [rom for place in places for rom in _roms_under(place) or [place]]


def _roms_under(place: str) -> list[str]:
    found = []
    for folder, inner, names in os.walk(place):
        inner[:] = [name for name in inner if not name.startswith(".") and name != "__MACOSX"]
        paths = [Path(folder, name) for name in names if _ROM_NAME.fullmatch(name)]
        # An archive beside a ROM is usually its source code, or a copy.
        found += [path for path in paths if path.suffix.lower() != ".zip"] or paths
    return [str(path) for path in sorted(found)]


@noting_inputs()
def check_all(
    roms: Sequence[str],
    plan: Plan,
    out: Path,
    count: int | None = None,
    progress: Callable[[float], None] = lambda share: None,
    cluster: Cluster | None = None,
) -> list[Result]:
    """Results in the order given. Each ROM's evidence goes into a folder of its own in `out`."""
    count = cluster.size if cluster else pool_size(count)
    searches = count // max(len(roms), 1)
    searches = max(min(searches, plan.frames // SHORTEST_SEARCH if plan.frames else searches), 1)
    checks = [
        _Check(rom, plan, folder, searches)
        for rom, folder in zip(roms, _folders(roms, out), strict=True)
    ]
    if cluster:
        submit = cluster.executor.submit
        _run(checks, lambda task, _: submit(task, ignore), 2 * count, progress)
    elif checks:
        with Pool(min(count, len(roms) * searches)) as pool:
            _run(checks, pool.watch, count + 1, progress)
    return [check.result for check in checks]


def _run(checks: Sequence["_Check"], submit: _Submit, at_once: int, progress: Progress) -> None:
    waiting, running = deque(checks), list[_Check]()
    while waiting or running:
        running += [waiting.popleft() for _ in range(min(at_once - len(running), len(waiting)))]
        running = [check for check in running if check.advance(submit)]
        progress(sum(check.share for check in checks) / len(checks))
        pending = [future for check in running for future in check.futures if not future.done()]
        if not any(check.is_ready for check in running):
            wait(pending, _POLL_SECONDS, FIRST_COMPLETED)


class _Check:
    """One ROM, and the tasks that it is waiting for."""

    def __init__(self, rom: str, plan: Plan, folder: Path, searches: int) -> None:
        self.result = Result(rom, "error")
        self.futures: list[Future[Any]] = []
        self._shares = [0.0] * searches
        self._stages = stages(plan, folder, self.result, searches)
        self._started: float | None = None

    @property
    def share(self) -> float:
        return sum(self._shares) / len(self._shares)

    @property
    def is_ready(self) -> bool:
        return all(future.done() for future in self.futures)

    def advance(self, submit: _Submit) -> bool:
        """Hands out the next tasks, if the last are done. False once there are no more."""
        if not self.is_ready:
            return True
        try:
            if self._started is None:
                self._started, tasks = time.perf_counter(), next(self._stages)
            else:
                tasks = self._stages.send([future.result() for future in self.futures])
            tell = self._shares.__setitem__  # Only searches do.
            self.futures = [submit(task, partial(tell, n)) for n, task in enumerate(tasks)]
            return True
        except StopIteration:
            pass
        except Exception as error:
            self.result.verdict, self.result.text = "error", explain(error)
        self.result.seconds = time.perf_counter() - (self._started or time.perf_counter())
        self.futures, self._shares = [], [1.0]
        return False


def _folders(roms: Sequence[str], out: Path) -> Iterator[Path]:
    taken = set()
    for rom in roms:
        name = stem = re.sub(r"[^a-z0-9]+", "-", Path(rom).stem.lower()).strip("-")[:60] or "rom"
        copies = 1
        while name in taken:
            copies += 1
            name = f"{stem}-{copies}"
        taken.add(name)
        yield out / name
