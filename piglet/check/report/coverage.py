"""What the play ran and read of the ROM, by function and by bank."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from piglet.check.detection.code import BANK, RST_38
from piglet.check.report.results import BankCoverage, Coverage
from piglet.gameboy.trace import DATA_MARK_BYTES, instructions

_CELL = 256  # Bytes for each letter of a bank's map.
_PADDING = re.compile(rb"\x00{64,}|\xff{64,}")
_HEADER = range(0x104, 0x150)
_ENDS = frozenset({0x18, 0xC3, 0xC9, 0xD9, 0xE9})  # jr, jp, ret, reti and jp hl.
_BRANCHES_TO = (b"\xcd", b"\xc3")
_CURVE_POINTS = 200


def measure(
    bits: NDArray[np.uint8],
    rom: bytes,
    labels: Sequence[tuple[int, str]],
    curve: list[tuple[int, int]],
    entered: NDArray[np.uint8] | None = None,
) -> Coverage:
    """`bits` are an outcome's, and `entered` those of its changed machines.

    `labels` are offsets in the ROM with their names, in order.
    """
    ran, read = np.unpackbits(bits, 1).astype(np.bool_)
    used = np.ones(len(rom), np.bool_)
    for padding in _PADDING.finditer(rom):
        used[padding.start() : padding.end()] = False
    reached, unreached = [], []
    for (start, name), (following, _) in pairwise([*labels, (len(rom), "")]):
        stop = min(following, (start // BANK + 1) * BANK)
        if ran[start]:
            reached.append(name)
        elif start not in _HEADER and _is_code(rom, start, stop, read):
            unreached.append(name)
    rows = (flags.reshape(-1, BANK) for flags in (used, ran & used, read & used & ~ran))
    banks = [_bank(number, *flags) for number, flags in enumerate(zip(*rows, strict=True))]
    points = [*curve[: -2 : len(curve) // _CURVE_POINTS + 1], *curve[-2:]]
    more = 0 if entered is None else np.unpackbits(entered, 1).any(axis=0) & used & ~(ran | read)
    banks = [bank for bank in banks if bank.used]
    return Coverage(reached, unreached, banks, points, int(np.count_nonzero(more)))


def _bank(
    number: int, used: NDArray[np.bool_], ran: NDArray[np.bool_], read: NDArray[np.bool_]
) -> BankCoverage:
    cells = [flags.reshape(-1, _CELL).any(axis=1) for flags in (ran, read, used)]
    letters = "".join(np.select(cells, ["#", "r", "."], " "))
    return BankCoverage(number, int(used.sum()), int(ran.sum()), int(read.sum()), letters)


def _is_code(rom: bytes, start: int, stop: int, read: NDArray[np.bool_]) -> bool:
    """A guess, since symbol files do not say: it was not read as data, and decodes as a routine."""
    if read[start + DATA_MARK_BYTES - 1 : stop - DATA_MARK_BYTES + 1][:DATA_MARK_BYTES].any():
        return False
    body = rom[start:stop]
    ends = list(_ends(body))
    if ends and not body[ends[-1] :].strip(b"\0\xff"):
        return True
    # Constants may follow a function, and one routine may run on into the next.
    address = (start % BANK + (BANK if start >= BANK else 0)).to_bytes(2, "little")
    fixed_and_own = rom[:BANK] + rom[start // BANK * BANK :][:BANK]
    called = any(opcode + address in fixed_and_own for opcode in _BRANCHES_TO)
    return called and (bool(ends) or not read[start])


def _ends(body: bytes) -> Iterator[int]:
    """The offset after each instruction that leaves for good, for as long as it looks like code."""
    for offset, instruction in instructions(body):
        if instruction[0] == RST_38 or body.startswith(bytes(4), offset):
            return
        if instruction[0] in _ENDS:
            yield offset + len(instruction)
