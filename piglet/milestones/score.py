"""Finds the score: a number in RAM that rises, and whose digits are drawn side by side."""

import zlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.gameboy import FRAME_RATE, addresses
from piglet.gameboy.machine import Bytes
from piglet.milestones.scenery import TILE_MAPS

Numbers = NDArray[np.int64]

_ALL = np.arange(addresses.SIZE)
_RAM = np.concatenate([_ALL[addresses.WORK_RAM], _ALL[addresses.HIGH_RAM]])
_KEPT = np.concatenate([_RAM, _ALL[TILE_MAPS], _ALL[addresses.SPRITES][2::4]])  # Then tiles.
_SAMPLES_SEARCHED = 96
_FEWEST_RISES = 5
_RISES_A_FALL = 1.5  # A new game starts the score again.
_RISES_A_DIP = 3  # More, for a fall that leaves over half.
_AGREEMENT = 0.8  # Of the samples. The screen is sometimes busy with something else.
_LAGGING_AGREEMENT = 0.5  # For the other digits of a long number: games count up to a score.
_MOST_ZEROS = 4
_CANDIDATES_TRIED = 60


class Encoding(NamedTuple):
    reader: str  # As the goal language calls it.
    base: int
    size: int
    as_tiles: bool = False  # Each digit is kept as the number of the tile that draws it.

    def zero(self, ram: Numbers, first: Numbers) -> Numbers:
        """What stands for 0. A score begins with one."""
        leading: Numbers = ram[0, first + (0 if self.reader.endswith("_be") else self.size - 1)]
        return leading * self.as_tiles

    def read(self, ram: Numbers, first: Numbers) -> Numbers:
        """A column for each first byte, and a row for each sample. Malformed ones are -1."""
        value = np.zeros((len(ram), len(first)), np.int64)
        sound = np.ones(value.shape, np.bool_)
        zero = self.zero(ram, first)
        for offset in range(self.size)[:: 1 if self.reader.endswith("_be") else -1]:
            byte = (ram[:, first + offset] - zero) & 255
            if self.base == 100:
                byte = np.where(byte & 15 < 10, (byte >> 4) * 10 + (byte & 15), 100)
            value, sound = value * self.base + byte, sound & (byte < self.base)
        return np.where(sound, value, -1)


_ENCODINGS = [
    Encoding(f"{reader}{order}", base, size)
    for reader, base, sizes in (("bcd", 100, (1, 2, 3)), ("digits", 10, (2, 3, 4, 5, 6)))
    for size in sizes
    for order in ("", "_be")
]
_ENCODINGS += [Encoding("digits_be", 10, size, True) for size in (3, 4, 5, 6)]
_ENCODINGS += [Encoding("byte", 256, 1), Encoding("word", 256, 2), Encoding("word_be", 256, 2)]


class Score(NamedTuple):
    goal: str  # In the goal language.
    values: dict[int, int]  # As drawn, by frame.


def sample(memory: Bytes) -> bytes:
    return zlib.compress(memory[_KEPT].data, 1)


