"""Gives the nodes of a try their places: as a chapter's leader, its tip, or a cell's holder."""

import math

import numpy as np

from piglet.agent.explorer.attempt import Attempt
from piglet.agent.explorer.chapters import Chapters
from piglet.agent.explorer.tree import Tree
from piglet.files import MIB
from piglet.learner import Learner

_NODE_STEPS = 3
_MOST_NODES = 12_000
_NODE_BYTES = 80_000  # A snapshot of a Game Boy Color, and some to spare.
_KNOWN_CELLS = 1 << 20


class Filing(Learner):
    learned = ("_known_cells", "_room")

    def __init__(self, tree: Tree, chapters: Chapters, megabytes: int) -> None:
        self._tree, self._chapters = tree, chapters
        self._known_cells = np.zeros(_KNOWN_CELLS, bool)
        self._room = min(megabytes * MIB // _NODE_BYTES, _MOST_NODES)

    def is_promising(self, attempt: Attempt) -> bool:
        """Whether the try's present moment deserves a node."""
        tree, wins_cell = self._tree, False
        if attempt.moved:
            holder = tree.holder(attempt.cell)
            depth = tree.depth[tree.here] + attempt.since_node
            wins_cell = holder is None or self._beats(attempt.feats, attempt.ease, depth, holder)
            if holder is None or attempt.feats > tree.feats[holder] + 1:
                attempt.idle = min(attempt.idle, 2)
            elif attempt.feats > tree.feats[holder] - 1:
                tree.visits[holder] += 0.3
        leader = self._chapters.all[attempt.chapter].leader
        leads = attempt.feats > max(tree.feats[leader], tree.feats[tree.here]) + 0.1
        return bool(wins_cell or leads or attempt.since_node >= _NODE_STEPS)

    def file(self, attempt: Attempt, may_move_climb: bool) -> float:
        """Files each node of the try, and returns what they are worth."""
        return sum(self._file(node, attempt, may_move_climb) for node in attempt.trail)

    def _file(self, node: int, attempt: Attempt, may_move_climb: bool) -> float:
        tree, chapters = self._tree, self._chapters
        chapter, cell = chapters.all[tree.chapter[node]], tree.cell(node)
        lead, rise = float(tree.feats[node] - tree.feats[chapter.leader]), 0.0
        if lead > 0.1:
            chapter.leader, rise = node, lead
            if may_move_climb and lead > 0.3 and chapters.rank(node) > chapters.rank(chapter.tip):
                chapter.restart_climb(node)
        chapters.consider(node, chapter)
        if not self._known_cells[spot := (cell[1] + 31 * cell[2]) % _KNOWN_CELLS]:
            self._known_cells[spot] = True
            attempt.news += 0.01
        holder = tree.holder(cell)
        if holder is None:
            tree.give_cell(node)
            rise += 0.01 * (lead > -2)
        elif self._beats(tree.feats[node], tree.ease[node], tree.depth[node], holder):
            tree.give_cell(node)
            better = max(self._lead(tree.feats[node], tree.ease[node], holder), 0)
            tree.visits[node] = (tree.visits[holder] + 0.3) * math.exp(-better / 2)
        return rise

    def _beats(self, feats: float, ease: float, depth: int, holder: int) -> bool:
        """A cell goes to the run with more feats, or to the shorter of two alike."""
        lead = self._lead(feats, ease, holder)
        return bool(lead > 0.5 or (lead > -0.1 and depth < self._tree.depth[holder]))

    def _lead(self, feats: float, ease: float, holder: int) -> float:
        tree = self._tree
        return float(feats - tree.feats[holder] + self._chapters.grit * (ease - tree.ease[holder]))

    def extend_climb(self, attempt: Attempt, alive: bool) -> bool:
        """Whether the try took its chapter's long run further."""
        tree = self._tree
        number = int(tree.chapter[attempt.start])
        own = [node for node in attempt.trail if tree.chapter[node] == number]
        paused = attempt.pressed_menu and attempt.frozen and attempt.since_move < attempt.steps
        if paused or not own or tree.feats[own[-1]] < tree.feats[attempt.start] - 3:
            return False
        return self._chapters.all[number].advance(tree, own[-1], alive, attempt.since_gain < 12)

    @property
    def is_full(self) -> bool:
        return self._tree.count > self._room

    def prune(self) -> list[int]:
        """Makes room, and returns the moments that were dropped."""
        coarseness, dropped = 1, []
        while self._tree.count > 0.8 * self._room and coarseness < 1 << 16:
            dropped += self._chapters.prune(self._room // 3 // coarseness + 1, coarseness)
            coarseness *= 2
        self._room = max(self._room, self._tree.count + 20)
        return dropped
