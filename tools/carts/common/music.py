"""Turns a music.txt into songs, in the form that sound.c plays."""

from pathlib import Path

from common.canvas import paragraphs
from common.csource import CSource
from common.toolchain import BuildError

NAMES = ("c", "c#", "d", "d#", "e", "f", "f#", "g", "g#", "a", "a#", "b")
NOTES = [".", *(f"{name}{octave}" for octave in range(2, 8) for name in NAMES)]
ENDINGS = {"repeat": 255, "stop": 254}
OCTAVE = 12


def add_music(source: CSource, songs: Path) -> None:
    source.array("pitches", [0, *map(_pitch, range(1, len(NOTES)))], "uint16_t")
    source.define("NOTE_C5", NOTES.index("c5"))
    for ending, code in ENDINGS.items():
        source.define(f"SONG_{ending.upper()}", code)
    for heading, *lines in paragraphs(songs):
        name, frames, ending = heading.split()
        melody, bass = _voice(lines, "melody"), _voice(lines, "bass")
        if len(melody) != 2 * len(bass):
            raise BuildError(f"the voices of the song {name} differ in length")
        # The wave channel sounds an octave below the others.
        bass = [note and note + OCTAVE for note in bass]
        beats = zip(bass, melody[::2], melody[1::2], strict=True)
        notes = [note for beat in beats for note in beat]
        source.array(f"song_{name}", [int(frames), *notes, ENDINGS[ending]])


def _voice(lines: list[str], voice: str) -> list[int]:
    words = [word for line in lines if line.startswith(voice) for word in line.split()[1:]]
    return [NOTES.index(word) for word in words if word != "|"]


def _pitch(note: int) -> int:
    hertz = 440 * 2 ** ((note - NOTES.index("a4")) / OCTAVE)
    return round(2048 - 131072 / hertz)
