"""`piglet lab`."""

from typer import Context, Typer

command = Typer(help="Run the classic experiments behind the brains.", rich_markup_mode=None)


@command.callback(invoke_without_command=True)
def _root(context: Context) -> None:
    if context.invoked_subcommand is None:
        print(context.get_help())
