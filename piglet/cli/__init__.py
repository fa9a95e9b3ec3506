"""The `piglet` command. Each file here is one command: parse, call the library, show."""

import os
import sys
from importlib import import_module

import typer

from piglet.cli.terminal import tell
from piglet.errors import PigletError

# Each names a module with a `command`: a function, or a Typer with commands of its own.
COMMANDS = (
    "play",
    "replay",
    "export",
    "info",
    "stream",
    "bench",
    "evolve",
    "brains",
    "lab",
    "check",
    "roms",
)

_BAD_INPUT = 2
_INTERRUPTED = 130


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


def run(arguments: list[str]) -> int:
    """Runs the command and returns its exit status."""
    # Only the command that was asked for is imported, so that play starts quickly.
    names = (arguments[0],) if arguments and arguments[0] in COMMANDS else COMMANDS
    try:
        status = build_app(names)(arguments, "piglet", standalone_mode=False)
    except PigletError as error:
        tell(error)
        return _BAD_INPUT
    except typer.TyperException as error:
        tell(" ".join(error.format_message().split()))
        return _BAD_INPUT
    except (KeyboardInterrupt, typer.Abort):
        return _INTERRUPTED
    return status if isinstance(status, int) else 0


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    sys.exit(status)
