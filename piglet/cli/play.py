"""`piglet play`."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from piglet import api
from piglet.agent import Listener
from piglet.check.rerun import certain_fault
from piglet.cli import options
from piglet.cli.reporter import Reporter
from piglet.cli.terminal import (
    death_facts,
    dropped_facts,
    frames_and_time,
    milestone_facts,
    show_facts,
    show_json,
    tell,
)
from piglet.errors import PigletError
from piglet.gameboy import FRAME_RATE
from piglet.processes import MAX_WORKERS
from piglet.session.beginning import read_beginning
from piglet.session.team import usual_memory


@options.with_play_options
def command(
    rom: options.RomArgument = None,
    *,
    frames: Annotated[
        int | None,
        Option(
            min=1,
            metavar="N",
            help=f"Frames to play, undone ones too. Default: {api.DEFAULT_FRAMES:,}, a game-hour.",
        ),
    ] = None,
    time: options.Time = None,
    forever: Annotated[bool, Option("--forever", help="Play until Ctrl-C.")] = False,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The session. Default: a new one in savestates/.")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace --out and its contact sheet.")
    ] = False,
    keep_dead_ends: Annotated[
        bool, Option("--keep-dead-ends", help="Keep every frame, however long the session grows.")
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
    if not (frames or seconds or forever):
        frames = api.DEFAULT_FRAMES
    if workers is None and (frames or window):  # So many frames give the same play on any machine.
        workers = 1
    rom, fault = moved_rom if rom is None else rom, None
    if resume is not None:
        fixed = {"--out": out, "--from": start_from, "--save": save}
        for flag in [*(flag for flag, path in fixed.items() if path is not None), *how.given()]:
            if flag not in ("--brain", "--interest", "--backtrack"):
                raise PigletError(f"{flag} cannot go with --resume: a session keeps its own")
        run = partial(
            api.resume,
            resume,
            rom=rom,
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
        listeners.append(exits.enter_context(_reporter(frames, seconds, as_json)))
        run = partial(run, keep_dead_ends=keep_dead_ends, workers=workers, cluster=cluster)
        summary = run(frames=frames, seconds=seconds, listeners=listeners)
    if as_json:
        show_json(asdict(summary) | {"fault": fault and fault.describe()})
    else:
        _show(summary)


@contextmanager
def _in_a_window(facts: Path | None) -> Iterator[Listener]:
    from piglet.stream.live import Live
    from piglet.stream.outputs import Outputs, connected
    from piglet.stream.stage import Stage
    from piglet.stream.takeover import Keyboard

    stage, keyboard = Stage(), Keyboard()
    with connected(stage, Outputs(window=True), keyboard, tell):
        yield Live(stage, keyboard, facts=facts)


def _reporter(frames: int | None, seconds: float | None, as_json: bool) -> Reporter:
    stream = sys.stderr if as_json else sys.stdout
    if stream.isatty():
        from piglet.cli.dashboard import Dashboard

        return Dashboard(stream, frames, seconds)
    return Reporter(stream, frames, seconds)


def _show(summary: api.Summary) -> None:
    speed = summary.frames / max(summary.seconds, 1e-9)
    crashes = f", {summary.crashes:,} crashes" if summary.crashes else ""
    earlier = summary.earlier_best_runs
    show_facts(
        {
            "Game": summary.title,
            **milestone_facts(
                summary.reached,
                summary.milestones,
                summary.score_goal,
                summary.milestone_frames,
                summary.best_run_frames,
            ),
            **death_facts(summary.deaths, summary.game_overs),
            "Agent": f"{summary.agent}, seed {summary.seed}",
            "Played": f"{summary.frames:,} frames, {summary.backtracks:,} backtracks{crashes}",
            "Speed": f"{speed:,.0f} frames a second, {speed / FRAME_RATE:,.0f} times real time",
            **dropped_facts(summary.dropped_frames),
            "Best run": frames_and_time(summary.best_run_frames),
            "Earlier": [f"best runs kept: {earlier:,}; piglet info lists them"] if earlier else [],
            "Learned": summary.findings,
            "Session": summary.session,
            "Screens": summary.contact_sheet or "not written",
        }
    )
