"""Ways to make primitives, and the ones that most languages want. None of them can fail."""

import operator
import re
from collections.abc import Callable
from random import Random
from typing import Any

from piglet.trees.language import NUMBER, Code, Parameter, Primitive

LARGEST = 1 << 24  # Whole numbers are held within this, so that no program can grow slow.


def function(name: str, arity: int, work: Callable[..., Any], weight: float = 1.0) -> Primitive:
    """`work` gets the values of the children, which may be arrays."""

    def make(*children: Code) -> Code:
        if arity == 2:
            left, right = children
            return lambda world: work(left(world), right(world))
        return lambda world: work(*[child(world) for child in children])

    return Primitive(name, arity, make, pure=True, weight=weight)


def method(name: str, arity: int, work: Callable[..., Any], weight: float = 1.0) -> Primitive:
    """`work` gets the world, which it may read or change, and then the children's values."""

    def make(*children: Code) -> Code:
        if not children:
            return work
        return lambda world: work(world, *[child(world) for child in children])

    return Primitive(name, arity, make, weight=weight)


def constants(parameter: Parameter, weight: float = 1.0) -> Primitive:
    return Primitive(NUMBER, 0, lambda value: lambda world: value, parameter, True, weight)


def whole_numbers(low: int, high: int, limits: tuple[int, int] | None = None) -> Parameter:
    """Drawn from `low` to `high`, and nudged or read within `limits`, by default the same."""
    least, most = limits or (low, high)

    def read(text: str) -> int:
        if not re.fullmatch(r"-?[0-9]{1,12}", text) or not least <= int(text) <= most:
            raise ValueError(f"a whole number from {least} to {most}")
        return int(text)

    def nudge(rng: Random, value: int) -> int:
        step = rng.choice((-1, 1)) * rng.choice((1, 1, 2, 3, 5, 8, 13))
        return max(least, min(value + step, most))

    return Parameter(lambda rng: rng.randint(low, high), read, str, nudge)


def held(value: int) -> int:
    return value if -LARGEST <= value <= LARGEST else LARGEST if value > 0 else -LARGEST


def _if(test: Code, then: Code, otherwise: Code) -> Code:
    return lambda world: then(world) if test(world) else otherwise(world)


def _when(test: Code, then: Code) -> Code:
    return lambda world: then(world) if test(world) else 0


def _do(first: Code, second: Code) -> Code:
    def run(world: Any) -> Any:
        first(world)
        return second(world)

    return run


def _and(left: Code, right: Code) -> Code:
    return lambda world: 1 if left(world) and right(world) else 0


def _or(left: Code, right: Code) -> Code:
    return lambda world: 1 if left(world) or right(world) else 0


ARITHMETIC = (
    function("+", 2, operator.add),
    function("-", 2, operator.sub),
    function("*", 2, lambda a, b: held(a * b), 0.3),
    function("/", 2, lambda a, b: a // b if b else 0, 0.3),
    function("%", 2, lambda a, b: a % b if b else 0, 0.3),
)
LOGIC = (
    function("<", 2, lambda a, b: 1 if a < b else 0),
    function(">", 2, lambda a, b: 1 if a > b else 0),
    function("=", 2, lambda a, b: 1 if a == b else 0),
    function("between", 3, lambda value, low, high: 1 if low <= value <= high else 0, 0.3),
    function("not", 1, lambda a: 0 if a else 1, 0.5),
    Primitive("and", 2, _and, pure=True),
    Primitive("or", 2, _or, pure=True),
)
CONTROL = (
    Primitive("if", 3, _if, pure=True, weight=2),
    Primitive("when", 2, _when, pure=True, weight=2),
    Primitive("do", 2, _do, pure=True, weight=2),
)
