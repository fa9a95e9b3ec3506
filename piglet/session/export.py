"""Writes a session as something else, chosen by the file's extension."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from piglet.errors import PigletError
from piglet.files import kinds, noting_inputs
from piglet.files.output import Output
from piglet.gameboy import FRAME_RATE
from piglet.gameboy.machine import HEIGHT, WIDTH
from piglet.gameboy.state import split_footer
from piglet.pictures.sheet import SCREENS, contact_sheet
from piglet.session.inputs import format_inputs
from piglet.session.playback import Playback, Progress
from piglet.session.reader import Session
from piglet.session.soundtrack import Soundtrack

if TYPE_CHECKING:
    from piglet.session.video import Shot

SLOWEST, FASTEST = 0.05, 1000
_AUDIBLE_SPEEDS = (0.25, 4)  # Like a tape, the pitch follows the speed. Beyond these it is silent.


@dataclass(frozen=True)
class _Job:
    session: Session
    rom: str | Path | None
    as_played: bool
    frames: range
    speed: float
    progress: Progress

    def open(self) -> Playback:
        return Playback(self.session, self.rom, as_played=self.as_played)

    def advance(self, playback: Playback, position: int) -> None:
        playback.advance(position, lambda done, _: self.progress(done, self.frames.stop))


@noting_inputs()
def export(
    session: Session,
    out: str | Path,
    *,
    start: int = 0,
    end: int | None = None,
    speed: float = 1.0,
    as_played: bool = False,
    rom: str | Path | None = None,
    progress: Progress | None = None,
) -> None:
    """Exports the frames from `start` up to `end`, counted along the best run or as played."""
    out = Path(out)
    if out.suffix.lower() not in _FORMATS:
        raise PigletError(f"cannot export to {out}: the name must end in {', '.join(_FORMATS)}")
    kind, writer = _FORMATS[out.suffix.lower()]
    if not SLOWEST <= speed <= FASTEST:
        raise PigletError(f"the speed must be from {SLOWEST} to {FASTEST}, not {speed}")
    length = len(session.timeline) if as_played else session.timeline.depth(session.best)
    frames = range(start, length if end is None else min(end, length))
    if start < 0 or not (frames or (writer is _inputs and start == length == 0)):
        run = "session" if as_played else "best run"
        raise PigletError(f"there are no frames in that range: the {run} has {length:,}")
    job = _Job(session, rom, as_played, frames, speed, progress or (lambda done, total: None))
    with Output(out, kind, inputs=[session.path]) as output, output.replacing() as scratch:
        writer(job, scratch)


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
    frames, screens = job.frames, []
    with job.open() as playback:
        places = np.linspace(frames.start, frames.stop - 1, SCREENS + 1).astype(int)
        for position in np.unique(places[1:]).tolist():
            job.advance(playback, position)
            if playback.step(render=True):
                screens.append((playback.position, playback.machine.picture()))
        interest = playback.interest[frames.start : frames.stop]
    title = f"{job.session.header.rom_title}: {'as played' if job.as_played else 'the best run'}"
    contact_sheet(title, screens, interest, frames.start).save(path, "PNG")


def _shots(job: _Job, rate: float, with_sound: bool) -> Iterator["Shot"]:
    from piglet.session.video import Shot

    audible = with_sound and _AUDIBLE_SPEEDS[0] <= job.speed <= _AUDIBLE_SPEEDS[1]
    soundtrack = Soundtrack(job.speed)
    shots_a_frame = rate / FRAME_RATE / job.speed
    picture, heard, shown = np.zeros((HEIGHT, WIDTH, 3), np.uint8), [], 0
    with job.open() as playback:
        job.advance(playback, job.frames.start)
        for played in range(1, len(job.frames) + 1):
            due = max(round(played * shots_a_frame), 1) - shown
            whole = playback.step(render=due > 0, sound=audible)
            heard.append(soundtrack.frame(playback.machine.sound() if whole and audible else None))
            if whole and due:
                picture = playback.machine.picture()
            for _ in range(due):
                yield Shot(picture, np.concatenate(heard))
                heard = [heard[0][:0]]
            shown += due
            job.progress(playback.position, job.frames.stop)


def _mp4(job: _Job, path: Path) -> None:
    from piglet.session import video  # PyAV takes long to import.

    video.write_mp4(path, _shots(job, FRAME_RATE, with_sound=True))


def _gif(job: _Job, path: Path) -> None:
    from piglet.session import video

    video.write_gif(path, _shots(job, video.GIF_RATE, with_sound=False))


_FORMATS: dict[str, tuple[kinds.Kind, Callable[[_Job, Path], None]]] = {
    ".mp4": (kinds.VIDEO, _mp4),
    ".gif": (kinds.VIDEO, _gif),
    ".png": (kinds.PICTURE, _sheet),
    ".state": (kinds.STATE, _state),
    ".txt": (kinds.INPUTS, _inputs),
}
