"""Begins or resumes a play, and sees it through."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from msgspec import to_builtins

from piglet.agent import Agent, Backtracker, Interest, Listener
from piglet.agent.loop import never_counted
from piglet.api.finishing import UNTIL_FINISHED, Budget, Frames, shorten_ending, take_last_look
from piglet.api.pictures import picture_path, write_beside
from piglet.api.summary import Summary
from piglet.brains import Brain
from piglet.errors import PigletError
from piglet.files import kinds, noting_inputs
from piglet.files.output import Output
from piglet.game import Facts, facts_for
from piglet.gameboy import Model, Rom, load_rom
from piglet.gameboy.rom import DEFAULT_GAME
from piglet.hub.shelf import billing
from piglet.inspection import Names
from piglet.media.achievements import quick_frames
from piglet.milestones import Chronicle, Story
from piglet.milestones.follower import Follower, StoryListener
from piglet.milestones.sheet import story_sheet
from piglet.session.beginning import read_beginning, read_route
from piglet.session.member import search_of
from piglet.session.recording import Recording
from piglet.session.student import Student
from piglet.session.team import check_workers, usable_cores
from piglet.settings import Settings
from piglet.verdicts.judging import LINGER_FRAMES, judge_play
from piglet.verdicts.lookout import Lookout
from piglet.verdicts.picture import screen_at, verdict_picture
from piglet.workers.cluster import Cluster, connect

_STORY_SHARE = 0.05  # Of the time, for a listener that wants milestones during the play.


class _Job(NamedTuple):
    budget: Budget
    listeners: list[Listener]
    workers: int | Cluster
    keeps_searching: bool
    overwrite: bool = False

    def notify(self, notice: str) -> None:
        for listener in self.listeners:
            listener.on_notice(notice)


@noting_inputs()
def play(
    rom: str | Path | Rom = DEFAULT_GAME,
    settings: Settings | None = None,
    *,
    frames: Frames = UNTIL_FINISHED,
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
    keep_searching: bool = False,
) -> Summary:
    """Plays and records until either limit, or until a listener calls `stop`.

    Once the game is finished, the rest of the limits goes to shortening the run, unless she is to
    `keep_searching`. With no `frames` she stops there, or after ten game-hours.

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
        # A picture that may not be written is refused now, and not after the play.
        for name in "sheet", "verdict":
            Output(picture_path(Path(out), name), kinds.PICTURE, overwrite=overwrite).close()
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
        job = _Job(Budget.of(frames, seconds), list(listeners), team, keep_searching, overwrite)
        return _run(recording, names.facts, job)


@noting_inputs()
def resume(
    session: str | Path,
    *,
    frames: Frames = UNTIL_FINISHED,
    seconds: float | None = None,
    rom: str | Path | None = None,
    start_from: str | Path | bytes | None = None,
    facts: str | Path | None = None,
    brain: str | type[Brain] | None = None,
    interest: str | type[Interest] | None = None,
    backtracker: str | type[Backtracker] | None = None,
    listeners: Iterable[Listener] = (),
    workers: int | None = 1,
    cluster: str | None = None,
    keep_dead_ends: bool = False,
    keep_searching: bool = False,
) -> Summary:
    """Adds to a session, with what its agent had learned. Give again any part of your own.

    `start_from` is a route for the explorer to go on from: a file of inputs, or a byte a frame.
    """
    route = read_route(Path(start_from)) if isinstance(start_from, str | Path) else start_from
    with (
        Recording.resume(
            Path(session), rom, brain, interest, backtracker, keep_dead_ends=keep_dead_ends
        ) as recording,
        _team(recording.play.agent, workers, cluster) as team,
    ):
        given = facts_for(recording.play.machine.rom, _path(facts))
        if route is not None:
            # A route in a game that is finished can only be meant for the search.
            keep_searching |= bool(recording.play.ending)
            if recording.follow(route) is None:
                recording.notices.append(
                    "the route crashes the game or meets --avoid, so it is cut"
                )
        job = _Job(Budget.of(frames, seconds), list(listeners), team, keep_searching)
        return _run(recording, given, job)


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


def _require_avoid_to_have_counted(recording: Recording) -> None:
    game, avoid = recording.play, recording.play.agent.avoid
    if avoid is None or game.avoid_has_counted:
        return
    # Another worker or an earlier play may have got further.
    for moment in filter(None, (game.best, *(run.moment for run in recording.best_runs))):
        game.history.visit(moment)
        if not avoid(game.machine):
            return
    raise never_counted(avoid.text, f"play on with --resume {recording.path}")


def _search(
    recording: Recording, given: Facts, job: _Job, chronicle: Chronicle
) -> tuple[bool, int]:
    """Gives whether a listener cut it short, and the frames of experiments on endings."""
    game, budget, listeners = recording.play, job.budget, job.listeners
    readers = [listener for listener in listeners if isinstance(listener, StoryListener)]
    stops = not (job.keeps_searching or budget.is_endless)

    def tell(story: Story, _: bytes) -> None:
        for reader in readers:
            reader.on_story(story)

    with Lookout(game, recording.start, stops=stops) as lookout, ExitStack() as held:
        if readers:
            # Its facts are for their story alone, so watching changes nothing that is kept.
            early = held.enter_context(Student(recording, given, keeps_facts=False))
            follower = Follower(chronicle, lambda: early.facts, tell, _STORY_SHARE)
            listeners = [early, follower, *listeners]
        frames_before, is_over = game.frames, stops and bool(game.ending)
        if is_over:
            recording.run(0, listeners=listeners)
        else:
            recording.run(budget.frames, budget.seconds, [lookout, *listeners], job.workers)
        is_over |= stops and lookout.route is not None
        is_cut_short = not (
            is_over or budget.after(game.frames - frames_before, game.seconds).is_spent
        )
        take_last_look(recording, lookout)
    return is_cut_short, lookout.experiment_frames


def _run(recording: Recording, given: Facts, job: _Job) -> Summary:
    game, rom = recording.play, recording.play.machine.rom
    for notice in recording.notices:
        job.notify(notice)
    frames_before, backtracks_before, crashes_before = game.frames, game.backtracks, game.crashes
    experiments, shortening = -game.experiment_frames, 0
    with Student(recording, given) as student, Chronicle(rom, recording.start) as chronicle:
        is_cut_short, on_endings = _search(recording, given, job, chronicle)
        _require_avoid_to_have_counted(recording)
        student.study()
        if game.ending and not is_cut_short:
            left = job.budget.after(game.frames - frames_before, game.seconds)
            cores = job.workers if isinstance(job.workers, int) else 1
            shortening = shorten_ending(recording, student.facts, left, cores, job.listeners)
        chronicle.use(student.facts)
        chronicle.read(game.timeline.inputs(game.best), quick_frames())
        chronicle.ending = game.ending and game.timeline.depth(game.ending) - LINGER_FRAMES
        story = chronicle.story()
        recording.keep_judgement(judgement := judge_play(game, chronicle, story))
        pictures = {
            "sheet": story_sheet(billing(rom).title, chronicle, story),
            "verdict": verdict_picture(screen_at(game.history, judgement.moment), judgement),
        }
    paths = write_beside(recording.path, pictures, job.overwrite, job.notify)
    experiments += game.experiment_frames + on_endings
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
        contact_sheet=paths["sheet"],
        verdict=judgement.verdict,
        verdict_picture=paths["verdict"],
        scenes_reached=judgement.scenes,
        scene_count=judgement.scene_count,
        shortening_frames=shortening,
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
