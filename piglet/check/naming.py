"""Names an address after the nearest symbol before it."""

import re
from bisect import bisect_right
from collections.abc import Mapping

from piglet.goals import Symbol

_REGION_STARTS = (0x0000, 0x8000, 0xA000, 0xC000, 0xE000, 0xFF80)
_BANKED = 0x4000
# GBDK's linker lists constants, bank numbers and the sizes of areas among the addresses.
_NOT_A_PLACE = re.compile(r"\.|[lsb]__|b_|_*bank_")


def nearest_symbol(symbols: Mapping[str, Symbol], bank: int | None, address: int) -> str | None:
    """For example `DrawMap+$1C`."""
    first = _REGION_STARTS[bisect_right(_REGION_STARTS, address) - 1]

    def is_mapped(symbol: Symbol) -> bool:
        # A cartridge with no mapper may be linked as one bank 0 of 32 KB.
        flat = bank == 1 and symbol.bank == 0
        return not bank or flat or (symbol.bank == bank and symbol.address >= _BANKED)

    near = [
        (address - symbol.address, name.startswith("_"), name)
        for name, symbol in symbols.items()
        if first <= symbol.address <= address and is_mapped(symbol) and not _NOT_A_PLACE.match(name)
    ]
    if not near:
        return None
    offset, _, name = min(near)
    return f"{name}+${offset:X}" if offset else name
