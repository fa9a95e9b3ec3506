"""What `piglet play` does, as functions."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from msgspec import to_builtins

from piglet.agent import Agent, Backtracker, Interest, Listener
from piglet.agent.loop import never_counted
from piglet.brains import Brain
from piglet.cluster import Cluster, connect
from piglet.errors import PigletError
from piglet.files import kinds, noting_inputs
from piglet.files.output import Output, TakenError, WriteError
from piglet.game import Facts, facts_for
from piglet.gameboy import Model, Rom, load_rom
from piglet.gameboy.rom import DEFAULT_GAME
from piglet.hub.shelf import billing
from piglet.inspection import Names
from piglet.milestones import Chronicle, Milestone, Story
from piglet.milestones.follower import Follower, StoryListener
from piglet.milestones.sheet import story_sheet
from piglet.pictures.style import encode_png
from piglet.session.achievements import quick_frames
from piglet.session.beginning import read_beginning
from piglet.session.member import search_of
from piglet.session.recording import Recording
from piglet.session.student import Student
from piglet.session.team import check_workers, usable_cores
from piglet.settings import Settings

DEFAULT_FRAMES = 216_000  # A game-hour.
_STORY_SHARE = 0.05  # Of the time, for a listener that wants milestones during the play.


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
    contact_sheet: Path | None  # None if it could not be written, as a notice then says.
    reached: str = ""  # The best run's records, in a line.
    milestones: tuple[Milestone, ...] = ()
    milestone_frames: int = 0  # Of the best run, that were read for them.
    score_goal: str | None = None  # The `goal` that would chase the score, if one was found.
    dropped_frames: int = 0  # Of the whole session's, that went as dead ends.
    earlier_best_runs: int = 0  # Those of earlier plays that are kept beside this one.
    deaths: int = 0  # On the best run, as far as she could tell.
    game_overs: int = 0
    facts: dict[str, Any] = field(default_factory=dict)  # As `piglet inspect --json` gives them.
    experiment_frames: int = 0  # Played aside by this call, for the model of the game.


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
    facts: str | Path | None = None,
    brain: type[Brain] | None = None,
    interest: type[Interest] | None = None,
    backtracker: type[Backtracker] | None = None,
    listeners: Iterable[Listener] = (),
    workers: int | None = 1,
    cluster: str | None = None,
    keep_dead_ends: bool = False,
) -> Summary:
    """Plays and records until either limit, or until a listener calls `stop`.

    `workers` may be None, for every core that the agent can use. `cluster` is the address of a
    Dask scheduler, whose workers join this process. Listeners see this process's frames alone.
    """
    rom = rom if isinstance(rom, Rom) else load_rom(rom)
    settings = settings or Settings()
    start, lead_in = read_beginning(rom, model, _path(start_from), _path(save))
    names = Names(
        rom,
        symbols=_path(symbols),
        facts=_path(facts),
        start=start,
        lead_in=lead_in,
        engine_readers=settings.engine_readers,
    )
    agent = Agent(names.in_settings(settings), brain, interest, backtracker)
    if out is not None:
        # A sheet that may not be written is refused now, and not after the play.
        Output(_sheet_path(Path(out)), kinds.PICTURE, overwrite=overwrite).close()
    with (
        _team(agent, workers, cluster) as team,
        Recording.begin(
            rom,
            agent,
            _path(out),
            overwrite=overwrite,
            start=start,
            lead_in=lead_in,
            keep_dead_ends=keep_dead_ends,
        ) as recording,
    ):
        return _run(recording, frames, seconds, listeners, team, names.facts, overwrite)


@noting_inputs()
def resume(
    session: str | Path,
    *,
    frames: int | None = DEFAULT_FRAMES,
    seconds: float | None = None,
    rom: str | Path | None = None,
    facts: str | Path | None = None,
    brain: str | type[Brain] | None = None,
    interest: str | type[Interest] | None = None,
    backtracker: str | type[Backtracker] | None = None,
    listeners: Iterable[Listener] = (),
    workers: int | None = 1,
    cluster: str | None = None,
    keep_dead_ends: bool = False,
) -> Summary:
    """Adds to a session, with what its agent had learned. Give again any part of your own."""
    with (
        Recording.resume(
            Path(session), rom, brain, interest, backtracker, keep_dead_ends=keep_dead_ends
        ) as recording,
        _team(recording.play.agent, workers, cluster) as team,
    ):
        given = facts_for(recording.play.machine.rom, _path(facts))
        return _run(recording, frames, seconds, listeners, team, given)


@contextmanager
def _team(agent: Agent, workers: int | None, cluster: str | None) -> Iterator[int | Cluster]:
    if cluster is None:
        check_workers(agent, workers := usable_cores(agent) if workers is None else workers)
        yield workers
        return
    if workers not in (1, None):
        raise PigletError("--workers cannot go with --cluster, which has workers of its own")
    search_of(agent)
    with connect(cluster, remedy="go on with --resume") as reached:
        yield reached


def _path(name: str | Path | None) -> Path | None:
    return None if name is None else Path(name)


def _sheet_path(session: Path, number: int = 1) -> Path:
    return session.parent / f"{session.stem}.sheet{f'-{number}' if number > 1 else ''}.png"


def _write_sheet(session: Path, picture: bytes, overwrite: bool) -> Path:
    """Takes the next name where a file is in the way, since the play is already done."""
    for number in count(1):
        path = _sheet_path(session, number)
        with suppress(TakenError), Output(path, kinds.PICTURE, overwrite=overwrite) as sheet:
            sheet.write(picture)
            break
        overwrite = False
    return path


def _require_avoid_to_have_counted(recording: Recording) -> None:
    game, avoid = recording.play, recording.play.agent.avoid
    if avoid is None or game.avoid_has_counted:
        return
    for run in recording.best_runs:  # Another worker or an earlier play may have got further.
        game.history.visit(run.moment)
        if not avoid(game.machine):
            return
    raise never_counted(avoid.text, f"play on with --resume {recording.path}")


def _run(
    recording: Recording,
    frames: int | None,
    seconds: float | None,
    listeners: Iterable[Listener],
    workers: int | Cluster,
    given: Facts,
    overwrite: bool = False,
) -> Summary:
    game, listeners = recording.play, list(listeners)

    def notify(notice: str) -> None:
        for listener in listeners:
            listener.on_notice(notice)

    for notice in recording.notices:
        notify(notice)
    frames_before, backtracks_before, crashes_before = game.frames, game.backtracks, game.crashes
    experiments_before, rom = game.experiment_frames, game.machine.rom
    readers = [listener for listener in listeners if isinstance(listener, StoryListener)]

    def tell(story: Story, _: bytes) -> None:
        for reader in readers:
            reader.on_story(story)

    with Student(recording, given) as student, Chronicle(rom, recording.start) as chronicle:
        with ExitStack() as held:
            if readers:
                # Its facts are for their story alone, so watching changes nothing that is kept.
                early = held.enter_context(Student(recording, given, keeps_facts=False))
                follower = Follower(chronicle, lambda: early.facts, tell, _STORY_SHARE)
            recording.run(
                frames, seconds, [early, follower, *listeners] if readers else listeners, workers
            )
        _require_avoid_to_have_counted(recording)
        student.study()
        chronicle.use(student.facts)
        chronicle.read(game.timeline.inputs(game.best), quick_frames())
        story = chronicle.story()
        picture = encode_png(story_sheet(billing(rom).title, chronicle, story))
    try:
        sheet = _write_sheet(recording.path, picture, overwrite)
    except WriteError as error:  # The session is whole, and the sheet can be exported from it.
        sheet = None
        notify(f"the session was saved, but not its contact sheet: {error}")
    experiments = game.experiment_frames - experiments_before
    return Summary(
        title=rom.title,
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
        contact_sheet=sheet,
        reached=story.headline,
        milestones=story.milestones,
        milestone_frames=story.frames,
        score_goal=story.score_goal,
        deaths=story.deaths,
        game_overs=story.game_overs,
        facts=to_builtins(student.facts.named()),
        experiment_frames=experiments + student.experiment_frames + chronicle.experiment_frames,
        dropped_frames=game.timeline.dropped,
        earlier_best_runs=sum(run.moment != game.best for run in recording.best_runs),
    )
