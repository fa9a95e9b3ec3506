"""Writes a session as something else, chosen by the file's extension."""

import logging
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from piglet.errors import PigletError
from piglet.files import kinds, noting_inputs
from piglet.files.output import Output
from piglet.files.schema import checked
from piglet.gameboy import FRAME_RATE, power_on
from piglet.gameboy.bess import encode_bess
from piglet.gameboy.state import split_footer
from piglet.hub.shelf import billing
from piglet.media.account import page_of
from piglet.media.achievements import chronicled, quick_frames
from piglet.media.charting import map_picture
from piglet.media.film import CARD_SECONDS, Film, Shot, shots
from piglet.media.judging import judgement_from
from piglet.media.movie import encode_movie
from piglet.milestones import Chronicle, Story
from piglet.milestones.dialogue import Page, find_pages
from piglet.milestones.finale import finale
from piglet.milestones.highlights import reel
from piglet.milestones.sheet import story_sheet
from piglet.pictures.captions import title_card
from piglet.pictures.lettering import clock
from piglet.pictures.sheet import Screen, contact_sheet, spaced
from piglet.session.inputs import format_inputs
from piglet.session.playback import Playback, Progress
from piglet.session.reader import Session

SLOWEST, FASTEST = 0.05, 1000
_HIGHLIGHTS_SECONDS, _FINALE_SECONDS = 59.9, 2
_LOOK_AHEAD_FRAMES = 3600  # Past a clip's end, since later frames confirm a milestone.
_FIRST_LOOK_FRAMES = 12_000  # For where play begins. It is doubled until there is some.


@dataclass(frozen=True)
class _Job:
    session: Session
    rom: str | Path | None
    as_played: bool
    frames: range
    speed: float
    progress: Progress
    captions: bool
    highlights: bool
    holds: bool

    def open(self) -> Playback:
        return Playback(self.session, self.rom, as_played=self.as_played)

    def advance(self, playback: Playback, position: int) -> None:
        playback.advance(position, lambda done, _: self.progress(done, self.frames.stop))


@noting_inputs()
def export(
    session: Session,
    out: str | Path,
    *,
    start: int | str = 0,
    end: int | str | None = None,
    speed: float = 1.0,
    as_played: bool = False,
    highlights: bool = False,
    captions: bool = False,
    holds: bool = True,
    map: bool = False,
    run: int | None = None,
    rom: str | Path | None = None,
    facts: str | Path | None = None,
    progress: Progress | None = None,
    overwrite: bool = False,
) -> None:
    """Exports the frames from `start` up to `end`, counted along the best run or as played.

    Either may be a time such as "1:25", and `start` may be "play", to skip the game's opening.
    `run` chooses an earlier best run, by its number in `piglet info`.
    A video `holds` dialogue on the screen until it can have been read.
    With `map`, a .png is the map of all that she saw.
    """
    if run is not None and as_played:
        raise PigletError("--run cannot go with --as-played")
    out, session = Path(out), session.with_run(run).with_facts(facts)
    if out.suffix.lower() not in _FORMATS:
        raise PigletError(f"cannot export to {out}: the name must end in {', '.join(_FORMATS)}")
    kind, writer = _FORMATS[out.suffix.lower()]
    if map and writer is not _sheet:
        raise PigletError("--map is for a .png; a .html page always has the map")
    writer = _map if map else writer
    if writer in (_map, _page) and (start or end is not None or as_played or speed != 1):
        raise PigletError("a map is of the whole play: no --start, --end, --as-played or --speed")
    if not SLOWEST <= speed <= FASTEST:
        raise PigletError(f"the speed must be from {SLOWEST} to {FASTEST}, not {speed}")
    if (highlights or captions) and kind is not kinds.VIDEO:
        raise PigletError("--highlights and --captions are for a .mp4 or a .gif")
    if as_played and (highlights or captions or start == "play"):
        raise PigletError("milestones are of the best run, so that cannot go with --as-played")
    if highlights and (start or end is not None):
        raise PigletError("--highlights chooses its own frames, so it takes no --start or --end")
    length = len(session.timeline.kept) if as_played else session.timeline.depth(session.best)
    last = length if end is None else min(_frame(end), length)
    first = _start_of_play(session, rom, length) if start == "play" else _frame(start)
    frames = range(first, last)
    if first < 0 or not (frames or (writer in (_inputs, _map, _page) and first == length == 0)):
        whole = "session" if as_played else "best run"
        raise PigletError(
            f"there are no frames in that range: the {whole} has {length:,} "
            f"({clock(length / FRAME_RATE)})"
        )
    progress = progress or (lambda done, total: None)
    job = _Job(session, rom, as_played, frames, speed, progress, captions, highlights, holds)
    with (
        Output(out, kind, overwrite=overwrite, inputs=[session.path]) as output,
        output.replacing() as scratch,
    ):
        writer(job, scratch)


