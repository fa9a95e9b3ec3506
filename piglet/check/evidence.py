"""Writes a run as a session, an inputs file, a screenshot, a clip and a state."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from piglet.agent import Agent
from piglet.brains.brain import Brain, Press
from piglet.check.presses import count_presses, holds
from piglet.check.probes import is_blank
from piglet.check.results import Evidence
from piglet.files import kinds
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
_KINDS = (kinds.SESSION, kinds.INPUTS, kinds.PICTURE, kinds.VIDEO)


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


def _inputs_text(rom: Rom, start: Start, inputs: bytes, about: Sequence[str]) -> bytes:
    comments = [f"{rom.title}, SHA-256 {rom.sha256}", *about, "UDLRSsBA, one line a frame"]
    comments += [f"Needs the model {start.model}"] if start.model else []
    comments += ["Needs the state that the check began from"] if start.state else []
    comments += ["Needs the battery save that the check began with"] if start.save else []
    comments += [f"Needs a mended ROM: Piglet {' and '.join(rom.mends)}"] if rom.mends else []
    return format_inputs(inputs, comments).encode()


def write_inputs(rom: Rom, start: Start, inputs: bytes, stem: Path, about: Sequence[str]) -> Path:
    with Output(stem.with_name(f"{stem.name}.txt"), kinds.INPUTS, overwrite=True) as output:
        output.write(_inputs_text(rom, start, inputs, about))
    return output.path


def write_files(
    rom: Rom,
    start: Start,
    inputs: bytes,
    pictures: list[Bytes],
    stem: Path,
    about: Sequence[str],
    bess: bytes | None = None,
) -> list[Path]:
    """All or none. They belong to the report, and are replaced as it is."""
    files = [stem.with_name(stem.name + end) for end in (".piglet", ".txt", ".png", ".gif")]
    with ExitStack() as exits:

        def scratch(path: Path, kind: kinds.Kind) -> Path:
            output = exits.enter_context(Output(path, kind, overwrite=True))
            return exits.enter_context(output.replacing())

        session, text, screenshot, clip = map(scratch, files, _KINDS)
        _record(rom, start, inputs, session)
        playback.verify(open_session(session), rom.source)
        text.write_bytes(_inputs_text(rom, start, inputs, about))
        screenshot.write_bytes(png(pictures[-1]))
        first, *rest = map(Image.fromarray, pictures)
        durations = [_CLIP_MILLISECONDS] * len(rest) + [_LAST_MILLISECONDS]
        first.save(clip, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
        if bess:
            files.append(stem.with_name(f"{stem.name}.bess"))
            scratch(files[-1], kinds.BESS).write_bytes(bess)
    return files


def _record(rom: Rom, start: Start, inputs: bytes, path: Path) -> None:
    # Played by a brain and not as a lead-in, which may not crash.
    script = iter(inputs)

    class Reproduction(Brain):
        def choose(self, machine: Machine) -> Press:
            return Press(next(script))

    agent = Agent(Settings(interest="changes", backtrack="none"), Reproduction)
    with Recording.begin(rom, agent, path, overwrite=True, start=start) as recording:
        recording.run(len(inputs))
