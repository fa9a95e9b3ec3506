"""`piglet stream`."""

import math
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from piglet.agent import Agent
from piglet.cli import options
from piglet.cli.terminal import game_time, show_json, stopping_on_signals, tell
from piglet.errors import PigletError
from piglet.gameboy import Start
from piglet.inspection import Names
from piglet.session.playback import Playback
from piglet.session.reader import Session
from piglet.session.team import check_workers, usable_cores, usual_memory
from piglet.settings import Settings, megabytes
from piglet.stream.ahead.campaign import SMALLEST_SHARE, Campaign
from piglet.stream.chat.crowd import Crowd
from piglet.stream.director import Director, Game, Programme
from piglet.stream.live import rerun
from piglet.stream.outputs.address import KEY_VARIABLE, read_address
from piglet.stream.outputs.opening import KILOBITS, Outputs, connected
from piglet.stream.playlist import read_playlist
from piglet.stream.shelf import Shelf
from piglet.stream.stage import Stage
from piglet.stream.takeover import Keyboard
from piglet.workers.processes import MAX_WORKERS, every_core

DEFAULT_PORT = 8765


@options.with_play_options
def command(
    roms: Annotated[
        list[str] | None,
        Argument(metavar="[ROM]...", help="Games to play in turn. Default: the bundled game."),
    ] = None,
    *,
    playlist: Annotated[
        Path | None, Option(metavar="FILE", help="More games: a text file with one ROM a line.")
    ] = None,
    replay: Annotated[
        Path | None,
        Option(metavar="SESSION", help="Show a session's best run. Nothing new is played."),
    ] = None,
    as_played: options.AsPlayed = False,
    loop: Annotated[bool, Option("--loop", help="Start the replay again at its end.")] = False,
    moved_rom: options.RomOption = None,
    ahead: Annotated[
        bool | None,
        Option(
            "--ahead/--live",
            help="Ahead shows her best run, cleaned and mapped, while she searches on. "
            "Live shows every attempt as she plays it. "
            "Default: ahead for the explorer and the playout brain, live for the rest.",
            show_default=False,
        ),
    ] = None,
    workers: Annotated[
        int | None,
        Option(
            min=1,
            max=MAX_WORKERS,
            metavar="N",
            help="For the explorer's search ahead. Default: every core but one.",
        ),
    ] = None,
    window: Annotated[bool, Option("--window", help="A window. Tab takes the controls.")] = False,
    port: Annotated[
        int | None,
        Option(
            min=0,
            max=65535,
            metavar="N",
            help=f"Serve the web page; 0 picks a port. With no other output: {DEFAULT_PORT}.",
        ),
    ] = None,
    host: Annotated[
        str | None, Option(metavar="ADDRESS", help="Where to serve it. Default: 127.0.0.1.")
    ] = None,
    public_name: Annotated[
        list[str] | None, Option(metavar="NAME", help="A host name by which viewers reach it.")
    ] = None,
    rtmp: Annotated[
        str | None, Option(metavar="URL", help="Stream to an rtmp:// or rtmps:// server.")
    ] = None,
    key_file: Annotated[
        Path | None,
        Option(metavar="FILE", help=f"The stream key. For a URL with none: ${KEY_VARIABLE}."),
    ] = None,
    record: Annotated[Path | None, Option(metavar="FILE.mp4", help="Record a video.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file at --record.")] = False,
    fps: Annotated[int, Option(metavar="30|60", help="Pictures a second.")] = Outputs.rate,
    bitrate: Annotated[
        int | None,
        Option(
            min=300,
            max=50_000,
            metavar="KBIT",
            help=f"For RTMP's picture. Default: {KILOBITS[30]}, or {KILOBITS[60]} at --fps 60.",
        ),
    ] = None,
    chat: Annotated[
        str | None,
        Option(metavar="CHANNEL", help="Read this Twitch chat, and ask it for help when stuck."),
    ] = None,
    chat_server: Annotated[
        str | None, Option(metavar="URL", help="Another server for --chat, such as ws://HOST:PORT.")
    ] = None,
    chat_plays: Annotated[
        bool, Option("--chat-plays", help="Give the chat the controls from the start.")
    ] = False,
    time: options.Time = None,
    each: Annotated[
        str | None, Option(metavar="TIME", help="The longest turn for one game.")
    ] = None,
    patience: Annotated[
        str, Option(metavar="TIME", help="Move on after this long with no new scene.")
    ] = "10m",
    sessions: Annotated[Path, Option(metavar="FOLDER", help="For the sessions.")] = Shelf.folder,
    campaign: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Keep one session for each game here, and go on with it."),
    ] = None,
    disk: Annotated[
        str, Option(metavar="SIZE", help="For the sessions; the oldest are deleted.")
    ] = "2GB",
    session_frames: Annotated[
        int | None,
        Option(min=60, max=10**8, metavar="N", help="Begin a new session after this many."),
    ] = None,
    how: options.PlayOptions,
    as_json: options.Json = False,
) -> None:
    """Play in real time for an audience: a web page, a window, RTMP or a recording.

    Example: piglet stream game.gb --port 8765
    """
    if fps not in KILOBITS:
        raise PigletError(f"--fps must be 30 or 60, not {fps}")
    if key_file and rtmp is None:
        raise PigletError("--key-file needs --rtmp")
    if chat is None and (chat_server is not None or chat_plays):
        raise PigletError("--chat-server and --chat-plays need --chat")
    if port is None and (host or public_name or not (window or record or rtmp is not None)):
        port = DEFAULT_PORT
    outputs = Outputs(
        window=window,
        port=port,
        host=host or Outputs.host,
        public_names=public_name or (),
        rtmp=None if rtmp is None else read_address(rtmp, key_file),
        record=record,
        overwrite=overwrite,
        rate=fps,
        kilobits=bitrate,
    )
    crowd = None if chat is None else Crowd(chat_plays)
    stage = Stage(None if time is None else options.parse_time(time), crowd)
    reading_chat = _reading_chat(chat, chat_server, crowd)
    if replay is not None:
        for_new_play = {
            "a ROM": roms or None, "--playlist": playlist, "--ahead or --live": ahead,
            "--each": each, "--campaign": campaign, "--workers": workers, "--chat": chat,
            **dict.fromkeys(how.given(), True),
        }  # fmt: skip
        for name, value in for_new_play.items():
            if value is not None:
                raise PigletError(f"{name} cannot go with --replay")
        session = options.read_session(replay).with_facts(how.facts)
        _replay(stage, outputs, session, moved_rom, as_played, loop)
    elif as_played or loop or moved_rom:
        raise PigletError("--as-played, --loop and --rom need --replay")
    else:
        settings = how.settings()
        ahead = bool(campaign) or _searches(settings) if ahead is None else ahead
        if ahead:
            settings = how.settings(memory=usual_memory(workers or _spare_cores()))
        elif workers is not None:
            raise PigletError("--workers is for a search ahead, so it cannot go with live play")
        sources = [*(roms or ()), *(read_playlist(playlist) if playlist else ())]
        if campaign and ahead is False:
            raise PigletError("--campaign searches ahead, so it cannot go with --live")
        games = [_game(source, settings, how) for source in sources or [None]]
        shelf = Shelf(sessions, _disk_megabytes(disk), session_frames)
        programme = Programme(
            games=games,
            ahead=ahead,
            workers=_team_size(games[0].settings, workers),
            shelf=shelf,
            campaign=_campaign(campaign, shelf, games) if campaign else None,
            model=options.parse_model(how.model),
            patience=options.parse_time(patience),
            each=math.inf if each is None else options.parse_time(each),
        )
        _play(stage, outputs, programme, reading_chat)
    if as_json:
        show_json({"frames": stage.frames})
    else:
        print(f"Streamed for {game_time(stage.frames)}")


