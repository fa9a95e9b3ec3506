"""The small language in which users name a goal, and the symbol files that give it names."""

from piglet.goals.language import Expression, parse
from piglet.goals.symbols import Symbol, symbols_for

__all__ = ["Expression", "Symbol", "parse", "symbols_for"]
