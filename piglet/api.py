"""What `piglet play` does, as functions."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from piglet import goals
from piglet.agent import Agent, Backtracker, Interest, Listener
from piglet.agent.gallery import Gallery
from piglet.brains import Brain
from piglet.errors import PigletError
from piglet.files import kinds, noting_inputs
from piglet.files.output import Output
from piglet.gameboy import Model, Rom, load_rom
from piglet.gameboy.rom import DEFAULT_GAME
from piglet.pictures.sheet import SCREENS, contact_sheet
from piglet.pictures.style import encode_png
from piglet.session.beginning import read_beginning
from piglet.session.recording import Recording
from piglet.session.team import check_workers
from piglet.settings import Settings

DEFAULT_FRAMES = 216_000  # A game-hour.


@dataclass(frozen=True)
class Summary:
    title: str
    agent: str
    seed: int
    frames: int  # Played by this call, undone ones included.
    total_frames: int  # Played in the whole session.
    seconds: float  # Of play, without start-up.
    backtracks: int
    crashes: int
    best_run_frames: int
    rebuilt_frames: int  # Replayed to rebuild snapshots that were not at hand.
    fast_path: bool
    findings: list[str]
    session: Path
    contact_sheet: Path


@noting_inputs()
def play(
    rom: str | Path | Rom = DEFAULT_GAME,
    settings: Settings | None = None,
    *,
    frames: int | None = DEFAULT_FRAMES,
    seconds: float | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    model: Model | None = None,
    start_from: str | Path | None = None,
    save: str | Path | None = None,
    symbols: str | Path | None = None,
    brain: type[Brain] | None = None,
    interest: type[Interest] | None = None,
    backtracker: type[Backtracker] | None = None,
    listeners: Iterable[Listener] = (),
    workers: int = 1,
) -> Summary:
    """Plays and records until either limit, or until a listener calls `stop`.

    With several `workers`, listeners see the frames of the first alone.
    """
    rom = rom if isinstance(rom, Rom) else load_rom(rom)
    settings = with_addresses(settings or Settings(), rom, _path(symbols))
    agent = Agent(settings, brain, interest, backtracker)
    _check_workers(agent, workers)
    start, lead_in = read_beginning(rom, model, _path(start_from), _path(save))
    if out is not None:
        _sheet(Path(out)).close()  # Refused now, and not after the play.
    with Recording.begin(
        rom, agent, _path(out), overwrite=overwrite, start=start, lead_in=lead_in
    ) as recording:
        return _run(recording, frames, seconds, listeners, workers)


@noting_inputs()
def resume(
    session: str | Path,
    *,
    frames: int | None = DEFAULT_FRAMES,
    seconds: float | None = None,
    rom: str | Path | None = None,
    brain: str | type[Brain] | None = None,
    interest: str | type[Interest] | None = None,
    backtracker: str | type[Backtracker] | None = None,
    listeners: Iterable[Listener] = (),
    workers: int = 1,
) -> Summary:
    """Adds to a session, with what its agent had learned. Give again any part of your own."""
    _sheet(Path(session)).close()
    with Recording.resume(Path(session), rom, brain, interest, backtracker) as recording:
        _check_workers(recording.play.agent, workers)
        return _run(recording, frames, seconds, listeners, workers)


def with_addresses(settings: Settings, rom: Rom, symbols: Path | None = None) -> Settings:
    """Replaces the names in `goal` and `avoid`, so that a session needs no symbol file."""
    texts = {key: text for key in ("goal", "avoid") if (text := getattr(settings, key)) is not None}
    if not texts:
        return settings
    table = goals.symbols_for(rom.path, symbols)
    return settings.updated({key: goals.parse(text, table).text for key, text in texts.items()})


def _check_workers(agent: Agent, workers: int) -> None:
    check_workers(agent, workers)
    if workers > 1 and (agent.given_interest or agent.given_backtracker):
        raise PigletError("with several workers, name an interest or backtracker as FILE.py:CLASS")


def _path(name: str | Path | None) -> Path | None:
    return None if name is None else Path(name)


def _sheet(session: Path) -> Output:
    return Output(session.parent / f"{session.stem}.sheet.png", kinds.PICTURE)


def _run(
    recording: Recording,
    frames: int | None,
    seconds: float | None,
    listeners: Iterable[Listener],
    workers: int,
) -> Summary:
    game, gallery, listeners = recording.play, Gallery(SCREENS), list(listeners)
    for notice in recording.notices:
        for listener in listeners:
            listener.on_notice(notice)
    frames_before, backtracks_before, crashes_before = game.frames, game.backtracks, game.crashes
    recording.run(frames, seconds, [gallery, *listeners], workers)
    title = game.machine.rom.title
    with _sheet(recording.path) as sheet:
        sheet.write(encode_png(contact_sheet(f"{title}: what Piglet saw", gallery.screens)))
    return Summary(
        title=title,
        agent=game.agent.settings.agent,
        seed=game.agent.settings.seed,
        frames=game.frames - frames_before,
        total_frames=game.frames,
        seconds=game.seconds,
        backtracks=game.backtracks - backtracks_before,
        crashes=game.crashes - crashes_before,
        best_run_frames=game.timeline.depth(game.best),
        rebuilt_frames=game.history.rebuilt_frames,
        fast_path=game.machine.fast_path,
        findings=game.agent.backtracker.findings(),
        session=recording.path,
        contact_sheet=sheet.path,
    )