def find_score(samples: Mapping[int, bytes]) -> Score | None:
    """The samples are of play, by frame and in order."""
    if len(samples) <= _FEWEST_RISES:
        return None
    frames = list(samples)[:: -(-len(samples) // _SAMPLES_SEARCHED)]
    ram, tiles = np.hsplit(np.array([_unpack(samples[at]) for at in frames], np.int64), [len(_RAM)])
    drawn = []
    for encoding, first, values in _rising(ram, np.array(frames)):
        if scale := _drawn_scale(values, tiles):
            # Of readings that agree, the longest has room to grow, and a high score comes later.
            plainness = not encoding.as_tiles, encoding.size, not encoding.reader.endswith("_be")
            rank = values.max() * scale, plainness, -first
            drawn.append((rank, encoding, first, scale))
    if not drawn:
        return None
    _, encoding, first, scale = max(drawn)
    own = np.array([_unpack(data)[first : first + encoding.size] for data in samples.values()])
    values = encoding.read(own.astype(np.int64), np.zeros(1, np.int64))[:, 0] * scale
    size = f", {encoding.size}" if encoding.base < 256 else ""
    goal = f"{encoding.reader}(${_RAM[first]:04X}{size})"
    if zero := int(encoding.zero(ram, np.array([first]))[0]):
        goal += f" - {zero} * {'1' * encoding.size}"
    return Score(goal, dict(zip(samples, values.tolist(), strict=True)))


def _unpack(data: bytes) -> Bytes:
    return np.frombuffer(zlib.decompress(data), np.uint8)


def _rising(ram: Numbers, frames: Numbers) -> Iterator[tuple[Encoding, int, Numbers]]:
    """The numbers that rise most often and are no clock."""
    lively = np.flatnonzero((ram[1:] != ram[:-1]).sum(axis=0) >= _FEWEST_RISES)
    seconds = np.diff(frames)[:, None] / FRAME_RATE
    found = []
    for encoding in _ENCODINGS:
        first = np.unique(lively[:, None] - np.arange(encoding.size))
        first = first[(first >= 0) & (first + encoding.size <= len(_RAM))]
        values = encoding.read(ram, first)
        steps = np.diff(values, axis=0)
        rises, falls = (steps > 0).sum(axis=0), (steps < 0).sum(axis=0)
        ticks = ((steps > 0) & (abs(steps - seconds) < 1)).sum(axis=0)
        dips = ((steps < 0) & (2 * values[1:] > values[:-1])).sum(axis=0)
        fit = rises >= _FEWEST_RISES + _RISES_A_FALL * falls + _RISES_A_DIP * dips
        fit &= values.min(axis=0) >= 0
        fit &= (ticks < _AGREEMENT * len(steps)) & (values.max(axis=0) >= 10)
        found += [
            (falls[at] - rises[at], encoding, int(first[at]), values[:, at])
            for at in np.flatnonzero(fit)
        ]
    found.sort(key=lambda candidate: candidate[:3])
    series: set[bytes] = set()
    for _, encoding, start, values in found:
        series.add(values.tobytes())
        if len(series) > _CANDIDATES_TRIED:
            return
        if len(set(values)) > _FEWEST_RISES:
            yield encoding, start, values


def _drawn_scale(values: Numbers, tiles: Numbers) -> int:
    """0 if the number is not drawn. Otherwise 1, or 10 for each zero that is drawn after it."""
    places = [10**power for power in range(len(str(values.max())))]
    # A leading zero may be blank, so only samples that reach a place can speak for it.
    digits = [(values >= place, values // place % 10) for place in places]
    for power, (has, digit) in enumerate(digits):
        if len(set(digit[has])) < 3:
            continue
        cells = np.flatnonzero(tiles[has].min(axis=0) != tiles[has].max(axis=0))
        zeros = tiles[has][:, cells] - digit[has, None]
        usual = np.median(zeros, axis=0)
        for at in np.flatnonzero((zeros == usual).mean(axis=0) >= _AGREEMENT):
            last = int(cells[at]) + power
            if scale := _scale_at(digits, tiles - int(usual[at]), last):
                return scale
    return 0


def _scale_at(digits: list[tuple[NDArray[np.bool_], Numbers]], shown: Numbers, last: int) -> int:
    """`shown` is the digit in each cell, and the number should end in the `last`."""
    enough = _LAGGING_AGREEMENT if len(digits) > 2 else _AGREEMENT
    if not len(digits) - 1 <= last < shown.shape[1] - _MOST_ZEROS or any(
        np.mean(shown[has, last - power] == digit[has]) < enough
        for power, (has, digit) in enumerate(digits)
    ):
        return 0
    for zeros, cell in enumerate(shown.T[last + 1 : last + 1 + _MOST_ZEROS]):
        if np.mean(cell == 0) < _AGREEMENT:
            goes_on = np.mean((cell >= 0) & (cell < 10)) >= _AGREEMENT and len(set(cell)) > 1
            return 0 if goes_on else int(10**zeros)
    return 0
