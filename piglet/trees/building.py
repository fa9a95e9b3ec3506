"""Shorthand for putting a tree together in Python."""

from typing import Any

from piglet.trees.language import Node, Tree, number


def call(name: str, *children: Tree | int) -> Tree:
    parts = [(number(child),) if isinstance(child, int) else child for child in children]
    return sum(parts, (Node(name),))


def leaf(name: str, value: Any = None) -> Tree:
    return (Node(name, value),)
