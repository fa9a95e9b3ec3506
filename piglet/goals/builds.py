"""Gathers the names of a build from all the files that its tools left beside the ROM."""

import re
from contextlib import suppress
from pathlib import Path

from piglet.errors import PigletError
from piglet.files import read_text
from piglet.goals.symbols import MAX_SYMBOL_FILE, Symbol, read_symbols

_Symbols = dict[str, Symbol]

_STUDIO_FILE, _STUDIO_MEMORY = "globals.i", "_script_memory"
_STUDIO_ENTRY = re.compile(
    r"(?am)^[ \t]*([A-Za-z_]\w{0,255})[ \t]*=[ \t]*(-?\d{1,10})[ \t]*(?:;.*)?$"
)


def symbols_for(rom: Path, given: Path | None = None) -> _Symbols:
    """From the given file, or else from those beside the ROM.

    C names are listed both with the compiler's leading underscore and without it.
    """
    if given is not None and given.name == _STUDIO_FILE:
        raise PigletError(f"{given} has no addresses; give the .noi beside it, and both are read")
    symbols = _beside(rom) if given is None else read_symbols(given)
    studio = (given or rom).parent / _STUDIO_FILE
    if _STUDIO_MEMORY in symbols and studio.is_file():
        symbols |= _read_studio_globals(studio, symbols[_STUDIO_MEMORY])
    return {name.removeprefix("_"): symbol for name, symbol in symbols.items()} | symbols


def _beside(rom: Path) -> _Symbols:
    """GBDK's `.sym` may stop at bank 15, and only its map marks constants, so all are read."""
    stems = [rom, rom.with_suffix("")] if rom.suffix.lower() == ".gz" else [rom]
    files: dict[Path, _Symbols] = {}
    for path in (stem.with_suffix(end) for end in (".noi", ".sym", ".map") for stem in stems):
        with suppress(PigletError):  # A `.map` may well be a level of the game.
            files[path] = read_symbols(path)
    merged: _Symbols = {}
    origins: dict[str, Path] = {}
    for path, symbols in files.items():
        # Only a `.noi` has long names whole, and a name that was cut short must not hide one.
        whole: dict[int, list[str]] = {}
        for name, symbol in merged.items():
            whole.setdefault(symbol.address, []).append(name)
        for name, symbol in symbols.items():
            if name not in merged:
                if not any(long.startswith(name) for long in whole.get(symbol.address, ())):
                    merged[name], origins[name] = symbol, path
            elif not _agree(known := merged[name], symbol):
                raise PigletError(
                    f"{origins[name]} has {name} at {_spell(known)}, but {path} has it at "
                    f"{_spell(symbol)}; delete the file of the older build, or give --symbols"
                )
            elif not (known.bank or known.namesakes or known.is_constant or symbol.namesakes):
                merged[name] = symbol  # This file may know its bank, or that it is a constant.
    return merged


def _agree(one: Symbol, other: Symbol) -> bool:
    """Whether two files share a meaning for a name. Bank 0 may stand for an unknown bank."""
    return any(
        (ours.address - theirs.address) & 0xFFFF == 0
        and (ours.bank == theirs.bank or 0 in (ours.bank, theirs.bank))
        for ours in (one, *one.namesakes)
        for theirs in (other, *other.namesakes)
    )


def _spell(symbol: Symbol) -> str:
    return f"{symbol.bank:02X}:{symbol.address:04X}"


def _read_studio_globals(path: Path, memory: Symbol) -> _Symbols:
    """GB Studio numbers a game's variables, as in `VAR_LIVES = 2`, and then lists its constants."""
    symbols: _Symbols = {}
    is_variable = True
    for name, value in _STUDIO_ENTRY.findall(read_text(path, MAX_SYMBOL_FILE, "a symbol file")):
        is_variable &= name != "MAX_GLOBAL_VARS"
        address = memory.address + 2 * int(value)
        if not (is_variable and name.startswith("VAR_")):
            symbols[name] = Symbol(0, int(value), is_constant=True)
        elif memory.address <= address < 0xE000:
            symbols[name] = Symbol(memory.bank, address, is_word=True)
        else:
            raise PigletError(f"{path} numbers {name} as {value}, which lies outside work RAM")
    return symbols
