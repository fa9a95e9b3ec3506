"""Talking to the user: notices, tables, progress and Ctrl-C."""

import json
import shlex
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from piglet.errors import printable
from piglet.gameboy import FRAME_RATE
from piglet.milestones import Milestone
from piglet.pictures.lettering import clock
from piglet.workers.processes import clean_up

_PLAIN_SECONDS = 5  # Between lines of progress in a pipe.
_MILESTONES_SHOWN = 10


def tell(message: object) -> None:
    """One line on standard error."""
    print(f"piglet: {printable(message)}", file=sys.stderr, flush=True)


def show_json(value: object) -> None:
    print(json.dumps(value, default=str))


def show_facts(facts: Mapping[str, object]) -> None:
    width = max(map(len, facts))
    for name, value in facts.items():
        for number, line in enumerate(value if isinstance(value, list) else [value]):
            print(f"{'' if number else name:{width}}  {printable(line)}")


def game_time(frames: int) -> str:
    minutes, seconds = divmod(round(frames / FRAME_RATE), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def frames_and_time(frames: int) -> str:
    return f"{frames:,} frames ({game_time(frames)})"


def dropped_facts(frames: int) -> dict[str, object]:
    said = f"{frames:,} frames of dead ends; play with --keep-dead-ends to keep all"
    return {"Dropped": said} if frames else {}


def milestone_facts(
    reached: str, milestones: Sequence[Milestone], goal: str | None, read: int, frames: int
) -> dict[str, object]:
    """For `show_facts`. Of the run's `frames`, so many were `read`."""
    lines = [f"{clock(each.frame / FRAME_RATE):>5}  {each.words}" for each in milestones]
    if len(lines) > _MILESTONES_SHOWN:
        lines[1 : 2 - _MILESTONES_SHOWN] = [
            f"{'...':>5}  {len(lines) - _MILESTONES_SHOWN + 1:,} more"
        ]
    part = f" in the first {game_time(read)}" if read < frames else ""
    return {
        "Reached": f"{reached}{part}{' (her own guess)' if milestones else ''}",
        "Milestones": lines,
        "For score": [f"--goal '{goal}'"] if goal else [],
    }


def verdict_line(verdict: str, session: Path) -> str:
    """The verdict, and what a user can do about it."""
    name = shlex.quote(str(session))
    return {
        "finished": "finished",
        "going": f"going: she is still finding things; go on with piglet play --resume {name}",
        "stuck": f"stuck: she has found nothing lately; help her with piglet replay --stuck {name}",
    }[verdict]


def scene_facts(reached: int, count: int | None) -> dict[str, object]:
    """For `show_facts`."""
    out_of = f" of {count:,}" if count else ""
    return {"Scenes": [f"{reached:,}{out_of} reached"] if reached else []}


def death_facts(deaths: int, game_overs: int) -> dict[str, object]:
    """For `show_facts`. She may miss deaths, so a run with none that she saw gets no line."""
    overs = f", with {counted(game_overs, 'game over')}" if game_overs else ""
    return {"Deaths": [f"{deaths:,} on this run{overs}"] if deaths else []}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


@contextmanager
def progress_bar(task: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and a line now and then in a pipe."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True) as bar:
            row = bar.add_task(escape(printable(task)), total=None)
            yield lambda done, total: bar.update(row, completed=done, total=total)
        return
    told_at = time.monotonic() - _PLAIN_SECONDS

    def report(done: int, total: int) -> None:
        nonlocal told_at
        if time.monotonic() - told_at >= _PLAIN_SECONDS:
            told_at = time.monotonic()
            tell(f"{task}: {done / max(total, 1):.0%}")

    yield report


@contextmanager
def stopping_on_signals(stop: Callable[[], None]) -> Iterator[None]:
    """The first Ctrl-C or SIGTERM calls `stop`, to end cleanly. A second ends at once."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def handle(*_: object) -> None:
        signal.signal(signal.SIGINT, _end_at_once)
        signal.signal(signal.SIGTERM, _end_at_once)
        stop()

    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _end_at_once(number: int, _: object) -> None:
    signal.signal(number, signal.SIG_DFL)
    clean_up()
    signal.raise_signal(number)
