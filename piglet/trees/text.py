"""Trees as Lisp-like text."""

import re

from piglet.trees.language import NUMBER, Language, Node, Primitive, Tree

MAX_NODES = 2000
MAX_DEPTH = 64

_TOKEN = re.compile(r"[()]|[^\s()]+")


class TreeError(ValueError):
    """The text is not a program of this language."""


def write_tree(language: Language, tree: Tree, width: int = 72) -> str:
    """A subtree that does not fit in the width gets a line for each child."""
    flat = _flat(language, tree)
    children = language.children(tree)
    if len(flat) <= width or not children:
        return flat
    lines = [line for c in children for line in write_tree(language, c, width - 2).split("\n")]
    return "\n  ".join([f"({language.label(tree[0])}", *lines]) + ")"


def _flat(language: Language, tree: Tree) -> str:
    words = [language.label(tree[0]), *(_flat(language, c) for c in language.children(tree))]
    bare = len(words) == 1 and " " not in words[0]
    return words[0] if bare else f"({' '.join(words)})"


def read_tree(language: Language, text: str) -> Tree:
    reader = _Reader(language, text)
    reader.expression(1)
    if reader.token:
        raise TreeError(f"the program goes on after its end, at {reader.token[:40]!r}")
    return tuple(reader.nodes)


class _Reader:
    def __init__(self, language: Language, text: str) -> None:
        self._primitives = language.primitives
        self._tokens = (match[0] for match in _TOKEN.finditer(text))
        self.token = next(self._tokens, "")
        self.nodes: list[Node] = []

    def expression(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise TreeError(f"the program is nested over {MAX_DEPTH} deep")
        if len(self.nodes) >= MAX_NODES:
            raise TreeError(f"the program has over {MAX_NODES:,} nodes")
        word = self._take()
        if word == "(":
            self._call(depth)
        elif (named := self._primitives.get(word)) is not None:
            if named.arity or named.parameter:
                raise TreeError(f"{word} needs brackets and its arguments")
            self.nodes.append(Node(word))
        elif NUMBER in self._primitives:
            self._add(self._primitives[NUMBER], word)
        else:
            raise TreeError(f"unknown word {word[:40]!r}")

    def _call(self, depth: int) -> None:
        name = self._take()
        if name not in self._primitives:
            raise TreeError(f"unknown word {name[:40]!r}")
        primitive = self._primitives[name]
        self._add(primitive, self._take() if primitive.parameter else "")
        found = 0
        while self.token != ")":
            self.expression(depth + 1)
            found += 1
        self._take()
        if found != primitive.arity:
            own = primitive.parameter is not None
            raise TreeError(f"{name} takes {primitive.arity + own} arguments, not {found + own}")

    def _add(self, primitive: Primitive, word: str) -> None:
        try:
            value = primitive.parameter.read(word) if primitive.parameter else None
        except ValueError as error:
            raise TreeError(f"expected {error}, not {word[:40]!r}") from error
        self.nodes.append(Node(primitive.name, value))

    def _take(self) -> str:
        if not self.token:
            raise TreeError("the program ends too early")
        word, self.token = self.token, next(self._tokens, "")
        return word
