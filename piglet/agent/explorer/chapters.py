"""Chapters: stretches of the game between stops, such as levels. Effort goes where news is."""

import math
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer.tree import ROOT, Tree
from piglet.learner import Knowledge, Learner

_MOST_CHAPTERS = 100
_FAILS_BEFORE_RETREAT = 7
_RETREAT_STEPS = 16
_SURVIVAL_FEATS = 12  # What the longest survival is worth beside feats.
_OLD_LEVEL = 0.35  # The promise left to a level once a later one is known.
_BEST_ODDS, _GIVE_UP_ODDS, _COLUMN_ODDS, _ROW_ODDS = 0.1, 0.3, 0.45, 0.25
_DIRECT, _RUN_UP = 12, 16  # The odds of no run-up, against the steps of the longest.
_NODES = ("leader", "best", "tip", "anchor")


@dataclass
class Chapter:
    leader: int  # The node with the most feats.
    best: int  # The same, with survival counted.
    tip: int  # The end of the run that it is climbing,
    anchor: int  # and where that last gained something.
    base: float = 0.0  # Feats when its level began.
    level: int = 0  # Sure changes of level before it.
    news: float = 0.3  # What its recent tries found that no try had.
    furthest: float = 0.0  # Feats and ease that a climb has reached.
    fails: int = 0
    retreats: int = 0
    dull: int = 0  # Climbs since the anchor.
    stall: int = 0  # Tries since a new leader.

    def climb_from(self, tree: Tree, rng: Random, danger: float) -> int:
        """Backs away from the tip, further with each failure, since it may be doomed."""
        self.fails += 1
        given_up = self.dull > 2 and rng.random() < _GIVE_UP_ODDS * danger
        if given_up or self.fails > _FAILS_BEFORE_RETREAT:
            self.fails = 1
            self.retreats += 1
            # 1, 2, 1, 4, 1, 2, 1, 8 and so on: every depth of trap gets its turn.
            distance = _RETREAT_STEPS * (self.retreats & -self.retreats) ** 1.5
            self.tip = tree.ancestor(self.anchor if given_up else self.tip, distance)
        return tree.ancestor(self.tip, (self.fails - 1) * 2.5 * rng.random())

    def advance(self, tree: Tree, node: int, alive: bool, gained: bool) -> bool:
        """Makes the node the tip, if it is further on."""
        if tree.depth[node] <= tree.depth[self.tip]:
            return False
        self.tip, self.fails = node, 0 if alive else self.fails // 2
        self.anchor, self.dull = (node, 0) if gained else (self.anchor, self.dull + 1)
        if (reached := float(tree.feats[node] + tree.ease[node])) > self.furthest + 0.5:
            self.furthest, self.retreats = reached, 0
        return True

    def restart_climb(self, tree: Tree, node: int) -> None:
        self.tip = self.anchor = node
        self.fails = self.retreats = 0
        self.furthest = float(tree.feats[node] + tree.ease[node])

    def explore_from(self, tree: Tree, rng: Random) -> int:
        """A cell that has many feats, few visits and was found lately."""
        own = tree.chapter[: tree.count] == tree.chapter[self.leader]
        nodes = (own & tree.holds_cell[: tree.count]).nonzero()[0]
        if not len(nodes):
            return self.tip
        feats = tree.feats[nodes]
        warmth = 0.7 * (4 + self.stall / 4) ** rng.random()
        ages = len(nodes) + 10 - np.arange(len(nodes))
        weights = np.exp((feats - feats.max()) / warmth) / (tree.visits[nodes] + 1) ** 2
        # Whole columns or rows that few tries reach lead somewhere; new cells may be only noise.
        if (kind := rng.random()) < _COLUMN_ODDS + _ROW_ODDS:
            weights /= (tree.footfall(nodes, by_column=kind < _COLUMN_ODDS) + 3.0) ** 1.5
        totals = (weights / ages**0.5).cumsum()
        node = int(nodes[totals.searchsorted(totals[-1] * rng.random())])
        tree.visits[node] += 1
        # The furthest cells are often in mid-fall, and what they need is another run-up.
        return tree.ancestor(node, max(rng.uniform(-_DIRECT, _RUN_UP), 0))


