"""`piglet evolve`."""

import sys
import threading
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from piglet.brains.policy import read_policy
from piglet.cli import options
from piglet.cli.evolution_view import EvolutionView
from piglet.cli.info import policy_facts
from piglet.cli.terminal import show_facts, show_json, stopping_on_signals, tell
from piglet.errors import PigletError
from piglet.evolution import run, workers
from piglet.evolution.checkpoint import MAX_GENERATIONS
from piglet.evolution.plan import KINDS, SELECTIONS, Plan


def _count(name: str, about: str) -> Any:
    return Option(f"--{name}", metavar="N", help=f"{about} Default: {getattr(Plan, name)}.")


def command(
    rom: options.RomArgument = None,
    out: Annotated[Path, Option(metavar="FILE", help="The policy.")] = Path("policy.json"),
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace another run's files, or an edited policy.")
    ] = False,
    resume: Annotated[bool, Option("--resume", help="Go on breeding the policy at --out.")] = False,
    kind: Annotated[str | None, Option(metavar="|".join(KINDS), help="Default: tree.")] = None,
    goal: options.Goal = None,
    symbols: options.Symbols = None,
    facts: options.FactsFile = None,
    seed: options.Seed = None,
    generations: Annotated[
        int | None,
        Option(
            min=1,
            max=MAX_GENERATIONS,
            metavar="N",
            help=f"In all. Default: {run.DEFAULT_GENERATIONS}, or with --time as many as fit.",
        ),
    ] = None,
    time: Annotated[
        str | None, Option("--time", metavar="TIME", help="Begin no generation after this: 10m.")
    ] = None,
    population: Annotated[int | None, _count("population", "Programs in a generation.")] = None,
    selection: Annotated[
        str | None, Option(metavar="|".join(SELECTIONS), help="Default: tournament.")
    ] = None,
    frames: Annotated[int | None, _count("frames", "Frames in an episode.")] = None,
    patience: Annotated[
        int | None, _count("patience", "Frames without progress that end a training episode.")
    ] = None,
    hold: Annotated[int | None, _count("hold", "Frames between decisions.")] = None,
    starts: Annotated[int | None, _count("starts", "Starts to train on.")] = None,
    unseen: Annotated[int | None, _count("unseen", "Other starts to test the champion on.")] = None,
    search: Annotated[
        int | None,
        Option(
            metavar="N", help="Frames that the explorer searches first. Default: by size and time."
        ),
    ] = None,
    seeds: Annotated[
        list[str] | None,
        Option(
            "--from", metavar="POLICY", help="Seed with a champion of any game; may be repeated."
        ),
    ] = None,
    start: Annotated[
        Path | None,
        Option(metavar="FILE", help="Inputs or a PyBoy state where play begins. Default: found."),
    ] = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Start with a battery save.")] = None,
    model: options.ModelName = None,
    worker_count: options.Workers = None,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Play on the workers of a Dask scheduler.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Breed a program that plays a game, for use with --brain.

    Example: piglet evolve game.gb --time 10m --out policy.json
    """
    seconds = None if time is None else options.parse_time(time)
    if cluster is not None and worker_count is not None:
        raise PigletError("--workers cannot go with --cluster, which has its own")
    game = options.open_rom(rom, run.bred_on(out) if resume else "")
    flags: dict[str, Any] = {
        "kind": kind, "goal": goal, "seed": seed, "population": population, "selection": selection,
        "frames": frames, "patience": patience, "hold": hold, "starts": starts, "unseen": unseen,
        "search": search,
    }  # fmt: skip
    flags = {name: value for name, value in flags.items() if value is not None}
    champions, console = [read_policy(name) for name in seeds or ()], options.parse_model(model)
    if not resume:
        kinds = {"kind": champions[0].kind} if champions else {}
        flags = {"seed": options.new_seed()} | kinds | flags
    asked = run.Request(
        plan=flags,
        seeds=champions,
        start=start,
        save=save,
        model=console,
        symbols=symbols,
        facts=facts,
    )
    state = run.resumed(game, out, asked) if resume else run.begun(game, asked, seconds)
    for notice in state.beginning.notices:
        tell(notice)
    options.warn_if_slow()

    stop = threading.Event()

    def stop_soon() -> None:
        stop.set()
        tell("finishing this generation; Ctrl-C again ends at once, and --resume goes on")

    pool = workers.processes(worker_count) if cluster is None else workers.cluster(cluster, tell)
    view = EvolutionView(sys.stderr if as_json else sys.stdout, game.title, state)
    with stopping_on_signals(stop_soon), pool as executor, view:
        report = run.evolve(
            *(game, state, out),
            overwrite=overwrite,
            generations=generations,
            seconds=seconds,
            executor=executor,
            progress=view.progress,
            on_generation=view.generation,
            stopping=stop.is_set,
        )
    files = {"policy": out, "plot": report.plot}
    if as_json:
        history = [row._asdict() for row in state.history]
        show_json({**report.policy.about, "kind": state.plan.kind, "history": history, **files})
    else:
        show_facts(policy_facts(report.policy) | {k.title(): v for k, v in files.items() if v})
    if not any(row.best > 0 for row in state.history):
        tell("no program made progress; check --goal, raise --patience, or give --start")