def _frame(place: int | str) -> int:
    if not isinstance(place, str):
        return int(checked("a frame", place, int))
    if re.fullmatch(r"(?a)\+?\d[\d,_]{0,15}", place.strip()):
        return int(re.sub("[,_]", "", place))
    if time := re.fullmatch(r"(?a)(?:(\d{1,5}):)?(\d{1,6}):([0-5]\d(?:\.\d+)?)", place.strip()):
        hours, minutes, seconds = map(float, time.groups("0"))
        return round((hours * 3600 + minutes * 60 + seconds) * FRAME_RATE)
    raise PigletError(f"a place is a frame such as 5100 or a time such as 1:25, not {place[:40]!r}")


def _start_of_play(session: Session, rom: str | Path | None, length: int) -> int:
    with chronicled(session, rom, _FIRST_LOOK_FRAMES) as chronicle:
        while not (play := chronicle.story().play):
            if chronicle.frames == length:
                raise PigletError(f"no play was found in the best run of {session.path}")
            chronicle.read(session.timeline.inputs(session.best), chronicle.frames)
    return play[0].start


def _inputs(job: _Job, path: Path) -> None:
    if job.as_played:
        raise PigletError("an inputs file is one unbroken run, so it cannot be --as-played")
    session, header = job.session, job.session.header
    comments = [f"{header.rom_title}, SHA-256 {header.rom_sha256}", "UDLRSsBA, one line a frame"]
    comments += [f"Needs {need}" for need in _needs(job)]
    inputs = session.timeline.inputs(session.best)[job.frames.start : job.frames.stop]
    path.write_text(format_inputs(inputs, comments), "utf-8", newline="\n")


def _needs(job: _Job) -> Iterator[str]:
    header = job.session.header
    if header.model != header.rom_model:
        yield f"the model {header.model} (in PyBoy, cgb={header.model == 'cgb'})"
    if header.has_state:
        yield "the starting state that the session was played from"
    if header.has_save:
        yield "the battery save that the session was played with"
    if header.rom_mends:
        yield f"a mended ROM: Piglet {' and '.join(header.rom_mends)}"
    if job.frames.start:
        yield f"the {job.frames.start} frames that come before these"


def _movie(job: _Job, path: Path) -> None:
    session = job.session
    if job.as_played or job.frames.start or session.header.has_state:
        raise PigletError("a movie is one run from power-on: no --as-played, --start or state")
    inputs = session.timeline.inputs(session.best)[: job.frames.stop]
    rom = session.find_rom(job.rom)
    path.write_bytes(encode_movie(rom, session.header.model, inputs, session.start.save))


def _bess(job: _Job, path: Path) -> None:
    with job.open() as playback:
        job.advance(playback, job.frames.stop - 1)
        before = encode_bess(playback.machine)  # A frame that crashes leaves no state of its own.
        path.write_bytes(encode_bess(playback.machine) if playback.step() else before)


def _state(job: _Job, path: Path) -> None:
    with job.open() as playback:
        job.advance(playback, job.frames.stop - 1)
        if not playback.step(render=True):
            raise PigletError(f"the game crashed on frame {job.frames.stop}, so it has no state")
        state = playback.machine.state_file()
    path.write_bytes(state)
    if (footer := split_footer(state)[1]) and footer.high_bank:
        logging.getLogger("piglet").warning(
            "piglet: the game is in a ROM bank above 255, which PyBoy's format cannot hold; "
            "Piglet can play from this state, but stock PyBoy would go on in the wrong bank"
        )


def _sheet(job: _Job, path: Path) -> None:
    frames, title = job.frames, billing(job.session.find_rom(job.rom)).title
    with job.open() as playback:
        interest = playback.interest[frames.start : frames.stop]
        if job.as_played or frames.start:
            screens = []
            for frame in spaced(frames):
                job.advance(playback, frame - 1)
                if playback.step(render=True):
                    screens.append(Screen(frame, playback.machine.picture()))
            title += ": as played" if job.as_played else ": part of the best run"
            sheet = contact_sheet(title, [screens], interest, frames.start)
        else:
            job.advance(playback, frames.stop)  # For its checksums.
            with chronicled(job.session, job.rom, frames.stop, job.progress) as chronicle:
                sheet = story_sheet(title, chronicle, chronicle.story(), interest)
    sheet.save(path, "PNG")


