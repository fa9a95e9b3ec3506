"""`piglet replay`."""

from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from piglet.agent.guide import explorer_for_route
from piglet.api import UNTIL_FINISHED, resume
from piglet.api.finishing import Budget, Frames
from piglet.cli import options
from piglet.cli.summary import reporter_for, show_summary
from piglet.cli.terminal import progress_bar, show_json, tell
from piglet.errors import PigletError
from piglet.files import kinds
from piglet.files.output import Output
from piglet.media.judging import judgement_of
from piglet.session import playback
from piglet.session.header import same_agent
from piglet.session.inputs import format_inputs
from piglet.session.reader import Session

if TYPE_CHECKING:
    from piglet.stream.replay.helping import Help

_WITHOUT_A_DISPLAY = (
    "use 'piglet export SESSION out.mp4' for a video, "
    "'piglet stream --replay SESSION' for a web page, or --verify to check it"
)


def command(
    path: options.SessionArgument,
    as_played: options.AsPlayed = False,
    run: options.Run = None,
    stuck: Annotated[
        bool, typer.Option("--stuck", help="Open at the place that she has not got past.")
    ] = False,
    verify: Annotated[
        bool, typer.Option("--verify", help="Replay headless and check every checksum.")
    ] = False,
    best_run: Annotated[
        bool, typer.Option("--best-run", help="With --verify: check the best run alone.")
    ] = False,
    rom: options.RomOption = None,
    facts: options.FactsFile = None,
    as_json: options.Json = False,
) -> None:
    """Watch a session's best run in a window, or verify the session.

    Space pauses. Left and Right seek by 5 s, and Page Up and Page Down by a minute; Home, End,
    0 to 9 and a click on the bar go to a place, and N and P to the next and previous milestone.
    Comma and full stop step by one frame. Up and Down change the speed.
    M mutes, F fills the screen, and Escape or Q quits.

    Tab takes the controls, and Tab again hands them back. What you played joins the session, and
    she searches on from it.

    Example: piglet replay run.piglet --as-played
    """
    if as_json and not verify:
        raise PigletError("--json needs --verify")
    if best_run and as_played:
        raise PigletError("--best-run cannot go with --as-played")
    if run is not None and as_played:
        raise PigletError("--run cannot go with --as-played")
    if stuck and (as_played or verify):
        raise PigletError(f"--stuck cannot go with {'--verify' if verify else '--as-played'}")
    session = options.read_session(path).with_run(run).with_facts(facts)
    try:
        if verify:
            _verify(session, rom, best_run or run is not None, as_json)
        elif given := _watch(session, rom, as_played, stuck):
            _go_on(session, rom, given)
    except playback.Divergence as divergence:
        tell(divergence)
        if as_json:
            show_json({"verified": False, "frame": divergence.frame})
        raise typer.Exit(1) from divergence


def _verify(session: Session, rom: str | None, best_run: bool, as_json: bool) -> None:
    with (
        playback.Playback(session, rom, as_played=not best_run) as run,
        progress_bar("verifying") as progress,
    ):
        run.advance(len(run), progress)
    frames, checksums, dropped = len(run), run.checked, session.timeline.dropped
    if as_json:
        show_json(
            {"verified": True, "frames": frames, "checksums": checksums, "dropped_frames": dropped}
        )
        return
    rest = f"; {dropped:,} more frames were dropped as dead ends" if dropped else ""
    which = " of the best run" if best_run else rest
    print(f"Verified {frames:,} frames and {checksums:,} checksums{which}")


def _watch(session: Session, rom: str | None, as_played: bool, stuck: bool) -> "Help | None":
    from piglet.stream.outputs.window import Window
    from piglet.stream.replay import viewer

    with playback.Playback(session, rom, as_played=as_played) as run:
        if not len(run):
            raise PigletError(f"{session.path} has no frames to show")
        title = f"Piglet: {session.header.rom_title}, {'as played' if as_played else 'best run'}"
        with Window(title, viewer.SIZE, _WITHOUT_A_DISPLAY) as window:
            if not window.has_sound:
                tell("there is no sound device, so the replay is silent")
            with progress_bar("opening") as progress:
                milestones = viewer.prepare(run, window, progress, rom, as_played)
            if milestones is None:
                return None
            shown = viewer.Viewer(run, milestones)
            if stuck:
                shown.go_to(session.timeline.depth(judgement_of(session, rom).moment))
                shown.paused = True
                tell("press Tab to take the controls, and Tab again to hand them back")
            return viewer.watch(shown, window, lambda: _may_help(session))


def _may_help(session: Session) -> bool:
    """Asked before a person plays, so that nobody plays in vain."""
    try:
        explorer_for_route(same_agent(session.header, None))
    except PigletError as error:
        tell(f"the controls cannot be taken here: {error}")
        return False
    return True


def _go_on(session: Session, rom: str | None, given: "Help") -> None:
    frames: Frames = UNTIL_FINISHED if given.handed_back else 0
    try:
        with reporter_for(Budget.of(frames, None)) as reporter:
            summary = resume(
                session.path,
                rom=rom,
                facts=session.facts_file,
                start_from=given.route,
                frames=frames,
                listeners=[reporter],
            )
    except PigletError as error:
        names = (Path(f"{session.path.stem}.help-{number}.txt") for number in count(1))
        with Output.first_free(names, kinds.INPUTS) as kept:
            kept.write(format_inputs(given.route).encode())
        raise PigletError(
            f"{error}; what you played is in {kept.path}, for piglet play --resume with --from"
        ) from error
    show_summary(summary)
