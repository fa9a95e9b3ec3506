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
    RAM_BANKS,
    RAM_SIZE,
    TITLE,
    header_checksum,
    mend,
)
from piglet.gameboy.unpack import unpack

BUNDLED = bundled.FOLDER
DEFAULT_GAME = "truffle-trot"

_ENTRY_END, _COLOUR = 0x104, 0x143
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
_OTHER_FILES = {
    rb"(?s).{4}\x24\xff\xae\x51.{170}\x96": "a Game Boy Advance ROM, which Piglet cannot play",
    rb"(?is)(\xef\xbb\xbf)?\s*<(!doctype|html|head|body|\?xml|!--)": "a web page, not a ROM",
    rb"version https://git-lfs": "a Git LFS pointer, not the ROM itself",
    rb"7z\xbc\xaf|Rar!|\xfd7zXZ|BZh[1-9]1AY": "an archive that is not zip or gzip; unpack it first",
    rb"NES\x1a": "a NES ROM, which Piglet cannot play",
    rb"\x89PNG|GIF8[79]a|\xff\xd8\xff[\xe0\xe1]|%PDF": "a picture or document, not a ROM",
    rb"\x00\x05\x16\x07": "a macOS resource file, not the ROM itself",
    rb"\x89PIGLET": "a Piglet session, not a ROM",
    rb"[\t\n\r -~]+\Z": "a text file, not a ROM",
}


@dataclass(frozen=True, repr=False)
class Rom:
    data: bytes  # Mended.
    sha256: str  # Of the unpacked file, before mending.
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
        return self.data[MAPPER] in (1, 2, 3)

    @property
    def has_ram(self) -> bool:
        """An MBC2 has its own, which the header does not count."""
        return bool(self.data[RAM_SIZE]) or self.data[MAPPER] in (5, 6)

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
    _refuse_other_files(original, source)
    _refuse_other_mappers(original.ljust(HEADER_END, b"\0"), source)
    data, done = mend(original, mends)
    return Rom(data, hashlib.sha256(original).hexdigest(), source, done)


def _has_logo(data: bytes) -> bool:
    return data[_ENTRY_END:].startswith(b"\xce\xed\x66\x66")


def _refuse_other_files(data: bytes, source: str) -> None:
    if _has_logo(data):
        return
    for signature, kind in _OTHER_FILES.items():
        if re.match(signature, data[:4096]):
            raise PigletError(f"{source} is {kind}")
    if len(data) < _ENTRY_END:
        raise PigletError(f"{source} has only {len(data)} bytes, too few for a Game Boy ROM")


def _refuse_other_mappers(data: bytes, source: str) -> None:
    mapper = data[MAPPER]
    if mapper in _SUPPORTED_MAPPERS:
        return
    if not _has_logo(data) and data[CHECKSUM] != header_checksum(data):
        raise PigletError(f"{source} is not a Game Boy ROM: it has no valid header")
    name = _OTHER_MAPPERS.get(mapper, "unknown")
    raise PigletError(f"{source} needs the mapper {mapper:02X} ({name}), which is not supported")
