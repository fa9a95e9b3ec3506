"""Parses the goal language into closures. Nothing is ever evaluated as Python."""

import difflib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from piglet.errors import PigletError
from piglet.gameboy import Machine, addresses
from piglet.goals import operations
from piglet.goals.operations import COMPARISONS, LEVELS, PAIRWISE, READERS, Operation
from piglet.goals.symbols import Symbol

MAX_TOKENS = 512
MAX_DEPTH = 32

_Value = Callable[[memoryview], int]
_TOKEN = re.compile(r"[$\w][\w.@#]*|<<|>>|[<>=!]=|&&|\|\||\S")
_NEEDLESS_SPACE = re.compile(r"(?<=[(\[]) | (?=[)\],])|(?<=\w)(?<!and|not)(?<!or) (?=\()")
_NUMBER = re.compile(r"(?ia)(?:\$|0x)([0-9a-f]{1,13})|0b([01]{1,52})|([0-9]{1,15})")


@dataclass(frozen=True)
class Expression:
    text: str  # With each name replaced by its address, so that it needs no symbol file.
    _value: _Value

    def __call__(self, machine: Machine) -> int:
        return self._value(machine.memory.data)


def parse(text: str, symbols: Mapping[str, Symbol] | None = None) -> Expression:
    return _Parser(text, symbols or {}).parse()


class _Token(NamedTuple):
    text: str
    column: int


class _Parser:
    def __init__(self, text: str, symbols: Mapping[str, Symbol]) -> None:
        self._text = text
        self._symbols = symbols
        self._tokens = [_Token(m[0], m.start()) for m in _TOKEN.finditer(text)]
        self._tokens.append(_Token("", len(text)))
        self._spelling = [token.text for token in self._tokens]
        self._index = self._depth = 0
        self._reads_memory = False
        self._naming_address = False  # In `word(wScore + 1)`, a name is its address.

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
        return Expression(_NEEDLESS_SPACE.sub("", " ".join(self._spelling).strip()), value)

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
        before, after = self._text[:column][-40:], self._text[column:][:40]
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
            return lambda memory: 0 if negated(memory) else 1
        value = self._binary(level + 1)
        while (operation := LEVELS[level].get(self._next)) is not None:
            self._index += 1
            value = _combine(operation, value, self._binary(level + 1))
            if LEVELS[level] is COMPARISONS and self._next in COMPARISONS:
                raise self._mistake("join comparisons with and")
        return value

    def _inner(self, naming_address: bool) -> _Value:
        outer, self._naming_address = self._naming_address, naming_address
        value = self._nested(lambda: self._binary(0))
        self._naming_address = outer
        return value

    def _atom(self) -> _Value:
        if self._accept("-"):
            negated = self._nested(self._atom)
            return lambda memory: -negated(memory)
        if self._accept("("):
            value = self._inner(self._naming_address)
            self._expect(")")
            return value
        if self._accept("["):
            return self._read(READERS["byte"], "]")
        word = self._next
        if re.match(r"[$\d]", word):
            number = self._number()
            return lambda memory: number
        if not re.match(r"\w", word):
            raise self._mistake("expected a number, a name or [address]")
        return self._call(word) if self._tokens[self._index + 1].text == "(" else self._name(word)

    def _number(self) -> int:
        match = _NUMBER.fullmatch(self._next)
        if not match:
            raise self._mistake("expected a number such as 12, $C0A0 or 0xC0A0")
        self._index += 1
        return int(match[1], 16) if match[1] else int(match[2], 2) if match[2] else int(match[3])

    def _name(self, name: str) -> _Value:
        if name not in self._symbols:
            close = difflib.get_close_matches(name, self._symbols, n=1)
            hint = f"did you mean {close[0]}?" if close else "is it in the symbol file?"
            if not self._symbols:
                hint = "names need a symbol file, and addresses are written as [$C0A0]"
            raise self._mistake(f"unknown name ({hint})")
        address = self._symbols[name].address
        spelling = f"${address:04X}"
        self._spelling[self._index] = spelling if self._naming_address else f"[{spelling}]"
        self._index += 1
        if self._naming_address:
            return lambda memory: address
        self._reads_memory = True
        return lambda memory: memory[address]

    def _call(self, name: str) -> _Value:
        functions = [*READERS, *PAIRWISE, "abs"]
        if name not in functions:
            raise self._mistake(f"unknown function (choose from {', '.join(functions)})")
        self._index += 2
        if name in READERS:
            return self._read(READERS[name], ")")
        first = self._inner(self._naming_address)
        if name == "abs":
            self._expect(")")
            return lambda memory: abs(first(memory))
        self._expect(",")
        second = self._inner(self._naming_address)
        self._expect(")")
        return _combine(PAIRWISE[name], first, second)

    def _read(self, reader: operations.Reader, closing: str) -> _Value:
        start = self._index
        self._reads_memory = False
        address = self._inner(naming_address=True)
        if not self._reads_memory and not 0 <= address(memoryview(b"")) < addresses.SIZE:
            raise self._mistake("an address lies from $0000 to $FFFF", start)
        self._reads_memory = True
        width = reader.width
        if closing == ")" and self._accept(","):
            width = self._number()
            if not 1 <= width <= operations.MAX_WIDTH:
                raise self._mistake(f"expected 1 to {operations.MAX_WIDTH} bytes", self._index - 1)
        self._expect(closing)
        return lambda memory: reader.read(memory, address(memory), width)


def _combine(operation: Operation, left: _Value, right: _Value) -> _Value:
    return lambda memory: operation(left(memory), right(memory))
