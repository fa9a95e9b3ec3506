"""Changes to a ROM, in memory only, that make PyBoy run it as the hardware would.

A session lists the mends that it was played with, and replays with just those. So a mend's words
and its effect never change: a better one is a new one. Each leaves the header checksum to `mend`.
"""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

TITLE, MAPPER, RAM_SIZE, CHECKSUM, HEADER_END = 0x134, 0x147, 0x149, 0x14D, 0x150
LOGO = slice(0x104, 0x134)
MBC1, MULTICART = (1, 2, 3), "wired its MBC1 as a multicart"
RAM_BANKS = {0: 1, 1: 1, 2: 1, 3: 4, 4: 16, 5: 8}

_BANK = 0x4000
_NO_MAPPER, _MBC2, _MBC3 = 0x00, 0x05, 0x11
_MBC2_BANKS = 16
_MULTICART_GAME = 16 * _BANK  # An MBC1 multicart has room for four games of this size.

# A store to an address by which games switch banks, unless it plainly asks for bank 0 or 1.
_BANK_SWITCH = re.compile(
    rb"""(?<! \x3E [\x00\x01] ) \xEA REGISTER                          # ld [register], a
       | \x21 REGISTER (?: [\x70-\x73\x77] | [\x36\x3E] [^\x00\x01] )  # ld hl, register; ld ...
    """.replace(b"REGISTER", rb"(?: \x00 [\x20\x21\x30] | \xFF [\x2F\x3F] )"),
    re.VERBOSE,
)


class _Mend(NamedTuple):
    words: str
    is_needed: Callable[[bytearray], bool]
    apply: Callable[[bytearray], None]


def _is_too_large_for_no_mapper(data: bytearray) -> bool:
    return data[MAPPER] == _NO_MAPPER and len(data) > 2 * _BANK


def _assume_mbc3(data: bytearray) -> None:
    """As SameBoy does."""
    data[MAPPER] = _MBC3


def _switches_banks_with_no_mapper(data: bytearray) -> bool:
    return data[MAPPER] == _NO_MAPPER and _BANK_SWITCH.search(data) is not None


def _fix_upper_bank(data: bytearray) -> None:
    """Hardware ignores such a switch, but PyBoy answers an even number with bank 0.

    Each of its mappers does that for some number, unless it has all the banks that it can name.
    MBC2 can name the fewest, and its state file is laid out like that of no mapper.
    """
    data[_BANK:] = data[_BANK : 2 * _BANK] * (_MBC2_BANKS - 1)
    data[MAPPER] = _MBC2


def _is_multicart(data: bytearray) -> bool:
    """No header says so, but the second game begins with a logo of its own."""
    logo, second = data[LOGO], data[_MULTICART_GAME:][LOGO]
    is_blank = len(set(logo)) == 1
    return (
        data[MAPPER] in MBC1
        and len(data) == 4 * _MULTICART_GAME
        and second == logo
        and not is_blank
    )


def _keep_bytes(data: bytearray) -> None:
    """This mend is to the wiring, so `emulator.start_emulator` carries it out."""


# PyBoy would start without these.
_OPTIONAL = (
    _Mend("assumed an MBC3 for its banks past 32 KB", _is_too_large_for_no_mapper, _assume_mbc3),
    _Mend("made its bank switches do nothing", _switches_banks_with_no_mapper, _fix_upper_bank),
    _Mend(MULTICART, _is_multicart, _keep_bytes),
)


def mend(original: bytes, recorded: Collection[str] | None = None) -> tuple[bytes, tuple[str, ...]]:
    """The ROM to run, and what was done to it: what it needs today, or what a session recorded."""
    data, done = bytearray(original.ljust(HEADER_END, b"\0")), []
    # PyBoy reads out of bounds on anything but a power of two of at least 32 KB.
    size = max(2 * _BANK, 1 << (len(data) - 1).bit_length())
    if size != len(original):
        data = data.ljust(size, b"\xff")
        done.append(f"padded from {len(original):,} bytes to {size // 1024} KB")
    if data[CHECKSUM] != header_checksum(data):
        done.append("corrected the header checksum")
    if data[RAM_SIZE] not in RAM_BANKS:
        done.append(f"read the unknown RAM size {data[RAM_SIZE]:02X} as 32 KB")
        data[RAM_SIZE] = 3
    for words, is_needed, apply in _OPTIONAL:
        if is_needed(data) if recorded is None else words in recorded:
            apply(data)
            done.append(words)
    data[CHECKSUM] = header_checksum(data)
    return bytes(data), tuple(done)


def header_checksum(data: bytes | bytearray) -> int:
    return -sum(byte + 1 for byte in data[TITLE:CHECKSUM]) & 0xFF
