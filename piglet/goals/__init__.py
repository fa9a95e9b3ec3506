"""The small language in which users name a goal, and the symbol files that give it names."""

from piglet.goals.language import Expression, parse
from piglet.goals.symbols import Symbol, read_symbols, symbols_beside

__all__ = ["Expression", "Symbol", "parse", "read_symbols", "symbols_beside"]
