"""What `piglet shorten` does: it reads a run from a file, and writes the short one as a session."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from piglet.agent import Agent
from piglet.errors import PigletError
from piglet.files import kinds, noting_inputs
from piglet.files.output import Output
from piglet.game import Facts, GameModel, facts_for
from piglet.game.model import allowance
from piglet.gameboy import Model, Rom, Start, load_rom, power_on
from piglet.media.achievements import facts_of, quick_frames
from piglet.milestones import Chronicle
from piglet.session.beginning import read_beginning
from piglet.session.reader import Session
from piglet.session.recording import Recording
from piglet.settings import Settings
from piglet.shortening.cost import changes
from piglet.shortening.shortener import Shortened, shorten_run
from piglet.verdicts.judgement import Judgement
from piglet.verdicts.judging import LINGER_FRAMES, judge_run

DEFAULT_SECONDS = 60
_STUDY_SHARE = 24  # Inputs are studied as the best run of a play so many times as long would be.


@dataclass(frozen=True)
class Shortening:
    title: str
    session: Path
    frames: int
    frames_before: int
    changes: int  # Of the buttons.
    changes_before: int
    spent_frames: int  # Emulated in the search, by all workers.
    seconds: float


class Given(NamedTuple):
    rom: Rom
    start: Start
    inputs: bytes
    find_facts: Callable[[], Facts]  # It may take seconds, so the output is checked first.
    goal: str | None = None
    avoid: str | None = None
    judgement: Judgement | None = None
    is_finished: bool | None = None  # Whether the inputs end on the ending's screen, if known.


@noting_inputs()
def shorten(
    source: Session | Rom | str | Path,
    out: str | Path,
    *,
    frames: int | None = None,
    seconds: float | None = None,
    workers: int | None = 1,
    seed: int = 0,
    start_from: str | Path | None = None,
    save: str | Path | None = None,
    model: Model | None = None,
    rom: str | Path | None = None,
    run: int | None = None,
    facts: str | Path | None = None,
    overwrite: bool = False,
    is_stopping: Callable[[], bool] = lambda: False,
    progress: Callable[[Shortened], None] = lambda best: None,
    notify: Callable[[str], None] = lambda notice: None,
) -> Shortening:
    """Shortens a session's best run, or else the inputs in `start_from` on a ROM.

    It works until either limit, or for a minute if there is none. `workers` may be None, for every
    core.
    """
    began, out = time.monotonic(), Path(out)
    if isinstance(source, Session):
        if start_from or save or model:
            raise PigletError("a session keeps its own start: no --from, --save or --model")
        given, read = from_session(source.with_run(run).with_facts(facts), rom), [source.path]
    elif start_from is None:
        raise PigletError("give the inputs or the movie to shorten with --from, or give a session")
    elif rom or run is not None:
        raise PigletError("--rom and --run are for a session")
    else:
        game = source if isinstance(source, Rom) else load_rom(source)
        paths = (None if each is None else Path(each) for each in (save, facts))
        given, read = _from_inputs(game, model, Path(start_from), *paths), []
    agent = Agent(Settings().updated({"seed": seed, "goal": given.goal, "avoid": given.avoid}))
    linger = bytes(LINGER_FRAMES if given.is_finished else 0)
    with Output(out, kinds.SESSION, overwrite=overwrite, inputs=[*read, given.rom.path]):
        for notice in given.start.notices:
            notify(notice)
        known = given.find_facts()
        if frames is None and seconds is None:
            seconds = DEFAULT_SECONDS
        found = shorten_run(
            given.rom,
            given.start,
            known,
            given.inputs,
            frames=frames,
            seconds=seconds,
            workers=workers,
            seed=seed,
            goal=given.goal,
            avoid=given.avoid,
            is_finished=given.is_finished,
            is_stopping=is_stopping,
            progress=lambda best: progress(best._replace(inputs=best.inputs + linger)),
        )
    before, after = given.inputs + linger, found.inputs + linger
    with Recording.begin(
        given.rom, agent, out, overwrite=overwrite, start=given.start, lead_in=after
    ) as recording:
        recording.keep_facts(known)
        recording.play.ending = len(after) if given.is_finished else 0
        recording.run(frames=0)
        if given.judgement:
            recording.keep_judgement(_judge_again(recording, known, given.judgement))
    return Shortening(
        title=given.rom.title,
        session=out,
        frames=len(after),
        frames_before=len(before),
        changes=changes(after),
        changes_before=changes(before),
        spent_frames=found.spent,
        seconds=time.monotonic() - began,
    )


def _judge_again(recording: Recording, facts: Facts, old: Judgement) -> Judgement:
    """The verdict was the search's and stands. Its moments and its deaths are the new run's."""
    play = recording.play
    with Chronicle(play.machine.rom, recording.start, facts) as chronicle:
        chronicle.read(play.timeline.inputs(play.best), quick_frames())
        chronicle.ending = play.ending and play.ending - LINGER_FRAMES
        new = judge_run(play.timeline, play.best, play.origin, chronicle, chronicle.story())
    moment = chronicle.ending or new.moment
    stalls = () if play.ending else (moment,)
    return replace(new, verdict=old.verdict, moment=moment, stalls=stalls, scenes=old.scenes)


def from_session(session: Session, source: str | Path | None) -> Given:
    rom, inputs = session.find_rom(source), session.timeline.inputs(session.best)
    if not inputs:
        raise PigletError(f"the best run of {session.path} has no frames")
    goal, avoid = map(session.header.settings.get, ("goal", "avoid"))
    judged = session.present_judgement
    given = Given(rom, session.start, inputs, lambda: facts_of(session, rom, inputs), goal, avoid)
    if judged and judged.verdict != "finished":
        return given._replace(judgement=judged, is_finished=False)
    if judged is None or judged.moment == judged.best:  # The ending may be yet to be drawn.
        return given
    to_ending = inputs[: session.timeline.depth(judged.moment)]
    return given._replace(inputs=to_ending, judgement=judged, is_finished=True)


def _from_inputs(
    rom: Rom, model: Model | None, path: Path, save: Path | None, facts: Path | None
) -> Given:
    start, inputs = read_beginning(rom, model, path, save)
    if not inputs:
        raise PigletError(f"{path} holds no inputs; give an inputs file or a BizHawk movie")
    stated = facts_for(rom, facts)

    def find_facts() -> Facts:
        with power_on(rom, start) as machine:
            game = GameModel(machine, stated)
            game.study(inputs, allowance(_STUDY_SHARE * len(inputs)))
        return game.facts

    return Given(rom, start, inputs, find_facts)
