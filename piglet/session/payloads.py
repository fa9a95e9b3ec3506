"""What is inside each kind of chunk. Every decoder raises `ValueError` on nonsense."""

import json
import math
import struct
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Annotated, Any, NamedTuple, TypeVar

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from piglet.files.schema import convert
from piglet.gameboy import Model
from piglet.learner import Knowledge

HEADER, STATE, SAVE, PLAY, KNOWLEDGE = b"H", b"S", b"B", b"P", b"K"

JUMP = np.dtype([("after", "<u4"), ("to", "<u4")])
CHECKSUM = np.dtype([("moment", "<u4"), ("value", "<u4")])
CRASH = np.dtype([("moment", "<u4"), ("opcode", "u1"), ("address", "<u2")])

_PLAY_HEAD = struct.Struct("<IIIIId")
_ARRAY_TYPES = {np.dtype(code).newbyteorder("<").str for code in "?bBhHiIqQefd"}

_Count = Annotated[int, Meta(ge=0)]
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Header:
    rom_sha256: str
    rom_title: str
    rom_source: str
    rom_mends: list[str]
    rom_model: str  # What the ROM's header asks for.
    model: Model
    pyboy: str
    created: str
    parts: Annotated[list[str], Meta(min_length=3, max_length=3)]  # Interest, brain, backtracker.
    settings: dict[str, Any]
    origin: _Count  # Frames of given inputs before the agent's own.
    has_state: bool
    has_save: bool

    def encode(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def decode(cls, payload: bytes) -> "Header":
        try:
            return _json(payload, cls)
        except ValueError as error:
            raise ValueError(f"its header is not valid: {error}") from error


class Stretch(NamedTuple):
    """About a second of play."""

    buttons: bytes
    interest: NDArray[np.float16]
    jumps: NDArray[np.void]
    checksums: NDArray[np.void]
    crashes: NDArray[np.void]
    best: int
    seconds: float

    def encode(self) -> bytes:
        tables = self.jumps, self.checksums, self.crashes
        head = _PLAY_HEAD.pack(len(self.buttons), *map(len, tables), self.best, self.seconds)
        # Low bytes and then high bytes, which compress far better apart.
        planes = self.interest.astype("<f2").view(np.uint8).reshape(-1, 2).T.tobytes()
        return b"".join([head, self.buttons, planes, *(table.tobytes() for table in tables)])

    @classmethod
    def decode(cls, payload: bytes) -> "Stretch":
        if len(payload) < _PLAY_HEAD.size:
            raise ValueError("a chunk of play is too short")
        frames, *counts, best, seconds = _PLAY_HEAD.unpack_from(payload)
        reader = _Reader(payload, _PLAY_HEAD.size)
        buttons = reader.take(np.dtype(np.uint8), frames).tobytes()
        planes = reader.take(np.dtype(np.uint8), 2 * frames).reshape(2, frames)
        interest = np.ascontiguousarray(planes.T).view("<f2").ravel()
        jumps, checksums, crashes = map(reader.take, (JUMP, CHECKSUM, CRASH), counts)
        if not (0 <= seconds < 1e9 and np.isfinite(interest).all()):
            raise ValueError("a chunk of play holds an impossible number")
        return cls(buttons, interest, jumps, checksums, crashes, best, seconds)


def encode_knowledge(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    index = json.dumps([[name, a.dtype.str, a.shape] for name, a in arrays.items()]).encode()
    return b"".join([struct.pack("<I", len(index)), index, *(a.tobytes() for a in arrays.values())])


def decode_knowledge(payload: bytes) -> Knowledge:
    start = 4 + int.from_bytes(payload[:4], "little")
    reader = _Reader(payload, start)
    arrays = {}
    try:
        for name, kind, shape in _json(payload[4:start], list[tuple[str, str, list[_Count]]]):
            if kind not in _ARRAY_TYPES:
                raise ValueError(f"{name} is no array of numbers")
            arrays[name] = reader.take(np.dtype(kind), math.prod(shape)).reshape(shape)
    except OverflowError as error:
        raise ValueError(error) from error
    return arrays


class _Reader:
    def __init__(self, payload: bytes, offset: int) -> None:
        self._payload, self._offset = payload, offset

    def take(self, kind: np.dtype[Any], count: int) -> NDArray[Any]:
        array = np.frombuffer(self._payload, kind, count, self._offset)
        self._offset += array.nbytes
        return array


def _json(payload: bytes, schema: type[_Value]) -> _Value:
    # msgspec's own parser refuses the lone surrogates by which a path keeps bytes of any encoding.
    try:
        return convert(json.loads(payload), schema)
    except RecursionError as error:
        raise ValueError("JSON is nested too deeply") from error
