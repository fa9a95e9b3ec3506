"""Programs as trees: language, text, variation and simplification. No game is known here."""

from piglet.trees.language import Code, Language, Node, Parameter, Primitive, Tree, number
from piglet.trees.text import TreeError, read_tree, write_tree

__all__ = [
    "Code",
    "Language",
    "Node",
    "Parameter",
    "Primitive",
    "Tree",
    "TreeError",
    "number",
    "read_tree",
    "write_tree",
]
