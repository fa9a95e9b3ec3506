"""`piglet export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from piglet.cli import options
from piglet.cli.terminal import progress_bar, tell
from piglet.errors import printable
from piglet.session.export import export
from piglet.session.reader import open_session


def command(
    path: options.SessionArgument,
    out: Annotated[Path, Argument(metavar="OUT", help="A .mp4, .gif, .png, .state or .txt file.")],
    start: Annotated[int, Option(min=0, metavar="FRAME", help="Skip this many frames.")] = 0,
    end: Annotated[
        int | None, Option(min=1, metavar="FRAME", help="Stop after this frame.")
    ] = None,
    speed: Annotated[float, Option(metavar="X", help="For video: times real time.")] = 1.0,
    as_played: options.AsPlayed = False,
    rom: options.RomOption = None,
) -> None:
    """Write a session's best run as a video, a contact sheet, a PyBoy state or inputs."""
    session = open_session(path)
    for notice in session.notices:
        tell(notice)
    with progress_bar("exporting") as progress:
        export(
            session,
            out,
            start=start,
            end=end,
            speed=speed,
            as_played=as_played,
            rom=rom,
            progress=progress,
        )
    print(f"Wrote {printable(out)}")
