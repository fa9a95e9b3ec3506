"""What is inside each kind of chunk. Every decoder raises `ValueError` on nonsense."""

import json
import math
import struct
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Annotated, Any, NamedTuple, TypeVar

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from piglet.files import MIB
from piglet.files.schema import convert
from piglet.game import Facts
from piglet.gameboy import Model
from piglet.learner import Knowledge
from piglet.replay.spans import Spans
from piglet.verdicts.judgement import Judgement

HEADER, STATE, SAVE, PLAY, KNOWLEDGE = b"H", b"S", b"B", b"Q", b"K"
DROPPED, KEEP_ALL, BEST_RUNS, PLAY_1 = b"D", b"A", b"R", b"P"
FACTS, JUDGEMENT = b"G", b"V"
PLAY_KINDS = PLAY, PLAY_1

MAX_STRETCH = 64 * MIB

JUMP = np.dtype([("after", "<i8"), ("to", "<i8")])
CHECKSUM = np.dtype([("moment", "<i8"), ("value", "<u4")])
CRASH = np.dtype([("moment", "<i8"), ("opcode", "u1"), ("address", "<u2")])

_SPAN = np.dtype([("first", "<i8"), ("place", "<i8")])
_RISING = ("after", "moment", "first", "place")  # Columns that are stored as differences.
_LAST_MOMENT = 1 << 60

_PLAY_HEAD = struct.Struct("<IIIIQdQ")
_PLAY_1_HEAD = struct.Struct("<IIIIId")
_PLAY_1_TABLES = {
    JUMP: np.dtype("<u4, <u4"),
    CHECKSUM: np.dtype("<u4, <u4"),
    CRASH: np.dtype("<u4, u1, <u2"),
}
_DROPPED_HEAD = struct.Struct("<IQ")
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
    """About a second of play, or what is kept of a longer time."""

    buttons: bytes
    interest: NDArray[np.float16]
    jumps: NDArray[np.void]
    checksums: NDArray[np.void]
    crashes: NDArray[np.void]
    best: int
    seconds: float
    dropped_crashes: int = 0

    def encode(self) -> bytes:
        tables = self.jumps, self.checksums, self.crashes
        counts = len(self.buttons), *map(len, tables)
        head = _PLAY_HEAD.pack(*counts, self.best, self.seconds, self.dropped_crashes)
        interest = _planes(self.interest.astype("<f2"))
        return b"".join([head, self.buttons, interest, *map(_columns, tables)])

    @classmethod
    def decode(cls, payload: bytes, kind: bytes = PLAY) -> "Stretch":
        head = _PLAY_HEAD if kind == PLAY else _PLAY_1_HEAD
        if len(payload) < head.size:
            raise ValueError("a chunk of play is too short")
        fields, reader = head.unpack_from(payload), _Reader(payload, head.size)
        buttons = reader.take(np.dtype(np.uint8), fields[0]).tobytes()
        interest = reader.planes(np.dtype("<f2"), fields[0])
        jumps, checksums, crashes = (
            reader.columns(table, count)
            if kind == PLAY
            else reader.take(narrow, count).astype(table)
            for (table, narrow), count in zip(_PLAY_1_TABLES.items(), fields[1:4], strict=True)
        )
        stretch = cls(buttons, interest, jumps, checksums, crashes, *fields[4:])
        counts_fit = max(stretch.best, stretch.dropped_crashes) < _LAST_MOMENT
        if not (counts_fit and 0 <= stretch.seconds < 1e9 and np.isfinite(interest).all()):
            raise ValueError("a chunk of play holds an impossible number")
        return stretch

    @classmethod
    def join(cls, parts: Sequence["Stretch"]) -> "Stretch":
        buttons, *arrays, bests, seconds, dropped_crashes = zip(*parts, strict=True)
        interest, jumps, checksums, crashes = map(np.concatenate, arrays)
        totals = bests[-1], sum(seconds), sum(dropped_crashes)
        return cls(b"".join(buttons), interest, jumps, checksums, crashes, *totals)


