"""`piglet play`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from piglet import api
from piglet.agent import Listener
from piglet.api.finishing import Budget, Frames
from piglet.check.rerun import certain_fault
from piglet.cli import options
from piglet.cli.summary import reporter_for, show_summary
from piglet.cli.terminal import (
    show_json,
    tell,
)
from piglet.errors import PigletError
from piglet.session.beginning import read_beginning
from piglet.session.team import usual_memory
from piglet.workers.processes import MAX_WORKERS


@options.with_play_options
def command(
    rom: options.RomArgument = None,
    *,
    frames: Annotated[
        int | None,
        Option(
            min=1,
            metavar="N",
            help="Frames to play, undone ones too. Default: until the game is finished, or "
            f"{api.DEFAULT_FRAMES:,}, which is ten game-hours.",
        ),
    ] = None,
    time: options.Time = None,
    forever: Annotated[bool, Option("--forever", help="Play until Ctrl-C.")] = False,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The session. Default: a new one in savestates/.")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace --out and its pictures.")
    ] = False,
    keep_dead_ends: Annotated[
        bool, Option("--keep-dead-ends", help="Keep every frame, however long the session grows.")
    ] = False,
    keep_searching: Annotated[
        bool, Option("--keep-searching", help="Search on after an ending, as for other endings.")
    ] = False,
    resume: Annotated[
        Path | None, Option(metavar="SESSION", help="Add to this session, with what it learned.")
    ] = None,
    moved_rom: options.RomOption = None,
    start_from: Annotated[
        Path | None, Option("--from", metavar="FILE", help="Start from inputs or a PyBoy state.")
    ] = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Start with a battery save.")] = None,
    how: options.PlayOptions,
    workers: Annotated[
        int | None,
        Option(
            min=1,
            max=MAX_WORKERS,
            metavar="N",
            help="Cores for the explorer's search. Default: all with --time or --forever, else 1.",
        ),
    ] = None,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Search on a Dask scheduler's workers too.")
    ] = None,
    window: Annotated[
        bool, Option("--window", help="Watch in real time, with sound. Tab takes the controls.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Play a game, headless and as fast as possible, and record the session.

    Example: piglet play game.gb --time 10m --out run.piglet
    """
    seconds = None if time is None else options.parse_time(time)
    if forever and (frames or seconds):
        raise PigletError("--forever cannot go with --frames or --time")
    if window and (cluster is not None or (workers or 1) > 1):
        flag = "--workers" if cluster is None else "--cluster"
        raise PigletError(f"--window cannot go with {flag}; try piglet stream --window")
    limit: Frames = frames if frames or seconds or forever else api.UNTIL_FINISHED
    if workers is None and (limit or window):  # So many frames give the same play on any machine.
        workers = 1
    rom, fault = moved_rom if rom is None else rom, None
    if resume is not None:
        fixed = {"--out": out, "--save": save}
        for flag in [*(flag for flag, path in fixed.items() if path is not None), *how.given()]:
            if flag not in ("--brain", "--interest", "--backtrack"):
                raise PigletError(f"{flag} cannot go with --resume: a session keeps its own")
        run = partial(
            api.resume,
            resume,
            rom=rom,
            start_from=start_from,
            facts=how.facts,
            brain=how.brain,
            interest=how.interest,
            backtracker=how.backtrack,
        )
    else:
        settings = how.settings(memory=usual_memory(workers if cluster is None else 1))
        game, model = (
            options.open_rom(rom, options.bred_on(settings)),
            options.parse_model(how.model),
        )
        # A pipe can be read only once.
        if start_from and all(path.is_file() for path in (start_from, save) if path):
            fault = certain_fault(game, *read_beginning(game, model, start_from, save), how.symbols)
        if fault:
            when = f"on frame {fault.found_after:,}"
            tell(f"{start_from} runs into {fault.kind} at {fault.place} {when}: {fault.detail}")
        run = partial(
            api.play,
            game,
            settings,
            out=out,
            overwrite=overwrite,
            model=model,
            start_from=start_from,
            save=save,
            symbols=how.symbols,
            facts=how.facts,
        )
    with ExitStack() as exits:
        listeners = [exits.enter_context(_in_a_window(how.facts))] if window else []
        listeners.append(exits.enter_context(reporter_for(Budget.of(limit, seconds), as_json)))
        run = partial(run, keep_dead_ends=keep_dead_ends, workers=workers, cluster=cluster)
        summary = run(
            frames=limit, seconds=seconds, listeners=listeners, keep_searching=keep_searching
        )
    if as_json:
        show_json(asdict(summary) | {"fault": fault and fault.describe()})
    else:
        show_summary(summary)


@contextmanager
def _in_a_window(facts: Path | None) -> Iterator[Listener]:
    from piglet.stream.live import Live
    from piglet.stream.outputs.opening import Outputs, connected
    from piglet.stream.stage import Stage
    from piglet.stream.takeover import Keyboard

    stage, keyboard = Stage(), Keyboard()
    with connected(stage, Outputs(window=True), keyboard, tell):
        yield Live(stage, keyboard, facts=facts)
