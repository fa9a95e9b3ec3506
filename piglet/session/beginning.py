"""Where a play begins, when that is not a blank cartridge at power-on."""

import hashlib
import re
from pathlib import Path
from typing import Literal

from piglet.errors import PigletError
from piglet.files import MIB, decode_text, read_bytes
from piglet.gameboy import Model, Rom, Start
from piglet.gameboy.signatures import format_of
from piglet.gameboy.state import (
    LOW_BANKS,
    ROM_HEADER,
    check_state,
    looks_like_state,
    seems_foreign,
    split_footer,
)
from piglet.gameboy.unpack import GZIP
from piglet.session import bizhawk, chunks
from piglet.session.inputs import MAX_INPUTS, parse_inputs, read_needs
from piglet.session.saves import fit_save, has_save_size

_Kind = Literal[
    "session", "foreign", "zip archive", "ROM", "text file", "battery save", "PyBoy state"
]

_LOGO, _LOGO_START = b"\xce\xed\x66\x66", 0x104
_TITLE_LENGTH = 11  # The part of the header that is a title on every cartridge.
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f]")


def read_beginning(
    rom: Rom, model: Model | None, start_from: Path | None, save: Path | None
) -> tuple[Start, bytes]:
    """The start, and the inputs to play first. Files are recognised by their content.

    If no model is given, inputs are played on the one that they say they were recorded on.
    """
    ram, notices = _read_save(save, rom) if save else (None, [])
    state, inputs, recorded_on = None, b"", None
    if start_from is not None:
        data = read_bytes(start_from, MAX_INPUTS, "an inputs file or a state")
        match _kind_of(data):
            case "session":
                raise PigletError(f"{start_from} is a session; go on with --resume, or export it")
            case "foreign":
                raise PigletError(
                    f"{start_from} is {_foreign_format(data)}; Piglet starts only from an inputs "
                    "file, a BizHawk movie or a PyBoy state"
                )
            case "battery save":
                raise PigletError(f"{start_from} looks like a battery save; use --save")
            case "ROM":
                raise PigletError(f"{start_from} is a ROM, not an inputs file or a state")
            case "PyBoy state":
                if save is not None:
                    raise PigletError("a state holds the battery save too, so give only one")
                colour = model == "cgb" if model else rom.colour
                state, notices = data, _vet_state(data, rom, colour, start_from)
            case "zip archive":
                movie = bizhawk.read_movie(data, start_from)
                inputs = parse_inputs(movie.log, start_from)
                if movie.starts_from_save and save is None:
                    ram, notices = _movie_save(movie, rom, start_from)
                elif movie.starts_from_save:
                    notices.append(f"{save} is used in place of the save in {start_from}")
                # Some movies that Piglet exported name a mended ROM by its mended bytes.
                if movie.rom_sha1 not in (None, rom.sha1, hashlib.sha1(rom.data).hexdigest()):
                    notices.append(
                        f"{start_from} was recorded with a ROM other than this {rom.title}"
                    )
                recorded_on = movie.model
            case _:
                inputs = parse_inputs(data, start_from)
                recorded_on = _vet_inputs(data, start_from, has_save=save is not None)
    if model and recorded_on not in (None, model):
        notices.append(f"{start_from} was recorded with --model {recorded_on}, not {model}")
    if model is None and recorded_on != ("cgb" if rom.colour else "dmg"):
        model = recorded_on
    return Start(model, ram, state, tuple(notices)), inputs


def read_route(path: Path) -> bytes:
    """Inputs from the start of a session that has its own model, save and state."""
    data = read_bytes(path, MAX_INPUTS, "an inputs file")
    if (kind := _kind_of(data)) not in ("text file", "zip archive", None):
        what = _foreign_format(data) if kind == "foreign" else f"a {kind}"
        raise PigletError(f"{path} is {what}, but a session can be given only inputs or a movie")
    earlier = read_needs(data).earlier
    if earlier and earlier != "the starting state":
        raise PigletError(f"{path} does not begin where the session does: it needs {earlier}")
    return parse_inputs(data, path)


def _kind_of(data: bytes) -> _Kind | None:
    """Saves and states have no signature, so they come last. No state has the size of a save."""
    if data.startswith(chunks.SIGNATURE):
        return "session"
    if data.startswith(bizhawk.SIGNATURE):
        return "zip archive"
    if data.startswith(_LOGO, _LOGO_START):
        return "ROM"
    if _foreign_format(data):
        return "foreign"
    text = decode_text(data[:MIB])
    # Blank RAM can be one printable byte over and over, but that has no lines.
    if "\n" in text and not _CONTROL_CHARACTER.search(text):
        return "text file"
    if has_save_size(data):
        return "battery save"
    return "PyBoy state" if looks_like_state(data) else None


def _foreign_format(data: bytes) -> str | None:
    """VisualBoyAdvance's states are among the gzip files."""
    return "a gzip archive" if data.startswith(GZIP) else format_of(data)


def _read_save(path: Path, rom: Rom) -> tuple[bytes, list[str]]:
    data = read_bytes(path, MIB, "a battery save")
    kind = _kind_of(data)
    if kind in ("battery save", None):
        return fit_save(data, rom, str(path))
    if kind == "foreign":
        raise PigletError(f"{path} is {_foreign_format(data)}, not a battery save")
    hint = "; use --from" if kind == "PyBoy state" else ""
    raise PigletError(f"{path} is a {kind}, not a battery save{hint}")


def _vet_inputs(data: bytes, path: Path, has_save: bool) -> Model | None:
    """Refuses inputs that would play another run than their own, and gives their model."""
    needs = read_needs(data)
    if needs.earlier:
        raise PigletError(
            f"{path} does not begin at power-on: it needs {needs.earlier} that came before it; "
            "to play it from power-on anyway, delete its # Needs line"
        )
    if needs.save and not has_save:
        raise PigletError(f"{path} was played with a battery save; give that with --save")
    return needs.model


def _vet_state(state: bytes, rom: Rom, colour: bool, path: Path) -> list[str]:
    _, footer = split_footer(state)
    own = rom.data[ROM_HEADER]
    if footer and footer.rom_header[:_TITLE_LENGTH] != own[:_TITLE_LENGTH]:
        title = footer.rom_header[:15].partition(b"\0")[0].decode("ascii", "replace")
        raise PigletError(f"{path} was saved from a different game, {title!r}, not {rom.title}")
    reading = check_state(state, rom, colour, str(path))
    if footer:
        if footer.rom_header == own:
            return []
        return [f"{path} was saved from another build of {rom.title}, and may not work with this"]
    notices = []
    if len(rom.data) > LOW_BANKS * 0x4000:
        notices.append(
            f"PyBoy keeps only 8 bits of the ROM bank, so if {path} was saved "
            f"in a bank above {LOW_BANKS - 1}, the game goes on in the wrong one"
        )
    if seems_foreign(state, reading, rom):
        notices.append(f"{path} may be from another game: it does not fit the code of {rom.title}")
    return notices


def _movie_save(movie: bizhawk.Movie, rom: Rom, path: Path) -> tuple[bytes, list[str]]:
    if movie.save is None:
        raise PigletError(f"{path} starts from a battery save that is missing; give it with --save")
    return fit_save(movie.save, rom, f"the save in {path}")
