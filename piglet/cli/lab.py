"""`piglet lab`."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Context, Option, Typer

from piglet.cli import lab_snake, lab_versus, options
from piglet.cli.lab_runner import Out, Overwrite, run_experiment
from piglet.cli.terminal import tell
from piglet.files import kinds
from piglet.files.output import Output

# The experiments are imported where they run, since their tables take a moment to build.
command = Typer(rich_markup_mode=None)


@command.callback(invoke_without_command=True)
def _root(context: Context) -> None:
    """Run the classic experiments behind the brains.

    Example: piglet lab playouts --seed 1
    """
    if context.invoked_subcommand is None:
        print(context.get_help())


@command.command()
def regression(
    seed: options.Seed = None,
    programs: Annotated[
        int, Option(min=200, max=10**8, metavar="N", help="The most to try for each formula.")
    ] = 400_000,
    out: Out = None,
    overwrite: Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Evolve two polynomials and the square root from + - * /.

    Example: piglet lab regression --seed 1 --out trees.png
    """
    from piglet.lab.regression import run

    experiment = partial(run, programs=programs)
    run_experiment(
        "regression", experiment, seed=seed, out=out, overwrite=overwrite, as_json=as_json
    )


@command.command()
def tictactoe(
    seed: options.Seed = None,
    generations: Annotated[int, Option(min=1, max=100_000, metavar="N")] = 100,
    out: Out = None,
    overwrite: Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Breed tic-tac-toe programs, and see legal play emerge.

    Example: piglet lab tictactoe --seed 1
    """
    from piglet.lab.tictactoe.legal_play import run

    experiment = partial(run, generations=generations)
    run_experiment(
        "tictactoe", experiment, seed=seed, out=out, overwrite=overwrite, as_json=as_json
    )


@command.command()
def coevolution(
    seed: options.Seed = None,
    programs: Annotated[
        int, Option(min=100, max=500_000, metavar="N", help="The budget of each method.")
    ] = 40_000,
    champion: Annotated[
        Path | None,
        Option(metavar="FILE", help="Keep the hall of fame's champion, as .json, to play against."),
    ] = None,
    out: Out = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the files at --out and --champion.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Breed tic-tac-toe players against each other, in four ways.

    Example: piglet lab coevolution --seed 1 --champion mine.json
    """
    from piglet.lab.tictactoe.coevolution import run

    with (
        Output(champion, kinds.CHAMPION, overwrite=overwrite) if champion else nullcontext() as save
    ):
        experiment = partial(run, programs=programs, save=save)
        run_experiment(
            "coevolution", experiment, seed=seed, out=out, overwrite=overwrite, as_json=as_json
        )
    if champion is not None:
        tell(f"the champion is in {champion}; meet it with piglet lab versus")


@command.command()
def playouts(
    seed: options.Seed = None,
    count: Annotated[
        int, Option("--playouts", min=10, max=100_000, metavar="N", help="For each decision.")
    ] = 4000,
    out: Out = None,
    overwrite: Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Value tic-tac-toe squares by playouts and by tree search.

    Example: piglet lab playouts --seed 1 --json
    """
    from piglet.lab.tictactoe.playouts import run

    experiment = partial(run, playouts=count)
    run_experiment("playouts", experiment, seed=seed, out=out, overwrite=overwrite, as_json=as_json)


@command.command()
def elements(
    seed: options.Seed = None,
    players: Annotated[int, Option(min=5, max=100, metavar="N")] = 7,
    sets: Annotated[int, Option(min=8, max=100_000, metavar="N", help="Of 16 rounds.")] = 2000,
    out: Out = None,
    overwrite: Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Set the adaptive brain against four kinds of crowd.

    Example: piglet lab elements --seed 1 --players 9
    """
    from piglet.lab.elements import run

    experiment = partial(run, players=players, sets=sets)
    run_experiment("elements", experiment, seed=seed, out=out, overwrite=overwrite, as_json=as_json)


command.command("snake")(lab_snake.command)
command.command("versus")(lab_versus.command)
