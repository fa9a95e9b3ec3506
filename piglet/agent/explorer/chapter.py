"""A stretch of the game between stops, such as a level, and where in it a try should start."""

from dataclasses import dataclass
from random import Random

import numpy as np

from piglet.agent.explorer.loops import ruler
from piglet.agent.explorer.tree import Tree

NODES = ("leader", "best", "tip", "anchor", "summit", "first", "origin", "easy")
EASY_TRIES = 25
_EASY_DISCOUNT, _MOST_EASY = 0.7, 30
_FAILS_BEFORE_RETREAT, _RETREATS_A_ROUND = 7, 16
_RETREAT_STEPS, _STRAY_STEPS = 16, 60
_GIVE_UP_ODDS, _COLUMN_ODDS, _ROW_ODDS = 0.3, 0.45, 0.25


@dataclass
class Chapter:
    leader: int  # The node with the most feats.
    best: int  # The same, with survival counted.
    tip: int  # The end of the run that it is climbing,
    anchor: int  # and where that last gained something.
    summit: int  # Where a climb got furthest.
    first: int
    origin: int  # Where its level began.
    easy: int  # Its leader after the first few tries.
    level: int = 0  # Sure changes of level before it.
    news: float = 0.3  # What its recent tries found that no try had.
    entered_with: float = 0.0  # Feats before the stop that opened it,
    inherited: float = 0.0  # and their discount.
    discount: float = 0.0  # For feats that came so easily that they may be a menu's.
    tries: int = 0
    best_at: int = 0  # The try that last bettered its best run.
    fails: int = 0
    retreats: int = 0
    dull: int = 0  # Climbs since the anchor.
    stall: int = 0  # Tries since a new leader.
    loops_cut: int = 0

    @classmethod
    def at(cls, node: int) -> "Chapter":
        return cls(*[node] * len(NODES))

    def note_try(self, tree: Tree) -> None:
        self.tries += 1
        if self.tries <= EASY_TRIES:
            self.easy = self.leader
            self.settle_discount(tree)

    def settle_discount(self, tree: Tree) -> None:
        """Feats that have lost their worth are not discounted as well."""
        easy = max(float(tree.feats[self.easy]) - self.entered_with, 0)
        inherited = min(self.inherited, _EASY_DISCOUNT * max(self.entered_with, 0))
        self.discount = inherited + _EASY_DISCOUNT * min(easy, _MOST_EASY)

    def climb_from(self, tree: Tree, rng: Random, danger: float, run_up: float) -> int:
        """After a failure it backs away from the tip, since that may be doomed."""
        given_up = self.dull > 2 and rng.random() < _GIVE_UP_ODDS * danger
        if given_up or self.fails >= _FAILS_BEFORE_RETREAT:
            self._retreat(tree, self.anchor if given_up else self.tip)
        self.fails += 1
        return self.tip if self.fails == 1 else tree.ancestor(self.tip, run_up)

    def _retreat(self, tree: Tree, node: int) -> None:
        self.fails = 0
        self.retreats += 1
        units = ruler(self.retreats)  # Every depth of trap gets its turn.
        # Retreats add up, so now and then she begins again from her furthest.
        if units >= _RETREATS_A_ROUND or self._has_strayed(tree):
            node = self.anchor = self.summit
            units = units // _RETREATS_A_ROUND or units
        self.tip = tree.ancestor(node, _RETREAT_STEPS * units**1.5)

    def _has_strayed(self, tree: Tree) -> bool:
        """The climb is longer than its furthest, and has less to show, as in a menu."""
        longer = tree.depth[self.tip] > tree.depth[self.summit] + _STRAY_STEPS
        return bool(longer and tree.reach(self.tip) < tree.reach(self.summit) - 1)

    def advance(self, tree: Tree, node: int, alive: bool, gained: bool) -> bool:
        """Makes the node the tip, if it is further on."""
        if tree.depth[node] <= tree.depth[self.tip]:
            return False
        self.tip, self.fails = node, 0 if alive else max(self.fails // 2, 1)
        self.anchor, self.dull = (node, 0) if gained else (self.anchor, self.dull + 1)
        if tree.reach(node) > tree.reach(self.summit) + 0.5:
            self.summit, self.retreats = node, 0
        return True

    def restart_climb(self, node: int) -> None:
        self.tip = self.anchor = self.summit = node
        self.fails = self.retreats = 0

    def explore_from(self, tree: Tree, rng: Random, grit: float = 0.0) -> int:
        """A cell that has many feats, few visits and was found lately."""
        own = tree.chapter[: tree.count] == tree.chapter[self.leader]
        nodes = (own & tree.holds_cell[: tree.count]).nonzero()[0]
        if not len(nodes):
            return self.tip
        feats = tree.feats[nodes] + grit * tree.ease[nodes]
        warmth = 0.7 * (4 + self.stall / 4) ** rng.random()
        ages = len(nodes) + 10 - np.arange(len(nodes))
        weights = np.exp((feats - feats.max()) / warmth) / (tree.visits[nodes] + 1) ** 2
        # Whole columns or rows that few tries reach lead somewhere; new cells may be only noise.
        if (kind := rng.random()) < _COLUMN_ODDS + _ROW_ODDS:
            weights /= (tree.footfall(nodes, by_column=kind < _COLUMN_ODDS) + 3.0) ** 1.5
        totals = (weights / ages**0.5).cumsum()
        node = int(nodes[totals.searchsorted(totals[-1] * rng.random())])
        tree.visits[node] += 1
        return node
