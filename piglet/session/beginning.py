"""Where a play begins, when that is not a blank cartridge at power-on."""

from pathlib import Path

from piglet.errors import PigletError
from piglet.files import MIB, read_bytes
from piglet.gameboy import Model, Rom, Start
from piglet.session import chunks
from piglet.session.inputs import MAX_INPUTS, parse_inputs

_STATE_VERSIONS = range(1, 32)  # A PyBoy state begins with its version, and then has zeros.
_MAX_STATE = 4 * MIB
_CLOCK_FOOTER = 48  # Other emulators append the clock to a save.


def read_beginning(
    rom: Rom, model: Model | None, start_from: Path | None, save: Path | None
) -> tuple[Start, bytes]:
    """The start, and the inputs to play first. `start_from` is recognised by its content."""
    state, inputs = None, b""
    if start_from is not None:
        data = read_bytes(start_from, MAX_INPUTS, "an inputs file or a state")
        if data.startswith(chunks.SIGNATURE):
            raise PigletError(f"{start_from} is a session; go on with --resume, or export it")
        if data[0] in _STATE_VERSIONS and b"\0" in data and len(data) <= _MAX_STATE:
            state = data
        else:
            inputs = parse_inputs(data, start_from)
    if state is not None and save is not None:
        raise PigletError("a state holds the battery save too, so give only one of them")
    return Start(model, _read_save(save, rom) if save else None, state), inputs


def _read_save(path: Path, rom: Rom) -> bytes:
    data = read_bytes(path, MIB, "a battery save")
    if not rom.has_battery:
        raise PigletError(f"{rom.title} has no battery, so it cannot use a save")
    # Flash cartridges pad saves with blank bytes.
    if rom.has_battery and len(data.rstrip(b"\0\xff")) > rom.ram_size + _CLOCK_FOOTER:
        raise PigletError(
            f"{path} has {len(data):,} bytes, but {rom.title} saves only {rom.ram_size:,}"
        )
    return data[: rom.ram_size]
