"""Symbol files: RGBDS `.sym`, and GBDK's `.noi` and `.map`."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from piglet.errors import PigletError
from piglet.files import MIB, read_text

MAX_SYMBOL_FILE = 32 * MIB

_NAME = r"(?P<name>[A-Za-z_.][\w.@#$]{0,255})"
_HEX = "[0-9A-Fa-f]"
_LINES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"(?P<bank>{_HEX}{{1,4}}):(?P<address>{_HEX}{{1,4}})\s+{_NAME}",  # .sym
        rf"DEF\s+{_NAME}\s+0x(?P<address>{_HEX}{{1,8}})",  # .noi
        rf"\$(?P<address>{_HEX}{{4}}) = {_NAME}",  # RGBDS .map
    )
]
# GBDK's .map puts one or several symbols on a line.
_MAP_ENTRY = re.compile(rf"(?<!\S)(?P<address>{_HEX}{{8}})\s+{_NAME}", re.ASCII)


class Symbol(NamedTuple):
    bank: int
    address: int


def read_symbols(path: Path) -> dict[str, Symbol]:
    """C names are listed both with the compiler's leading underscore and without it."""
    symbols: dict[str, Symbol] = {}
    for line in read_text(path, MAX_SYMBOL_FILE, "a symbol file").split("\n"):
        line = line[:1024].partition(";")[0].strip()
        whole = next(filter(None, (pattern.match(line) for pattern in _LINES)), None)
        for match in [whole] if whole else _MAP_ENTRY.finditer(line):
            high, address = divmod(int(match["address"], 16), 0x10000)
            bank = match.groupdict().get("bank")
            symbols[match["name"]] = Symbol(int(bank, 16) if bank else high, address)
    if not symbols:
        raise PigletError(f"{path} holds no symbols in RGBDS or GBDK form")
    return {name.removeprefix("_"): symbol for name, symbol in symbols.items()} | symbols


def symbols_for(rom: Path, given: Path | None = None) -> dict[str, Symbol]:
    """From the given file, or else from the first beside the ROM that holds any."""
    if given is not None:
        return read_symbols(given)
    for suffix in (".sym", ".noi", ".map"):
        with suppress(PigletError):
            return read_symbols(rom.with_suffix(suffix))
    return {}
