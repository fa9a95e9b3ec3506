"""Symbol files: the `.sym` and `.map` of RGBDS, and the `.noi`, `.sym` and `.map` of GBDK."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from piglet.errors import PigletError
from piglet.files import MIB, read_text
from piglet.gameboy import addresses

MAX_SYMBOL_FILE = 32 * MIB

_MAX_LINE = 1024
_NAME = r"(?P<name>[A-Za-z_.][\w.@#$]{0,255})"
_HEX = "[0-9A-Fa-f]"
# SDCC's `--debug` lists what is `static` in a file, as in `Fplayer$hurt$0$0`.
SDCC_STATIC = re.compile(r"(?a)F\w+\$(?P<name>\w+)\$[\d_]+\$\d+$")


@dataclass(frozen=True)
class Symbol:
    """What a name stands for: a place in memory, or a number."""

    bank: int
    address: int  # Of a constant, its value.
    is_constant: bool = False
    namesakes: tuple["Symbol", ...] = ()  # Other things that the file calls by the same name.
    is_word: bool = False  # It is known to hold a signed word, as GB Studio's variables do.


_Entries = Iterator[tuple[str, Symbol]]


def read_symbols(path: Path) -> dict[str, Symbol]:
    """One file's names, with a C name's leading underscore as the linker wrote it."""
    text = read_text(path, MAX_SYMBOL_FILE, "a symbol file")
    lines = [line[:_MAX_LINE].strip() for line in text.split("\n")]
    # Three linkers write a `.map`, so the content decides, never the file's name.
    read = next((read for sign, read in _FORMATS if any(map(sign.match, lines))), _read_sym)
    meanings: dict[str, dict[Symbol, None]] = {}
    for name, symbol in read(lines):
        meanings.setdefault(name, {})[symbol] = None
    statics: dict[str, dict[Symbol, None]] = {}
    for match in filter(None, map(SDCC_STATIC.match, meanings)):
        if meanings.keys().isdisjoint([match["name"], f"_{match['name']}"]):
            statics.setdefault(f"_{match['name']}", {}).update(meanings[match.string])
    meanings |= statics
    if not meanings:
        raise PigletError(f"{path} holds no symbols in RGBDS or GBDK form")
    return {
        name: replace(first, namesakes=tuple(others)) if others else first
        for name, (first, *others) in meanings.items()
    }


_SYM_LABEL = re.compile(rf"(?a)(?P<bank>{_HEX}{{1,4}}):(?P<address>{_HEX}{{1,4}})\s+{_NAME}")
_SYM_CONSTANT = re.compile(rf"(?a)(?P<value>{_HEX}{{2}}|{_HEX}{{4}}|{_HEX}{{8}})\s+{_NAME}\s*(;|$)")


def _read_sym(lines: Iterable[str]) -> _Entries:
    """`02:d000 wErrors` is a label, and `09 MAX_LIVES` a signed 32-bit constant."""
    area = ""
    for line in lines:
        if line.startswith("; Area:"):
            area = line  # GBDK 2 says bank 1 for every bank, and has the right one only here.
        elif match := _SYM_LABEL.match(line):
            bank = _bank_of(area) or int(match["bank"], 16)
            yield match["name"], Symbol(bank, int(match["address"], 16))
        elif match := _SYM_CONSTANT.match(line):
            value = int.from_bytes(bytes.fromhex(match["value"].zfill(8)), signed=True)
            yield match["name"], Symbol(0, value, is_constant=True)


_NOI_ENTRY = re.compile(rf"(?a)DEF\s+{_NAME}\s+0x(?P<value>{_HEX}{{1,8}})")


def _read_noi(lines: Iterable[str]) -> _Entries:
    """`DEF _main 0x24000`, with the bank above the address."""
    for match in filter(None, map(_NOI_ENTRY.match, lines)):
        yield match["name"], Symbol(*divmod(int(match["value"], 16), addresses.SIZE))


# RGBDS writes `ROMX bank #2:`. Its first versions wrote `Bank #0 (HOME):`, and `BSS:` for RAM.
_RGBDS_HEADING = re.compile(r"(?ai)(\w+ )?bank #(?P<bank>\d{1,5})( \(\w+\))?:|(?!section)\w+:$")
_RGBDS_ENTRY = re.compile(rf"(?a)\$(?P<address>{_HEX}{{4}})\s+=\s+{_NAME}")


def _read_rgbds_map(lines: Iterable[str]) -> _Entries:
    """`$4000 = Title`, under a heading that gives the bank."""
    bank = 0
    for line in lines:
        if match := _RGBDS_HEADING.match(line):
            bank = int(match["bank"] or 0)
        elif match := _RGBDS_ENTRY.match(line):
            yield match["name"], Symbol(bank, int(match["address"], 16))


_VALUE = rf"(?P<value>{_HEX}{{8}}|{_HEX}{{4}})"
_GBDK_AREA = re.compile(rf"(?a)(?P<area>\S.*?)\s+{_HEX}+\s+{_HEX}+ =\s+\d+\. bytes")
_GBDK_ENTRY = re.compile(rf"(?a){_VALUE}\s+{_NAME}")


def _read_gbdk_map(lines: Iterable[str]) -> _Entries:
    """`0002C0A0  _score`. A narrow map has three on a line, with their names cut short."""
    area = ""
    for line in lines:
        if ". bytes" in line and (match := _GBDK_AREA.match(" ".join(line.split()))):
            area = match["area"]
            continue
        for column in line.split("|"):
            if match := _GBDK_ENTRY.match(column.strip()):
                yield match["name"], _in_area(area, int(match["value"], 16))


_OLD_GBDK_ENTRY = re.compile(rf"(?a)(?!BASE\s|SIZE\s){_NAME}\s+{_VALUE}$")


def _read_old_gbdk_map(lines: Iterable[str]) -> _Entries:
    """`_score C0A0`, under `AREA _DATA`, as GBDK 2 and early GB Studio wrote it."""
    area = ""
    for line in lines:
        if line.startswith("AREA"):
            area = line
        elif match := _OLD_GBDK_ENTRY.match(line):
            yield match["name"], _in_area(area, int(match["value"], 16))


def _in_area(area: str, value: int) -> Symbol:
    bank, address = divmod(value, addresses.SIZE)
    # The absolute area has sizes, bank numbers and the mapper's registers, but nothing in ROM.
    if ".ABS." in area and address < addresses.BANKED_ROM.stop:
        return Symbol(0, value, is_constant=True)
    return Symbol(bank or _bank_of(area), address)


def _bank_of(area: str) -> int:
    """Older linkers give the bank only in the area's name, as in `_CODE_2`."""
    numbered = re.search(r"(?a)_(\d{1,3})$", area)
    return int(numbered[1]) if numbered else 0


# A line that only one format has, and that format's reader.
_FORMATS: tuple[tuple[re.Pattern[str], Callable[[Iterable[str]], _Entries]], ...] = (
    (_SYM_LABEL, _read_sym),
    (_NOI_ENTRY, _read_noi),
    (_RGBDS_ENTRY, _read_rgbds_map),
    (re.compile("GLOBALS$"), _read_old_gbdk_map),
    (re.compile(rf"Value\s+Global|0000{_HEX}{{4}}\s"), _read_gbdk_map),
)
