"""Numbers that lie in several bytes of RAM, and how the goal language spells them."""

from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.gameboy.machine import Bytes

Integers = NDArray[np.int64]


class Binary(NamedTuple):
    """A binary number, times a scale. Its bytes are columns of `Lab.ram`, lowest first."""

    columns: tuple[int, ...]
    scale: Fraction = Fraction(1)
    is_signed: bool = False  # Only for two bytes in a row, with the low one first.
    modulus: int = 0  # If the number's higher bits hold something else.

    def values(self, rows: Bytes) -> Integers:
        whole = rows[:, self.columns].astype(np.int64) @ 256 ** np.arange(len(self.columns))
        if self.is_signed:
            whole = (whole ^ 0x8000) - 0x8000
        scaled = whole * self.scale.numerator // self.scale.denominator
        return np.asarray(scaled % self.modulus if self.modulus else scaled)

    def expression(self, addresses: Integers) -> str:
        places = addresses[list(self.columns)].tolist()
        steps = {high - low for low, high in pairwise(places)}
        if self.is_signed:
            number = f"signed(${places[0]:04X}, 2)"
        elif steps in ({1}, {-1}):
            width = f", {len(places)}" if len(places) > 2 else ""
            number = f"word{'_be' * (steps == {-1})}(${min(places):04X}{width})"
        else:
            number = _sum(places, 256)
        times = f" * {abs(self.scale.numerator)}" if abs(self.scale.numerator) > 1 else ""
        over = f" / {self.scale.denominator}" if self.scale.denominator > 1 else ""
        cut = f" % {self.modulus}" if self.modulus else ""
        return f"{'-' * (self.scale < 0)}{number}{times}{over}{cut}"


class Digits(NamedTuple):
    """A number with one digit of some base in each of a row of bytes, lowest first."""

    base: int
    is_bcd: bool = False  # Each byte holds two decimal digits, one in each half.
    zero: int = 0  # The byte that stands for 0.
    columns: tuple[int, ...] = ()
    scale: int = 1

    @classmethod
    def forms(cls, zero: int) -> list["Digits"]:
        """The ways in which games store a score. The last is plain binary."""
        return [cls(10, zero=zero), cls(100, is_bcd=True), cls(100), cls(256)]

    @property
    def room(self) -> int:
        """The largest value that it can hold."""
        return int(self.base ** len(self.columns) - 1) * self.scale

    def values(self, rows: Bytes) -> Integers:
        """It is -1 in a row where some byte is no digit."""
        digits = rows[:, self.columns].astype(np.int64) - self.zero
        if self.is_bcd:
            digits = np.where(digits & 15 < 10, (digits >> 4) * 10 + (digits & 15), -1)
        values = digits @ self.base ** np.arange(len(self.columns)) * self.scale
        return np.where(((digits >= 0) & (digits < self.base)).all(axis=1), values, -1)

    def bytes_for(self, value: int) -> dict[int, int]:
        """What to write to each column, for a value before it is scaled."""
        digits = [value // self.base**place % self.base for place in range(len(self.columns))]
        stored = [digit // 10 * 16 + digit % 10 if self.is_bcd else digit for digit in digits]
        return {column: byte + self.zero for column, byte in zip(self.columns, stored, strict=True)}

    def expression(self, addresses: Integers) -> str:
        places, width = addresses[list(self.columns)].tolist(), len(self.columns)
        first, order = f"${min(places):04X}", "_be" if places[0] > places[-1] else ""
        if abs(np.diff(places)).max(initial=1) > 1:
            number = _sum(places, self.base)
            number = f"({number} - {self.zero} * {'1' * width})" if self.zero else number
        elif self.is_bcd or self.base == 10:
            number = f"{'bcd' if self.is_bcd else 'digits'}{order}({first}, {width})"
            number = f"({number} - {self.zero} * {'1' * width})" if self.zero else number
        elif self.base == 256:
            number = Binary(self.columns).expression(addresses)
        else:
            number = _sum(places, self.base)
        return f"{number} * {self.scale}" if self.scale > 1 else number


def _sum(places: list[int], base: int) -> str:
    terms = [f"[${at:04X}]" + f" * {base**power}" * (power > 0) for power, at in enumerate(places)]
    return f"({' + '.join(terms)})" if len(terms) > 1 else terms[0]
