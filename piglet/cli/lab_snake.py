"""`piglet lab snake`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from piglet.cli import lab_runner, options
from piglet.errors import PigletError
from piglet.lab.snake import experiment
from piglet.lab.snake.experiment import Plan


def command(
    seed: options.Seed = None,
    games: Annotated[
        int, Option(min=1, max=1000, metavar="N", help="For each brain.")
    ] = Plan.games,
    explorer_frames: Annotated[
        int, Option(min=1, max=1_000_000, metavar="N", help="For the explorer, in each game.")
    ] = Plan.explorer_frames,
    shipped: Annotated[
        bool, Option("--shipped", help="Play the shipped network and tree, and breed neither.")
    ] = False,
    train_dqn: Annotated[
        bool, Option("--train-dqn", help="Train a new Q-network. Needs the extra [rl].")
    ] = False,
    save: Annotated[
        Path | None, Option(metavar="FOLDER", help="Keep what is trained, for play --brain.")
    ] = None,
    out: lab_runner.Out = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the files at --out and in --save.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Compare seven brains on the bundled Snake cartridge.

    A network and a tree are bred afresh. Then they, a deep Q-network, three planners and the
    explorer play the same games in the emulator.

    Example: piglet lab snake --seed 1
    """
    train = (*(["dqn"] if train_dqn else []), *([] if shipped else Plan.train))
    if save is not None and not train:
        raise PigletError("with --shipped nothing is trained, so there is nothing to --save")
    plan = Plan(games, explorer_frames, train, save, overwrite=overwrite)
    options.warn_if_slow()
    lab_runner.run_experiment(
        "snake",
        lambda seed, progress: experiment.run(seed, plan, progress),
        seed=seed,
        out=out,
        overwrite=overwrite,
        as_json=as_json,
    )
