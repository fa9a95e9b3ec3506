"""`piglet bench`."""

import re
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from piglet.agent import Agent
from piglet.bench import trials
from piglet.bench.games import BUNDLED_GAMES, STANDARD_GAMES, Game, read_games
from piglet.bench.plot import progress_plot
from piglet.cli import options
from piglet.cli.terminal import progress_bar, show_json, tell
from piglet.errors import PigletError, printable
from piglet.files import kinds
from piglet.files.output import Output
from piglet.pictures.style import encode_png
from piglet.settings import unknown


def command(
    database: Annotated[
        Path | None,
        Argument(
            metavar="[DATABASE]",
            help="A clone of gbdev/database, bare or not. Without one, the bundled game is played.",
        ),
    ] = None,
    games_files: Annotated[
        list[Path] | None,
        Option("--games", metavar="FILE", help="A games file. Default: the standard ten."),
    ] = None,
    only: Annotated[str | None, Option(metavar="SLUGS", help="Only these, with commas.")] = None,
    agents: Annotated[
        list[str] | None, Option("--agent", metavar="NAME", help="May be repeated.")
    ] = None,
    brains: Annotated[
        list[str] | None,
        Option("--brain", metavar="NAME", help="Each agent with this brain too; may be repeated."),
    ] = None,
    seeds: Annotated[str, Option(metavar="LIST", help="Seeds, with commas.")] = "0,1,2",
    frames: Annotated[int, Option(min=1, metavar="N")] = trials.STANDARD_FRAMES,
    guided: Annotated[
        bool, Option("--guided", help="Give each game's measure to the agent as its --goal.")
    ] = False,
    workers: options.Workers = None,
    plot: Annotated[Path, Option(metavar="FILE", help="The plot, a PNG.")] = Path("bench.png"),
    sessions: Annotated[
        Path | None, Option(metavar="FOLDER", help="Keep each trial's session here.")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the files in --sessions.")
    ] = False,
    settings_file: options.SettingsFile = None,
    assignments: options.Assignments = None,
    as_json: options.Json = False,
) -> None:
    """Measure how far agents get in games whose progress they cannot see.

    Example: piglet bench database --agent explorer --agent random --seeds 0
    """
    games = _choose(games_files or [STANDARD_GAMES if database else BUNDLED_GAMES], only)
    if not re.fullmatch(r"(?a)\d{1,18}(,\d{1,18})*", seeds):
        raise PigletError(f"--seeds must be numbers with commas, such as 0,1,2, not {seeds!r}")
    base = options.gather_settings(settings_file, assignments, {})
    contestants = {
        trials.contestant(settings): settings
        for agent in ",".join(agents or [base.agent]).split(",")
        for brain in (base.brain, *(brains or ()))
        for settings in [base.updated({"agent": agent, "brain": brain})]
    }
    for settings in contestants.values():
        Agent(settings)  # Refuses a wrong name before any trial.
    plan = [
        trials.Trial(
            game, rom, settings.updated({"seed": seed, "goal": goal}), frames, sessions, overwrite
        )
        for game, rom in [(game, game.load_rom(database)) for game in games]
        for goal in [game.as_goal() if guided else base.goal]
        for settings in contestants.values()
        for seed in dict.fromkeys(map(int, seeds.split(",")))
    ]
    with Output(plot, kinds.PICTURE) as picture:
        if sessions is not None:
            for session in filter(None, (trial.session for trial in plan)):
                Output(session, kinds.SESSION, overwrite=overwrite).close()  # Its trial writes it.
            kept = {game.slug: game.load_rom(database, sessions) for game in games}
            plan = [replace(trial, rom=kept[trial.game.slug]) for trial in plan]
        results = _play(plan, workers)
        slugs, names = [game.slug for game in games], list(contestants)
        results.sort(key=lambda r: (slugs.index(r.game), names.index(r.agent), r.seed))
        tables = {name: trials.summarise(games, results, name) for name in names}
        try:
            picture.write(encode_png(progress_plot(results)))
        finally:  # A full disk must not cost the scores.
            if as_json:
                summary = {
                    name: {"index": trials.index(rows), "games": [asdict(row) for row in rows]}
                    for name, rows in tables.items()
                }
                details = [asdict(result) for result in results]
                show_json({"frames": frames, "agents": summary, "trials": details, "plot": plot})
            else:
                for name, rows in tables.items():
                    _show(name, games, rows)
    tell(f"the plot is in {plot}")


def _play(plan: list[trials.Trial], workers: int | None) -> list[trials.Result]:
    options.warn_if_slow()
    results = []
    with progress_bar("playing") as progress:
        for result in trials.run_trials(plan, workers):
            results.append(result)
            progress(len(results), len(plan))
    return results


def _choose(files: list[Path], only: str | None) -> list[Game]:
    games = {game.slug: game for file in files for game in read_games(file)}
    slugs = list(dict.fromkeys(only.split(",") if only else games))
    for slug in slugs:
        if slug not in games:
            raise unknown("game", slug, list(games))
    return [games[slug] for slug in slugs]


def _show(agent: str, games: list[Game], rows: list[trials.Row]) -> None:
    width = max(len(agent), *(len(game.slug) for game in games), len("index"))
    print(f"{printable(agent):{width}} {'random':>9} {'anywhere':>9} {'best run':>9} {'ratio':>7}")
    for game, row in zip(games, rows, strict=True):
        scores = " ".join(f"{n:9,.0f}" for n in (game.random, row.anywhere, row.best_run))
        print(f"{printable(game.slug):{width}} {scores} {row.ratio:7.2f}")
    print(f"{'index':{width}} {trials.index(rows):37.2f}\n")
