"""A seal shows that Piglet wrote a file, and that nobody has changed it since.

It is the SHA-256 of the rest of the file, kept where the format allows a comment. It lies in the
file itself so that it still holds after the folder is copied, or restored on another machine.
"""

import hashlib
import mmap
import re
import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

_LABEL = b"Piglet seal "
_TEXT_BYTES = len(_LABEL) + 64


@dataclass(frozen=True)
class Seal:
    """How one format holds a seal."""

    wrap: Callable[[bytes], bytes]  # Makes a comment in the format out of the seal's text.
    place: Callable[[mmap.mmap], int] = len  # Finds where the comment is to be inserted.

    def add(self, path: Path) -> None:
        if not path.stat().st_size:
            return
        with path.open("r+b") as file:
            with mmap.mmap(file.fileno(), 0) as data:
                place = self.place(data)
                end = self.wrap(_text(data, place, place)) + data[place:]
            file.seek(place)
            file.write(end)

    def is_intact(self, path: Path) -> bool:
        """The file must not be empty."""
        blank = self.wrap(b"?" * _TEXT_BYTES)
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            start = data.rfind(_LABEL) - blank.index(b"?" * _TEXT_BYTES)
            stop = start + len(blank)
            return start >= 0 and data[start:stop] == self.wrap(_text(data, start, stop))


def _text(data: mmap.mmap, start: int, stop: int) -> bytes:
    """The seal's text for everything outside `start:stop`. A video may not fit in memory."""
    with memoryview(data) as view:
        digest = hashlib.sha256(view[:start])
        digest.update(view[stop:])
    return _LABEL + digest.hexdigest().encode()


def _png_chunk(text: bytes) -> bytes:
    chunk = b"tEXtComment\0" + text
    return struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))


def _before_last(count: int) -> Callable[[mmap.mmap], int]:
    return lambda data: max(len(data) - count, 0)


def _after_comments(data: mmap.mmap) -> int:
    line = re.search(rb"(?m)^(?!#)", data)
    return line.start() if line else 0


def _before_bess_blocks(data: mmap.mmap) -> int:
    """BESS leaves the space before its blocks to the writer. Its footer says where they begin."""
    place = int.from_bytes(data[-8:-4], "little")
    data[-8:-4] = (place + _TEXT_BYTES).to_bytes(4, "little")
    return place


PNG = Seal(_png_chunk, _before_last(12))
GIF = Seal(lambda text: b"\x21\xfe%c%b\0" % (len(text), text), _before_last(1))
MP4 = Seal(lambda text: struct.pack(">I4s", 8 + len(text), b"free") + text)
# An archive ends with its comment's length. The old length, two zeros, becomes the comment's end.
ZIP = Seal(lambda text: struct.pack("<H", len(text) + 2) + text, _before_last(2))
BESS = Seal(bytes, _before_bess_blocks)
MARKUP = Seal(lambda text: b"<!-- %b -->\n" % text)
INPUTS = Seal(lambda text: b"# %b\n" % text, _after_comments)
SYMBOLS = Seal(lambda text: b"; %b\n" % text)
STATE = Seal(lambda text: b"\0" + text)


def without_state_seal(data: bytes) -> bytes:
    """PyBoy's format has no comments, so a state's seal follows it and is taken off on reading."""
    size = 1 + _TEXT_BYTES
    return data[:-size] if data[-size:].startswith(b"\0" + _LABEL) else data
