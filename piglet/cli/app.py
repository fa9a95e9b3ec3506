"""Finds the command that was asked for, and turns how it ends into an exit status."""

import re
from importlib import import_module

import typer

from piglet.cli.terminal import tell
from piglet.errors import PigletError
from piglet.files import noting_inputs

# Each names a module with a `command`: a function, or a Typer with commands of its own.
COMMANDS = (
    "play",
    "inspect",
    "replay",
    "export",
    "shorten",
    "info",
    "stream",
    "bench",
    "evolve",
    "brains",
    "lab",
    "check",
    "roms",
)

BAD_INPUT = 2
_INTERRUPTED = 130
# Longer than any file's name, and short enough that every number that passes fits a float.
_LONG_NUMBER = re.compile(r"0[xX][\da-fA-F_]{256}|[\d_]{256}")


def build_app(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_root)
    for name in names:
        command = import_module(f"piglet.cli.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _root(
    context: typer.Context,
    version: bool = typer.Option(False, "--version", help="Show the version."),
) -> None:
    """Piglet plays Game Boy games that she knows nothing about.

    Example: piglet play
    """
    if version:
        from importlib.metadata import version as installed

        print(f"piglet {installed('piglet-gb')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def load(arguments: list[str]) -> typer.Typer:
    """Only the command that was asked for is imported, so that play starts quickly."""
    return build_app((arguments[0],) if arguments and arguments[0] in COMMANDS else COMMANDS)


def run(arguments: list[str]) -> int:
    """Runs the command and returns its exit status."""
    try:
        _refuse_long_numbers(arguments)
        with noting_inputs():
            status = load(arguments)(arguments, "piglet", standalone_mode=False)
    except PigletError as error:
        tell(error)
        return BAD_INPUT
    except typer.TyperException as error:
        tell(" ".join(error.format_message().split()))
        return BAD_INPUT
    except (KeyboardInterrupt, typer.Abort):
        return _INTERRUPTED
    return status if isinstance(status, int) else 0


def _refuse_long_numbers(arguments: list[str]) -> None:
    for before, argument in zip(["", *arguments], arguments, strict=False):
        if _LONG_NUMBER.search(argument):
            option = re.match(r"--[a-z-]+", argument) or re.fullmatch(r"--[a-z-]+", before)
            name = option[0] if option else "an argument"
            raise PigletError(f"{name} has a number of over 255 digits, which is too long")
