"""Cuts the loops out of a climb, which keeps the best run short."""

from piglet.agent.explorer.tree import Tree

_SHORTEST_LOOP = 50  # Steps.
_NOISE, _NOISE_A_STEP, _MOST_NOISE = 0.3, 0.003, 0.8  # Feats that a loop may earn by chance.


def ruler(turn: int) -> int:
    """1, 2, 1, 4, 1, 2, 1, 8 and so on, from turn 1."""
    return turn & -turn


def loop_start(tree: Tree, node: int, loops_cut: int, lasting_counts: bool) -> int | None:
    """The first ancestor with the same place, background and feats, if that is long ago.

    Some games must be waited out, so now and then a loop is allowed to grow much longer.
    """
    shortest = _SHORTEST_LOOP * ruler(loops_cut + 1) ** 0.5
    alike = tree.alike(node)
    steps = tree.depth[node] - tree.depth[alike]
    noise = (_NOISE + _NOISE_A_STEP * steps).clip(max=_MOST_NOISE)
    idle = (steps >= shortest) & (tree.feats[node] - tree.feats[alike] < noise)
    if lasting_counts:
        idle &= tree.ease[node] <= tree.ease[alike]
    return tree.first_ancestor(node, alike[idle].tolist())
