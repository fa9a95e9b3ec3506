"""A ROM as people have it becomes one that PyBoy can run. Mending happens in memory only."""

import hashlib
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from piglet.errors import PigletError, printable
from piglet.gameboy import bundled, fetched
from piglet.gameboy.mends import (
    CHECKSUM,
    HEADER_END,
    MAPPER,
    MBC1,
    MULTICART,
    RAM_BANKS,
    RAM_SIZE,
    TITLE,
    header_checksum,
    mend,
)
from piglet.gameboy.signatures import format_of
from piglet.gameboy.unpack import unpack

DEFAULT_GAME = "truffle-trot"

_ENTRY, _ENTRY_END, _COLOUR = 0x100, 0x104, 0x143
_JUMPS = {0x18, 0xC3, 0xCD}  # A cartridge has four bytes in which to get past its header.
_SUPPORTED_MAPPERS = {0, 1, 2, 3, 5, 6, 8, 9, *range(0x0F, 0x14), *range(0x19, 0x1F)}
_OTHER_MAPPERS = {
    **dict.fromkeys((0x0B, 0x0C, 0x0D), "MMM01"),
    0x20: "MBC6",
    0x22: "MBC7",
    0xFC: "Pocket Camera",
    0xFD: "TAMA5",
    0xFE: "HuC3",
    0xFF: "HuC1",
}
_WITH_BATTERY = {0x03, 0x06, 0x09, 0x0F, 0x10, 0x13, 0x1B, 0x1E}
_WITH_CLOCK = {0x0F, 0x10}


@dataclass(frozen=True, repr=False)
class Rom:
    data: bytes  # Mended.
    sha256: str  # Of the unpacked file, before mending.
    sha1: str  # Likewise. BizHawk names a ROM by this.
    source: str  # An absolute path, or a bundled game's name.
    mends: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        end = _COLOUR if self.colour else _COLOUR + 1
        text = self.data[TITLE:end].split(b"\0")[0]
        title = "".join(chr(c) for c in text if 0x20 <= c < 0x7F).strip()
        return title or printable(Path(self.source).stem)

    @property
    def colour(self) -> bool:
        return self.data[_COLOUR] >= 0x80

    @property
    def has_battery(self) -> bool:
        return self.data[MAPPER] in _WITH_BATTERY

    @property
    def has_clock(self) -> bool:
        return self.data[MAPPER] in _WITH_CLOCK

    @property
    def is_mbc1(self) -> bool:
        return self.data[MAPPER] in MBC1

    @property
    def is_multicart(self) -> bool:
        return MULTICART in self.mends

    @property
    def is_mbc2(self) -> bool:
        return self.data[MAPPER] in (5, 6)

    @property
    def has_ram(self) -> bool:
        """An MBC2 has its own, which the header does not count."""
        return bool(self.data[RAM_SIZE]) or self.is_mbc2

    @property
    def ram_size(self) -> int:
        """Bytes of cartridge RAM that PyBoy provides: one bank even where the header has none."""
        return RAM_BANKS[self.data[RAM_SIZE]] * 0x2000

    @property
    def path(self) -> Path:
        return bundled.path_of(self.source) or Path(self.source)


def load_rom(source: str | Path = DEFAULT_GAME, *, mends: Collection[str] | None = None) -> Rom:
    """Reads a ROM file, a zip or gzip of one, `ARCHIVE/NAME` in a zip, or a game by its slug.

    Given the `mends` that a session recorded, it makes no mend that was added since.
    """
    path = Path(source)
    ours = None if path.is_file() else bundled.path_of(str(source))
    if not (ours or path.is_file()):
        path = fetched.path_of(str(source)) or path
    return rom_from_bytes(unpack(ours or path), str(source if ours else path.absolute()), mends)


def rom_from_bytes(original: bytes, source: str, mends: Collection[str] | None = None) -> Rom:
    mapper = original.ljust(HEADER_END, b"\0")[MAPPER]
    # Whatever a session was played on has to open again, even if a new play would refuse it.
    if mends is None or mapper not in _SUPPORTED_MAPPERS:
        _refuse_other_files(original, source)
    if mapper not in _SUPPORTED_MAPPERS:
        name = _OTHER_MAPPERS.get(mapper, "unknown")
        raise PigletError(
            f"{source} needs the mapper {mapper:02X} ({name}), which is not supported"
        )
    data, done = mend(original, mends)
    sha256, sha1 = hashlib.sha256(original).hexdigest(), hashlib.sha1(original).hexdigest()
    return Rom(data, sha256, sha1, source, done)


def _has_logo(data: bytes) -> bool:
    return data[_ENTRY_END:].startswith(b"\xce\xed\x66\x66")


def _refuse_other_files(data: bytes, source: str) -> None:
    if _has_logo(data):
        return
    if kind := format_of(data):
        raise PigletError(f"{source} is {kind}, not a Game Boy ROM")
    if re.fullmatch(rb"[\t\n\r -~]+", data[:4096]):
        raise PigletError(f"{source} is a text file, not a Game Boy ROM")
    if len(data) < _ENTRY_END:
        raise PigletError(f"{source} has only {len(data)} bytes, too few for a Game Boy ROM")
    header = data[:HEADER_END].ljust(HEADER_END, b"\0")
    # Some homebrew has neither the logo nor the checksum, but all of it jumps to its code.
    could_run = header[MAPPER] in _SUPPORTED_MAPPERS and _JUMPS & set(header[_ENTRY:_ENTRY_END])
    if header[CHECKSUM] != header_checksum(header) and not could_run:
        raise PigletError(f"{source} is not a Game Boy ROM: it has no valid header")
