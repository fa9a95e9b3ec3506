"""`piglet bench`."""

import re
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import msgspec
from typer import Argument, Option

from piglet import goals
from piglet.agent import Agent
from piglet.bench import tables, trials
from piglet.bench.games import BUNDLED_GAMES, YARDSTICK, Game, find_games
from piglet.bench.plot import progress_plot
from piglet.bench.results import Results, open_results
from piglet.bench.summary import compare, summarise
from piglet.bench.trials import Failure, Result, Trial
from piglet.cli import options
from piglet.cli.terminal import progress_bar, show_json, tell
from piglet.errors import PigletError
from piglet.files import kinds
from piglet.files.output import Output
from piglet.game.facts import NAMES
from piglet.pictures.style import encode_png
from piglet.settings import Settings, unknown


def command(
    database: Annotated[
        Path | None,
        Argument(
            metavar="[DATABASE]",
            help="A clone of gbdev/database, bare or not. Without one, the bundled game is played.",
        ),
    ] = None,
    sources: Annotated[
        list[str] | None,
        Option(
            "--games",
            metavar="SET|FILE",
            help="standard (the default), tuning, validation, short or a file; may be repeated.",
        ),
    ] = None,
    only: Annotated[str | None, Option(metavar="SLUGS", help="Only these, with commas.")] = None,
    agents: Annotated[
        list[str] | None, Option("--agent", metavar="NAME", help="May be repeated.")
    ] = None,
    brains: Annotated[
        list[str] | None,
        Option("--brain", metavar="NAME", help="Each agent with this brain too; may be repeated."),
    ] = None,
    variants: Annotated[
        list[str] | None,
        Option(
            "--versus",
            metavar="KEY=VALUE,...",
            help="Play with these settings too, and compare pair by pair; may be repeated.",
        ),
    ] = None,
    seeds: Annotated[str, Option(metavar="LIST", help="Seeds, with commas.")] = "0,1,2",
    frames: Annotated[int, Option(min=1, metavar="N")] = trials.STANDARD_FRAMES,
    guided: Annotated[
        bool, Option("--guided", help="Give each game's measure to the agent as its --goal.")
    ] = False,
    workers: options.Workers = None,
    results_file: Annotated[
        Path | None,
        Option(
            "--results", metavar="FILE", help="Keep each trial here, and play none of them twice."
        ),
    ] = None,
    brief: Annotated[
        bool, Option("--brief", help="Leave single games out of the tables and the plot.")
    ] = False,
    plot: Annotated[Path, Option(metavar="FILE", help="The plot, a PNG.")] = Path("bench.png"),
    sessions: Annotated[
        Path | None, Option(metavar="FOLDER", help="Keep each trial's session here.")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace sessions, and a plot that Piglet did not draw.")
    ] = False,
    settings_file: options.SettingsFile = None,
    assignments: options.Assignments = None,
    as_json: options.Json = False,
) -> None:
    """Measure how far agents get in games whose progress they cannot see.

    Example: piglet bench database --agent explorer --agent random --seeds 0
    """
    games = _choose(sources or ["standard" if database else str(BUNDLED_GAMES)], only)
    if not re.fullmatch(r"(?a)\d{1,18}(,\d{1,18})*", seeds):
        raise PigletError(f"--seeds must be numbers with commas, such as 0,1,2, not {seeds!r}")
    base = options.gather_settings(settings_file, assignments, {})
    contestants, pairs = _contestants(base, agents or [base.agent], brains or [], variants or [])
    plan = [
        Trial(game, rom, settings.updated({"seed": seed} | goal), frames, sessions, overwrite, name)
        for game, rom in [(game, game.load_rom(database)) for game in games]
        for goal in [{"goal": game.as_goal()} if guided else {}]
        for name, settings in contestants.items()
        for seed in dict.fromkeys(map(int, seeds.split(",")))
    ]
    with ExitStack() as held:
        picture = held.enter_context(Output(plot, kinds.PICTURE, overwrite=overwrite))
        store = held.enter_context(open_results(results_file, plan)) if results_file else None
        results, failures = _play(plan, store, database, workers)
        own = {name: [result for result in results if result.agent == name] for name in contestants}
        summaries = {name: summarise(games, own[name]) for name in contestants if own[name]}
        comparisons = [(a, b, found) for a, b in pairs if (found := compare(games, own[a], own[b]))]
        if not results:
            raise _failed(failures)
        try:
            picture.write(encode_png(progress_plot(summaries, results, each_game=not brief)))
        finally:  # A full disk must not cost the scores.
            if as_json:
                report = {
                    "frames": frames,
                    "yardstick": YARDSTICK,
                    "agents": summaries,
                    "comparisons": [
                        {"base": a, "variant": b, "groups": groups} for a, b, groups in comparisons
                    ],
                    "trials": results,
                    "failures": failures,
                    "plot": str(plot),
                }
                show_json(msgspec.to_builtins(report))
            else:
                for name, summary in summaries.items():
                    if not brief:
                        print(*tables.game_table(name, summary), sep="\n")
                    print(*tables.index_table(name, summary), sep="\n")
                for comparison in comparisons:
                    print(*tables.comparison_table(*comparison), sep="\n")
                print(tables.method(frames))
    tell(f"the plot is in {plot}")
    if failures:
        raise _failed(failures)


