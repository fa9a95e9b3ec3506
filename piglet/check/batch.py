"""Checks many ROMs on every core. No ROM can stop the others, even by killing its process."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path

from piglet.check.checker import check
from piglet.check.plan import Plan
from piglet.check.results import Result
from piglet.processes import SPAWN, pool_size

_ROM_NAME = re.compile(r"(?is)[^.].*\.((gb|gbc|cgb|sgb|dmg)(\.gz)?|zip)")

_Job = tuple[str, Plan, Path]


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


def check_all(
    roms: Sequence[str],
    plan: Plan,
    out: Path,
    count: int | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> list[Result]:
    """Results in the order given. Each ROM's evidence goes into a folder of its own in `out`."""
    waiting = list(enumerate(zip(roms, [plan] * len(roms), _folders(roms, out), strict=True)))[::-1]
    results: dict[int, Result] = {}
    shares = [0.0] * len(roms)
    workers = [_Worker() for _ in range(min(pool_size(count), len(roms)))]
    try:
        while len(results) < len(roms):
            for worker in workers:
                if waiting and worker.job is None:
                    worker.give(*waiting.pop())
            ready = wait([worker.pipe for worker in workers if worker.job])
            for worker in [worker for worker in workers if worker.pipe in ready]:
                message = worker.receive()
                if isinstance(message, Result):
                    results[worker.number] = message
                shares[worker.number] = 1.0 if isinstance(message, Result) else message
            progress(sum(shares) / len(roms))
    finally:
        for worker in workers:
            worker.end()
    return [results[number] for number in range(len(roms))]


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


class _Worker:
    def __init__(self) -> None:
        self.number = 0
        self.job: _Job | None = None
        self._begin()

    def _begin(self) -> None:
        self.pipe, theirs = SPAWN.Pipe()
        self._process = SPAWN.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()

    def give(self, number: int, job: _Job) -> None:
        self.number, self.job = number, job
        with suppress(OSError):  # If it has died, `receive` says so.
            self.pipe.send(job)

    def receive(self) -> Result | float:
        assert self.job is not None
        try:
            message: Result | float = self.pipe.recv()
        except (EOFError, OSError):
            self.end()
            problem = f"the emulator's process died with status {self._process.exitcode}"
            message = Result(self.job[0], "error", text=problem)
            self._begin()
        if isinstance(message, Result):
            self.job = None
        return message

    def end(self) -> None:
        self._process.terminate()
        self._process.join()
        self.pipe.close()


def _serve(pipe: Connection) -> None:
    with suppress(EOFError, ConnectionError):
        while True:
            rom, plan, folder = pipe.recv()
            try:
                result = check(rom, plan, folder, pipe.send)
            except Exception as error:
                result = Result(rom, "error", text=f"the check itself failed: {error!r}")
            pipe.send(result)
