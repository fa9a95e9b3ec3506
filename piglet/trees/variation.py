"""Growing, crossing and mutating trees. Every random choice comes from the given generator."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from piglet.trees.language import Language, Node, Primitive, Tree

Mutation = Callable[[Language, Tree, Random], Tree]

_BRANCH_ODDS = 0.9  # Koza's: half of all nodes are leaves, and swapping them changes little.
_LEAF_ODDS = 0.35
_ATTEMPTS = 8


def random_node(primitives: Sequence[Primitive], rng: Random) -> Node:
    (chosen,) = rng.choices(primitives, [primitive.weight for primitive in primitives])
    return Node(chosen.name, chosen.parameter.draw(rng) if chosen.parameter else None)


def grow(language: Language, depth: int, rng: Random, full: bool = False) -> Tree:
    """A tree of at most this depth. In a full one, every leaf is at that depth."""
    if depth <= 1 or not language.branches or (not full and rng.random() < _LEAF_ODDS):
        return (random_node(language.leaves, rng),)
    tree: Tree = (random_node(language.branches, rng),)
    for _ in range(language.primitives[tree[0].name].arity):
        tree += grow(language, depth - 1, rng, full)
    return tree


def crossover(language: Language, mother: Tree, father: Tree, rng: Random) -> Tree:
    gift = language.subtree(father, _point(language, father, rng))
    return language.replace(mother, _point(language, mother, rng), gift)


def regrow(language: Language, tree: Tree, rng: Random) -> Tree:
    """Replaces a subtree with a new one."""
    return language.replace(tree, rng.randrange(len(tree)), grow(language, 3, rng))


def swap(language: Language, tree: Tree, rng: Random) -> Tree:
    """Replaces one node with another that takes as many children."""
    index = rng.randrange(len(tree))
    arity = language.primitives[tree[index].name].arity
    peers = [p for p in (*language.leaves, *language.branches) if p.arity == arity]
    return (*tree[:index], random_node(peers, rng), *tree[index + 1 :]) if peers else tree


def tune(language: Language, tree: Tree, rng: Random) -> Tree:
    """Changes one parameter, such as a constant."""
    tunable = [i for i, node in enumerate(tree) if language.primitives[node.name].parameter]
    if not tunable:
        return tree
    index = rng.choice(tunable)
    name, value = tree[index]
    parameter = language.primitives[name].parameter
    assert parameter is not None
    value = parameter.nudge(rng, value) if parameter.nudge else parameter.draw(rng)
    return (*tree[:index], Node(name, value), *tree[index + 1 :])


def hoist(language: Language, tree: Tree, rng: Random) -> Tree:
    """Replaces a branch with one of its children."""
    index = _point(language, tree, rng)
    children = language.children(tree, index)
    return language.replace(tree, index, rng.choice(children)) if children else tree


def wrap(language: Language, tree: Tree, rng: Random) -> Tree:
    """Makes a subtree the child of a new branch."""
    if not language.branches:
        return tree
    index, parent = rng.randrange(len(tree)), random_node(language.branches, rng)
    children = [grow(language, 2, rng) for _ in range(language.primitives[parent.name].arity)]
    children[rng.randrange(len(children))] = language.subtree(tree, index)
    return language.replace(tree, index, sum(children, (parent,)))


def _point(language: Language, tree: Tree, rng: Random) -> int:
    branches = [i for i, node in enumerate(tree) if language.primitives[node.name].arity]
    if branches and rng.random() < _BRANCH_ODDS:
        return rng.choice(branches)
    return rng.randrange(len(tree))


MUTATIONS: tuple[tuple[Mutation, float], ...] = (
    (regrow, 2), (swap, 1), (tune, 3), (hoist, 1), (wrap, 1),
)  # fmt: skip


@dataclass(frozen=True)
class Trees:
    """Trees as a species to breed. No child passes the limits of size and depth."""

    language: Language
    first_depths: tuple[int, int] = (2, 5)
    max_size: int = 120
    max_depth: int = 17
    mutations: Sequence[tuple[Mutation, float]] = MUTATIONS

    def spawn(self, rng: Random) -> Tree:
        """Ramped half-and-half."""
        return self.within_limits(
            lambda: grow(self.language, rng.randint(*self.first_depths), rng, rng.random() < 0.5),
            grow(self.language, 1, rng),
        )

    def cross(self, mother: Tree, father: Tree, rng: Random) -> Tree:
        return self.within_limits(lambda: crossover(self.language, mother, father, rng), mother)

    def mutate(self, parent: Tree, rng: Random) -> Tree:
        kinds, weights = zip(*self.mutations, strict=True)
        return self.within_limits(
            lambda: rng.choices(kinds, weights)[0](self.language, parent, rng), parent
        )

    def size(self, tree: Tree) -> int:
        return len(tree)

    def within_limits(self, make: Callable[[], Tree], otherwise: Tree) -> Tree:
        for _ in range(_ATTEMPTS):
            tree = make()
            if len(tree) <= self.max_size and self.language.depth(tree) <= self.max_depth:
                return tree
        return otherwise