def _reading_chat(
    channel: str | None, server: str | None, crowd: Crowd | None
) -> AbstractContextManager[object]:
    if channel is None or crowd is None:
        return nullcontext()
    from piglet.stream.chat.twitch import Twitch  # Its libraries are slow to import.

    return Twitch(channel, server, crowd, tell)


def _searches(settings: Settings) -> bool:
    """These undo nearly every frame that they play, which is no show."""
    return settings.agent == "explorer" or settings.brain == "playout"


def _spare_cores() -> int:
    """The show and its encoder keep one."""
    return max(every_core() - 1, 1)


def _team_size(settings: Settings, workers: int | None) -> int:
    agent = Agent(settings)  # A wrong name is refused here, before anything is opened.
    if workers is None:
        return min(usable_cores(agent), _spare_cores())
    check_workers(agent, workers)
    return workers


def _game(source: str | None, settings: Settings, how: options.PlayOptions) -> Game:
    """Refuses now what would otherwise fail hours into the stream."""
    if source and "://" in source:  # It is not quoted, as it may hold a key.
        raise PigletError("a ROM cannot be a URL; give a server with --rtmp")
    if source and source.endswith(".piglet"):
        raise PigletError(f"{source} is a session; show it with --replay")
    rom = options.open_rom(source, options.bred_on(settings))
    names = Names(
        rom,
        symbols=how.symbols,
        facts=how.facts,
        start=Start(options.parse_model(how.model)),
        engine_readers=settings.engine_readers,
    )
    return Game(rom.source, names.in_settings(settings), names.facts)


def _campaign(folder: Path, shelf: Shelf, games: list[Game]) -> Campaign:
    count = len({game.source for game in games})
    if shelf.megabytes < count * SMALLEST_SHARE:
        raise PigletError(f"this campaign needs a --disk of {count * SMALLEST_SHARE:,}MB or more")
    return Campaign(folder, shelf.megabytes // count, shelf.session_frames)


def _disk_megabytes(size: str) -> int:
    try:
        if (limit := megabytes(size)) >= 1:
            return limit
    except PigletError:
        pass
    raise PigletError(f"--disk must be a size of 1MB or more, such as 2GB, not {size!r}")


def _play(
    stage: Stage,
    outputs: Outputs,
    programme: Programme,
    reading_chat: AbstractContextManager[object],
) -> None:
    options.warn_if_slow()
    keyboard = Keyboard() if outputs.window else None
    director = Director(stage, programme, keyboard, tell)
    with (
        stopping_on_signals(stage.stop),
        _skipping_on_signal(director.skip),
        connected(stage, outputs, keyboard, tell),
        reading_chat,
    ):
        director.run()


def _replay(
    stage: Stage, outputs: Outputs, session: Session, rom: str | None, as_played: bool, loop: bool
) -> None:
    with Playback(session, rom, as_played=as_played) as playback:
        if not len(playback):
            raise PigletError(f"{session.path} has no frames to show")
        with stopping_on_signals(stage.stop), connected(stage, outputs, None, tell):
            rerun(stage, playback, as_played, loop)


@contextmanager
def _skipping_on_signal(skip: Callable[[], None]) -> Iterator[None]:
    if not hasattr(signal, "SIGUSR1") or threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGUSR1, lambda *_: skip())
    try:
        yield
    finally:
        signal.signal(signal.SIGUSR1, before)
