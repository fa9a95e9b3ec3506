"""Names an address after the nearest symbol before it, in the same bank."""

import re
from bisect import bisect_right
from collections.abc import Mapping

from piglet.check.detection.code import BANK, ROM_END
from piglet.check.report.results import Place
from piglet.gameboy.trace import Location
from piglet.goals import Symbol
from piglet.goals.symbols import SDCC_STATIC

_REGION_EDGES = (0x0000, 0x4000, 0x8000, 0xA000, 0xC000, 0xD000, 0xE000, 0xFF80, 0x10000)
# A program with no banks may be linked as one bank 0 that runs on from these regions' neighbours.
_FLAT_STARTS = {0x4000: 0x0000, 0xD000: 0xC000}
# GBDK's `.noi` and `.sym` list among the addresses things that are none.
_NOT_A_PLACE = re.compile(
    r"""
    \. | [lsb]__                                   # The linker's own, and the extents of areas.
    | b_ | _*bank_ | _*mute_mask_ | _+start_save$  # Bank numbers and other constants.
    | _?(rRAMG|rRAMB|rROMB[01]|RTC_\w+_REG)$       # The mapper's registers, at ROM addresses.
    | (A|C|X?G|X?F\w+|L[\w.]+)\$.*\$\d+$           # What SDCC's `--debug` adds.
    | GBVM(_END)?\$ | __+func_                     # What GB Studio adds, as a second name.
    """,
    re.VERBOSE,
)
_SOURCE_LINE = re.compile(r"C\$([\w.]+)\$(\d+)\$")

_Named = list[tuple[str, Symbol]]


class Names:
    """A symbol file's names for places."""

    def __init__(self, symbols: Mapping[str, Symbol]) -> None:
        self._places: _Named = []
        self._lines: _Named = []
        for name, symbol in symbols.items():
            places = [place for place in (symbol, *symbol.namesakes) if not place.is_constant]
            if line := _SOURCE_LINE.match(name):
                self._lines += [(f"{line[1]}:{line[2]}", place) for place in places]
            elif static := SDCC_STATIC.match(name):
                self._places += [(static["name"], place) for place in places]
            elif not _NOT_A_PLACE.match(name):
                self._places += [(name, place) for place in places]

    def nearest(self, bank: int | None, address: int) -> str | None:
        """For example `DrawMap+$1C`. The bank is known for ROM only."""
        if (found := self._before(self._places, bank, address)) is None:
            return None
        offset, name = found
        return f"{name}+${offset:X}" if offset else name

    def _line(self, bank: int, address: int) -> str | None:
        """Only in the same function, since a library has no lines."""
        line, name = (self._before(named, bank, address) for named in (self._lines, self._places))
        return line[1] if line and name and line[0] <= name[0] else None

    def _before(self, named: _Named, bank: int | None, address: int) -> tuple[int, str] | None:
        """The nearest, with its distance."""
        index = bisect_right(_REGION_EDGES, address)
        start, stop = _REGION_EDGES[index - 1 : index + 1]
        banks = {place.bank for _, place in self._places if start <= place.address < stop}
        if start in _FLAT_STARTS and banks == {0} and bank in (1, None):
            start, bank = _FLAT_STARTS[start], 0
        elif bank is None:
            bank = 1 if start in _FLAT_STARTS else 0  # As at power-on.
            if banks - {bank}:
                return None  # The game switches banks here, so any name would be a guess.
        near = [
            (address - place.address, name.startswith("_"), name)
            for name, place in named
            if start <= place.address <= address and place.bank == bank
        ]
        if not near:
            return None
        offset, _, name = min(near)
        return offset, name

    def place(self, location: Location) -> Place:
        bank = location.bank if location.address < ROM_END else None
        line = self._line(bank, location.address) if self._lines and bank is not None else None
        return Place(bank, location.address, self.nearest(bank, location.address), line)

    def labels(self, rom_size: int) -> list[tuple[int, str]]:
        """One name for each offset in the ROM that has any, in order and without local labels."""
        named: dict[int, str] = {}
        for name, place in sorted(self._places, key=lambda p: (p[0].startswith("_"), p[0])):
            if "." not in name and (offset := offset_of(place, rom_size)) is not None:
                named.setdefault(offset, name)
        return sorted(named.items())


def offset_of(symbol: Symbol, rom_size: int) -> int | None:
    """Where it lies in the ROM, if it does."""
    if symbol.is_constant or symbol.address >= ROM_END:
        return None
    offset = symbol.address + (max(symbol.bank - 1, 0) * BANK if symbol.address >= BANK else 0)
    return offset if offset < rom_size else None


def function_of(symbol: str | None) -> str | None:
    """`DrawMap`, of `DrawMap.row+$1C`."""
    return symbol and re.split(r"[.+]", symbol)[0]
