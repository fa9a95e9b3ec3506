"""`piglet shorten`."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from piglet.cli import options
from piglet.cli.terminal import (
    frames_and_time,
    progress_bar,
    show_facts,
    show_json,
    stopping_on_signals,
    tell,
)
from piglet.errors import PigletError
from piglet.gameboy import FRAME_RATE, Rom, load_rom
from piglet.session.reader import Session
from piglet.shortening import Shortened, Shortening, shorten
from piglet.shortening.cost import changes
from piglet.shortening.sessions import DEFAULT_SECONDS

_BAR_STEPS = 1000


def command(
    source: Annotated[
        str, Argument(metavar="SESSION|ROM", help="A session, or with --from a ROM.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The session to write.")],
    limit: Annotated[
        str | None,
        Option("--time", metavar="TIME", help="Real time to work: 90, 45s or 10m. Default: 1m."),
    ] = None,
    frames: Annotated[
        int | None, Option(min=1, metavar="N", help="Frames to emulate, by all workers together.")
    ] = None,
    workers: options.Workers = None,
    seed: Annotated[int, Option(metavar="N", help="Default: 0.", show_default=False)] = 0,
    start_from: Annotated[
        Path | None,
        Option("--from", metavar="FILE", help="The inputs file or BizHawk movie to shorten."),
    ] = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="The battery save that it was played with.")
    ] = None,
    model: options.ModelName = None,
    run: options.Run = None,
    rom: options.RomOption = None,
    facts: options.FactsFile = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace --out.")] = False,
    as_json: options.Json = False,
) -> None:
    """Make a run that gets as far, in fewer frames and with fewer changes of button.

    Ctrl-C keeps the best so far.

    Example: piglet shorten run.piglet --out short.piglet
    """
    seconds = (
        options.parse_time(limit) if limit is not None else None if frames else DEFAULT_SECONDS
    )
    given = options.open_rom(source) if start_from else _session_or_rom(source)
    options.warn_if_slow()
    stop = threading.Event()
    with stopping_on_signals(stop.set), progress_bar("shortening") as bar:
        result = shorten(
            given,
            out,
            frames=frames,
            seconds=seconds,
            workers=workers,
            seed=seed,
            start_from=start_from,
            save=save,
            model=options.parse_model(model),
            rom=rom,
            run=run,
            facts=facts,
            overwrite=overwrite,
            is_stopping=stop.is_set,
            progress=_Display(bar, frames, seconds).show,
            notify=tell,
        )
    if as_json:
        show_json(asdict(result))
    else:
        _show(result)


def _session_or_rom(source: str) -> Session | Rom:
    """A ROM is refused later, with advice to give its inputs."""
    try:
        return options.read_session(Path(source))
    except PigletError:
        with suppress(PigletError):
            return load_rom(source)
        raise


class _Display:
    """A bar for the budget, and a line for each better run."""

    def __init__(
        self, bar: Callable[[int, int], None], frames: int | None, seconds: float | None
    ) -> None:
        self._bar, self._frames, self._seconds = bar, frames, seconds
        self._began = 0.0
        self._best: bytes | None = None

    def show(self, best: Shortened) -> None:
        if self._best is None:
            self._began = time.monotonic()
        elif best.inputs != self._best:
            tell(f"best so far: {_describe(len(best.inputs), changes(best.inputs))}")
        self._best = best.inputs
        by_frames = best.spent / self._frames if self._frames else 0
        by_time = (time.monotonic() - self._began) / self._seconds if self._seconds else 0
        self._bar(round(min(max(by_frames, by_time), 1) * _BAR_STEPS), _BAR_STEPS)


def _describe(frames: int, changes: int) -> str:
    return f"{frames_and_time(frames)}, {changes * FRAME_RATE / frames:.1f} changes a second"


def _show(result: Shortening) -> None:
    before, after = (result.frames_before, result.changes_before), (result.frames, result.changes)
    show_facts(
        {
            "Game": result.title,
            "Before": _describe(*before),
            "After": "the same, since no better run was found"
            if after == before
            else _describe(*after),
            "Worked": f"{result.spent_frames:,} frames in {result.seconds:,.0f} s",
            "Session": result.session,
        }
    )