class Dropped(NamedTuple):
    """Which frames a session keeps, and how many jumps went with the others."""

    spans: Spans
    jumps: int

    def encode(self) -> bytes:
        table = np.empty(len(self.spans.firsts), _SPAN)
        table["first"], table["place"] = self.spans.firsts, self.spans.places
        return _DROPPED_HEAD.pack(len(table), self.jumps) + _columns(table)

    @classmethod
    def decode(cls, payload: bytes) -> "Dropped":
        if len(payload) < _DROPPED_HEAD.size:
            raise ValueError("its list of dead ends is too short")
        count, jumps = _DROPPED_HEAD.unpack_from(payload)
        table = _Reader(payload, _DROPPED_HEAD.size).columns(_SPAN, count)
        firsts, places = table["first"], table["place"]
        if not (
            table[:1].tolist() == [(0, 0)]
            and 0 <= min(firsts.min(), places.min()) <= max(firsts.max(), jumps) < _LAST_MOMENT
            and (np.diff(places[1:]) > 0).all()
            and (np.diff(firsts - places) > 0).all()
        ):
            raise ValueError("a dead end is out of place")
        return cls(Spans(firsts, places), jumps)


class BestRun(NamedTuple):
    """A run that was the best when a play ended."""

    moment: Annotated[int, Meta(ge=0, lt=_LAST_MOMENT)]  # Its last.
    played: Annotated[int, Meta(ge=0, lt=_LAST_MOMENT)]  # The length of the timeline by then.


def encode_best_runs(runs: Sequence[BestRun]) -> bytes:
    return json.dumps(runs).encode()


def decode_best_runs(payload: bytes) -> list[BestRun]:
    try:
        return _json(payload, list[BestRun])
    except ValueError as error:
        raise ValueError(f"its list of best runs is not valid: {error}") from error


def decode_facts(payload: bytes) -> Facts:
    try:
        return _json(payload, Facts)
    except ValueError as error:
        raise ValueError(f"its facts of the game are not valid: {error}") from error


def decode_judgement(payload: bytes) -> Judgement:
    try:
        return _json(payload, Judgement)
    except ValueError as error:
        raise ValueError(f"its verdict is not valid: {error}") from error


def _planes(values: NDArray[Any]) -> bytes:
    """All lowest bytes first, and so on up, since they compress far better apart."""
    return np.ascontiguousarray(values).view(np.uint8).reshape(-1, values.itemsize).T.tobytes()


def _columns(table: NDArray[Any]) -> bytes:
    return b"".join(
        _planes(np.diff(table[name], prepend=0) if name in _RISING else table[name])
        for name in table.dtype.names or ()
    )


def encode_knowledge(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    index = json.dumps([[name, a.dtype.str, a.shape] for name, a in arrays.items()]).encode()
    views = (a.ravel().data for a in arrays.values())  # So that they are copied only once.
    return b"".join([struct.pack("<I", len(index)), index, *views])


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

    def planes(self, kind: np.dtype[Any], count: int) -> NDArray[Any]:
        planes = self.take(np.dtype(np.uint8), kind.itemsize * count).reshape(kind.itemsize, count)
        return planes.T.copy().view(kind).ravel()

    def columns(self, kind: np.dtype[Any], count: int) -> NDArray[Any]:
        columns = {name: self.planes(kind[name], count) for name in kind.names or ()}
        table = np.empty(count, kind)
        for name, column in columns.items():
            table[name] = column.cumsum() if name in _RISING else column
        return table


def _json(payload: bytes, schema: type[_Value]) -> _Value:
    # msgspec's own parser refuses the lone surrogates by which a path keeps bytes of any encoding.
    try:
        return convert(json.loads(payload), schema)
    except RecursionError as error:
        raise ValueError("JSON is nested too deeply") from error
