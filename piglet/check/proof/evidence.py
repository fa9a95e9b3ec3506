"""Writes a run as a session, an inputs file, a screenshot, a clip and a state."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from piglet.agent import Agent
from piglet.brains.brain import Brain, Press
from piglet.check.detection.probes import is_blank
from piglet.check.proof.presses import count_presses, holds
from piglet.check.regression.baseline import NEEDS_SAVE, NEEDS_STATE
from piglet.check.report.results import Evidence
from piglet.errors import PigletError
from piglet.files import kinds, seals
from piglet.files.output import Output
from piglet.gameboy import Crash, Machine, Rom, Start, addresses, power_on
from piglet.gameboy.machine import BOOT_FRAMES, Bytes
from piglet.pictures.style import encode_png
from piglet.session import playback
from piglet.session.inputs import format_inputs
from piglet.session.reader import open_session
from piglet.session.recording import Recording
from piglet.settings import Settings

_CLIP_FRAMES = 300
_CLIP_STEP, _CLIP_MILLISECONDS = 3, 50
_LAST_MILLISECONDS = 1500
_MOST_STEPS = 200
_ENTERED = "entered"  # A baseline passes over the files whose names begin so.


class Film(NamedTuple):
    pictures: list[Bytes]  # The last few seconds.
    shows_own_picture: bool  # At its end: not a blank screen, nor the boot logo.


def film(rom: Rom, start: Start, inputs: bytes) -> Film:
    pictures = []
    with power_on(rom, start) as machine, suppress(Crash):
        logo = machine.memory[addresses.VIDEO_RAM].copy()
        for frame, buttons in enumerate(inputs, 1):
            left = len(inputs) - frame
            # The last frame but one too, since a frame that crashes has no picture.
            render = left <= 1 or (left < _CLIP_FRAMES and left % _CLIP_STEP == 0)
            machine.tick(buttons, render)
            if frame == BOOT_FRAMES:
                logo = machine.memory[addresses.VIDEO_RAM].copy()
            if render:
                pictures.append(machine.picture())
        machine.tick(0, render=True)  # What the last frame drew may only show on the next.
        pictures.append(machine.picture())
        drew = not np.array_equal(logo, machine.memory[addresses.VIDEO_RAM])
        return Film(pictures, drew and not is_blank(pictures[-1]))
    return Film(pictures, False)


def png(picture: Bytes) -> bytes:
    return encode_png(Image.fromarray(picture))


def evidence_of(inputs: bytes, files: Sequence[Path | None]) -> Evidence:
    steps = [str(hold) for hold in holds(inputs)[:_MOST_STEPS]]
    return Evidence(len(inputs), count_presses(inputs), steps, *files)


class EvidenceFolder:
    """One ROM's folder, in which no file is ever replaced.

    A run takes the next number of its kind, so that the crashes of earlier builds can still be
    reproduced. A run that is there already keeps its files, so repeating a check adds nothing.
    """

    def __init__(self, folder: Path, rom: Rom, start: Start) -> None:
        self._folder, self._rom, self._start = folder, rom, start

    def keep_inputs(self, kind: str, about: Sequence[str], inputs: bytes) -> Path:
        comments = self._comments(about, inputs)
        if earlier := next(self._copies(kind, comments), None):
            return earlier
        with self._claim(kind) as text:
            text.write(format_inputs(inputs, comments).encode())
        return text.path

    def keep_files(
        self,
        kind: str,
        about: Sequence[str],
        inputs: bytes,
        pictures: list[Bytes],
        bess: bytes | None = None,
    ) -> list[Path]:
        """Writes all or none, and gives their paths in the order of the fields of `Evidence`."""
        comments = self._comments(about, inputs)
        endings = [".piglet", ".txt", ".png", ".gif", *([".bess"] if bess else [])]
        for earlier in self._copies(kind, comments):
            files = [earlier.with_suffix(ending) for ending in endings]
            if all(map(Path.is_file, files)) and _replays(files[0], inputs):
                return files
        with ExitStack() as exits:
            claim = exits.enter_context(self._claim(kind))

            def scratch(ending: str, kind: kinds.Kind) -> Path:
                output = exits.enter_context(Output(claim.path.with_suffix(ending), kind))
                return exits.enter_context(output.replacing())

            exits.enter_context(claim.replacing()).write_bytes(
                format_inputs(inputs, comments).encode()
            )
            _record(self._rom, self._start, inputs, session := scratch(".piglet", kinds.SESSION))
            playback.verify(open_session(session), self._rom.source)
            scratch(".png", kinds.PICTURE).write_bytes(png(pictures[-1]))
            _write_clip(pictures, scratch(".gif", kinds.VIDEO))
            if bess:
                scratch(".bess", kinds.BESS).write_bytes(bess)
        return [claim.path.with_suffix(ending) for ending in endings]

    def keep_without_session(
        self, kind: str, about: Sequence[str], inputs: bytes, pictures: list[Bytes], bess: bytes
    ) -> list[Path | None]:
        """As `keep_files` for a changed machine, through which no session may pass."""
        text = self.keep_inputs(f"{_ENTERED}-{kind}", about, inputs)
        files = [text.with_suffix(ending) for ending in (".png", ".gif", ".bess")]
        writers: tuple[tuple[kinds.Kind, Callable[[Path], object]], ...] = (
            (kinds.PICTURE, lambda path: path.write_bytes(png(pictures[-1]))),
            (kinds.VIDEO, lambda path: _write_clip(pictures, path)),
            (kinds.BESS, lambda path: path.write_bytes(bess)),
        )
        for path, (file_kind, write) in zip(files, writers, strict=True):
            if not path.exists():
                with Output(path, file_kind) as output, output.replacing() as scratch:
                    write(scratch)
        return [None, text, *files]

    def _comments(self, about: Sequence[str], inputs: bytes) -> list[str]:
        """The head of an inputs file. Two runs have the same one only if they are the same run."""
        rom, start = self._rom, self._start
        comments = [f"{rom.title}, SHA-256 {rom.sha256}", *about, "UDLRSsBA, one line a frame"]
        comments += [f"Needs the model {start.model}"] if start.model else []
        comments += [NEEDS_STATE] if start.state else []
        comments += [NEEDS_SAVE] if start.save else []
        comments += [f"Needs a mended ROM: Piglet {' and '.join(rom.mends)}"] if rom.mends else []
        digest = hashlib.sha256(b"".join((start.state or b"", start.save or b"", inputs)))
        return [*comments, f"Hash of the start and the buttons: {digest.hexdigest()[:16]}"]

    def _copies(self, kind: str, comments: Sequence[str]) -> Iterator[Path]:
        """The inputs files that have this head, and that nobody has edited."""
        head = format_inputs(b"", comments).encode()
        for path in sorted(self._folder.glob(f"{kind}-*.txt")):
            with suppress(OSError), path.open("rb") as file:
                if file.read(len(head)) == head and seals.INPUTS.is_intact(path):
                    yield path

    def _claim(self, kind: str) -> Output:
        """An inputs file whose number is above all of its kind, so that the latest is known."""
        names = (re.match(rf"{kind}-(\d{{1,9}})\.", path.name) for path in self._folder.glob("*"))
        last = max((int(name[1]) for name in names if name), default=0)
        paths = (self._folder / f"{kind}-{number}.txt" for number in count(last + 1))
        return Output.first_free(paths, kinds.INPUTS)


def _replays(path: Path, inputs: bytes) -> bool:
    """An earlier session may have been resumed since, or its ROM may have moved."""
    with suppress(PigletError):
        session = open_session(path)
        if session.timeline.buttons == inputs:
            playback.verify(session)
            return True
    return False


def _write_clip(pictures: list[Bytes], path: Path) -> None:
    first, *rest = map(Image.fromarray, pictures)
    durations = [_CLIP_MILLISECONDS] * len(rest) + [_LAST_MILLISECONDS]
    first.save(path, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)


def _record(rom: Rom, start: Start, inputs: bytes, path: Path) -> None:
    # Played by a brain and not as a lead-in, which may not crash.
    script = iter(inputs)

    class Reproduction(Brain):
        def choose(self, machine: Machine) -> Press:
            return Press(next(script))

    agent = Agent(Settings(interest="changes", backtrack="none"), Reproduction)
    with Recording.begin(rom, agent, path, overwrite=True, start=start) as recording:
        recording.run(len(inputs))