def _film(job: _Job, progress: Progress) -> Film:
    if not (job.captions or job.highlights):
        return _whole(job)
    with chronicled(
        job.session, job.rom, job.frames.stop + _LOOK_AHEAD_FRAMES, progress
    ) as chronicle:
        story = chronicle.story()
        if not job.highlights:
            return _whole(job)._replace(milestones=story.milestones)
        return _highlights(job, chronicle, story)


def _pages(job: _Job, frames: range) -> list[Page]:
    """There are none for a video that is meant to hurry, or that keeps jumping back."""
    if not job.holds or job.as_played or job.speed > 1:
        return []
    session = job.session
    inputs = session.timeline.inputs(session.best)[: frames.stop]
    with power_on(session.find_rom(job.rom), session.start) as machine:
        return find_pages(machine, inputs, frames.start)


def _whole(job: _Job) -> Film:
    holds = {page.complete: page.hold for page in _pages(job, job.frames) if not page.is_repeat}
    return Film([job.frames], job.speed, holds=holds)


def _highlights(job: _Job, chronicle: Chronicle, story: Story) -> Film:
    backdrop = chronicle.picture(story.milestones[0].frame if story.play else story.frames)
    card = title_card(backdrop, *billing(job.session.find_rom(job.rom)), story.headline)
    judged, pages = job.session.present_judgement, _pages(job, range(story.frames))
    end = finale(chronicle, story, pages, judged is None or judged.verdict == "finished")
    second = FRAME_RATE * job.speed
    budget = int((_HIGHLIGHTS_SECONDS - CARD_SECONDS) * second)
    last_hold = int(_FINALE_SECONDS * second)
    clips, holds = reel(story, chronicle.reading(), pages, budget, end, last_hold)
    return Film(clips, job.speed, story.milestones, card, holds)


def _shots(job: _Job, playback: Playback, rate: float, with_sound: bool) -> Iterator[Shot]:
    """Reading the milestones counts as the first half of the work."""
    film = _film(job, _part(job, 0, 2))
    progress = job.progress if film.milestones is None else _part(job, 1, 2)
    return shots(playback, film, rate, with_sound, progress)


def _mp4(job: _Job, path: Path) -> None:
    from piglet.media import video  # PyAV takes long to import.

    with job.open() as playback:
        video.write_mp4(path, _shots(job, playback, FRAME_RATE, True))


def _gif(job: _Job, path: Path) -> None:
    from piglet.media import video

    with job.open() as playback:
        video.write_gif(path, _shots(job, playback, video.GIF_RATE, False))


def _map(job: _Job, path: Path) -> None:
    with chronicled(job.session, job.rom, quick_frames(), _part(job, 0, 2)) as chronicle:
        judgement = judgement_from(job.session, chronicle, chronicle.story())
        map_picture(job.session, chronicle, judgement, _part(job, 1, 2)).save(path, "PNG")


def _page(job: _Job, path: Path) -> None:
    from piglet.media import video

    with chronicled(job.session, job.rom, quick_frames(), _part(job, 0, 3)) as chronicle:
        story, highlights = chronicle.story(), None
        if story.play:
            film, small = _highlights(job, chronicle, story), video.SMALL
            with job.open() as playback:
                filmed = shots(playback, film, float(small.rate), True, _part(job, 1, 3))
                video.write_mp4(path, filmed, small)
            highlights = path.read_bytes()
        path.write_bytes(page_of(job.session, chronicle, story, highlights, _part(job, 2, 3)))


def _part(job: _Job, number: int, count: int) -> Progress:
    """Reports the progress of one of so many equal parts of the job."""
    return lambda done, total: job.progress(number * total + done, count * total)


_FORMATS: dict[str, tuple[kinds.Kind, Callable[[_Job, Path], None]]] = {
    ".html": (kinds.PAGE, _page),
    ".mp4": (kinds.VIDEO, _mp4),
    ".gif": (kinds.VIDEO, _gif),
    ".png": (kinds.PICTURE, _sheet),
    ".state": (kinds.STATE, _state),
    ".bess": (kinds.BESS, _bess),
    ".txt": (kinds.INPUTS, _inputs),
    ".bk2": (kinds.MOVIE, _movie),
}
