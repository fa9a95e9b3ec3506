"""Reads and checks a PyBoy state file before PyBoy sees it. Sessions get shared, with their states.

PyBoy reads only as far as it needs, so a state that Piglet saves ends with a footer for two things
that the format lacks: which game it is from, and the ninth bit of the ROM bank.
"""

import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from piglet.errors import PigletError
from piglet.files.seals import without_state_seal
from piglet.gameboy import state_format
from piglet.gameboy.rom import Rom
from piglet.gameboy.state_format import VERSION, Fields, Values

ROM_HEADER = slice(0x134, 0x150)  # From the title to the checksums.
LOW_BANKS = 256

_FOOTER = struct.Struct("<8s28s?")
_SIGNATURE = b"PIGLET\0\1"
_LEAST_SIZE = 100_000  # The picture alone is about that, in every version since PyBoy 1.0.
_HALT, _CALLS = 0x76, (0xC4, 0xCC, 0xCD, 0xD4, 0xDC)
_STACK_DEPTH = 16  # Bytes.


class Footer(NamedTuple):
    rom_header: bytes
    high_bank: bool  # Whether the ROM bank is 256 more than PyBoy's field says.

    def encode(self) -> bytes:
        return _FOOTER.pack(_SIGNATURE, *self)


@dataclass
class Reading:
    """What a walk over a state's fields found."""

    values: dict[str, float] = field(default_factory=dict)
    offsets: dict[str, int] = field(default_factory=dict)
    unsafe: str | None = None  # The field that was out of bounds, at which the walk ended.
    size: int = 0  # Of the fields walked. It is beyond the data if that was cut short.


def looks_like_state(data: bytes) -> bool:
    """Of any version. The format has no signature: it begins with the version and a flag."""
    large = len(data) >= _LEAST_SIZE
    return len(data) > 1 and data[1] <= 1 and (data[0] == VERSION or (large and 1 < data[0] < 100))


def split_footer(state: bytes) -> tuple[bytes, Footer | None]:
    state = without_state_seal(state)
    if state[-_FOOTER.size :].startswith(_SIGNATURE) and len(state) > _FOOTER.size:
        return state[: -_FOOTER.size], Footer(*_FOOTER.unpack(state[-_FOOTER.size :])[1:])
    return state, None


def walk(state: bytes, layout: Callable[[Values], Fields], *, check: bool = True) -> Reading:
    reading = Reading()
    for name, code, allowed in layout(reading.values):
        reading.offsets[name] = offset = reading.size
        reading.size += struct.calcsize(code)
        if reading.size > len(state):
            break
        if not code.endswith("x"):
            (reading.values[name],) = struct.unpack_from(f"<{code}", state, offset)
            if check and allowed is not None and reading.values[name] not in allowed:
                reading.unsafe = name
                break
    return reading


def check_state(state: bytes, rom: Rom, colour: bool, name: str = "the state") -> Reading:
    """Raises unless PyBoy can safely load the state into this console, and run it."""
    if not looks_like_state(state):
        raise PigletError(f"{name} is not a PyBoy state")
    if state[0] != VERSION:
        age = "an older" if state[0] < VERSION else "a newer"
        raise PigletError(
            f"{name} is from {age} PyBoy (format {state[0]}), which PyBoy 2.8 cannot load; "
            "save the game in that version, and give its battery save with --save"
        )
    body, _ = split_footer(state)
    reading = walk(body, lambda seen: state_format.whole(seen, rom))
    # Every field before the ROM bank is the console's own, so a fault there is not the cartridge's.
    fits_console = "ROM bank" in reading.values
    if reading.unsafe == "samples a frame":
        raise PigletError(f"{name} is damaged, or was saved with a sample rate other than 48000")
    if reading.unsafe and not fits_console:
        value = reading.values[reading.unsafe]
        raise PigletError(f'{name} is damaged: its field "{reading.unsafe}" cannot be {value}')
    if not fits_console:
        raise PigletError(f"{name} is cut short, at {len(state):,} bytes")
    if reading.unsafe or reading.size != len(body):
        raise PigletError(
            f"{name} was saved from a different cartridge than {rom.title}, or is damaged"
        )
    if reading.values["colour"] != colour:
        model = "cgb" if reading.values["colour"] else "dmg"
        raise PigletError(f"{name} is for the other model; try --model {model}")
    return reading


def has_colour_screen(state: bytes) -> bool:
    return bool(walk(state, state_format.console, check=False).values["colour screen"])


def with_plain_screen(state: bytes) -> bytes:
    """A colour console's state, as if its boot ROM had already chosen the plain screen."""
    offsets = walk(state, state_format.console, check=False).offsets
    plain = bytearray(state)
    del plain[offsets["second video RAM"] : offsets["sound buffer position"]]
    plain[offsets["colour screen"]], plain[offsets["plain screen on a colour console"]] = 0, 1
    return bytes(plain)


def seems_foreign(state: bytes, reading: Reading, rom: Rom) -> bool:
    """Guesses, for a state with no footer, whether the processor was running other code."""
    values = reading.values
    if values["boot ROM"]:
        return False
    bank = int(values["ROM bank"]) * 0x4000
    code = rom.data[:0x4000] + rom.data[bank : bank + 0x4000]
    counter, pointer = int(values["program counter"]), int(values["stack pointer"])
    if values["halted"] and counter < len(code) and code[counter] != _HALT:
        return True
    if not 0xC000 <= pointer < 0xE000:
        return False
    # A return address follows a call. C pushes single bytes, so it can lie at any offset.
    stack = state[reading.offsets["work RAM"] :][pointer - 0xC000 : 0x2000][:_STACK_DEPTH]
    words = [low | high << 8 for low, high in pairwise(stack)]
    returns = [word for word in words if ROM_HEADER.stop < word < len(code)]
    return bool(returns) and not any(code[word - 3] in _CALLS for word in returns)
