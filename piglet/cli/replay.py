"""`piglet replay`."""

from typing import Annotated

import typer

from piglet.cli import options
from piglet.cli.terminal import progress_bar, tell
from piglet.session import playback
from piglet.session.reader import open_session


def command(
    path: options.SessionArgument,
    verify: Annotated[
        bool, typer.Option("--verify", help="Replay headless and check every checksum.")
    ] = False,
    rom: options.RomOption = None,
) -> None:
    """Verify a session."""
    session = open_session(path)
    for notice in session.notices:
        tell(notice)
    try:
        with progress_bar("verifying") as progress:
            playback.verify(session, rom, progress)
    except playback.Divergence as divergence:
        tell(divergence)
        raise typer.Exit(1) from divergence
    print(f"Verified {len(session.timeline):,} frames and {len(session.checksums):,} checksums")
