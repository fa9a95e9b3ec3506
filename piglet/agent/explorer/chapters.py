"""All the chapters: which has the best run, and which gets the next try."""

import math
from collections.abc import Mapping
from dataclasses import astuple, replace
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from piglet.agent.explorer.breaks import LEVEL_FEATS, LEVEL_NEEDS, Break
from piglet.agent.explorer.chapter import EASY_TRIES, NODES, Chapter
from piglet.agent.explorer.loops import loop_start
from piglet.agent.explorer.tree import ROOT, Tree
from piglet.brains.bandit import Bandit
from piglet.learner import Knowledge, Learner

_MOST_CHAPTERS = 100
_RUN_UPS, _CLEAR_GAIN = (1.5, 5, 11, 22), 3  # Steps.
_SURVIVAL_FEATS = 12  # What the longest survival is worth beside feats.
_MOST_GRIT, _DEADLY, _DEADLY_RANGE = 3, 0.6, 0.2
_PERILOUS = 0.3
_OLD_LEVEL = 0.35  # The promise left to a level once a later one is known.
_OFF_GOAL = 0.2  # And to a chapter that has far less of the goal than another.
_FADING, _DEAD_END_TRIES = 80, 800  # Tries with nothing to show.
_BEST_ODDS = 0.1


class Chapters(Learner):
    learned = ("best", "danger", "peril", "_most_ease", "_run_up")

    def __init__(self, tree: Tree) -> None:
        self.all = [Chapter.at(ROOT)]
        self.best = ROOT  # The end of the best run.
        self.danger = 0.5  # The share of recent tries that were stopped.
        self.peril = 0.0  # How sure it is that doing nothing ends badly.
        self._tree = tree
        self._most_ease = 0.0
        self._run_up = Bandit([1.0] * len(_RUN_UPS), memory=400, floor=0.05)

    def knowledge(self) -> Knowledge:
        return super().knowledge() | {"all": np.array([astuple(c) for c in self.all], float)}

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        kinds = [type(value) for value in astuple(Chapter.at(ROOT))]
        self.all = [
            Chapter(*(kind(value) for kind, value in zip(kinds, row, strict=True)))
            for row in arrays["all"]
        ]

    @property
    def grit(self) -> float:
        """What ease is worth to a cell. Only where nearly every try dies is lasting the aim."""
        return _MOST_GRIT * self.peril * min(max((self.danger - _DEADLY) / _DEADLY_RANGE, 0), 1)

    def rank(self, node: int) -> float:
        tree = self._tree
        survival = tree.peak_ease[node] / (self._most_ease + 3)
        discount = self.all[tree.chapter[node]].discount
        return float(tree.feats[node] - discount + _SURVIVAL_FEATS * survival)

    def advantage(self, theirs: tuple[float, float], ours: tuple[float, float]) -> float:
        """How far one run outranks another, each given as feats and ease."""
        survival = (theirs[1] - ours[1]) / (max(theirs[1], self._most_ease) + 3)
        return theirs[0] - ours[0] + _SURVIVAL_FEATS * survival

    def consider(self, node: int, chapter: Chapter) -> None:
        self._most_ease = max(self._most_ease, float(self._tree.peak_ease[node]))
        rank = self.rank(node)
        if rank > self.rank(chapter.best):
            chapter.best, chapter.best_at = node, chapter.tries
        if rank > self.rank(self.best):
            self.best = node

    def note_try(self, chapter: Chapter) -> None:
        chapter.note_try(self._tree)
        if chapter.tries <= EASY_TRIES:
            self.best = max((chapter.best for chapter in self.all), key=self.rank)

    def reprice(self, prices: NDArray[np.float16]) -> None:
        tree = self._tree
        changes = tree.reprice(prices)
        holders = tree.holds_cell[: tree.count].nonzero()[0]
        numbers = tree.chapter[holders]
        for number, chapter in enumerate(self.all):
            chapter.entered_with += changes[chapter.first]
            chapter.settle_discount(tree)
            own = np.append(chapter.leader, holders[numbers == number])
            top = int(own[tree.feats[own].argmax()])
            if tree.feats[top] > tree.feats[chapter.leader] + 0.1:
                chapter.leader = top
            chapter.best = max(chapter.best, chapter.leader, key=self.rank)
        self.best = max((chapter.best for chapter in self.all), key=self.rank)

    def furthest(self) -> int:
        """The end of the best run, or of one in a later level that ranks nearly as high.

        An ending gathers no feats, while the level before it goes on doing so.
        """
        level, bar = self.all[self._tree.chapter[self.best]].level, self.rank(self.best)
        later = [c.best for c in self.all if c.level > level]
        rival = max(later, key=self.rank, default=self.best)
        return rival if self.rank(rival) + LEVEL_FEATS > bar else self.best

    def most_accomplished(self) -> int:
        """The end of the best run, if survival counts for nothing."""
        feats = self._tree.feats
        return max(self.all, key=lambda chapter: feats[chapter.leader] - chapter.discount).leader

    def choose(self, rng: Random) -> Chapter:
        if rng.random() < _BEST_ODDS:
            return self.all[int(self._tree.chapter[self.best])]
        return rng.choices(self.all, [promise**3 for promise in self._promise()])[0]

    def climb_from(self, chapter: Chapter, rng: Random) -> int:
        run_up = _RUN_UPS[self._run_up.choose(rng)] * rng.uniform(0.5, 1.5)
        return chapter.climb_from(self._tree, rng, self.danger, run_up)

    def note_climb(self, backed_up: bool, gain: int, effort: float) -> None:
        """Games differ in how long before a death it can still be avoided."""
        if backed_up:
            self._run_up.reward(gain > _CLEAR_GAIN, effort)

    def cut_loop(self, chapter: Chapter) -> None:
        """If the climb has come round to where it was, it goes on from the first time."""
        lasting_counts = self.peril > _PERILOUS
        start = loop_start(self._tree, chapter.tip, chapter.loops_cut, lasting_counts)
        if start is not None:
            chapter.tip, chapter.anchor = start, min(chapter.anchor, start)
            chapter.loops_cut += 1

    def _promise(self) -> list[float]:
        """With no news anywhere, the best chapters get the effort, while they get better."""
        ranks = [self.rank(chapter.best) for chapter in self.all]
        # By level first, since an old level goes on gathering feats while a hard new one does not.
        last, top, number = max((c.level, ranks[n], n) for n, c in enumerate(self.all))
        standing = [
            math.exp(min(rank - top, 0) / 6) / (1 + (c.tries - c.best_at) / _FADING)
            for c, rank in zip(self.all, ranks, strict=True)
        ]
        # A last level that leads nowhere may be no level at all.
        leading, feats = self.all[number], self._tree.feats
        proven = feats[leading.leader] - feats[leading.origin] > LEVEL_NEEDS
        old = min(_OLD_LEVEL + leading.stall / _DEAD_END_TRIES, _OLD_LEVEL * 1.5 if proven else 1)
        return [
            (chapter.news + 0.04 * stands + 0.004) * (1 if chapter.level == last else old) * aim
            for chapter, stands, aim in zip(self.all, standing, self._aims(), strict=True)
        ]

    def _aims(self) -> list[float]:
        """Less than 1 for a chapter that has far less of the user's goal than one of its level."""
        goals = self._tree.goal[[chapter.leader for chapter in self.all]]
        levels = np.array([chapter.level for chapter in self.all])
        most = (goals * (levels == levels[:, None])).max(axis=1)
        aims: list[float] = np.where((most > 0) & (goals < most / 2), _OFF_GOAL, 1).tolist()
        return aims

    def make_room(self, spare: int) -> int:
        """The number for a new chapter."""
        if len(self.all) < _MOST_CHAPTERS:
            return len(self.all)
        promise = self._promise()
        promise[spare] = promise[self._tree.chapter[self.best]] = math.inf
        weakest = int(np.argmin(promise))
        self._tree.close_chapter(weakest)
        return weakest

    def open(self, node: int, kind: Break, left: Chapter, before: float, news: float) -> None:
        """`before` is the run's feats as it left the other chapter."""
        number, feats = int(self._tree.chapter[node]), float(self._tree.feats[node])
        chapter = replace(
            Chapter.at(node),
            origin=left.origin if kind is Break.DETOUR else node,
            level=left.level + (kind is Break.NEW_LEVEL),
            news=news,
            # A new level takes over the feats of the last one's leader.
            entered_with=max(before, feats - LEVEL_FEATS),
            inherited=left.discount,
        )
        self.all[number : number + 1] = [chapter]
        chapter.note_try(self._tree)

    def prune(self, cells: int, coarseness: int) -> list[int]:
        """Keeps the most promising cells and some ancestors. Returns the moments dropped."""
        tree = self._tree
        holders = tree.holds_cell[: tree.count].nonzero()[0]
        own = tree.chapter[holders]
        behind = tree.feats[[c.leader for c in self.all]][own] - tree.feats[holders] + 1
        news = np.array([c.news for c in self.all])[own] + 0.02
        wanted = holders[np.argsort(-behind / news, kind="stable")[-cells:]]
        marks = [self.best, *(getattr(c, name) for c in self.all for name in NODES)]
        ends = tree.depth[[(c.tip, c.summit) for c in self.all]][tree.chapter[: tree.count]]
        spacing = coarseness * (4 + np.abs(ends.T - tree.depth[: tree.count]).min(axis=0) / 10)
        numbers, dropped = tree.prune(np.concatenate([wanted, marks]), spacing)
        self.best = int(numbers[self.best])
        for chapter in self.all:
            for name in NODES:
                setattr(chapter, name, int(numbers[getattr(chapter, name)]))
        return dropped
