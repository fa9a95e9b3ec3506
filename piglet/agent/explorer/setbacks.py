"""Follows the player from step to step, and takes back a run's progress when she is sent back.

Without that, a run that has been through a game over would keep all its progress, take over every
early cell, and draw the search back to the first level. It is compiled, and `setbacks.pxd` gives
it C types.
"""

from typing import Any

WARP = 56  # Pixels in one step.
ARRIVAL_STEPS = 4  # After a warp, during which the screen may not yet be drawn.
FEWEST_SOURCES = 3  # Regions that must warp to a cell, for it to be where deaths lead.
OPENING_STEPS = 120  # A scene that can be reached in fewer may be the title.


class Setbacks:
    """Fills in what a node knows of the player, and sets its basis."""

    def __init__(self, tree: Any, archive: Any, minds_deaths: bool) -> None:
        self._tree, self._archive, self._minds_deaths = tree, archive, minds_deaths

    def follow(self, step: Any, node: int) -> bool:
        """True if she died in this step."""
        tree, lives = self._tree, self._tree.lives[node]
        lost_life = self._minds_deaths and lives > 0 and step.lives == lives - 1
        if lost_life or step.cell:  # Lives count only while she is in sight, as menus reuse memory.
            tree.lives[node] = step.lives
        tree.shown[node] = step.scene
        is_over = lost_life and not step.lives
        if is_over or (self._minds_deaths and step.shows_title and self._may_be_title(step)):
            self._rebase(node, 0)
        if not step.cell:
            return lost_life
        moved = max(_gap(step.x, tree.x[node]), _gap(step.y, tree.y[node]))
        tree.x[node], tree.y[node] = step.x, step.y
        if moved > WARP or step.scene != tree.scene[node]:
            tree.has_warped[node], tree.scene[node] = True, step.scene
            tree.entry_x[node], tree.entry_y[node] = step.x, step.y
        arrival = node
        for _ in range(ARRIVAL_STEPS if self._minds_deaths else 0):
            if tree.basis[arrival] != tree.parent[arrival]:
                break
            if tree.has_warped[arrival]:
                source = tree.parent[arrival]
                return self._respawns(node, source, step.features[step.cell_at]) or lost_life
            arrival = tree.parent[arrival]
        return lost_life

    def _may_be_title(self, step: Any) -> bool:
        """An ending may show the title's picture again, in a scene of its own."""
        if not step.scene:
            return True
        steps: int = self._tree.depth[self._archive.shortest[step.features[step.scene_at]]]
        return steps < OPENING_STEPS

    def _respawns(self, node: int, source: int, cell: int) -> bool:
        """A door leads to a cell from one place, but deaths lead back to one from all over."""
        tree, bit = self._tree, 1
        bit <<= tree.scene[source] + 5 * (tree.x[source] >> 6) + 17 * (tree.y[source] >> 6) & 63
        self._archive.sources[cell] |= bit
        # So do a menu and a battle, but those then lead back to the very spot, and nothing is lost.
        entered = source
        while entered and not tree.has_warped[entered]:
            entered = tree.parent[entered]
        left = tree.parent[entered]
        if tree.basis[entered] != left and tree.cell[left] == tree.cell[node]:
            self._rebase(node, left)
            return False
        sources = self._archive.sources[cell]
        for _ in range(FEWEST_SOURCES - 1):
            sources &= sources - 1
        stood = self._last_stay(source, tree.cell[node]) if sources else 0
        if stood:
            self._rebase(node, stood)
        return stood != 0

    def _last_stay(self, node: int, cell: int) -> int:
        """The first node in this cell since the warp that last led the run there, or 0."""
        tree, first = self._tree, 0
        while node:
            if tree.cell[node] == cell:
                first = node
            if first and tree.has_warped[node]:
                break
            node = tree.basis[node]
        return first

    def _rebase(self, node: int, basis: int) -> None:
        """Takes from a run all that it has gained since it was at this ancestor."""
        tree = self._tree
        tree.basis[node], tree.progress[node] = basis, tree.progress[basis]
        tree.burst[node], tree.needed[node] = tree.burst[basis], tree.needed[basis]
        tree.entry_x[node], tree.entry_y[node] = tree.entry_x[basis], tree.entry_y[basis]


def _gap(one: int, other: int) -> int:
    """In pixels. A coordinate may wrap round at the end of a byte, or of a word."""
    gap = abs(one - other)
    return min(gap, (256 if one < 256 and other < 256 else 0x10000) - gap)
