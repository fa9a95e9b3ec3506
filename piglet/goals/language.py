"""Parses the goal language into closures. Nothing is ever evaluated as Python."""

import difflib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, cast

from piglet.errors import PigletError
from piglet.gameboy import Machine, addresses
from piglet.goals import operations
from piglet.goals.banks import Region, read_bytes, region_of
from piglet.goals.operations import COMPARISONS, LEVELS, PAIRWISE, READERS, Operation
from piglet.goals.symbols import Symbol

MAX_TOKENS = 512
MAX_DEPTH = 32

# Only code lies below this, and GBDK lists constants as if they were addresses.
_LOWEST_VARIABLE = 0x100

_Value = Callable[[Machine], int]
_Banks = dict[Region, int]
_NO_MACHINE = cast(Machine, None)  # Enough for a value that reads no memory.
_TOKEN = re.compile(r"[$\d]\w*:[$\w]+|[$\w][\w.@#]*|<<|>>|[<>=!]=|&&|\|\||\S")
_NEEDLESS_SPACE = re.compile(r"(?<=[(\[]) | (?=[)\],])|(?<=\w)(?<!and|not)(?<!or) (?=\()")
_NUMBER = re.compile(r"(?ia)(?:\$|0x)([0-9a-f]{1,13})|0b([01]{1,52})|([0-9]{1,15})")


@dataclass(frozen=True)
class Expression:
    """A parsed goal or rule. Call it with a machine for its present value."""

    text: str  # With each name replaced by its bank and address, so that it needs no symbol file.
    value: _Value  # Calling this saves a call, where that counts.
    distance: _Value  # How far it is from true, as a condition: 0 when it is.

    def __call__(self, machine: Machine) -> int:
        return self.value(machine)


def parse(
    text: str,
    symbols: Mapping[str, Symbol] | None = None,
    definitions: Mapping[str, str] | None = None,
) -> Expression:
    """`definitions` gives names to whole expressions. A symbol of the same name comes first."""
    return _Parser(text, symbols or {}, definitions).parse()


def names_in(text: str) -> set[str]:
    """Its words, among which are the names that it uses."""
    return set(_TOKEN.findall(text))


def check_syntax(text: str) -> None:
    """Raises for the mistakes that no symbol file could put right."""
    _Parser(text, None).parse()


class _Token(NamedTuple):
    text: str
    column: int


