"""Makes a champion readable by removing what makes no difference."""

from collections.abc import Callable, Iterator

from piglet.trees.language import NUMBER, Language, Tree, number


def simplify(language: Language, tree: Tree, as_good: Callable[[Tree], bool]) -> Tree:
    """Takes every smaller tree that `as_good` accepts, until none is left."""
    while True:
        size, index = len(tree), 0
        while index < len(tree):
            candidates = (language.replace(tree, index, s) for s in _smaller(language, tree, index))
            smaller = next(filter(as_good, candidates), None)
            if smaller is None:
                index += 1
            else:
                tree = smaller
        if len(tree) == size:
            return tree


def _smaller(language: Language, tree: Tree, index: int) -> Iterator[Tree]:
    subtree = language.subtree(tree, index)
    if len(subtree) == 1:
        return
    if NUMBER in language.primitives:
        pure = all(language.primitives[node.name].pure for node in subtree)
        values = [language.compile(subtree)(None)] if pure else [0, 1]
        yield from ((number(value),) for value in values if _can_be_written(language, value))
    yield from sorted(language.children(tree, index), key=len)


def _can_be_written(language: Language, value: float) -> bool:
    parameter = language.primitives[NUMBER].parameter
    assert parameter is not None
    try:
        return bool(parameter.read(parameter.write(value)) == value)
    except ValueError:
        return False
