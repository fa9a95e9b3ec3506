"""The small language in which users name a goal, and the symbol files that give it names."""

from piglet.goals.builds import symbols_for
from piglet.goals.language import Expression, check_syntax, names_in, parse
from piglet.goals.symbols import Symbol

__all__ = ["Expression", "Symbol", "check_syntax", "names_in", "parse", "symbols_for"]