class _Parser:
    def __init__(
        self,
        text: str,
        symbols: Mapping[str, Symbol] | None,
        definitions: Mapping[str, str] | None = None,
    ) -> None:
        self._definitions = definitions or {}
        self._text = text
        self._symbols = symbols
        self._tokens = [_Token(m[0], m.start()) for m in _TOKEN.finditer(text)]
        self._tokens.append(_Token("", len(text)))
        self._spelling = [token.text for token in self._tokens]
        self._index = self._depth = 0
        self._reads_memory = False
        self._distances: dict[_Value, _Value] = {}  # Of the comparisons, and what joins them.
        # Inside an address, as in `word(wScore + 1)`, a name is its address and chooses the bank.
        self._banks: _Banks | None = None

    def parse(self) -> Expression:
        if len(self._tokens) > MAX_TOKENS:
            raise PigletError(f"the expression is too long: over {MAX_TOKENS} parts")
        value = self._binary(0)
        if self._next == "=":
            raise self._mistake("write == to compare")
        if self._next:
            raise self._mistake("expected an operator")
        if not self._reads_memory:
            raise self._mistake("this never changes; write [$C0A0] for the byte at an address", 0)
        text = _NEEDLESS_SPACE.sub("", " ".join(self._spelling).strip())
        return Expression(text, value, self._distance(value))

    def _distance(self, value: _Value) -> _Value:
        return self._distances.get(value, lambda machine: 0 if value(machine) else 1)

    @property
    def _next(self) -> str:
        return self._tokens[self._index].text

    def _accept(self, *texts: str) -> bool:
        found = self._next in texts
        self._index += found
        return found

    def _expect(self, text: str) -> None:
        if not self._accept(text):
            raise self._mistake(f"expected {text}")

    def _mistake(self, problem: str, index: int | None = None) -> PigletError:
        column = self._tokens[self._index if index is None else index].column
        line = re.sub(r"\s", " ", self._text)
        before, after = line[:column][-40:], line[column:][:40]
        return PigletError(f"{problem}, at column {column + 1}: {before}»{after}")

    def _nested(self, parse_inner: Callable[[], _Value]) -> _Value:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self._mistake(f"nested over {MAX_DEPTH} deep")
        value = parse_inner()
        self._depth -= 1
        return value

    def _binary(self, level: int) -> _Value:
        if level == len(LEVELS):
            return self._atom()
        if LEVELS[level] is COMPARISONS and self._accept("not", "!"):
            negated = self._nested(lambda: self._binary(level))
            return lambda machine: 0 if negated(machine) else 1
        value = self._binary(level + 1)
        while (operation := LEVELS[level].get(self._next)) is not None:
            self._index += 1
            sides = value, self._binary(level + 1)
            value = _combine(operation, *sides)
            if shortfall := operations.SHORTFALLS.get(operation):
                self._distances[value] = _combine(shortfall, *sides)
            elif joint := operations.JOINT_SHORTFALLS.get(operation):
                self._distances[value] = _combine(joint, *map(self._distance, sides))
            if LEVELS[level] is COMPARISONS and self._next in COMPARISONS:
                raise self._mistake("join comparisons with and")
        return value

    def _inner(self) -> _Value:
        return self._nested(lambda: self._binary(0))

    def _atom(self) -> _Value:
        if self._accept("-"):
            negated = self._nested(self._atom)
            return lambda machine: -negated(machine)
        if self._accept("("):
            value = self._inner()
            self._expect(")")
            return value
        if self._accept("["):
            return self._read(READERS["byte"], "]")
        word = self._next
        if ":" in word[1:]:
            return self._banked_address()
        if re.match(r"[$\d]", word):
            number = self._number()
            return lambda machine: number
        if not re.match(r"\w", word):
            raise self._mistake("expected a number, a name or [address]")
        return self._call(word) if self._tokens[self._index + 1].text == "(" else self._name(word)

    def _number(self) -> int:
        number = self._value_of(self._next)
        self._index += 1
        return number

    def _value_of(self, text: str) -> int:
        match = _NUMBER.fullmatch(text)
        if not match:
            raise self._mistake("expected a number such as 12, $C0A0 or 0xC0A0")
        return int(match[1], 16) if match[1] else int(match[2], 2) if match[2] else int(match[3])

    def _name(self, name: str) -> _Value:
        if self._symbols is None:
            self._index += 1
            self._reads_memory = True  # It may, and so nothing is known of an address it is in.
            return lambda machine: 0
        if name in self._definitions and name not in self._symbols:
            return self._defined(name)
        symbol = self._look_up(name, self._symbols)
        value = symbol.address
        if symbol.is_constant:
            self._respell(str(value) if value >= 0 else f"({value})")
            return lambda machine: value
        if self._banks is not None:
            self._choose_bank(self._banks, symbol)
            self._respell(_spell(symbol))
            return lambda machine: value
        if value < _LOWEST_VARIABLE:
            raise self._mistake(
                f"the symbol file lists this at the ROM address ${value:04X}, but it may be a "
                f"constant (write {value} for the number, or [{name}] for the byte)"
            )
        banks: _Banks = {}
        self._choose_bank(banks, symbol)
        self._reads_memory = True
        if symbol.is_word:
            self._respell(f"signed({_spell(symbol)}, 2)")
            decode = READERS["signed"].decoder(2)
            return lambda machine: decode(read_bytes(machine, banks, value, 2))
        self._respell(f"[{_spell(symbol)}]")
        if banks:
            return lambda machine: read_bytes(machine, banks, value, 1)[0]
        return lambda machine: machine.memory.item(value)

    def _defined(self, name: str) -> _Value:
        if self._banks is not None:
            raise self._mistake(f"{name} is a whole number already, so write it with no brackets")
        meaning = parse(self._definitions[name])
        self._respell(
            f"({meaning.text})" if re.search(r"[-+*/%<>=&|^]", meaning.text) else meaning.text
        )
        self._reads_memory = True
        return meaning.value

    def _look_up(self, name: str, symbols: Mapping[str, Symbol]) -> Symbol:
        if name not in symbols:
            close = difflib.get_close_matches(name, [*symbols, *self._definitions], n=1)
            hint = f"did you mean {close[0]}?" if close else "is it in the symbol file?"
            if not (symbols or close):
                hint = "names need a symbol file, and addresses are written as [$C0A0]"
            raise self._mistake(f"unknown name ({hint})")
        symbol = symbols[name]
        if symbol.namesakes:
            raise self._mistake(
                f"ambiguous name (the symbol file has it at {_spell(symbol)} and at "
                f"{_spell(symbol.namesakes[0])}; write the address, or use a file with whole names)"
            )
        return symbol

    def _banked_address(self) -> _Value:
        bank, address = map(self._value_of, self._next.split(":"))
        if self._banks is None:
            raise self._mistake("a bank belongs in an address, as in [2:$D000]")
        if address >= addresses.SIZE or (bank and region_of(address) is None):
            raise self._mistake("there are banks only at $4000 to $BFFF and $D000 to $DFFF")
        self._choose_bank(self._banks, Symbol(bank, address))
        self._index += 1
        return lambda machine: address

    def _choose_bank(self, banks: _Banks, place: Symbol) -> None:
        region = _banked_region(place)
        if region and banks.setdefault(region, place.bank) != place.bank:
            raise self._mistake(f"this address is already in bank {banks[region]} of {region.name}")

    def _respell(self, spelling: str) -> None:
        self._spelling[self._index] = spelling
        self._index += 1

    def _call(self, name: str) -> _Value:
        functions = [*READERS, *PAIRWISE, "abs"]
        if name not in functions:
            raise self._mistake(f"unknown function (choose from {', '.join(functions)})")
        self._index += 2
        if name in READERS:
            return self._read(READERS[name], ")")
        first = self._inner()
        if name == "abs":
            self._expect(")")
            return lambda machine: abs(first(machine))
        self._expect(",")
        second = self._inner()
        self._expect(")")
        return _combine(PAIRWISE[name], first, second)

    def _read(self, reader: operations.Reader, closing: str) -> _Value:
        start = self._index
        self._reads_memory = False
        banks: _Banks = {}
        outer, self._banks = self._banks, banks
        address = self._inner()
        self._banks = outer
        fixed = None if self._reads_memory else address(_NO_MACHINE)
        if fixed is not None and not 0 <= fixed < addresses.SIZE:
            raise self._mistake("an address lies from $0000 to $FFFF", start)
        self._reads_memory = True
        width = reader.width
        if closing == ")" and self._accept(","):
            width = self._number()
            if not 1 <= width <= operations.MAX_WIDTH:
                raise self._mistake(f"expected 1 to {operations.MAX_WIDTH} bytes", self._index - 1)
        self._expect(closing)
        decode = reader.decoder(width)
        if fixed is None or banks:
            return lambda machine: decode(read_bytes(machine, banks, address(machine), width))
        # The model's facts are read after every step, and nearly all are of these two kinds.
        if reader == READERS["byte"] and width == 1:
            return lambda machine: machine.view()[fixed]
        place = slice(fixed, fixed + width)
        return lambda machine: decode(machine.view()[place])


def _banked_region(place: Symbol) -> Region | None:
    """Linkers that know no banks say bank 0, so that means what the machine has in view."""
    return region_of(place.address) if place.bank else None


def _spell(place: Symbol) -> str:
    return (
        f"{place.bank}:${place.address:04X}" if _banked_region(place) else f"${place.address:04X}"
    )


def _combine(operation: Operation, left: _Value, right: _Value) -> _Value:
    return lambda machine: operation(left(machine), right(machine))