class Chapters(Learner):
    learned = ("best", "danger", "_most_ease")

    def __init__(self, tree: Tree) -> None:
        self.all = [Chapter(ROOT, ROOT, ROOT, ROOT)]
        self.best = ROOT  # The end of the best run.
        self.danger = 0.5  # The share of recent tries that were stopped.
        self._tree = tree
        self._most_ease = 0.0

    def knowledge(self) -> Knowledge:
        return super().knowledge() | {"all": np.array([astuple(c) for c in self.all], float)}

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        kinds = [type(value) for value in astuple(Chapter(0, 0, 0, 0))]
        self.all = [
            Chapter(*(kind(value) for kind, value in zip(kinds, row, strict=True)))
            for row in arrays["all"]
        ]

    def rank(self, node: int) -> float:
        survival = self._tree.peak_ease[node] / (self._most_ease + 3)
        return float(self._tree.feats[node] + _SURVIVAL_FEATS * survival)

    def advantage(self, theirs: tuple[float, float], ours: tuple[float, float]) -> float:
        """How far one run outranks another, each given as feats and ease."""
        survival = (theirs[1] - ours[1]) / (max(theirs[1], self._most_ease) + 3)
        return theirs[0] - ours[0] + _SURVIVAL_FEATS * survival

    def consider(self, node: int, chapter: Chapter) -> None:
        self._most_ease = max(self._most_ease, float(self._tree.peak_ease[node]))
        rank = self.rank(node)
        if rank > self.rank(chapter.best):
            chapter.best = node
        if rank > self.rank(self.best):
            self.best = node

    def choose(self, rng: Random) -> Chapter:
        if rng.random() < _BEST_ODDS:
            return self.all[int(self._tree.chapter[self.best])]
        return rng.choices(self.all, [promise**3 for promise in self._promise()])[0]

    def _promise(self) -> list[float]:
        """With no news anywhere, the best chapters get the effort."""
        top = self.rank(self.best)
        standing = [math.exp(min(self.rank(chapter.best) - top, 0) / 6) for chapter in self.all]
        latest = max(chapter.level for chapter in self.all)
        return [
            (chapter.news + 0.04 * stands + 0.004) * (1 if chapter.level == latest else _OLD_LEVEL)
            for chapter, stands in zip(self.all, standing, strict=True)
        ]

    def make_room(self, spare: int) -> int:
        """The number for a new chapter."""
        if len(self.all) < _MOST_CHAPTERS:
            return len(self.all)
        promise = self._promise()
        promise[spare] = promise[self._tree.chapter[self.best]] = math.inf
        weakest = int(np.argmin(promise))
        self._tree.close_chapter(weakest)
        return weakest

    def open(self, node: int, base: float, level: int, news: float) -> None:
        number, feats = int(self._tree.chapter[node]), float(self._tree.feats[node])
        self.all[number : number + 1] = [Chapter(node, node, node, node, base, level, news, feats)]

    def prune(self, cells: int, coarseness: int) -> list[int]:
        """Keeps the most promising cells and some ancestors. Returns the moments dropped."""
        tree = self._tree
        holders = tree.holds_cell[: tree.count].nonzero()[0]
        own = tree.chapter[holders]
        behind = tree.feats[[c.leader for c in self.all]][own] - tree.feats[holders] + 1
        news = np.array([c.news for c in self.all])[own] + 0.02
        wanted = holders[np.argsort(-behind / news, kind="stable")[-cells:]]
        marks = [self.best, *(getattr(c, name) for c in self.all for name in _NODES)]
        tips = tree.depth[[c.tip for c in self.all]][tree.chapter[: tree.count]]
        spacing = coarseness * (4 + np.abs(tips - tree.depth[: tree.count]) / 10)
        numbers, dropped = tree.prune(np.concatenate([wanted, marks]), spacing)
        self.best = int(numbers[self.best])
        for chapter in self.all:
            for name in _NODES:
                setattr(chapter, name, int(numbers[getattr(chapter, name)]))
        return dropped
