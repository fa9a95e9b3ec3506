"""The container: a signature, a version, then chunks whose checksums form a chain."""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from piglet.errors import PigletError
from piglet.files import MIB

SIGNATURE = b"\x89PIGLET\n"
VERSION = 2
PREAMBLE = SIGNATURE + struct.pack("<I", VERSION)
MAX_CHUNK = 512 * MIB

_HEAD = struct.Struct("<cII")  # Kind, length, checksum.


class End(NamedTuple):
    """Where the next chunk goes, and the checksum that it continues."""

    offset: int = len(PREAMBLE)
    checksum: int = 0


class Packed(NamedTuple):
    """A chunk that has no place in a file yet."""

    kind: bytes
    packed: bytes


class Chunk(NamedTuple):
    kind: bytes
    packed: bytes
    end: End

    def unpack(self, limit: int = MAX_CHUNK) -> bytes:
        decompressor = zlib.decompressobj()
        try:
            payload = decompressor.decompress(self.packed, limit)
        except zlib.error as error:
            raise ValueError(error) from error
        if not decompressor.eof:
            raise ValueError("a chunk is too large or incomplete")
        return payload


def pack(kind: bytes, payload: bytes, effort: int = 6) -> Packed:
    return Packed(kind, zlib.compress(payload, effort))


def link(kind: bytes, packed: bytes, end: End) -> tuple[bytes, End]:
    """The chunk as it is written at that end, and the end after it."""
    checksum = zlib.crc32(packed, zlib.crc32(kind, end.checksum))
    data = _HEAD.pack(kind, len(packed), checksum) + packed
    return data, End(end.offset + len(data), checksum)


def encode(kind: bytes, payload: bytes, end: End, effort: int = 6) -> tuple[bytes, End]:
    return link(*pack(kind, payload, effort), end)


def read(file: BinaryIO, path: Path, size: int) -> Iterator[Chunk]:
    """Every chunk up to the first that is cut or damaged."""
    read_version(file, path)
    return read_from(file, End(), size)


def read_from(file: BinaryIO, end: End, size: int) -> Iterator[Chunk]:
    if end.offset < size:  # A pipe has no size, and cannot seek.
        file.seek(end.offset)
    while len(head := file.read(_HEAD.size)) == _HEAD.size:
        kind, length, checksum = _HEAD.unpack(head)
        offset = end.offset + _HEAD.size + length
        if offset > size:
            return
        packed = file.read(length)
        if not packed or zlib.crc32(packed, zlib.crc32(kind, end.checksum)) != checksum:
            return
        end = End(offset, checksum)
        yield Chunk(kind, packed, end)


def read_version(file: BinaryIO, path: Path) -> int:
    preamble = file.read(len(PREAMBLE))
    if not preamble:
        raise PigletError(f"{path} is an empty file, not a session")
    if not preamble.startswith(SIGNATURE):
        raise PigletError(f"{path} is not a Piglet session")
    version = int.from_bytes(preamble[len(SIGNATURE) :], "little")
    if version > VERSION:
        raise PigletError(
            f"{path} is in session format version {version}, and this Piglet reads up to "
            f"version {VERSION}; upgrade Piglet"
        )
    if version < 1:
        raise PigletError(f"{path} is damaged: it has no format version")
    return version
