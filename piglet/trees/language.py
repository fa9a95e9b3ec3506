"""What programs are made of, and how one becomes a function."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

NUMBER = "number"  # The name of the primitive that is written as a bare literal.

Code = Callable[[Any], Any]  # From a world, which only the primitives understand, to a value.


class Node(NamedTuple):
    name: str
    value: Any = None  # The primitive's parameter, if it has one.


Tree = tuple[Node, ...]  # In prefix order, so that every subtree is a slice.


def number(value: float) -> Node:
    return Node(NUMBER, value)


@dataclass(frozen=True)
class Parameter:
    """A value that belongs to a node, such as an address. Crossover cannot tear it off."""

    draw: Callable[[Random], Any]
    read: Callable[[str], Any]  # Raises `ValueError` with what it expected.
    write: Callable[[Any], str] = str
    nudge: Callable[[Random, Any], Any] | None = None  # A near value. Without it, a new draw.


@dataclass(frozen=True)
class Primitive:
    name: str
    arity: int
    # Takes the parameter, if any, and the children's code. It decides which children run.
    make: Callable[..., Code]
    parameter: Parameter | None = None
    pure: bool = False  # Whether it ignores the world, so that it can be worked out beforehand.
    weight: float = 1.0  # How often it is drawn.


class Language:
    def __init__(self, primitives: Iterable[Primitive]) -> None:
        self.primitives = {primitive.name: primitive for primitive in primitives}
        drawn = [primitive for primitive in self.primitives.values() if primitive.weight > 0]
        self.leaves = [primitive for primitive in drawn if not primitive.arity]
        self.branches = [primitive for primitive in drawn if primitive.arity]

    def compile(self, tree: Tree) -> Code:
        """Nested closures. No text is ever evaluated."""
        stack: list[Code] = []
        for name, value in reversed(tree):
            primitive = self.primitives[name]
            children = [stack.pop() for _ in range(primitive.arity)]
            parameters = [value] if primitive.parameter else []
            stack.append(primitive.make(*parameters, *children))
        (code,) = stack
        return code

    def end(self, tree: Tree, start: int) -> int:
        """Where the subtree at `start` stops."""
        missing = 1
        while missing:
            missing += self.primitives[tree[start].name].arity - 1
            start += 1
        return start

    def subtree(self, tree: Tree, start: int) -> Tree:
        return tree[start : self.end(tree, start)]

    def children(self, tree: Tree, start: int = 0) -> list[Tree]:
        found: list[Tree] = []
        for _ in range(self.primitives[tree[start].name].arity):
            found.append(self.subtree(tree, start + 1 + sum(map(len, found))))
        return found

    def replace(self, tree: Tree, start: int, subtree: Tree) -> Tree:
        return tree[:start] + subtree + tree[self.end(tree, start) :]

    def depth(self, tree: Tree) -> int:
        """Levels of nodes: a lone leaf has 1."""
        stack: list[int] = []
        for node in reversed(tree):
            below = [stack.pop() for _ in range(self.primitives[node.name].arity)]
            stack.append(1 + max(below, default=0))
        return stack[0]

    def label(self, node: Node) -> str:
        parameter = self.primitives[node.name].parameter
        if parameter is None:
            return node.name
        value = parameter.write(node.value)
        return value if node.name == NUMBER else f"{node.name} {value}"
