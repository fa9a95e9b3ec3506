"""`piglet export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from piglet.brains.policy import is_policy, read_policy
from piglet.cli import options
from piglet.cli.terminal import progress_bar, show_json
from piglet.errors import PigletError, printable
from piglet.files import kinds
from piglet.files.output import Output
from piglet.media.export import export
from piglet.pictures.style import encode_png


def command(
    path: Annotated[Path, Argument(metavar="FILE", help="A session or a policy.")],
    out: Annotated[
        Path,
        Argument(metavar="OUT", help="A .html, .mp4, .gif, .png, .state, .bess, .txt or .bk2."),
    ],
    start: Annotated[
        str | None,
        Option(metavar="PLACE", help="Skip this many frames, a time such as 1:25, or up to: play."),
    ] = None,
    end: Annotated[
        str | None, Option(metavar="PLACE", help="Stop after this frame or time.")
    ] = None,
    highlights: Annotated[
        bool, Option("--highlights", help="For video: at most a minute, around the milestones.")
    ] = False,
    captions: Annotated[
        bool, Option("--captions", help="For video: show the milestones and the held buttons.")
    ] = False,
    no_holds: Annotated[
        bool, Option("--no-holds", help="For video: do not wait for dialogue to be read.")
    ] = False,
    as_map: Annotated[
        bool, Option("--map", help="For a .png: the map of all that she saw, with her path.")
    ] = False,
    speed: Annotated[float, Option(metavar="X", help="For video: times real time.")] = 1.0,
    as_played: options.AsPlayed = False,
    run: options.Run = None,
    rom: options.RomOption = None,
    facts: options.FactsFile = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace OUT, even if it is not an earlier export.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Write a session as a page with a map, a video, a picture, a PyBoy state or inputs.

    Or draw a policy as a .png.

    Example: piglet export run.piglet run.mp4 --speed 2
    """
    if is_policy(path):
        if speed != 1 or any(
            (start, end, as_played, rom, highlights, captions, no_holds, as_map, run, facts)
        ):
            raise PigletError("a policy is only drawn, so it takes none of a session's options")
        _draw_policy(path, out, overwrite)
    else:
        session = options.read_session(path)
        with progress_bar("exporting") as progress:
            export(
                session,
                out,
                start=start or 0,
                end=end,
                speed=speed,
                as_played=as_played,
                highlights=highlights,
                captions=captions,
                holds=not no_holds,
                map=as_map,
                run=run,
                rom=rom,
                facts=facts,
                progress=progress,
                overwrite=overwrite,
            )
    if as_json:
        show_json({"out": out})
    else:
        print(f"Wrote {printable(out)}")


def _draw_policy(path: Path, out: Path, overwrite: bool) -> None:
    from piglet.evolution.pictures import policy_picture

    policy = read_policy(path)
    if out.suffix.lower() != ".png":
        raise PigletError(f"a policy is drawn as a .png; for a video, play with --brain {path}")
    with Output(out, kinds.PICTURE, overwrite=overwrite) as picture:
        picture.write(encode_png(policy_picture(policy)))