def _contestants(
    base: Settings, agents: list[str], brains: list[str], variants: list[str]
) -> tuple[dict[str, Settings], list[tuple[str, str]]]:
    """Settings by name, and the names to compare: each with the first, a variant with its base."""
    plain = {
        trials.contestant(settings): settings
        for agent in ",".join(agents).split(",")
        for brain in (base.brain, *brains)
        for settings in [base.updated({"agent": agent, "brain": brain})]
    }
    first, *others = plain
    contestants, pairs = dict(plain), [(first, other) for other in others]
    for text in dict.fromkeys(variants):
        changes = _changes(text)
        for name, settings in plain.items():
            if (variant := settings.updated(changes)) == settings:
                raise PigletError(f"--versus {text} changes nothing: {name} is set that way")
            contestants[f"{name} {text}"] = variant
            pairs.append((name, f"{name} {text}"))
    for settings in contestants.values():
        for name in goals.names_in(f"{settings.goal} {settings.avoid}").intersection(NAMES):
            raise PigletError(
                f"a benchmark's goal or avoid takes addresses, and not a name such as {name}; "
                "piglet inspect shows its address, and --guided gives each game a goal"
            )
        Agent(settings)  # Refuses a wrong name before any trial.
    return contestants, pairs


def _changes(text: str) -> dict[str, object]:
    if "=" not in text:
        raise PigletError(f"--versus needs KEY=VALUE, not {text!r}")
    # A goal may hold commas, but none that a name and a single = follow.
    changes = dict(map(options.assignment, re.split(r",(?=\s*[\w.-]+\s*=(?!=))", text)))
    if "seed" in changes:
        raise PigletError("--versus compares on the same seeds; choose them with --seeds")
    return changes


def _play(
    plan: list[Trial], store: Results | None, database: Path | None, workers: int | None
) -> tuple[list[Result], list[str]]:
    """Results in the plan's order, and a line for each trial that failed."""
    # Only playing a trial makes its session.
    reusable = [trial for trial in plan if trial.session is None or trial.session.exists()]
    done = {_name(trial): result for trial in reusable if store and (result := store.get(trial))}
    left = [trial for trial in plan if _name(trial) not in done]
    for session in filter(None, (trial.session for trial in left)):
        Output(session, kinds.SESSION, overwrite=plan[0].overwrite).close()  # Its trial writes it.
    if sessions := plan[0].sessions:
        roms = {game: game.load_rom(database, sessions) for game in {t.game for t in left}}
        left = [replace(trial, rom=roms[trial.game]) for trial in left]
    if done:
        tell(f"{len(done)} of {len(plan)} trials are in the results file already")
    if store and (stale := sum(not store.get(t) for t in left if store.by_code(t))):
        tell(f"{stale} of {len(plan)} trials are played again, since other code played them")
    options.warn_if_slow()
    failures = []
    outcomes = trials.run_trials(left, workers, note_files=store is not None)
    with progress_bar("playing") as progress, closing(outcomes):
        for count, (trial, outcome) in enumerate(outcomes, 1):
            if isinstance(outcome, Failure):
                failures.append(f"{_name(trial)}: {outcome.cause}")
                if len(plan) > 1:
                    tell(failures[-1])
            else:
                done[_name(trial)] = outcome
                if store:
                    store.add(trial, outcome)
            progress(count, len(left))
    return [done[name] for name in map(_name, plan) if name in done], failures


def _name(trial: Trial) -> str:
    return f"{trial.game.slug}, {trial.agent}, seed {trial.settings.seed}"


def _failed(failures: list[str]) -> PigletError:
    count = "a trial" if len(failures) == 1 else f"{len(failures)} trials"
    return PigletError(f"{count} failed, and no figure includes that: {failures[0]}")


def _choose(sources: list[str], only: str | None) -> list[Game]:
    games = {game.slug: game for source in sources for game in find_games(source)}
    slugs = list(dict.fromkeys(only.split(",") if only else games))
    for slug in slugs:
        if slug not in games:
            raise unknown("game", slug, list(games))
    return [games[slug] for slug in slugs]
